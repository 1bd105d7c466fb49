// What the report says of a launch, a branch or a loop. An operation holds it as `about`.
#pragma once

#include "graph/dialects/mo/MO.h"

namespace fervor::graph {

class ReportEntry {
public:
  /// `subject` is an operation of a graph.
  ReportEntry(Operation *subject, StringRef kind) : subject(subject), kind(kind) {}

  /// Lists the line that `op` came from, unless that is only one of the graph's own text.
  void addLineOf(Operation *op);
  mlir::DictionaryAttr write() const;

  SmallVector<mlir::Attribute> operations, reasons;

private:
  Operation *subject;
  StringRef kind;
  llvm::SetVector<mlir::Attribute> lines;
};

} // namespace fervor::graph
