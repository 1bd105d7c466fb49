#include "compiler/elaborate/Elaborator.h"

#include "compiler/dialects/kgen/ArgumentUses.h"
#include "llvm/ADT/SetVector.h"

namespace fervor::elaborate {

Elaborator::Elaborator(kgen::Params &params, const Options &options)
    : params(params), options(options), trace(params, options),
      interpreter(*this,
                  {options.maxComptimeSteps, options.maxComptimeDepth, options.maxComptimeMemory}) {
}

kgen::FuncOp Elaborator::function(StringAttr symbol) {
  Instance &instance = *instances.named(symbol);
  return succeeded(instances.build(instance)) ? instance.op.get() : nullptr;
}

std::string Elaborator::describeFunction(StringAttr symbol) {
  return trace.describe(instances.named(symbol)->subject);
}

mlir::OwningOpRef<mlir::ModuleOp> Elaborator::run(ArrayRef<Root> roots) {
  bool isValid = true;
  // The newest comes first, so that runaway recursion meets the depth limit before it spreads.
  SmallVector<StringAttr> pending;
  for (const Root &root : roots) {
    if (Instance *instance = instances.exported(root))
      pending.insert(pending.begin(), instance->name());
    else
      isValid = false;
  }

  auto isPrebuilt = [&](StringAttr symbol) {
    return options.prebuilt && options.prebuilt->contains(symbol);
  };
  llvm::SetVector<StringAttr> reached;
  while (!pending.empty() && !trace.hitLimit() && !interpreter.hitLimit()) {
    StringAttr symbol = pending.pop_back_val();
    if (!reached.insert(symbol))
      continue;
    if (isPrebuilt(symbol))
      continue;
    if (Instance *instance = instances.named(symbol)) {
      isValid &= succeeded(instances.build(*instance));
      llvm::append_range(pending, llvm::reverse(instance->references));
    } else if (mlir::ArrayAttr targets = globals.named(symbol).getPointerTargetsAttr()) {
      for (auto target : targets.getAsRange<mlir::FlatSymbolRefAttr>())
        pending.push_back(target.getAttr());
    }
  }
  if (!isValid || !pending.empty())
    return nullptr;
  debug.finish();

  mlir::OwningOpRef<mlir::ModuleOp> module =
      mlir::ModuleOp::create(mlir::UnknownLoc::get(params.context));
  for (StringAttr symbol : reached) {
    Instance *instance = instances.named(symbol);
    if (!instance) {
      globals.emit(symbol, *module);
    } else if (isPrebuilt(symbol)) {
      // The interpreter may have needed its body.
      kgen::FuncOp declaration = instance->op->cloneWithoutRegions();
      kgen::setArgumentUses(declaration, options.prebuilt->at(symbol));
      module->push_back(declaration);
    } else {
      module->push_back(instance->op.release());
    }
  }
  return module;
}

mlir::OwningOpRef<mlir::ModuleOp> elaborate(ArrayRef<Root> roots, kgen::Params &params,
                                            const Options &options) {
  return Elaborator(params, options).run(roots);
}

} // namespace fervor::elaborate
