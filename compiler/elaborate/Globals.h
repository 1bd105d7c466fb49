// The static data of the program that is being elaborated.
#pragma once

#include "compiler/elaborate/Types.h"
#include "compiler/interpret/Image.h"

namespace fervor::elaborate {

class Globals {
public:
  explicit Globals(Elaborator &elaborator) : elaborator(elaborator) {}

  /// The symbol of `text` with a NUL after it.
  StringAttr string(StringAttr text);
  /// The same for a source position that `function` names.
  StringAttr position(StringAttr text, StringAttr function);
  /// The reverse; null for any other symbol.
  StringAttr textOf(StringAttr symbol) const { return texts.lookup(symbol); }
  /// Static data with the bytes of a block, and those of its pointers that lead to symbols.
  StringAttr data(const interpret::Image &image, const interpret::Image::Block &block,
                  bool isWritable = false);
  /// Null after an error.
  StringAttr variable(StringRef name, ConcreteType &type, bool isExternal);

  /// Null if the symbol is not a global's.
  kgen::GlobalOp named(StringAttr symbol) const;
  /// Moves a global into the module.
  void emit(StringAttr symbol, mlir::ModuleOp module);

private:
  kgen::GlobalOp create(StringAttr symbol, uint64_t size, uint64_t alignment);
  kgen::GlobalOp createText(StringAttr symbol, StringAttr text);
  StringAttr nameAfter(StringRef kind, const Twine &content);

  Elaborator &elaborator;
  DenseMap<StringAttr, mlir::OwningOpRef<kgen::GlobalOp>> globals;
  DenseMap<StringAttr, StringAttr> strings, texts;
  DenseMap<std::pair<StringAttr, StringAttr>, StringAttr> positions;
  DenseMap<StringAttr, unsigned> positionCounts;
  /// By the attributes of a global that make up its content.
  DenseMap<mlir::ArrayAttr, StringAttr> constants;
};

} // namespace fervor::elaborate
