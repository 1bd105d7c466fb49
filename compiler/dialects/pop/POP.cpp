#include "compiler/dialects/pop/POP.h"

#include "compiler/dialects/pop/POPDialect.cpp.inc"

#define GET_OP_CLASSES
#include "compiler/dialects/pop/POPOps.cpp.inc"

namespace fervor::pop {

void POPDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "compiler/dialects/pop/POPOps.cpp.inc"
      >();
}

} // namespace fervor::pop
