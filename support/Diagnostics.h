// Shows what the stages report through `mlir::emitError` and `mlir::emitWarning`.
#pragma once

#include "mlir/IR/Diagnostics.h"
#include "support/LLVM.h"
#include "support/SourceLines.h"
#include "llvm/ADT/StringSet.h"

namespace fervor {

/// Suggests replacing the `length` bytes at `location`.
void attachFixIt(mlir::InFlightDiagnostic &diagnostic, Location location, unsigned length,
                 StringRef replacement);

/// The innermost source position inside `location`, or null if it has none.
mlir::FileLineColLoc sourcePosition(Location location);

enum class DiagnosticFormat : uint8_t { Text, Json };

struct DiagnosticOptions {
  DiagnosticFormat format = DiagnosticFormat::Text;
  bool warningsAsErrors = false;
  bool disableWarnings = false;
  /// How many errors are shown; 0 shows them all.
  unsigned maxErrors = 20;
  /// Called once, when an error past `maxErrors` arrives.
  std::function<void()> onTooManyErrors;
};

/// Prints the diagnostics of a context for as long as it lives, in colour if `out` has that
/// enabled.
class DiagnosticPrinter {
public:
  DiagnosticPrinter(MLIRContext *context, llvm::raw_ostream &out, DiagnosticOptions options);

  bool hadError() const { return errorCount > 0; }

private:
  struct FixIt;
  struct Message;

  static Message read(mlir::Diagnostic &diagnostic);
  void moveToReadableSource(Message &message);
  void handle(mlir::Diagnostic &diagnostic);
  void print(const Message &message);
  void printText(const Message &message);
  void printExcerpt(const Message &message);
  void printJson(const Message &message);

  llvm::raw_ostream &out;
  DiagnosticOptions options;
  SourceLines sources;
  llvm::StringSet<> shown;
  unsigned errorCount = 0;
  mlir::ScopedDiagnosticHandler handler;
};

} // namespace fervor
