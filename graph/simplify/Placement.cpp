// The device on which a graph runs.
#include "graph/simplify/Simplify.h"

namespace fervor::graph {

LogicalResult assignDevice(mo::GraphOp graph) {
  StringAttr device = graph.getDeviceAttr();
  for (mo::InputOp input : graph.getOps<mo::InputOp>()) {
    StringAttr own = input.getDeviceAttr();
    if (own && device && own != device)
      return mlir::emitError(input.getLoc())
             << "one graph cannot have inputs on both " << device << " and " << own;
    device = own ? own : device;
    input.removeDeviceAttr();
  }
  graph.setDevice(device ? device.getValue() : "cpu");
  return success();
}

} // namespace fervor::graph
