#include "compiler/elaborate/Globals.h"

#include "compiler/dialects/kgen/Layout.h"
#include "compiler/dialects/kgen/Marks.h"
#include "compiler/elaborate/Elaborator.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

namespace fervor::elaborate {

using interpret::Image;

kgen::GlobalOp Globals::create(StringAttr symbol, uint64_t size, uint64_t alignment) {
  mlir::OpBuilder builder(symbol.getContext());
  kgen::GlobalOp::Properties properties;
  properties.sym_name = symbol;
  properties.size = builder.getI64IntegerAttr(size);
  properties.alignment = builder.getI64IntegerAttr(alignment);
  auto global = kgen::GlobalOp::create(builder, elaborator.trace.location, mlir::TypeRange(),
                                       mlir::ValueRange(), properties);
  globals[symbol] = global;
  return global;
}

kgen::GlobalOp Globals::createText(StringAttr symbol, StringAttr text) {
  kgen::GlobalOp global = create(symbol, text.size() + 1, 1);
  global.setBytes(text.str() + '\0');
  texts[symbol] = text;
  return global;
}

/// A name owes nothing to the rest of the program, so that cached code can go on using it.
StringAttr Globals::nameAfter(StringRef kind, const Twine &content) {
  std::string name = (kind + "." + llvm::utohexstr(llvm::xxh3_64bits(content.str()), true)).str();
  while (named(elaborator.params.text(name)))
    name += '_';
  return elaborator.params.text(name);
}

StringAttr Globals::string(StringAttr text) {
  StringAttr &symbol = strings[text];
  if (!symbol)
    createText(symbol = nameAfter("string", text.getValue()), text);
  return symbol;
}

StringAttr Globals::position(StringAttr text, StringAttr function) {
  StringAttr &symbol = positions[{text, function}];
  if (!symbol) {
    symbol = nameAfter("position", function.getValue() + " " + Twine(positionCounts[function]++));
    createText(symbol, text)->setAttr(kgen::positionMark, mlir::UnitAttr::get(text.getContext()));
  }
  return symbol;
}

StringAttr Globals::data(const Image &image, const Image::Block &block, bool isWritable) {
  mlir::Builder builder(elaborator.params.context);
  SmallVector<int64_t> offsets;
  SmallVector<mlir::Attribute> targets;
  for (Image::Pointer pointer : block.pointers)
    if (StringAttr target = image.blocks[pointer.block].symbol) {
      offsets.push_back(pointer.offset);
      targets.push_back(mlir::FlatSymbolRefAttr::get(target));
    }
  StringAttr bytes = builder.getStringAttr(block.bytes);
  mlir::DenseI64ArrayAttr offsetList = builder.getDenseI64ArrayAttr(offsets);
  mlir::ArrayAttr targetList = builder.getArrayAttr(targets);
  StringAttr &symbol = constants[builder.getArrayAttr({bytes, offsetList, targetList,
                                                       builder.getI64IntegerAttr(block.alignment),
                                                       builder.getBoolAttr(isWritable)})];
  if (symbol)
    return symbol;

  std::string content =
      llvm::formatv("{0} {1} {2} {3} ", offsetList, targetList, block.alignment, isWritable);
  symbol = nameAfter("constant", content + bytes.getValue());
  kgen::GlobalOp global = create(symbol, bytes.size(), block.alignment);
  global.setBytesAttr(bytes);
  global.setWritable(isWritable);
  if (!offsets.empty()) {
    global.setPointerOffsetsAttr(offsetList);
    global.setPointerTargetsAttr(targetList);
  }
  return symbol;
}

StringAttr Globals::variable(StringRef name, ConcreteType &type, bool isExternal) {
  StringAttr symbol = elaborator.params.text((isExternal ? "" : "variable.") + name);
  uint64_t alignment = kgen::alignOf(type.lowered);
  kgen::GlobalOp global = named(symbol);
  if (!global && !elaborator.instances.named(symbol)) {
    global = create(symbol, type.size, alignment);
    global.setWritable(true);
    global.setExternal(isExternal);
  }
  if (global &&
      (isExternal || (global.getSize() == type.size && global.getAlignment() == alignment)))
    return symbol;
  elaborator.trace.error() << "the global '" << name << "' is also used with a type other than "
                           << elaborator.trace.describe(type.source);
  return {};
}

kgen::GlobalOp Globals::named(StringAttr symbol) const {
  auto found = globals.find(symbol);
  return found == globals.end() ? nullptr : found->second.get();
}

void Globals::emit(StringAttr symbol, mlir::ModuleOp module) {
  module.push_back(globals[symbol].release());
}

} // namespace fervor::elaborate
