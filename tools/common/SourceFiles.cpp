#include "tools/common/SourceFiles.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include <set>

namespace fervor::tools {
namespace {

namespace fs = llvm::sys::fs;

llvm::Error cannot(StringRef action, StringRef path, std::error_code error) {
  return llvm::createStringError("cannot " + action + " '" + path + "': " + error.message());
}

llvm::Error addFilesBelow(StringRef folder, std::vector<std::string> &files) {
  llvm::Expected<std::vector<std::string>> entries = listFolder(folder);
  if (!entries)
    return entries.takeError();
  for (std::string &entry : *entries) {
    if (isRealFolder(entry)) {
      if (llvm::Error failure = addFilesBelow(entry, files))
        return failure;
    } else if (hasMojoExtension(entry) && fs::is_regular_file(entry)) {
      files.push_back(std::move(entry));
    }
  }
  return llvm::Error::success();
}

} // namespace

bool hasMojoExtension(StringRef path) { return path.ends_with(".mojo") || path.ends_with(".🔥"); }

bool isRealFolder(StringRef path) {
  return fs::get_file_type(path, /*Follow=*/false) == fs::file_type::directory_file;
}

std::optional<std::string> findPackageFile(StringRef folder) {
  for (StringRef name : {"/__init__.mojo", "/__init__.🔥"})
    if (fs::is_regular_file(folder + name))
      return (folder + name).str();
  return std::nullopt;
}

llvm::Expected<std::vector<std::string>> listFolder(StringRef folder) {
  std::vector<std::string> entries;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end && !error;
       entry.increment(error))
    if (!llvm::sys::path::filename(entry->path()).starts_with("."))
      entries.push_back(entry->path());
  if (error)
    return cannot("list", folder, error);
  llvm::sort(entries);
  return entries;
}

llvm::Expected<std::vector<std::string>> findSourceFiles(ArrayRef<StringRef> paths) {
  std::vector<std::string> files;
  for (StringRef path : paths) {
    fs::file_status status;
    if (std::error_code error = path == "-" ? std::error_code() : fs::status(path, status))
      return cannot("open", path, error);
    if (path != "-" && !fs::is_directory(status) && !fs::is_regular_file(status))
      return llvm::createStringError("'" + path + "' is neither a file nor a folder");
    if (!fs::is_directory(status))
      files.push_back(path.str());
    else if (llvm::Error error = addFilesBelow(path, files))
      return error;
  }
  std::set<std::string> seen;
  llvm::erase_if(files, [&](const std::string &file) {
    llvm::SmallString<256> real;
    return !seen.insert(fs::real_path(file, real) ? file : real.str().str()).second;
  });
  return files;
}

llvm::Expected<std::string> readSourceFile(StringRef path) {
  auto buffer = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!buffer)
    return cannot("read", path, buffer.getError());
  return (*buffer)->getBuffer().str();
}

} // namespace fervor::tools
