#include "compiler/codegen/DebugEmitter.h"

#include "support/Diagnostics.h"
#include "llvm/BinaryFormat/Dwarf.h"

namespace fervor::codegen {

using namespace mlir::LLVM;
using namespace llvm::dwarf;
using kgen::DebugScope;
using kgen::DebugType;
using mlir::ArrayAttr;

static mlir::DistinctAttr freshId(MLIRContext *context) {
  return mlir::DistinctAttr::create(mlir::UnitAttr::get(context));
}

static DIFileAttr fileOf(const DebugScope &scope) {
  return DIFileAttr::get(scope.file.getContext(), scope.file, scope.directory);
}

DISubprogramAttr DebugEmitter::subprogram(const DebugScope &source) {
  MLIRContext *context = unit.getContext();
  DISubprogramFlags flags = DISubprogramFlags::Definition;
  if (unit.getIsOptimized())
    flags = flags | DISubprogramFlags::Optimized;
  return DISubprogramAttr::get(context, freshId(context), unit, fileOf(source), source.name,
                               /*linkageName=*/{}, fileOf(source), source.line, source.line, flags,
                               DISubroutineTypeAttr::get(context, {}), {}, {});
}

Location DebugEmitter::enterFunction(Location source, bool isOptimized) {
  function = nullptr;
  ArrayAttr record = kgen::scopeOf(source);
  if (!record)
    return source;
  MLIRContext *context = source.getContext();
  DebugScope own = DebugScope::from(record);
  // Debuggers read expressions in the language of the unit, and C's are the nearest that they know.
  if (!unit)
    unit = DICompileUnitAttr::get(freshId(context), DW_LANG_C11, fileOf(own),
                                  StringAttr::get(context, "Fervor"), isOptimized,
                                  DIEmissionKind::Full, DINameTableKind::None);
  function = subprogram(own);
  ownScopes.clear();
  locations.clear();
  return locate(source);
}

DIScopeAttr DebugEmitter::scope(ArrayAttr record, bool isInlined) {
  if (!record)
    return function;
  auto &known = isInlined ? inlinedScopes : ownScopes;
  if (DIScopeAttr found = known.lookup(record))
    return found;
  DebugScope source = DebugScope::from(record);
  // A block's column is never written out, so it serves to keep those of one line apart.
  DIScopeAttr made =
      source.parent
          ? DIScopeAttr(DILexicalBlockAttr::get(scope(source.parent, isInlined), fileOf(source),
                                                source.line, source.identity))
      : isInlined ? subprogram(source)
                  : function;
  return known[record] = made;
}

Location DebugEmitter::locatePosition(Location position, bool isInlined) {
  MLIRContext *context = position.getContext();
  ArrayAttr record = kgen::scopeOf(position);
  mlir::FileLineColLoc place = sourcePosition(position);
  // A line of another file would be taken for one of the scope's.
  if (!place || !record || place.getFilename() != DebugScope::from(record).file)
    place = mlir::FileLineColLoc::get(function.getFile().getName(), 0, 0);
  return mlir::FusedLoc::get(context, ArrayRef<Location>{place}, scope(record, isInlined));
}

Location DebugEmitter::locate(Location source) {
  if (!function)
    return source;
  mlir::LocationAttr &located = locations[source];
  if (!located) {
    SmallVector<Location> positions;
    kgen::appendInnermostFirst(source, positions);
    located = locatePosition(positions.pop_back_val(), /*isInlined=*/false);
    for (Location position : llvm::reverse(positions))
      if (kgen::scopeOf(position))
        located = mlir::CallSiteLoc::get(locatePosition(position, /*isInlined=*/true), located);
  }
  return located;
}

DILocalVariableAttr DebugEmitter::variable(mlir::Operation *mark) {
  kgen::DebugVariable source = kgen::DebugVariable::of(mark);
  ArrayAttr record = kgen::scopeOf(mark->getLoc());
  if (!function || !record || !source.type)
    return nullptr;
  mlir::FileLineColLoc position = sourcePosition(mark->getLoc());
  return DILocalVariableAttr::get(
      mark->getContext(), scope(record, isa<mlir::CallSiteLoc>(mark->getLoc())), source.name,
      fileOf(DebugScope::from(record)), position ? position.getLine() : 0,
      std::max<int64_t>(source.role, 0), /*alignInBits=*/0, type(source.type), DIFlags::Zero);
}

static DITypeAttr derived(unsigned tag, StringAttr name, DITypeAttr base, MLIRContext *context,
                          int64_t size = 0, int64_t offset = 0) {
  return DIDerivedTypeAttr::get(context, tag, name, base, 8 * size, /*alignInBits=*/0, 8 * offset,
                                std::nullopt, nullptr);
}

DITypeAttr DebugEmitter::unnamedType(const DebugType &source) {
  MLIRContext *context = source.name.getContext();
  auto basic = [&](unsigned encoding) {
    return DIBasicTypeAttr::get(context, DW_TAG_base_type, source.name, 8 * source.size, encoding);
  };
  auto composite = [&](unsigned tag, DITypeAttr base, DIFlags flags, ArrayRef<DINodeAttr> parts) {
    return DICompositeTypeAttr::get(context, tag, base ? StringAttr() : source.name, {}, 0, {},
                                    base, flags, 8 * source.size, 0, {}, {}, {}, {}, parts);
  };
  using enum DebugType::Kind;
  switch (source.kind) {
  case Boolean:
    return basic(DW_ATE_boolean);
  case Signed:
    return basic(DW_ATE_signed);
  case Unsigned:
    return basic(DW_ATE_unsigned);
  case Float:
    return basic(DW_ATE_float);
  case Pointer:
    return derived(DW_TAG_pointer_type, {},
                   source.parts.empty() ? DITypeAttr() : type(source.parts[0].type), context,
                   source.size);
  case Vector:
  case Array: {
    int64_t stride = DebugType::from(source.parts[0].type).size;
    auto count = mlir::Builder(context).getI64IntegerAttr(stride ? source.size / stride : 0);
    return composite(DW_TAG_array_type, type(source.parts[0].type),
                     source.kind == Vector ? DIFlags::Vector : DIFlags::Zero,
                     DINodeAttr(DISubrangeAttr::get(context, count, {}, {}, {})));
  }
  case Declared:
    return composite(DW_TAG_structure_type, {}, DIFlags::FwdDecl, {});
  default:
    SmallVector<DINodeAttr> members;
    for (const DebugType::Part &part : source.parts)
      members.push_back(
          derived(DW_TAG_member, part.name, type(part.type), context, 0, part.offset));
    return composite(source.kind == Union ? DW_TAG_union_type : DW_TAG_structure_type, {},
                     DIFlags::Zero, members);
  }
}

DITypeAttr DebugEmitter::type(ArrayAttr record) {
  if (DITypeAttr known = types.lookup(record))
    return known;
  DebugType source = DebugType::from(record);
  DITypeAttr made = unnamedType(source);
  // In C, only a typedef gives the others a plain name.
  if (!isa<DIBasicTypeAttr>(made))
    made = derived(DW_TAG_typedef, source.name, made, record.getContext());
  return types[record] = made;
}

} // namespace fervor::codegen
