// How origins lie inside one another.
#pragma once

#include "compiler/dialects/kgen/Param.h"

namespace fervor::kgen {

/// What a field or interior origin is part of; null for any other origin.
Param holderOf(Param origin);
Param outermostHolderOf(Param origin);
/// How many holders `origin` has.
unsigned depthOf(Param origin);
/// Whether `inner` is `outer` or a part of it.
bool holds(Param outer, Param inner);
bool isAnyOrigin(Param origin);

} // namespace fervor::kgen
