// Finds what only the host can do. The CPU refuses it too, so that it tells the truth about a
// kernel.
#include "compiler/device/DeviceCode.h"
#include "compiler/dialects/kgen/Symbols.h"
#include "compiler/dialects/pop/POP.h"

namespace fervor::device {

static bool canCall(StringRef name, StringRef api) {
  return (api == "cpu" && name.starts_with("fervor_block_")) ||
         (api == "opencl" && (name.starts_with("_Z") || name == "printf")) ||
         (api == "cuda" && name == "vprintf");
}

static bool hasIntrinsic(StringRef name, StringRef api) {
  StringRef owner = name.split('.').second.split('.').first;
  StringRef ownersApi = llvm::StringSwitch<StringRef>(owner)
                            .Cases({"x86", "aarch64"}, "cpu")
                            .Case("nvvm", "cuda")
                            .Case("amdgcn", "hip")
                            .Case("spv", "opencl")
                            .Default(api);
  return ownersApi == api;
}

/// Empty if a device can do it.
static std::string describeHostWork(mlir::Operation *op, StringRef api) {
  if (isa<pop::AllocOp, pop::FreeOp>(op))
    return "use the heap";
  if (auto call = dyn_cast<pop::ExternalCallOp>(op))
    if (StringRef name = cast<StringAttr>(call.getName()); !canCall(name, api))
      return ("call the C function '" + name + "'").str();
  if (auto call = dyn_cast<pop::IntrinsicOp>(op))
    if (StringRef name = cast<StringAttr>(call.getName()); !hasIntrinsic(name, api))
      return ("use the intrinsic '" + name + "' on this device").str();
  return {};
}

/// An instance's symbol is its generator's, with suffixes after dots.
static StringRef plainName(kgen::FuncOp function) {
  return kgen::baseName(function.getSymName()).split('.').first;
}

/// Notes the calls of always-inline functions that led to a position.
static void noteInlining(mlir::InFlightDiagnostic &error, Location position) {
  while (auto inlined = dyn_cast<mlir::CallSiteLoc>(position)) {
    position = inlined.getCaller();
    error.attachNote(position) << "from this call";
  }
}

bool hasHostCode(mlir::ModuleOp module, const Accelerator &accelerator, StringRef ignored) {
  auto visit = [&](mlir::Operation *op) {
    auto call = dyn_cast<pop::ExternalCallOp>(op);
    bool isIgnored = call && cast<StringAttr>(call.getName()).getValue().starts_with(ignored);
    return isIgnored || describeHostWork(op, accelerator.api).empty()
               ? mlir::WalkResult::advance()
               : mlir::WalkResult::interrupt();
  };
  return module.walk(visit).wasInterrupted();
}

LogicalResult refuseHostCode(mlir::ModuleOp module, const Accelerator &accelerator) {
  mlir::SymbolTable symbols(module);
  // Each reached function, with the first operation that refers to it.
  llvm::MapVector<mlir::Operation *, mlir::Operation *> reached;
  for (kgen::FuncOp function : module.getOps<kgen::FuncOp>())
    if (function.getExported())
      reached[function] = nullptr;
  for (size_t next = 0; next < reached.size(); ++next) {
    mlir::Operation *function = reached.begin()[next].first;
    mlir::WalkResult result = function->walk([&](mlir::Operation *op) {
      for (mlir::NamedAttribute attribute : op->getAttrDictionary())
        if (auto symbol = dyn_cast<mlir::FlatSymbolRefAttr>(attribute.getValue()))
          if (auto callee = symbols.lookup<kgen::FuncOp>(symbol.getAttr()))
            reached.try_emplace(callee, op);
      std::string work = describeHostWork(op, accelerator.api);
      if (work.empty())
        return mlir::WalkResult::advance();
      mlir::InFlightDiagnostic error = mlir::emitError(op->getLoc())
                                       << "a GPU kernel cannot " << work;
      noteInlining(error, op->getLoc());
      for (mlir::Operation *callee = function, *call; (call = reached.lookup(callee));
           callee = call->getParentOfType<kgen::FuncOp>()) {
        error.attachNote(call->getLoc())
            << "'" << plainName(cast<kgen::FuncOp>(callee)) << "' is called here";
        noteInlining(error, call->getLoc());
      }
      return mlir::WalkResult::interrupt();
    });
    if (result.wasInterrupted())
      return failure();
  }
  return success();
}

} // namespace fervor::device
