#include "compiler/ownership/Origins.h"

namespace fervor::ownership {

using kgen::Param;
using kgen::ParamKind;

Param typeOf(mlir::Value value) {
  auto type = dyn_cast<kgen::ParamType>(value.getType());
  return type ? type.getValue() : Param();
}

Param pointeeOf(mlir::Value address) {
  Param type = typeOf(address);
  return type.is(ParamKind::PointerType) ? type.operand(0) : Param();
}

Param originOf(mlir::Value address) {
  Param type = typeOf(address);
  if (!type.is(ParamKind::PointerType) || !type.operand(1).isPresent())
    return {};
  Param origin = type.operand(1);
  return origin.is(ParamKind::OriginCast) ? origin.operand(0) : origin;
}

mlir::Value baseOf(mlir::Value value) {
  while (llvm::isa_and_present<lit::FieldOp, kgen::RebindOp>(value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  return value;
}

std::string describeOrigin(Param origin) {
  if (origin.is(ParamKind::OriginField))
    return describeOrigin(holderOf(origin)) + "." + origin.text().str();
  if (origin.is(ParamKind::OriginInterior))
    return describeOrigin(holderOf(origin)) + "[...]";
  StringRef id = origin.text() ? origin.text().getValue() : "";
  return id.substr(id.rfind('\'') + 1).str();
}

ArrayRef<Param> OriginFinder::operator()(Param value) {
  if (!value || !value.has(Param::HasOrigin))
    return {};
  auto [entry, isNew] = known.try_emplace(value);
  std::vector<Param> &origins = entry->second;
  if (isNew)
    kgen::walk(value, Param::HasOrigin, [&](Param node) {
      bool isLeaf = node.is(ParamKind::Reference) || holderOf(node) || isAnyOrigin(node);
      if (isLeaf && node.isOrigin())
        origins.push_back(node);
      return !isLeaf;
    });
  return origins;
}

SmallVector<Param> OriginFinder::captured(Param callee) {
  SmallVector<Param> origins;
  if (callee)
    kgen::walk(callee, Param::HasCapture, [&](Param node) {
      if (node.is(ParamKind::Capture))
        llvm::append_range(origins, (*this)(node.type()));
      return true;
    });
  return origins;
}

} // namespace fervor::ownership
