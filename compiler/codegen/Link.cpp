#include "compiler/codegen/Link.h"

#include "lld/Common/Driver.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/TargetParser/Triple.h"

LLD_HAS_DRIVER(elf)

// Debian's static lld refers to Polly, which it does not ship.
llvm::PassPluginLibraryInfo getPollyPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Polly", "0", [](llvm::PassBuilder &) {}};
}

namespace fervor::codegen {

namespace fs = llvm::sys::fs;

static std::vector<std::string> libraryDirectories(const llvm::Triple &triple) {
  std::string multiarch = (triple.getArchName() + "-linux-gnu").str();
  return {"/usr/local/lib", "/usr/lib/" + multiarch, "/lib/" + multiarch, "/usr/lib64", "/usr/lib"};
}

static llvm::Expected<std::vector<std::string>>
linkerCommand(StringRef objectPath, StringRef outputPath, const LinkOptions &options) {
  llvm::Triple triple(options.triple);
  std::vector<std::string> directories = libraryDirectories(triple);
  auto libc = llvm::find_if(
      directories, [](const std::string &directory) { return fs::exists(directory + "/Scrt1.o"); });
  if (libc == directories.end())
    return llvm::createStringError("cannot find the C library's start files; install its "
                                   "development package (libc6-dev or glibc-devel)");

  std::vector<std::string> command;
  auto add = [&](auto... arguments) { (command.emplace_back(arguments), ...); };
  add("ld.lld", "-o", outputPath, "--gc-sections", "--eh-frame-hdr", "--hash-style=gnu",
      "--threads=1", "-z", "noexecstack", "-z", "now");
  if (!options.keepsSymbols)
    add("--strip-all");
  if (options.isSharedLibrary)
    add("-shared", "-Bsymbolic", "--exclude-libs=ALL");
  else
    add("-pie", "-dynamic-linker",
        triple.isAArch64() ? "/lib/ld-linux-aarch64.so.1" : "/lib64/ld-linux-x86-64.so.2",
        *libc + "/Scrt1.o");
  add(*libc + "/crti.o", objectPath);
  llvm::append_range(command, options.linkerArguments);
  for (const std::string &directory : directories)
    add("-L" + directory);
  add(options.builtinsPath, "--as-needed", "-lm", "-lc", *libc + "/crtn.o");
  return command;
}

/// Keeps what lld says of the program, without its own prefix or our temporary file.
static llvm::Error linkerError(StringRef log, StringRef objectPath) {
  std::string message = "linking failed";
  for (StringRef line : llvm::split(log, '\n')) {
    line.consume_front("ld.lld: error: ");
    if (!line.empty() && !line.contains(objectPath) && !line.starts_with(">>> referenced"))
      message += ("\n  " + line).str();
  }
  return llvm::createStringError(message);
}

llvm::Error link(StringRef object, StringRef outputPath, const LinkOptions &options) {
  int descriptor = -1;
  llvm::SmallString<128> objectPath;
  if (std::error_code error = fs::createTemporaryFile("fervor", "o", descriptor, objectPath))
    return llvm::createStringError("cannot create a temporary file: " + error.message());
  llvm::FileRemover remover(objectPath);
  llvm::raw_fd_ostream file(descriptor, /*shouldClose=*/true);
  file << object;
  file.close();
  if (std::error_code error = file.error()) {
    file.clear_error();
    return llvm::createFileError(objectPath, error);
  }

  llvm::Expected<std::vector<std::string>> command = linkerCommand(objectPath, outputPath, options);
  if (!command)
    return command.takeError();
  auto arguments = llvm::map_to_vector(*command, [](std::string &word) { return word.c_str(); });
  std::string log;
  llvm::raw_string_ostream logStream(log);
  if (!lld::elf::link(arguments, llvm::outs(), logStream, /*exitEarly=*/false,
                      /*disableOutput=*/false))
    return linkerError(log, objectPath);
  llvm::errs() << log;
  return llvm::Error::success();
}

} // namespace fervor::codegen
