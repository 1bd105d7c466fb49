// Reads every declaration, signature and body of a `.mojoc` file whose package is named `stored`.
#include "compiler/dialects/Dialects.h"
#include "compiler/sema/Sema.h"
#include "tests/fuzz/Require.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/xxhash.h"

namespace fervor::sema {
namespace {

using fuzz::require;
namespace fs = llvm::sys::fs;

/// With the size and the checksum made right, so that the parser is reached.
std::string repaired(std::string file) {
  constexpr size_t sizeOffset = 16, checksumOffset = 24, headerSize = 32;
  if (file.size() >= headerSize) {
    StringRef payload = StringRef(file).drop_front(headerSize);
    llvm::support::endian::write64le(&file[sizeOffset], payload.size());
    llvm::support::endian::write64le(&file[checksumOffset], llvm::xxh3_64bits(payload));
  }
  return file;
}

struct Folder {
  Folder() { require(!fs::createUniqueDirectory("fervor-fuzz", path), "there is a folder"); }
  ~Folder() { (void)fs::remove_directories(path); }

  llvm::SmallString<64> path;
};

void readWhole(Sema &sema, Decl *decl) {
  if (auto *function = dyn_cast<FunctionDecl>(decl))
    (void)sema.resolveBody(function);
  auto *scope = dyn_cast<ScopeDecl>(decl);
  if (!scope)
    return;
  sema.declareMembers(scope);
  for (Decl *member : scope->ordered)
    readWhole(sema, member);
  if (auto *module = dyn_cast<ModuleDecl>(scope))
    for (const auto &submodule : module->submodules)
      readWhole(sema, submodule.second);
}

void checkPackage(StringRef bytes) {
  static const Folder folder;
  {
    std::error_code error;
    llvm::raw_fd_ostream file((folder.path + "/stored.mojoc").str(), error);
    require(!error, "the package can be written");
    file << repaired(bytes.str());
  }
  MLIRContext context(MLIRContext::Threading::DISABLED);
  loadDialects(context);
  mlir::ScopedDiagnosticHandler dropErrors(&context, [](mlir::Diagnostic &) {});
  Sema sema(&context, {.searchPaths = {std::string(folder.path)}});
  ModuleDecl *package = sema.findModule("stored");
  require(package, "the package is found");
  readWhole(sema, package);
}

} // namespace
} // namespace fervor::sema

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  fervor::sema::checkPackage({reinterpret_cast<const char *>(data), size});
  return 0;
}
