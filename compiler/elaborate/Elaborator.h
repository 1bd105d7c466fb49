// The parts of the elaborator. They need each other: a type may call a function, whose body names
// further types.
#pragma once

#include "compiler/elaborate/DebugRecords.h"
#include "compiler/elaborate/Globals.h"
#include "compiler/elaborate/Instances.h"
#include "compiler/interpret/Interpreter.h"

namespace fervor::elaborate {

class Elaborator final : interpret::SymbolSource {
public:
  Elaborator(kgen::Params &params, const Options &options);

  mlir::OwningOpRef<mlir::ModuleOp> run(ArrayRef<Root> roots);

  kgen::Params &params;
  const Options &options;
  Trace trace;
  Evaluator evaluator{*this};
  Types types{*this};
  Globals globals{*this};
  Instances instances{*this};
  DebugRecords debug{*this};
  interpret::Interpreter interpreter;

private:
  kgen::FuncOp function(StringAttr symbol) override;
  kgen::GlobalOp global(StringAttr symbol) override { return globals.named(symbol); }
  std::string describeFunction(StringAttr symbol) override;
};

} // namespace fervor::elaborate
