// The steps that look across functions: inlining, and removal of what is never reached.
#include "compiler/dialects/kgen/ArgumentUses.h"
#include "compiler/dialects/kgen/DebugInfo.h"
#include "compiler/opt/Rewrite.h"
#include "mlir/IR/IRMapping.h"
#include "support/CrashContext.h"

namespace fervor::opt {
namespace {

/// Inlining a function of this size costs LLVM less than a function of its own would.
constexpr unsigned tinyFunctionLimit = 12;

DenseMap<StringAttr, Operation *> symbolsOf(mlir::ModuleOp module) {
  DenseMap<StringAttr, Operation *> symbols;
  for (Operation &op : *module.getBody()) {
    if (auto function = dyn_cast<kgen::FuncOp>(op))
      symbols[function.getSymNameAttr()] = &op;
    else if (auto global = dyn_cast<kgen::GlobalOp>(op))
      symbols[global.getSymNameAttr()] = &op;
  }
  return symbols;
}

void inlineCall(kgen::CallOp call, Block &callee) {
  mlir::OpBuilder builder(call);
  mlir::IntegerAttr label = builder.getI64IntegerAttr(spareLabel);
  auto block = hlcf::BlockOp::create(builder, call.getLoc(), call->getResultTypes(), label);
  mlir::IRMapping mapping;
  mapping.map(callee.getArguments(), call.getArguments());
  callee.getParent()->cloneInto(&block.getBody(), mapping);
  if (kgen::scopeOf(call.getLoc()))
    block.getBody().walk(
        [&](Operation *op) { op->setLoc(mlir::CallSiteLoc::get(op->getLoc(), call.getLoc())); });
  block.getBody().walk([&](hlcf::ReturnOp exit) {
    builder.setInsertionPoint(exit);
    hlcf::BreakOp::create(builder, exit.getLoc(), label, exit.getValues());
    exit.erase();
  });
  call->replaceAllUsesWith(block);
  call.erase();
}

class BottomUpWalk {
public:
  BottomUpWalk(mlir::ModuleOp module, bool inlines, function_ref<void(Block &)> simplify)
      : symbols(symbolsOf(module)), inlines(inlines), simplify(simplify) {}

  /// Returns whether calls of `function` are to be inlined. One that is being visited is not, which
  /// cuts every cycle.
  bool visit(kgen::FuncOp function) {
    auto [known, isNew] = isInlined.try_emplace(function, false);
    if (!isNew || function.getBody().empty())
      return known->second;
    CrashContext crashContext(function.getLoc());
    Block &body = function.getBody().front();
    auto find = [&](kgen::CallOp call) {
      return cast<kgen::FuncOp>(symbols.at(call.getCalleeAttr().getAttr()));
    };
    kgen::setArgumentUses(function, {});
    if (inlines) {
      body.walk([&](kgen::CallOp call) {
        if (kgen::FuncOp callee = find(call); visit(callee))
          inlineCall(call, callee.getBody().front());
      });
      shadowLentMemory(body, find);
    }
    simplify(body);
    if (inlines)
      recordArgumentUses(function, find);
    auto level = static_cast<kgen::InlineLevel>(function.getInlineLevel());
    return isInlined[function] = level != kgen::InlineLevel::Never && !function.getNoReturn() &&
                                 countOperations(body, tinyFunctionLimit) <= tinyFunctionLimit;
  }

private:
  DenseMap<StringAttr, Operation *> symbols;
  DenseMap<Operation *, bool> isInlined;
  bool inlines;
  function_ref<void(Block &)> simplify;
};

} // namespace

void simplifyBottomUp(mlir::ModuleOp module, bool inlines, function_ref<void(Block &)> simplify) {
  BottomUpWalk walk(module, inlines, simplify);
  for (kgen::FuncOp function : module.getOps<kgen::FuncOp>())
    walk.visit(function);
}

void removeDeadSymbols(mlir::ModuleOp module) {
  DenseMap<StringAttr, Operation *> unreached = symbolsOf(module);
  SmallVector<Operation *> pending;
  auto reach = [&](StringAttr name) {
    if (auto found = unreached.find(name); found != unreached.end()) {
      pending.push_back(found->second);
      unreached.erase(found);
    }
  };
  for (kgen::FuncOp function : module.getOps<kgen::FuncOp>())
    if (function.getExported())
      reach(function.getSymNameAttr());
  while (!pending.empty()) {
    pending.pop_back_val()->walk([&](Operation *op) {
      if (auto call = dyn_cast<kgen::CallOp>(op))
        reach(call.getCalleeAttr().getAttr());
      else if (auto address = dyn_cast<kgen::AddressOfOp>(op))
        reach(address.getSymbolAttr().getAttr());
      else if (auto global = dyn_cast<kgen::GlobalOp>(op); global && global.getPointerTargets())
        for (auto target : global.getPointerTargetsAttr().getAsRange<mlir::FlatSymbolRefAttr>())
          reach(target.getAttr());
    });
  }
  for (Operation *dead : llvm::make_second_range(unreached))
    dead->erase();
}

} // namespace fervor::opt
