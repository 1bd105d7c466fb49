// What the editor has open, and where the other files are.
#pragma once

#include "tools/lsp/Text.h"
#include "llvm/ADT/StringMap.h"

#include <map>

namespace fervor::lsp {

struct Document {
  std::string uri;
  std::string text;
  int64_t version = 0;
};

/// The one name of a file, whichever links lead to it. All paths below are such names.
std::string canonicalPath(StringRef path);
/// A document that is no file, such as `untitled:1`, gets a path where there is nothing.
std::string pathOfUri(StringRef uri);

struct Workspace {
  /// The editor's text if the file is open, and otherwise what an editor would show.
  llvm::Expected<std::string> read(StringRef path) const;
  std::string uriOf(StringRef path) const;
  void addFolder(StringRef uri);
  /// The open documents, and the Mojo files in the folders and on the import paths.
  std::vector<std::string> sourceFiles() const;
  /// Where imports are looked up after the folder of the importing program.
  std::vector<std::string> searchPaths() const;
  /// Where the installation keeps the source of `std`, for reading.
  std::string librarySources() const { return libraryDirectory + "/source"; }

  std::string libraryDirectory;
  std::vector<std::string> importPaths;
  /// For each folder, the path by which the editor knows it.
  std::map<std::string, std::string> folders;
  std::map<std::string, Document, std::less<>> documents;
};

} // namespace fervor::lsp
