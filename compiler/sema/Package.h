// The `.mojoc` format: a versioned header, then declarations and generators as MLIR bytecode.
#pragma once

#include "compiler/bytecode/Reader.h"
#include "compiler/sema/Decl.h"
#include "llvm/Support/MemoryBuffer.h"

namespace fervor::sema {

class Sema;

/// Writes a checked package, with every module below it.
LogicalResult writePackage(Sema &sema, ModuleDecl *package, llvm::raw_ostream &out);

/// Reads a scope's members when they are first needed, and a function's signature and body
/// likewise.
class PackageReader {
public:
  /// Null after an error.
  static std::unique_ptr<PackageReader> open(Sema &sema, StringRef path);
  PackageReader(Sema &sema, std::unique_ptr<llvm::MemoryBuffer> file);

  lit::DeclOp root() { return cast<lit::DeclOp>(contents.front()); }
  void readMembers(ScopeDecl *scope);
  LogicalResult readSignature(FunctionDecl *function);
  kgen::GeneratorOp readGenerator(FunctionDecl *function);

private:
  mlir::Block *materialize(lit::DeclOp op);
  Decl *readDecl(lit::DeclOp op);

  Sema &sema;
  std::unique_ptr<llvm::MemoryBuffer> file;
  mlir::Block contents;
  bytecode::Reader bytecode;
};

} // namespace fervor::sema
