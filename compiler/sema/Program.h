// The front end as the driver sees it: source files in, generators out.
#pragma once

#include "compiler/dialects/kgen/Params.h"
#include "compiler/syntax/Limits.h"
#include "mlir/IR/BuiltinOps.h"

#include <memory>

namespace fervor::lit {
class FnOp;
} // namespace fervor::lit

namespace fervor::sema {

class Sema;

struct ProgramOptions {
  /// Where imports are looked up, in order, after the directory of the main file.
  std::vector<std::string> searchPaths;
  /// Takes a checked function through the later stages. Returns null after an error.
  std::function<kgen::GeneratorOp(lit::FnOp, kgen::Params &)> lower;
  /// Whether to keep a copy of each function as sema emitted it, for `litModule`.
  bool keepLit = false;
  /// Whether to mark each variable and argument, as kgen/DebugInfo.h describes.
  bool marksVariables = false;
  syntax::Limits syntaxLimits;
  /// If set, it may emit operations before those of each statement.
  std::function<void(mlir::OpBuilder &, Location)> beforeStatement;
};

struct ExportedFunction {
  kgen::Param function;
  StringAttr linkName;
};

/// A struct that `@compiler.register` marks, and the shape of its `execute`.
struct RegisteredKernel {
  StringAttr name;
  StringAttr symbol;
  Location location;
  /// Those that can be given by keyword.
  SmallVector<StringAttr> structParameters;
  SmallVector<StringAttr> executeParameters;
  unsigned outputs = 0;
  unsigned inputs = 0;
  bool takesContext = false;
  bool raises = false;
};

/// A name that generated text can use without importing it.
struct GivenName {
  std::string name;
  StringAttr symbol;
};

class Program {
public:
  Program(MLIRContext *context, ProgramOptions options);
  ~Program();

  /// Checks a source file whole; of what it imports, only what it reaches.
  LogicalResult checkFile(StringRef path);
  /// Checks generated text in the same way. It takes the place of what was checked before.
  LogicalResult checkText(StringRef name, StringRef text, ArrayRef<GivenName> given);
  /// Checks a file, a folder or a package, whose path is absolute, and lists its kernels.
  FailureOr<std::vector<RegisteredKernel>> loadKernels(StringRef path);
  /// What the result depends on, apart from the library.
  ArrayRef<std::string> filesRead() const;
  /// Checks every module under a directory, and writes them as a `.mojoc` package.
  LogicalResult precompile(StringRef directory, StringRef packageName, llvm::raw_ostream &out);

  /// Whether the checked file defines a function `main`.
  bool hasMain() const;
  /// The symbols of what the checked file itself declares under `name`.
  SmallVector<StringAttr> symbolsOf(StringRef name) const;
  /// The checked file's `@export` functions and, if `withMain`, the C `main` that starts it.
  FailureOr<SmallVector<ExportedFunction>> exports(bool withMain);
  /// Its `declarations` check and lower further functions as the elaborator asks for them.
  kgen::Params &params();

  /// The functions checked so far, as `lit` and as generators.
  mlir::ModuleOp litModule();
  mlir::ModuleOp generatorModule();

private:
  std::unique_ptr<Sema> sema;
};

} // namespace fervor::sema
