#include "compiler/elaborate/Passes.h"

#include "compiler/dialects/hlcf/HLCF.h"
#include "compiler/dialects/kgen/IRDeclarations.h"
#include "compiler/dialects/pop/POP.h"
#include "compiler/elaborate/Elaborate.h"
#include "mlir/Pass/Pass.h"
#include "support/CrashContext.h"

namespace fervor::elaborate {
namespace {

const Options defaults;

struct ElaboratePass : mlir::PassWrapper<ElaboratePass, mlir::OperationPass<mlir::ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ElaboratePass)

  ElaboratePass() = default;
  ElaboratePass(const ElaboratePass &other) : PassWrapper(other) {}

  StringRef getArgument() const override { return "elaborate"; }
  StringRef getDescription() const override {
    return "Instantiates the generators that have the attribute 'export', and all that they need";
  }
  void getDependentDialects(mlir::DialectRegistry &registry) const override {
    registry.insert<hlcf::HLCFDialect, pop::POPDialect>();
  }

  void runOnOperation() override {
    mlir::ModuleOp module = getOperation();
    kgen::IRDeclarations declarations(module);
    if (failed(declarations.verify()))
      return signalPassFailure();
    SmallVector<Root> roots;
    for (kgen::GeneratorOp generator : module.getOps<kgen::GeneratorOp>())
      if (StringAttr name = generator.getSymNameAttr(); generator->hasAttr("export"))
        roots.push_back(
            {declarations.params().make(kgen::ParamKind::Function, {}, {}, name), name});

    Options options{.maxComptimeSteps = maxSteps,
                    .maxComptimeDepth = maxDepth,
                    .maxComptimeMemory = maxMemory,
                    .maxInstantiationDepth = maxInstantiationDepth};
    options.target.features = features;
    for (StringRef define : defines)
      options.defines[define.split('=').first] = define.split('=').second;
    mlir::OwningOpRef<mlir::ModuleOp> result;
    runOnCompilerThread([&] { result = elaborate(roots, declarations.params(), options); });
    if (!result)
      return signalPassFailure();
    module.getBodyRegion().takeBody(result->getBodyRegion());
    module->setDiscardableAttrs(ArrayRef<mlir::NamedAttribute>());
  }

  Option<std::string> features{*this, "features"};
  ListOption<std::string> defines{*this, "define"};
  Option<uint64_t> maxSteps{*this, "max-comptime-steps", llvm::cl::init(defaults.maxComptimeSteps)};
  Option<uint64_t> maxDepth{*this, "max-comptime-depth", llvm::cl::init(defaults.maxComptimeDepth)};
  Option<uint64_t> maxMemory{*this, "max-comptime-memory",
                             llvm::cl::init(defaults.maxComptimeMemory)};
  Option<uint64_t> maxInstantiationDepth{*this, "max-instantiation-depth",
                                         llvm::cl::init(defaults.maxInstantiationDepth)};
};

} // namespace

void registerElaboratePasses() { mlir::PassRegistration<ElaboratePass>(); }

} // namespace fervor::elaborate
