#include "compiler/codegen/Lower.h"

#include "compiler/codegen/AddressSpaces.h"
#include "compiler/codegen/LowerFunction.h"
#include "compiler/dialects/kgen/ArgumentUses.h"
#include "compiler/dialects/kgen/Layout.h"
#include "compiler/dialects/kgen/Marks.h"
#include "llvm/Support/Endian.h"

namespace fervor::codegen {
namespace {

using kgen::Passing;
using Dialect = LLVM::LLVMDialect;

class ModuleLowering {
public:
  ModuleLowering(mlir::ModuleOp output, const Options &options) : emitter(output, options) {}

  LogicalResult lower(const Unit &unit);

private:
  StringAttr privateName(StringAttr name);
  mlir::DictionaryAttr pointerAttributes(Passing passing, Type pointee, kgen::ArgumentUse use);
  LLVM::LLVMFuncOp declareMojoFunction(StringAttr name, kgen::FuncOp source);
  void declare(kgen::FuncOp source, Role role);
  void define(kgen::GlobalOp source, Role role);
  SmallVector<Value> piecesOf(kgen::GlobalOp source, StringRef bytes);
  Value pack(ArrayRef<Value> pieces);

  bool isForGpu() const { return llvm::Triple(emitter.options.target.triple).isGPU(); }
  Type byteArray(uint64_t size) { return LLVM::LLVMArrayType::get(emitter.getI8Type(), size); }

