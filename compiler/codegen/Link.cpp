#include "compiler/codegen/Link.h"

#include "compiler/codegen/LinkCommand.h"
#include "lld/Common/CommonLinkerContext.h"
#include "lld/Common/Driver.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"

LLD_HAS_DRIVER(elf)

// Debian's static lld refers to Polly, which it does not ship.
llvm::PassPluginLibraryInfo getPollyPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Polly", "0", [](llvm::PassBuilder &) {}};
}

namespace fervor::codegen {

namespace fs = llvm::sys::fs;

/// Keeps what lld says of the program, without its own prefix or our temporary files.
static llvm::Error linkerError(StringRef log, ArrayRef<std::string> objectPaths) {
  std::string message = "linking failed";
  for (StringRef line : llvm::split(log, '\n')) {
    line.consume_front("ld.lld: error: ");
    if (!line.empty() && !line.starts_with(">>> referenced") &&
        llvm::none_of(objectPaths, [&](StringRef path) { return line.contains(path); }))
      message += ("\n  " + line).str();
  }
  return llvm::createStringError(message);
}

/// Adds the file to `paths` as soon as it exists.
static llvm::Error writeTemporary(StringRef object, std::vector<std::string> &paths) {
  int descriptor = -1;
  llvm::SmallString<128> path;
  if (std::error_code error = fs::createTemporaryFile("fervor", "o", descriptor, path))
    return llvm::createStringError("cannot create a temporary file: " + error.message());
  paths.emplace_back(path);
  llvm::raw_fd_ostream file(descriptor, /*shouldClose=*/true);
  file << object;
  file.close();
  std::error_code error = file.error();
  file.clear_error();
  return error ? llvm::createFileError(path, error) : llvm::Error::success();
}

llvm::Error link(ArrayRef<StringRef> objects, StringRef outputPath, const LinkOptions &options) {
  std::vector<std::string> paths;
  llvm::scope_exit removeFiles([&] {
    for (const std::string &path : paths)
      std::remove(path.c_str());
  });
  for (StringRef object : objects)
    if (llvm::Error error = writeTemporary(object, paths))
      return error;

  std::vector<std::string> command;
  if (llvm::Error error = linkerCommand(paths, outputPath, options).moveInto(command))
    return error;
  auto arguments = llvm::map_to_vector(command, [](std::string &word) { return word.c_str(); });
  std::string log;
  llvm::raw_string_ostream logStream(log);
  bool isLinked = lld::elf::link(arguments, llvm::outs(), logStream, /*exitEarly=*/false,
                                 /*disableOutput=*/false);
  lld::CommonLinkerContext::destroy();
  if (!isLinked)
    return linkerError(log, paths);
  llvm::errs() << log;
  return llvm::Error::success();
}

llvm::Expected<std::string> linkInMemory(ArrayRef<StringRef> objects, LinkOptions options) {
  llvm::SmallString<128> path;
  if (std::error_code error = fs::createTemporaryFile("fervor", "so", path))
    return llvm::createStringError("cannot create a temporary file: " + error.message());
  llvm::FileRemover remover(path);
  options.isSharedLibrary = true;
  if (llvm::Error error = link(objects, path, options))
    return error;
  auto code = llvm::MemoryBuffer::getFile(path);
  if (!code)
    return llvm::createFileError(path, code.getError());
  return (*code)->getBuffer().str();
}

} // namespace fervor::codegen
