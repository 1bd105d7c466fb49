#include "tools/common/SourceFiles.h"

#include "tools/common/Diff.h"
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

std::string countOfFiles(unsigned count) {
  return std::to_string(count) + (count == 1 ? " file" : " files");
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

llvm::Error replaceFile(StringRef path, StringRef content) {
  llvm::SmallString<256> target;
  fs::file_status status;
  std::error_code error = fs::real_path(path, target);
  if (error || (error = fs::status(target, status)) ||
      (error = fs::access(target, fs::AccessMode::Write)))
    return cannot("write", path, error);
  llvm::Expected<fs::TempFile> file = fs::TempFile::create(
      llvm::sys::path::parent_path(target) + "/.fervor-%%%%%%%%", fs::owner_read | fs::owner_write);
  if (!file)
    return cannot("write", path, llvm::errorToErrorCode(file.takeError()));
  {
    llvm::raw_fd_ostream out(file->FD, /*shouldClose=*/false);
    out << content;
    out.flush();
    error = out.error();
    out.clear_error();
  }
  // Only a privileged user can give a file away, so this may fail.
  (void)fs::changeFileOwnership(file->FD, status.getUser(), status.getGroup());
  if (error || (error = fs::setPermissions(file->FD, status.permissions())))
    llvm::consumeError(file->discard());
  else
    error = llvm::errorToErrorCode(file->keep(target));
  return error ? cannot("write", path, error) : llvm::Error::success();
}

Rewriter::Rewriter(const Arguments &arguments, StringRef verb)
    : verb(verb), checks(arguments.has("--check")), showsDiff(arguments.has("--diff")),
      quiet(arguments.has("--quiet")) {}

void Rewriter::offer(StringRef path, StringRef before, StringRef after) {
  bool writes = !checks && !showsDiff;
  if (writes && path == "-") {
    llvm::outs() << after;
    return;
  }
  if (before == after) {
    ++unchanged;
    return;
  }
  if (showsDiff)
    printDiff(llvm::outs(), path, before, after);
  if (writes)
    if (llvm::Error error = replaceFile(path, after))
      return fail(llvm::toString(std::move(error)));
  ++changed;
  if (!quiet)
    llvm::errs() << path << (writes ? ": " : ": would be ") << verb << '\n';
}

void Rewriter::fail(const Twine &message) {
  llvm::errs() << "fervor: error: " << message << '\n';
  countFailure();
}

int Rewriter::finish() const {
  if (!quiet && changed + unchanged > 0) {
    llvm::errs() << countOfFiles(changed) << (checks || showsDiff ? " would be " : " ") << verb
                 << ", " << unchanged << " unchanged";
    if (failures > 0)
      llvm::errs() << ", " << failures << " with errors";
    llvm::errs() << '\n';
  }
  llvm::outs().flush();
  if (std::error_code error = llvm::outs().error()) {
    llvm::errs() << "fervor: error: cannot write the output: " << error.message() << '\n';
    return 1;
  }
  return failures > 0 || (checks && changed > 0);
}

} // namespace fervor::tools