  Emitter emitter;
  LoweredSymbols symbols;
};

/// A private symbol must not stand in for a C function of the same name.
StringAttr ModuleLowering::privateName(StringAttr name) {
  bool isCName = llvm::all_of(name.getValue(), [](char c) { return llvm::isAlnum(c) || c == '_'; });
  if (isCName || name.getValue().starts_with("llvm."))
    return emitter.getStringAttr("local." + name.getValue());
  return name;
}

mlir::DictionaryAttr ModuleLowering::pointerAttributes(Passing passing, Type pointee,
                                                       kgen::ArgumentUse use) {
  mlir::NamedAttrList attributes;
  auto setNumber = [&](StringRef name, uint64_t value) {
    attributes.set(name, emitter.getI64IntegerAttr(static_cast<int64_t>(value)));
  };
  // A pointer to no bytes may be anything.
  if (passing != Passing::Value && passing != Passing::Reference && kgen::sizeOf(pointee) > 0) {
    attributes.set(Dialect::getNonNullAttrName(), emitter.getUnitAttr());
    setNumber(Dialect::getDereferenceableAttrName(), kgen::sizeOf(pointee));
    setNumber(Dialect::getAlignAttrName(), kgen::alignOf(pointee));
    if (passing != Passing::Borrowed)
      attributes.set(Dialect::getNoAliasAttrName(), emitter.getUnitAttr());
  }
  if (use != kgen::ArgumentUse::Keeps)
    attributes.set(Dialect::getNoCaptureAttrName(), emitter.getUnitAttr());
  if (use == kgen::ArgumentUse::Reads)
    attributes.set(Dialect::getReadonlyAttrName(), emitter.getUnitAttr());
  return attributes.getDictionary(emitter.getContext());
}

LLVM::LLVMFuncOp ModuleLowering::declareMojoFunction(StringAttr name, kgen::FuncOp source) {
  mlir::FunctionType type = source.getFunctionType();
  auto inputs = llvm::map_to_vector(type.getInputs(), [&](Type in) { return emitter.lower(in); });
  Type result = type.getNumResults() > 0 ? emitter.lower(type.getResult(0))
                                         : LLVM::LLVMVoidType::get(emitter.getContext());
  auto function = emitter.emit<LLVM::LLVMFuncOp>(name, LLVM::LLVMFunctionType::get(result, inputs));
  function.setNoUnwind(true);
  emitter.symbols[name] = function;
  if (source.getPassing() && source.getPointees()) {
    SmallVector<mlir::Attribute> attributes;
    for (auto [passing, pointee] :
         llvm::zip(*source.getPassing(), source.getPointees()->getAsValueRange<mlir::TypeAttr>()))
      attributes.push_back(pointerAttributes(static_cast<Passing>(passing), pointee,
                                             kgen::argumentUse(source, attributes.size())));
    function.setArgAttrsAttr(emitter.getArrayAttr(attributes));
  }
  return function;
}

void ModuleLowering::declare(kgen::FuncOp source, Role role) {
  bool isPrivate = !source.getExported() && !source.getBody().empty();
  StringAttr name = source.getSymNameAttr();
  LoweredSymbol symbol{isPrivate ? privateName(name) : name, source};
  if (source.getCAbi()) {
    mlir::FunctionType type = source.getFunctionType();
    symbol.cSignature = CSignature::of(emitter.architecture, type.getInputs(), type.getResults());
    symbol.function = emitter.declareC(symbol.name, *symbol.cSignature);
  } else {
    symbol.function = declareMojoFunction(symbol.name, source);
  }

  LLVM::LLVMFuncOp function = symbol.function;
  if (isPrivate) {
    if (role == Role::Private)
      function.setLinkage(LLVM::Linkage::Internal);
    else
      function.setVisibility_(LLVM::Visibility::Hidden);
    function.setDsoLocal(true);
  }
  auto level = static_cast<kgen::InlineLevel>(source.getInlineLevel());
  function.setNoInline(level == kgen::InlineLevel::Never);
  function.setInlineHint(level == kgen::InlineLevel::Always || level == kgen::InlineLevel::NoDebug);
  if (source.getNoReturn())
    function.setPassthroughAttr(emitter.getStrArrayAttr({"noreturn", "cold"}));
  symbols[name] = std::move(symbol);
}

/// The runs of plain bytes and the pointers between them, in order.
SmallVector<Value> ModuleLowering::piecesOf(kgen::GlobalOp source, StringRef bytes) {
  SmallVector<std::pair<int64_t, StringAttr>> pointers;
  for (auto [offset, target] : llvm::zip(*source.getPointerOffsets(), *source.getPointerTargets()))
    pointers.emplace_back(offset, cast<mlir::FlatSymbolRefAttr>(target).getAttr());
  llvm::sort(pointers, llvm::less_first());

  SmallVector<Value> pieces;
  size_t position = 0;
  auto addBytesUpTo = [&](size_t end) {
    if (end > position)
      pieces.push_back(emitter.emit<LLVM::ConstantOp>(
          byteArray(end - position), emitter.getStringAttr(bytes.slice(position, end))));
  };
  for (auto [offset, target] : pointers) {
    addBytesUpTo(offset);
    Value address = emitter.addressOf(symbols.at(target).name);
    if (auto addend =
            llvm::support::endian::read<int64_t>(bytes.data() + offset, llvm::endianness::little))
      address = emitter.emit<LLVM::GEPOp>(emitter.pointerType, emitter.getI8Type(), address,
                                          ValueRange{emitter.index(addend)});
    pieces.push_back(address);
    position = offset + sizeof(int64_t);
  }
  addBytesUpTo(bytes.size());
  return pieces;
}

/// Nests packed structs, because LLVM copies a constant struct to set each of its fields.
Value ModuleLowering::pack(ArrayRef<Value> pieces) {
  constexpr size_t maxFields = 16;
  SmallVector<Value> fields;
  size_t step = llvm::divideCeil(pieces.size(), maxFields);
  for (size_t first = 0; first < pieces.size(); first += step)
    fields.push_back(step == 1 ? pieces[first] : pack(pieces.drop_front(first).take_front(step)));
  Value packed = emitter.emit<LLVM::UndefOp>(LLVM::LLVMStructType::getLiteral(
      emitter.getContext(), llvm::to_vector(ValueRange(fields).getTypes()), /*isPacked=*/true));
  for (auto [index, field] : llvm::enumerate(fields))
    packed = emitter.emit<LLVM::InsertValueOp>(packed, field, ArrayRef<int64_t>(index));
  return packed;
}

void ModuleLowering::define(kgen::GlobalOp source, Role role) {
  StringAttr name = symbols.at(source.getSymNameAttr()).name;
  bool isExternal = source.getExternal();
  bool isConstant = !isExternal && !source.getWritable();
  LLVM::Linkage linkage = isExternal              ? LLVM::Linkage::External
                          : role == Role::Private ? LLVM::Linkage::Private
                          : role == Role::Merged  ? LLVM::Linkage::LinkonceODR
                                                  : LLVM::Linkage::External;
  auto global = emitter.emit<LLVM::GlobalOp>(
      byteArray(role == Role::Declared ? 0 : source.getSize()), isConstant, linkage, name,
      mlir::Attribute(), source.getAlignment(), emitter.addressSpaces.lookup(name),
      /*dsoLocal=*/!isExternal);
  emitter.symbols[name] = global;
  if (!isExternal && role != Role::Private)
    global.setVisibility_(LLVM::Visibility::Hidden);
  if (isExternal || role == Role::Declared)
    return;
  if (source->hasAttr(kgen::sharedMemoryMark)) {
    if (isForGpu()) {
      mlir::OpBuilder::InsertionGuard guard(emitter);
      emitter.createBlock(&global.getInitializerRegion());
      emitter.emit<LLVM::ReturnOp>(emitter.emit<LLVM::UndefOp>(global.getGlobalType()));
      return;
    }
    // A block stays on one thread. LLVM must take it that a barrier can write here.
    global.setThreadLocal_(true);
    global.setLinkage(LLVM::Linkage::External);
    global.setVisibility_(LLVM::Visibility::Hidden);
  }
  if (isConstant)
    global.setUnnamedAddr(LLVM::UnnamedAddr::Global);

  bool hasPointers = source.getPointerOffsets() && !source.getPointerOffsets()->empty();
  if (!hasPointers && !source.getBytes()) {
    global.setValueAttr(LLVM::ZeroAttr::get(emitter.getContext()));
    return;
  }
  std::string bytes = source.getBytes().value_or("").str();
  bytes.resize(source.getSize());
  if (!hasPointers) {
    global.setValueAttr(emitter.getStringAttr(bytes));
    return;
  }
  mlir::OpBuilder::InsertionGuard guard(emitter);
  emitter.createBlock(&global.getInitializerRegion());
  Value content = pack(piecesOf(source, bytes));
  emitter.emit<LLVM::ReturnOp>(content);
  global.setGlobalType(content.getType());
}

LogicalResult ModuleLowering::lower(const Unit &unit) {
  emitter.setInsertionPointToEnd(emitter.output.getBody());
  for (auto [op, role] : unit.symbols) {
    emitter.location = op->getLoc();
    if (auto function = dyn_cast<kgen::FuncOp>(op)) {
      declare(function, role);
    } else if (auto global = dyn_cast<kgen::GlobalOp>(op)) {
      StringAttr name = global.getSymNameAttr();
      symbols[name].name = global.getExternal() ? name : privateName(name);
      if (isForGpu())
        emitter.addressSpaces[symbols[name].name] =
            global->hasAttr(kgen::sharedMemoryMark) ? sharedSpace : globalSpace;
    } else {
      return op->emitOpError("cannot be lowered to LLVM before it is elaborated");
    }
  }
  for (auto [op, role] : unit.symbols)
    if (auto global = dyn_cast<kgen::GlobalOp>(op)) {
      emitter.location = global.getLoc();
      define(global, role);
    }
  for (auto [op, role] : unit.symbols)
    if (auto function = dyn_cast<kgen::FuncOp>(op);
        function && role != Role::Declared && !function.getBody().empty() &&
        failed(lowerFunctionBody(emitter, symbols, symbols.at(function.getSymNameAttr()))))
      return failure();
  return success();
}

} // namespace

mlir::OwningOpRef<mlir::ModuleOp> lowerToLLVMDialect(const Unit &unit, const Options &options) {
  mlir::OwningOpRef<mlir::ModuleOp> output =
      mlir::ModuleOp::create(mlir::ModuleOp(unit.module).getLoc());
  if (failed(ModuleLowering(*output, options).lower(unit)))
    return nullptr;
  return output;
}

} // namespace fervor::codegen
