// Indented Mojo text, and the spelling of types, constants and calls of registered kernels.
#pragma once

#include "graph/glue/Glue.h"
#include "llvm/Support/FormatVariadic.h"

namespace fervor::graph {

class MojoText {
public:
  template <typename... Parts>
  void line(const char *format, Parts &&...parts) {
    glue.text.append(4 * depth, ' ');
    glue.text += llvm::formatv(false, format, std::forward<Parts>(parts)...).str() + "\n";
  }
  /// Writes a line that ends in a colon, and then an indented block.
  void block(const Twine &header, function_ref<void()> body);
  std::string freshName(StringRef stem) { return stem.str() + std::to_string(nameCount++); }

  /// The struct, with its parameters.
  std::string kernelName(mlir::DictionaryAttr structure);
  /// `tensors` are those that `tensorValue` spells: the results, and then the inputs.
  void callKernel(mlir::DictionaryAttr structure, ArrayRef<std::string> tensors);

  /// Returns the text, with the imports that it needs.
  Glue finish();

  bool usesMatmul = false;
  bool usesDevice = false;
  bool usesRoutines = false;
  bool usesTiles = false;

private:
  Glue glue;
  unsigned depth = 0;
  unsigned nameCount = 0;
};

std::string spellDType(Type element);
std::string spellVector(Type element, StringRef width);
std::string spellNumber(mlir::TypedAttr value, StringRef width);
std::string spellIndex(const Expr &expr);
/// `port` is a type that conforms to `tensor.ports.Port`, and `place` a `Place`.
std::string tensorValue(bool isResult, TensorType type, StringRef port, StringRef place);

} // namespace fervor::graph
