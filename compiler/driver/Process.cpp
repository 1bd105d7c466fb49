#include "compiler/driver/Process.h"

#include "support/CrashContext.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Signals.h"

namespace fervor::driver {

void exitAtOnce(int status) {
  llvm::outs().flush();
  std::fflush(nullptr);
  std::_Exit(status);
}

void exitWithError(const Twine &message) {
  llvm::errs() << "fervor: error: " << message << '\n';
  CrashContext::print(llvm::errs());
  llvm::sys::RunInterruptHandlers();
  exitAtOnce(1);
}

void reportFatalErrorsPlainly() {
  llvm::install_fatal_error_handler([](void *, const char *reason, bool) {
    exitWithError(Twine("LLVM cannot compile the program: ") + reason);
  });
  llvm::install_bad_alloc_error_handler(
      [](void *, const char *, bool) { exitWithError("out of memory"); });
  llvm::install_out_of_memory_new_handler();
}

void chooseColors(std::optional<bool> wanted) {
  llvm::errs().enable_colors(
      wanted.value_or(llvm::errs().has_colors() && !llvm::sys::Process::GetEnv("NO_COLOR")));
}

std::string findExecutable(const char *executableName) {
  return llvm::sys::fs::getMainExecutable(executableName, reinterpret_cast<void *>(&exitAtOnce));
}

std::string findLibraryDirectory(const char *executableName) {
  namespace path = llvm::sys::path;
  return (path::parent_path(path::parent_path(findExecutable(executableName))) + "/lib/fervor")
      .str();
}

std::string compilerIdentity(const char *executableName) {
  namespace fs = llvm::sys::fs;
  std::vector<std::string> files{findExecutable(executableName)};
  std::error_code error;
  for (fs::directory_iterator entry(findLibraryDirectory(executableName), error), end;
       entry != end && !error; entry.increment(error))
    files.push_back(entry->path());
  llvm::sort(files);
  std::string identity;
  for (const std::string &file : files)
    if (fs::file_status status; !fs::status(file, status))
      identity += llvm::formatv("{0} {1} {2}\n", file, status.getSize(),
                                status.getLastModificationTime().time_since_epoch().count());
  return identity;
}

llvm::Error writeFile(StringRef path, StringRef content) {
  namespace fs = llvm::sys::fs;
  if (path != "-" && !fs::is_symlink_file(path) && (!fs::exists(path) || fs::is_regular_file(path)))
    return llvm::writeToOutput(path, [&](llvm::raw_ostream &out) {
      out << content;
      return llvm::Error::success();
    });
  std::error_code error;
  llvm::raw_fd_ostream out(path, error);
  if (!error) {
    out << content;
    out.flush();
    error = out.error();
    out.clear_error();
  }
  return error ? llvm::createFileError(path, error) : llvm::Error::success();
}

} // namespace fervor::driver
