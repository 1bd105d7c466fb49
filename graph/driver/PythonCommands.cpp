#include "graph/driver/PythonCommands.h"

#include "compiler/driver/Process.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <unistd.h>

namespace fervor::graph {
namespace {

/// The interpreter of the environment or the checkout that holds this command.
std::string findPython(const char *executableName) {
  std::string executable = driver::findExecutable(executableName);
  StringRef home = llvm::sys::path::parent_path(llvm::sys::path::parent_path(executable));
  StringRef packages = llvm::sys::path::parent_path(home);
  StringRef version = llvm::sys::path::filename(llvm::sys::path::parent_path(packages));
  for (const std::string &candidate :
       {(packages + "/../../../bin/" + version).str(), (packages + "/.venv/bin/python").str()})
    if (llvm::sys::fs::can_execute(candidate))
      return candidate;
  return version.starts_with("python3") ? version.str() : "python3";
}

[[noreturn]] void becomePython(const char *executableName, const char *module,
                               ArrayRef<char *> words) {
  // Without -P, a file in the working folder could stand in for a package.
  std::string start[] = {findPython(executableName), "-P", "-m", module};
  auto arguments = llvm::map_to_vector(start, [](std::string &word) { return word.data(); });
  llvm::append_range(arguments, words);
  arguments.push_back(nullptr);
  execvp(arguments.front(), arguments.data());
  driver::exitWithError("cannot start '" + start[0] +
                        "', which this command needs: " + std::strerror(errno));
}

} // namespace

void importIfOnnx(ArrayRef<char *> commandLine) {
  ArrayRef<char *> words = commandLine.drop_front(2);
  if (llvm::any_of(words, [](StringRef word) { return word.ends_with_insensitive(".onnx"); }))
    becomePython(commandLine.front(), "fervor.onnx", words);
}

void runIfLanguageModelCommand(ArrayRef<char *> commandLine) {
  static constexpr StringRef commands[] = {"generate", "chat", "bench", "serve"};
  if (commandLine.size() > 1 && llvm::is_contained(commands, commandLine[1]))
    becomePython(commandLine.front(), "fervor", commandLine.drop_front());
}

} // namespace fervor::graph
