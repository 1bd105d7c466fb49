#include "compiler/dialects/kgen/DebugInfo.h"

#include "compiler/dialects/pop/POP.h"

namespace fervor::kgen {

using mlir::ArrayAttr;
using mlir::Attribute;

constexpr StringRef markIntrinsic = "llvm.dbg.declare", variableAttribute = "variable";

static int64_t integer(Attribute attribute) { return cast<mlir::IntegerAttr>(attribute).getInt(); }

static Attribute orUnit(mlir::Builder &builder, ArrayAttr record) {
  return record ? Attribute(record) : builder.getUnitAttr();
}

DebugScope DebugScope::from(ArrayAttr record) {
  return {dyn_cast<ArrayAttr>(record[0]), cast<StringAttr>(record[1]), cast<StringAttr>(record[2]),
          cast<StringAttr>(record[3]),    integer(record[4]),          integer(record[5])};
}

ArrayAttr DebugScope::record() const {
  mlir::Builder builder(name.getContext());
  return builder.getArrayAttr({orUnit(builder, parent), name, file, directory,
                               builder.getI64IntegerAttr(line),
                               builder.getI64IntegerAttr(identity)});
}

Location inScope(Location position, ArrayAttr scope) {
  return mlir::FusedLoc::get(scope.getContext(), ArrayRef(position), scope);
}

ArrayAttr scopeOf(Location location) {
  while (auto inlined = dyn_cast<mlir::CallSiteLoc>(location))
    location = inlined.getCallee();
  auto fused = dyn_cast<mlir::FusedLoc>(location);
  return fused ? dyn_cast_or_null<ArrayAttr>(fused.getMetadata()) : nullptr;
}

void appendInnermostFirst(Location location, SmallVectorImpl<Location> &positions) {
  if (auto inlined = dyn_cast<mlir::CallSiteLoc>(location)) {
    appendInnermostFirst(inlined.getCallee(), positions);
    appendInnermostFirst(inlined.getCaller(), positions);
  } else {
    positions.push_back(location);
  }
}

DebugType DebugType::from(ArrayAttr record) {
  DebugType type{static_cast<Kind>(integer(record[0])), cast<StringAttr>(record[1]),
                 integer(record[2])};
  for (size_t next = 3; next < record.size(); next += 3)
    type.parts.push_back({cast<StringAttr>(record[next]), integer(record[next + 1]),
                          cast<ArrayAttr>(record[next + 2])});
  return type;
}

ArrayAttr DebugType::record() const {
  mlir::Builder builder(name.getContext());
  SmallVector<Attribute> items{builder.getI64IntegerAttr(llvm::to_underlying(kind)), name,
                               builder.getI64IntegerAttr(size)};
  for (const Part &part : parts)
    items.append({part.name, builder.getI64IntegerAttr(part.offset), part.type});
  return builder.getArrayAttr(items);
}

DebugVariable DebugVariable::of(mlir::Operation *mark) {
  auto record = cast<ArrayAttr>(mark->getDiscardableAttr(variableAttribute));
  return {cast<StringAttr>(record[0]), integer(record[1]), integer(record[2]) != 0,
          integer(record[3]), dyn_cast<ArrayAttr>(record[4])};
}

void DebugVariable::attachTo(mlir::Operation *mark) const {
  mlir::Builder builder(name.getContext());
  mark->setDiscardableAttr(
      variableAttribute,
      builder.getArrayAttr({name, builder.getI64IntegerAttr(role),
                            builder.getI64IntegerAttr(isAddress),
                            builder.getI64IntegerAttr(lastLine), orUnit(builder, type)}));
}

mlir::Operation *DebugVariable::mark(mlir::OpBuilder &builder, Location location,
                                     mlir::Value operand) const {
  pop::IntrinsicOp::Properties properties;
  properties.name = builder.getStringAttr(markIntrinsic);
  mlir::Operation *op = pop::IntrinsicOp::create(builder, location, mlir::TypeRange(),
                                                 mlir::ValueRange(operand), properties);
  attachTo(op);
  return op;
}

bool isVariableMark(mlir::Operation *op) {
  return isa<pop::IntrinsicOp>(op) && op->getDiscardableAttr(variableAttribute);
}

/// Returns the last line of `block`.
static int64_t boundVariables(mlir::Block &block, StringAttr file) {
  int64_t lastLine = 0;
  for (mlir::Operation &op : llvm::reverse(block)) {
    if (auto position = dyn_cast<mlir::FileLineColLoc>(op.getLoc());
        position && position.getFilename() == file)
      lastLine = std::max<int64_t>(lastLine, position.getLine());
    for (mlir::Region &region : op.getRegions())
      for (mlir::Block &inner : region)
        lastLine = std::max(lastLine, boundVariables(inner, file));
    if (isVariableMark(&op)) {
      DebugVariable variable = DebugVariable::of(&op);
      variable.lastLine = lastLine;
      variable.attachTo(&op);
    }
  }
  return lastLine;
}

void boundVariables(mlir::Operation *function) {
  if (auto position = dyn_cast<mlir::FileLineColLoc>(function->getLoc()))
    boundVariables(function->getRegion(0).front(), position.getFilename());
}

} // namespace fervor::kgen
