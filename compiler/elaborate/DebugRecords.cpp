#include "compiler/elaborate/DebugRecords.h"

#include "compiler/elaborate/Elaborator.h"
#include "support/Diagnostics.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SaveAndRestore.h"

namespace fervor::elaborate {

using kgen::DebugScope;
using kgen::DebugType;
using kgen::Param;
using kgen::ParamKind;
using mlir::ArrayAttr;
using Kind = DebugType::Kind;

/// A generic struct can point to an ever larger instance of itself.
constexpr unsigned maxPointerDepth = 8;

//===-- Scopes ------------------------------------------------------------===//

ArrayAttr DebugScopes::scopeAt(int64_t line) const {
  // The newest come first, since each round of a `comptime for` declares its variables again.
  for (const Block &block : llvm::reverse(blocks))
    if (block.line < line && line <= block.lastLine)
      return block.scope;
  return function;
}

Location DebugScopes::locate(Location source) const {
  mlir::FileLineColLoc position = function ? sourcePosition(source) : nullptr;
  return position ? kgen::inScope(position, scopeAt(position.getLine())) : source;
}

Location DebugScopes::declare(Location source, const kgen::DebugVariable &variable) {
  mlir::FileLineColLoc position = sourcePosition(source);
  if (!position || variable.role != kgen::DebugVariable::local)
    return kgen::inScope(source, function);
  int64_t line = position.getLine(), column = position.getColumn();
  if (!blocks.empty() && blocks.back().line == line && blocks.back().column < column &&
      blocks.back().lastLine == variable.lastLine) {
    blocks.back().column = column;
  } else {
    DebugScope block = DebugScope::from(function);
    block.parent = scopeAt(line);
    block.line = line;
    block.identity = static_cast<int64_t>(blocks.size());
    blocks.push_back({line, column, variable.lastLine, block.record()});
  }
  return kgen::inScope(position, blocks.back().scope);
}

StringAttr DebugRecords::directoryOf(StringAttr file) {
  namespace fs = llvm::sys::fs;
  StringAttr &directory = directories[file];
  if (!directory) {
    llvm::SmallString<128> path(elaborator.options.librarySource);
    if (llvm::sys::path::is_absolute(file.getValue()) ||
        !fs::exists(path + "/" + file.getValue()) || fs::exists(file.getValue()))
      (void)fs::current_path(path);
    directory = elaborator.params.text(path);
  }
  return directory;
}

ArrayAttr DebugRecords::functionScope(Param subject, Location location) {
  if (elaborator.options.debugLevel == DebugLevel::None)
    return nullptr;
  mlir::FileLineColLoc position = sourcePosition(location);
  StringAttr file = position ? position.getFilename() : elaborator.params.text("<unknown>");
  // Without its parameters, one name reaches every instance.
  Param unbound =
      subject.is(ParamKind::Function)
          ? Param::getVerbatim(subject.getContext(), subject.kind(), {}, {}, subject.text())
          : subject;
  return DebugScope{nullptr,
                    nameOf(unbound),
                    file,
                    directoryOf(file),
                    position ? position.getLine() : 0,
                    static_cast<int64_t>(subject.stableHash())}
      .record();
}

//===-- Types -------------------------------------------------------------===//

StringAttr DebugRecords::nameOf(Param type) {
  return elaborator.params.text(
      StringRef(elaborator.trace.describe(type)).drop_front().drop_back());
}

void DebugRecords::finish() {
  // A pointee that cannot be laid out is left opaque.
  mlir::ScopedDiagnosticHandler silence(elaborator.params.context, [](mlir::Diagnostic &) {});
  for (auto [mark, type] : marks) {
    kgen::DebugVariable variable = kgen::DebugVariable::of(mark);
    variable.type = record(*type);
    variable.attachTo(mark);
  }
}

ArrayAttr DebugRecords::record(ConcreteType &type) {
  if (ArrayAttr known = types.lookup(&type))
    return known;
  StringAttr name = nameOf(type.source);
  // Only a struct can lead back to itself, and a debugger looks that up by its name.
  ConcreteType *shown = &type;
  if (type.isFlattened && type.source.is(ParamKind::StructType) &&
      elaborator.params.declarations.fields(type.source).front().name == "_mlir_value")
    shown = type.fields.front();
  if (shown->source.is(ParamKind::StructType))
    types[&type] = DebugType{Kind::Declared, name, static_cast<int64_t>(type.size)}.record();
  ArrayAttr described = describe(*shown, name).record();
  return types[&type] = described;
}

ArrayAttr DebugRecords::pointeeOf(ConcreteType &pointer) {
  if (!pointer.source.is(ParamKind::PointerType) || pointerDepth == maxPointerDepth)
    return nullptr;
  llvm::SaveAndRestore deeper(pointerDepth, pointerDepth + 1);
  ConcreteType *pointee = elaborator.types.pointee(pointer);
  return pointee ? record(*pointee) : nullptr;
}

DebugType DebugRecords::describeSimd(kgen::SimdShape shape, StringAttr name) {
  using kgen::DType;
  DType dtype = shape.dtype;
  if (shape.length == 1)
    return {dtype == DType::Bool ? Kind::Boolean
            : isFloat(dtype)     ? Kind::Float
            : isSigned(dtype)    ? Kind::Signed
                                 : Kind::Unsigned,
            name, shape.byteSize()};
  std::string lane = dtype == DType::BFloat16 ? "BFloat"
                     : dtype == DType::Bool   ? "Bool"
                     : isFloat(dtype)         ? "Float"
                     : isSigned(dtype)        ? "Int"
                                              : "UInt";
  if (!llvm::is_contained({DType::Bool, DType::Index, DType::UIndex}, dtype))
    lane += std::to_string(8 * byteWidth(dtype));
  StringAttr laneName = elaborator.params.text(lane);
  return {Kind::Vector,
          name,
          shape.byteSize(),
          {{laneName, 0, describeSimd({dtype, 1}, laneName).record()}}};
}

DebugType DebugRecords::describe(ConcreteType &type, StringAttr name) {
  if (type.source.is(ParamKind::SimdType))
    return describeSimd(cast<kgen::SimdType>(type.lowered).getShape(), name);
  DebugType result{Kind::Struct, name, static_cast<int64_t>(type.size)};
  auto add = [&](StringAttr partName, uint64_t offset, ArrayAttr part) {
    if (!partName)
      partName = elaborator.params.text("_" + std::to_string(result.parts.size()));
    if (part)
      result.parts.push_back({partName, static_cast<int64_t>(offset), part});
  };
  if (type.source.is(ParamKind::PointerType) || type.source.is(ParamKind::FunctionType)) {
    result.kind = Kind::Pointer;
    add({}, 0, pointeeOf(type));
  } else if (type.isArray()) {
    result.kind = Kind::Array;
    add({}, 0, record(type.field(0)));
  } else if (type.source.is(ParamKind::UnionType)) {
    result.kind = Kind::Union;
    for (Param alternative : type.source.operand(0).operands())
      add({}, 0, record(*elaborator.types.get(alternative)));
  } else {
    SmallVector<kgen::Field> fields;
    if (type.source.is(ParamKind::StructType))
      llvm::append_range(fields, elaborator.params.declarations.fields(type.source));
    for (auto [index, field] : llvm::enumerate(type.fields))
      add(fields.empty() ? StringAttr() : fields[index].name, type.offsetOf(index), record(*field));
  }
  return result;
}

} // namespace fervor::elaborate
