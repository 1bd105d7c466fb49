#include "graph/dialects/rmo/RMO.h"

#include "graph/dialects/rmo/RMODialect.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "graph/dialects/rmo/RMOTypes.cpp.inc"

namespace fervor::rmo {

using mo::parseTensorType;
using mo::printTensorType;

static mlir::ParseResult parseResults(mlir::AsmParser &parser, mlir::ArrayAttr &tensors,
                                      SmallVectorImpl<mlir::Type> &types) {
  SmallVector<mlir::Attribute> list;
  auto parseOne = [&] {
    mlir::TypeAttr tensor;
    mlir::ParseResult result = parseTensorType(parser, tensor);
    list.push_back(tensor);
    return result;
  };
  if (parser.parseCommaSeparatedList(mlir::AsmParser::Delimiter::Square, parseOne))
    return failure();
  tensors = parser.getBuilder().getArrayAttr(list);
  types.assign(list.size(), TensorType::get(parser.getContext()));
  return success();
}

static void printResults(mlir::AsmPrinter &printer, mlir::Operation *op, mlir::ArrayAttr tensors,
                         mlir::TypeRange) {
  printer << "[";
  llvm::interleaveComma(tensors.getAsRange<mlir::TypeAttr>(), printer,
                        [&](mlir::TypeAttr tensor) { printTensorType(printer, op, tensor); });
  printer << "]";
}

void RMODialect::initialize() {
  addTypes<TensorType>();
  addOperations<
#define GET_OP_LIST
#include "graph/dialects/rmo/RMOOps.cpp.inc"
      >();
}

LogicalResult GraphOp::verify() {
  if (getBody()->empty() || !isa<OutputOp>(getBody()->back()))
    return emitOpError("must end in 'rmo.output'");
  for (mlir::Operation &op : *getBody()) {
    if (op.getDialect() != (*this)->getDialect() || isa<GraphOp>(op))
      return op.emitOpError("does not belong in an 'rmo.graph'");
    if (auto tensors = op.getAttrOfType<mlir::ArrayAttr>("tensors");
        isa<CustomOp, LibraryOp, BranchOp, LoopOp>(op))
      if (!llvm::isa_and_present<mlir::ArrayAttr>(tensors) || tensors.empty() ||
          tensors.size() != op.getNumResults() || !llvm::all_of(tensors, [](mlir::Attribute type) {
            return isa<mlir::TypeAttr>(type) &&
                   isa<mo::TensorType>(cast<mlir::TypeAttr>(type).getValue());
          }))
        return op.emitOpError("needs a tensor type for each result");
    if (failed(mo::verifyOnlySizes(&op)))
      return failure();
  }
  return success();
}

} // namespace fervor::rmo

#define GET_OP_CLASSES
#include "graph/dialects/rmo/RMOOps.cpp.inc"
