// Names the frames of an executable that has debug information: by addr2line, which knows lines and
// inlined calls, or where that is not installed by the table of symbols.
#include "runtime/start/Crash.h"

#include <climits>
#include <cstdio>
#include <cstring>
#include <fcntl.h>
#include <link.h>
#include <spawn.h>
#include <sys/mman.h>
#include <unistd.h>

namespace fervor::runtime {
namespace {

/// What the loader has added to the addresses in the file.
uintptr_t loadBias() {
  uintptr_t bias = 0;
  dl_iterate_phdr(
      [](dl_phdr_info *executable, size_t, void *result) {
        *static_cast<uintptr_t *>(result) = executable->dlpi_addr;
        return 1;
      },
      &bias);
  return bias;
}

const char *mapFile(const char *path) {
  int file = open(path, O_RDONLY | O_CLOEXEC);
  void *bytes = mmap(nullptr, lseek(file, 0, SEEK_END), PROT_READ, MAP_PRIVATE, file, 0);
  return bytes == MAP_FAILED ? nullptr : static_cast<const char *>(bytes);
}

const char *symbolAt(const char *file, uintptr_t address) {
  const auto *header = reinterpret_cast<const Elf64_Ehdr *>(file);
  const auto *sections = reinterpret_cast<const Elf64_Shdr *>(file + header->e_shoff);
  for (const Elf64_Shdr &table : std::span(sections, header->e_shnum))
    if (table.sh_type == SHT_SYMTAB)
      for (const Elf64_Sym &symbol :
           std::span(reinterpret_cast<const Elf64_Sym *>(file + table.sh_offset),
                     table.sh_size / sizeof(Elf64_Sym)))
        if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && address - symbol.st_value < symbol.st_size)
          return file + sections[table.sh_link].sh_offset + symbol.st_name;
  return nullptr;
}

/// For each address it writes a line with that, and then two for each call: a name and a place.
FILE *startAddr2line(const char *path, Stack stack, uintptr_t bias) {
  constexpr size_t fixedWords = 4;
  char addresses[maxFrames][20];
  const char *words[fixedWords + maxFrames + 1] = {"addr2line", "-afi", "-e", path};
  for (size_t index = 0; index < stack.size(); ++index) {
    std::snprintf(addresses[index], sizeof addresses[index], "0x%zx", stack[index] - bias);
    words[fixedWords + index] = addresses[index];
  }
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0)
    return nullptr;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  for (const char *tool : {"addr2line", "llvm-addr2line"}) {
    words[0] = tool;
    if (pid_t child = 0;
        posix_spawnp(&child, tool, &actions, nullptr, const_cast<char **>(words), environ) == 0)
      break;
  }
  close(ends[1]);
  return fdopen(ends[0], "r");
}

using Line = char[PATH_MAX];

bool readLine(FILE *input, Line &line) {
  if (!input || !std::fgets(line, sizeof line, input))
    return false;
  line[std::strcspn(line, "\n")] = 0;
  if (char *remark = std::strstr(line, " (discriminator"))
    *remark = 0;
  return true;
}

/// Reads up to the next address. False if it learns nothing.
bool printCalls(FILE *answers) {
  bool isKnown = false;
  for (Line name, place;
       readLine(answers, name) && std::strncmp(name, "0x", 2) != 0 && readLine(answers, place);)
    if (name[0] != '?' && !std::strstr(place, "??:")) {
      printFrame(name, place);
      isKnown = true;
    }
  return isKnown;
}

void printStack(Stack stack) {
  Line path = {}, firstAddress;
  const char *file =
      readlink("/proc/self/exe", path, sizeof path - 1) > 0 ? mapFile(path) : nullptr;
  uintptr_t bias = loadBias();
  FILE *answers = file ? startAddr2line(path, stack, bias) : nullptr;
  readLine(answers, firstAddress);
  for (uintptr_t address : stack) {
    if (printCalls(answers))
      continue;
    if (const char *symbol = file ? symbolAt(file, address - bias) : nullptr)
      printFrame(symbol, nullptr);
    else
      printForeignFrame(address);
  }
}

} // namespace
} // namespace fervor::runtime

/// The linker is asked for this symbol when a program is to report its crashes.
extern "C" [[gnu::constructor]] void fervor_report_crashes() {
  fervor::runtime::watchCrashes({.print = fervor::runtime::printStack});
}
