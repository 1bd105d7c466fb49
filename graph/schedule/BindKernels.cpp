#include "graph/dialects/mo/KernelStructure.h"
#include "graph/schedule/ReportEntry.h"
#include "graph/schedule/Schedule.h"
#include "mlir/Transforms/RegionUtils.h"

namespace fervor::graph {

static Operation *ownLoopsOf(map::GroupOp group) {
  auto found = llvm::find_if(*group.getBody(), llvm::IsaPred<map::MatmulOp, map::KernelOp>);
  return found == group.getBody()->end() ? nullptr : &*found;
}

static StringRef kindOf(map::GroupOp group) {
  Operation *own = ownLoopsOf(group);
  if (!own)
    return cast<map::SweepOp>(group.getBody()->front()).getOps<map::ReduceOp>().empty()
               ? "elementwise"
               : "reduction";
  if (auto custom = dyn_cast<map::KernelOp>(own))
    return mo::KernelStructure::read(custom.getStructure()).path.empty() ? "library" : "custom";
  return "matmul";
}

static mlir::DictionaryAttr describeGroup(map::GroupOp group, mogg::KernelOp kernel) {
  ReportEntry entry(group, kindOf(group));
  auto note = [&](Operation *op) {
    if (auto named = dyn_cast<mlir::NameLoc>(op->getLoc()))
      entry.operations.push_back(named.getName());
    entry.addLineOf(op);
  };
  group.walk([&](Operation *op) {
    if (isa<map::ApplyOp, map::CastOp, map::BitcastOp, map::CallOp, map::ReduceOp, map::PositionOp,
            map::MatmulOp, map::KernelOp>(op))
      note(op);
  });
  if (entry.operations.empty())
    note(group);
  llvm::append_range(entry.reasons, group.getReasons());
  if (auto execute = dyn_cast<mogg::ExecuteOp>(kernel.getBody()->back());
      execute && execute.getFetched())
    entry.reasons.push_back(StringAttr::get(
        group.getContext(),
        "it has no form for a GPU, so it runs on the host, and its tensors are copied both ways"));
  return entry.write();
}

/// Numbers the kernel's symbols from zero, and returns what they stand for.
static Exprs localizeSymbols(mogg::KernelOp kernel) {
  Exprs symbols;
  auto renumber = [&](const Expr &expr) {
    return Domain().substitute(expr, [&](const Atom &atom) {
      if (atom.kind != Atom::Kind::Symbol)
        return Expr(atom);
      if (!llvm::is_contained(symbols, Expr(atom)))
        symbols.push_back(Expr(atom));
      return Expr::symbol(llvm::find(symbols, Expr(atom)) - symbols.begin());
    });
  };
  MLIRContext *context = kernel.getContext();
  kernel.walk([&](Operation *op) {
    for (mlir::NamedAttribute entry : op->getAttrDictionary()) {
      if (auto one = dyn_cast<mo::ExprAttr>(entry.getValue()))
        op->setAttr(entry.getName(), mo::ExprAttr::get(context, renumber(one.getValue())));
      else if (auto list = dyn_cast<mo::ExprsAttr>(entry.getValue()))
        op->setAttr(entry.getName(),
                    mo::ExprsAttr::get(context, llvm::map_to_vector(list.getValue(), renumber)));
    }
  });
  kernel.setSymbols(symbols.size());
  return symbols;
}

static size_t hashOf(mogg::KernelOp kernel) {
  using Equivalence = mlir::OperationEquivalence;
  llvm::hash_code hash = 0;
  kernel.getBody()->walk([&](Operation *op) {
    hash = llvm::hash_combine(hash, Equivalence::computeHash(op, Equivalence::ignoreHashValue,
                                                             Equivalence::ignoreHashValue,
                                                             Equivalence::IgnoreLocations));
  });
  return hash;
}

static mogg::KernelOp writeKernel(map::GroupOp group, ArrayRef<Value> inputs, const Twine &name,
                                  unsigned vectorBits) {
  OpBuilder builder(group->getParentOp());
  auto kernel = mogg::KernelOp::create(builder, group.getLoc(), name.str(), 0);
  Block *body = builder.createBlock(&kernel.getRegion());
  for (Value tensor : llvm::concat<Value>(ValueRange(inputs), group.getResults()))
    body->addArgument(mogg::BufferType::get(group.getContext(), typeOf(tensor).getElement()),
                      group.getLoc());
  KernelSite site{builder, {}, body->getArguments().drop_front(inputs.size()), vectorBits};
  site.inputs.map(inputs, body->getArguments());
  if (Operation *own = ownLoopsOf(group))
    schedulePorts(own, site);
  else
    scheduleSweep(cast<map::SweepOp>(group.getBody()->front()), site);
  return kernel;
}

void bindKernels(mlir::ModuleOp module, unsigned vectorBits) {
  std::unordered_multimap<size_t, mogg::KernelOp> kernels;
  SmallVector<map::GroupOp> groups;
  for (mo::GraphOp graph : module.getOps<mo::GraphOp>())
    llvm::append_range(groups, graph.getOps<map::GroupOp>());
  for (map::GroupOp group : groups) {
    llvm::SetVector<Value> inputs;
    mlir::getUsedValuesDefinedAbove(group.getRegion(), group.getRegion(), inputs);
    mogg::KernelOp kernel =
        writeKernel(group, inputs.getArrayRef(), "code_" + Twine(kernels.size()), vectorBits);
    Exprs sizes = localizeSymbols(kernel);

    size_t hash = hashOf(kernel);
    auto [first, last] = kernels.equal_range(hash);
    auto twin = std::find_if(first, last, [&](auto &entry) {
      return mlir::OperationEquivalence::isRegionEquivalentTo(
          &entry.second.getRegion(), &kernel.getRegion(),
          mlir::OperationEquivalence::IgnoreLocations);
    });
    if (twin == last)
      kernels.emplace(hash, kernel);
    else
      std::exchange(kernel, twin->second).erase();

    OpBuilder builder(group);
    group.replaceAllUsesWith(mogg::LaunchOp::create(builder, group.getLoc(), group.getResultTypes(),
                                                    kernel.getSymName(), inputs.getArrayRef(),
                                                    sizes, describeGroup(group, kernel)));
    group.erase();
  }
}

} // namespace fervor::graph
