#include "tools/lsp/Workspace.h"

#include "tools/common/ParsedText.h"
#include "tools/common/SourceFiles.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include <set>

namespace fervor::lsp {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;
using llvm::lsp::URIForFile;

std::string canonicalPath(StringRef name) {
  llvm::SmallString<128> result;
  if (!fs::real_path(name, result))
    return std::string(result);
  // A file that has not been saved yet must keep its name when it is.
  if (!fs::real_path(path::parent_path(name), result)) {
    path::append(result, path::filename(name));
    return std::string(result);
  }
  result = name;
  fs::make_absolute(result);
  return std::string(result);
}

static std::string spelledPath(StringRef uri) {
  llvm::Expected<URIForFile> parsed = URIForFile::fromURI(uri);
  if (parsed)
    return parsed->file().str();
  llvm::consumeError(parsed.takeError());
  return "/dev/null/" + llvm::toHex(uri) + "/untitled.mojo";
}

std::string pathOfUri(StringRef uri) { return canonicalPath(spelledPath(uri)); }

llvm::Expected<std::string> Workspace::read(StringRef file) const {
  if (auto open = documents.find(file); open != documents.end())
    return open->second.text;
  if (!fs::is_regular_file(file))
    return llvm::createStringError("there is no such file");
  auto buffer = llvm::MemoryBuffer::getFile(file, /*IsText=*/false,
                                            /*RequiresNullTerminator=*/false, /*IsVolatile=*/true);
  if (!buffer)
    return llvm::errorCodeToError(buffer.getError());
  StringRef text = (*buffer)->getBuffer();
  text.consume_front(tools::byteOrderMark);
  return text.str();
}

std::string Workspace::uriOf(StringRef file) const {
  if (auto open = documents.find(file); open != documents.end())
    return open->second.uri;
  std::string spelled = file.str();
  for (const auto &[folder, known] : folders)
    if (StringRef rest = file; rest.consume_front(folder) && rest.starts_with("/"))
      spelled = (StringRef(known).rtrim('/') + rest).str();
  std::optional<URIForFile> uri = llvm::expectedToOptional(URIForFile::fromFile(spelled));
  return uri ? uri->uri().str() : "";
}

void Workspace::addFolder(StringRef uri) { folders[pathOfUri(uri)] = spelledPath(uri); }

std::vector<std::string> Workspace::sourceFiles() const {
  std::set<std::string> files;
  std::vector<std::string> roots = importPaths;
  llvm::append_range(roots, llvm::make_first_range(folders));
  auto collect = [&](StringRef root, bool descends) {
    std::error_code fault;
    // A folder that cannot be read ends no more than its own listing.
    for (std::vector<std::string> pending{root.str()}; !pending.empty();) {
      std::string folder = std::move(pending.back());
      pending.pop_back();
      fault.clear();
      for (fs::directory_iterator entry(folder, fault, /*follow_symlinks=*/false), end;
           entry != end && !fault; entry.increment(fault)) {
        StringRef name = path::filename(entry->path());
        if (name.starts_with("."))
          continue;
        if (tools::hasMojoExtension(name))
          files.insert(canonicalPath(entry->path()));
        else if (descends && entry->type() == fs::file_type::directory_file)
          pending.push_back(entry->path());
      }
    }
  };
  for (const std::string &root : roots)
    collect(root, /*descends=*/true);
  for (const std::string &file : llvm::make_first_range(documents)) {
    files.insert(file);
    if (folders.empty())
      collect(path::parent_path(file), /*descends=*/false);
  }
  return {files.begin(), files.end()};
}

std::vector<std::string> Workspace::searchPaths() const {
  std::vector<std::string> paths = importPaths;
  paths.push_back(libraryDirectory);
  for (const std::string &folder : llvm::make_first_range(folders))
    llvm::append_values(paths, folder, folder + "/src");
  return paths;
}

} // namespace fervor::lsp
