// When a kernel can write a result over one of its inputs.
#pragma once

#include "graph/dialects/mogg/MOGG.h"

namespace fervor::graph {

/// Finds the kernels that launches name.
class KernelTable {
public:
  explicit KernelTable(mlir::ModuleOp module) {
    for (mogg::KernelOp kernel : module.getOps<mogg::KernelOp>())
      kernels[kernel.getSymName()] = kernel;
  }
  /// Null if the module lacks it.
  mogg::KernelOp find(StringRef name) const { return kernels.lookup(name); }

private:
  llvm::StringMap<mogg::KernelOp> kernels;
};

/// Whether the kernel reads each element of one buffer only on its way to writing the same element
/// of another, so that the two may be one.
bool canOverwrite(mogg::KernelOp kernel, unsigned input, unsigned result);
/// Whether it can end a run with an error, other than for want of memory.
bool canFail(mogg::KernelOp kernel);

} // namespace fervor::graph
