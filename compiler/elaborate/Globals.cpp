#include "compiler/elaborate/Globals.h"

#include "compiler/dialects/kgen/Layout.h"
#include "compiler/elaborate/Elaborator.h"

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

StringAttr Globals::string(StringAttr text) {
  StringAttr &symbol = strings[text];
  if (!symbol) {
    symbol = elaborator.params.text("string." + Twine(strings.size() - 1));
    create(symbol, text.size() + 1, 1).setBytes(text.str() + '\0');
    texts[symbol] = text;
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

  symbol = builder.getStringAttr("constant." + Twine(constants.size() - 1));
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
