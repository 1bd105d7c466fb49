#include "compiler/dialects/kgen/Origins.h"

namespace fervor::kgen {

Param holderOf(Param origin) {
  bool isPart = origin.is(ParamKind::OriginField) || origin.is(ParamKind::OriginInterior);
  return isPart ? origin.operand(0) : Param();
}

Param outermostHolderOf(Param origin) {
  while (Param holder = holderOf(origin))
    origin = holder;
  return origin;
}

unsigned depthOf(Param origin) { return holderOf(origin) ? depthOf(holderOf(origin)) + 1 : 0; }

bool holds(Param outer, Param inner) {
  while (inner && inner != outer)
    inner = holderOf(inner);
  return static_cast<bool>(inner);
}

bool isAnyOrigin(Param origin) {
  return origin.is(ParamKind::OriginConstant) &&
         origin.tag() == static_cast<int64_t>(OriginClass::Any);
}

} // namespace fervor::kgen
