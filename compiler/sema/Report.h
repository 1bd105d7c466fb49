// A diagnostic under construction, which spells types as the user does.
#pragma once

#include "compiler/dialects/kgen/Declarations.h"
#include "mlir/IR/Diagnostics.h"

namespace fervor::sema {

/// "; did you mean 'name'?" for the closest of `names`, or nothing if none is close.
std::string didYouMean(StringRef written, ArrayRef<std::string> names);

class Report {
public:
  /// A report that shows nothing.
  Report() = default;
  Report(mlir::InFlightDiagnostic diagnostic, kgen::Declarations &declarations)
      : diagnostic(std::move(diagnostic)), declarations(&declarations) {}

  template <typename T>
  Report &operator<<(const T &part) {
    if (!declarations)
      return *this;
    mlir::Diagnostic &target = lastNote ? *lastNote : *diagnostic.getUnderlyingDiagnostic();
    if constexpr (std::is_same_v<T, kgen::Param>)
      target << ("'" + declarations->describe(part) + "'");
    else if constexpr (std::is_same_v<T, StringAttr>)
      target << ("'" + part.getValue() + "'");
    else
      target << Twine(part);
    return *this;
  }

  /// What is streamed after this goes to a new note.
  Report &note(Location location) {
    if (declarations)
      lastNote = &diagnostic.attachNote(location);
    return *this;
  }

  /// Adds "did you mean" with the closest of `names`, if one is close enough.
  Report &suggest(Location location, StringRef written, ArrayRef<std::string> names);
  Report &fixIt(Location location, unsigned length, StringRef replacement);

private:
  mlir::InFlightDiagnostic diagnostic;
  mlir::Diagnostic *lastNote = nullptr;
  kgen::Declarations *declarations = nullptr;
};

} // namespace fervor::sema
