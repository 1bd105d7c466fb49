// Writes the call of a custom kernel from which `graph/mojo/ReadProbe.cpp` learns its structure.
#include "graph/glue/MojoText.h"

namespace fervor::graph {

using llvm::formatv;

Glue writeProbe(mlir::DictionaryAttr structure, ArrayRef<TensorType> inputs,
                ArrayRef<TensorType> results) {
  MojoText text;
  text.line("@export");
  text.block("def probe(launch: Launch) abi(\"C\")", [&] {
    llvm::SetVector<unsigned> symbols;
    for (TensorType type : llvm::concat<const TensorType>(inputs, results))
      for (const Expr &size : type.getShape())
        size.anyAtom([&](const Atom &atom) {
          return !atom.operands && (symbols.insert(atom.index), false);
        });
    for (unsigned symbol : symbols)
      text.line("var s{0} = launch.size({0})", symbol);
    text.line("var index = ports.probe_index[{0}]()", results.front().rank());
    SmallVector<std::string> tensors;
    auto add = [&](bool isResult, TensorType type, size_t number) {
      tensors.push_back(tensorValue(
          isResult, type, formatv("ports.Probe[{0}, {1}]", number, results.front().rank()).str(),
          "ports.Place(launch, 0, Pointer(to=index))"));
    };
    for (auto [position, type] : llvm::enumerate(results))
      add(true, type, inputs.size() + position);
    for (auto [position, type] : llvm::enumerate(inputs))
      add(false, type, position);
    text.callKernel(structure, tensors);
    text.line("_ = index");
  });
  return text.finish();
}

} // namespace fervor::graph
