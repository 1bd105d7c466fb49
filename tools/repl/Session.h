// Keeps the declarations and the variables of a REPL, and compiles and runs each statement.
#pragma once

#include "compiler/driver/CommandLine.h"
#include "compiler/sema/Sema.h"
#include "tools/repl/Checkpoints.h"
#include "tools/repl/Wrapper.h"

namespace fervor::repl {

/// Each statement is a module of its own, which starts with the names of those before it.
class Session final : sema::Observer {
public:
  Session(MLIRContext &context, driver::Invocation invocation, std::string libraryDirectory,
          Checkpoints &checkpoints);

  /// Loads `std`. It fails after saying why.
  LogicalResult start();
  void enter(StringRef entry);
  void printVariables();

private:
  std::optional<syntax::Block> parse(sema::ModuleDecl &module) override;
  void declared(Local local, StringRef name) override { outermost.try_emplace(name, local); }
  void evaluated(sema::Checker &checker, const syntax::Expr &expr,
                 const sema::Value &value) override;

  void printDiagnostic(mlir::Diagnostic &diagnostic);
  /// False if the rest of the entry should not run.
  bool perform(StringAttr file, const syntax::Stmt &statement);
  sema::ModuleDecl *openModule(StringAttr file, const syntax::Stmt *statement);
  LogicalResult declare(StringAttr file, const syntax::Stmt &statement);
  void keepOverloads(sema::ModuleDecl *module, StringRef name);
  /// The variables that the statement transfers. Only the checker knows which names are shadowed.
  SmallVector<StringRef> findConsumed(StringAttr file, const syntax::Stmt &statement);
  /// Null after an error.
  sema::Param check(StringAttr file, Wrapper &wrapper);
  /// Gives the exit status of the statement.
  FailureOr<int> run(sema::Param entryPoint);
  void shareGlobals(mlir::ModuleOp module);

  MLIRContext &context;
  driver::Invocation invocation;
  std::string libraryDirectory;
  Checkpoints &checkpoints;
  mlir::ScopedDiagnosticHandler handler;
  bool hadError = false;
  /// While it is set, no diagnostic counts.
  bool isQuiet = false;
  sema::Sema sema;
  llvm::BumpPtrAllocator arena;
  /// By the name of their file.
  llvm::StringMap<StringRef> entries;
  SourceLines sources;

  sema::ModuleDecl *helpers = nullptr;
  /// The last module of a declaration, which has the names of all.
  sema::ModuleDecl *declarations = nullptr;
  /// The tree of the module that is being opened.
  syntax::Block tree;
  Variables variables;
  llvm::StringMap<sema::Param> types;
  /// What the checker has found for the results of a wrapper.
  DenseMap<const syntax::Expr *, std::pair<sema::Param, bool>> found;
  /// For each name, its first declaration in the wrapper.
  llvm::StringMap<Local> outermost;
  /// The variables that the wrapper has failed to transfer, since it has them by reference.
  SmallVector<StringRef> transferred;
  const syntax::Expr *shown = nullptr;
  /// The storage of the globals of `std` and of libraries, such as the state of `random`.
  llvm::StringMap<void *> globals;
};

} // namespace fervor::repl
