#include "graph/schedule/ReportEntry.h"

#include "support/Diagnostics.h"

namespace fervor::graph {

void ReportEntry::addLineOf(Operation *op) {
  mlir::FileLineColLoc place = sourcePosition(op->getLoc());
  mlir::FileLineColLoc graphText = sourcePosition(subject->getParentOp()->getLoc());
  if (place && (!graphText || place.getFilename() != graphText.getFilename()))
    lines.insert(StringAttr::get(op->getContext(),
                                 place.getFilename().getValue() + ":" + Twine(place.getLine())));
}

mlir::DictionaryAttr ReportEntry::write() const {
  mlir::Builder builder(subject);
  auto results = llvm::map_to_vector(subject->getResults(), [&](Value result) -> mlir::Attribute {
    return builder.getStringAttr(typeOf(result).str());
  });
  return builder.getDictionaryAttr({{"kind", builder.getStringAttr(kind)},
                                    {"operations", builder.getArrayAttr(operations)},
                                    {"locations", builder.getArrayAttr(lines.getArrayRef())},
                                    {"results", builder.getArrayAttr(results)},
                                    {"reasons", builder.getArrayAttr(reasons)}});
}

} // namespace fervor::graph
