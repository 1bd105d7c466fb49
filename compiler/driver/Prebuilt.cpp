#include "compiler/driver/Prebuilt.h"

#include "compiler/codegen/BackEnd.h"
#include "compiler/codegen/NativeTarget.h"
#include "compiler/dialects/kgen/ArgumentUses.h"
#include "compiler/opt/Transforms.h"

namespace fervor::driver {

FailureOr<std::string> Prebuilt::make(mlir::ModuleOp module, const codegen::Options &options) {
  DenseSet<mlir::Operation *> offered;
  std::string index = options.target.triple + " " + options.target.cpu + "\n";
  for (kgen::FuncOp function : codegen::reusableFunctions(module)) {
    if (!function.getSymName().starts_with("std."))
      continue;
    offered.insert(function);
    for (int8_t use : kgen::argumentUses(function))
      index += std::to_string(use);
    index += (" " + function.getSymName() + "\n").str();
  }

  for (kgen::FuncOp function : module.getOps<kgen::FuncOp>())
    function.setExported(offered.contains(function));
  opt::removeDeadSymbols(module);
  codegen::Unit unit = codegen::wholeProgram(module);
  for (auto &[op, role] : unit.symbols)
    if (offered.contains(op)) {
      cast<kgen::FuncOp>(op).setExported(false);
      role = codegen::Role::Shared;
    }

  codegen::prepareForBackEnds(*module.getContext());
  llvm::SmallString<0> object;
  if (failed(codegen::BackEnd(options).compile(unit, codegen::CodeKind::Object, object)))
    return failure();
  return (index + Twine('\0') + object).str();
}

std::optional<Prebuilt> Prebuilt::open(StringRef libraryDirectory, const Target &target) {
  auto file = llvm::MemoryBuffer::getFile(libraryDirectory + "/std.prebuilt", /*IsText=*/false,
                                          /*RequiresNullTerminator=*/false);
  if (!file)
    return std::nullopt;
  auto [index, object] = (*file)->getBuffer().split('\0');
  auto [machine, lines] = index.split('\n');
  auto [triple, cpu] = machine.split(' ');
  if (triple != target.triple || !codegen::runsCodeFor(target, cpu))
    return std::nullopt;

  Prebuilt prebuilt{std::move(*file), object};
  for (StringRef line : llvm::split(lines.rtrim('\n'), '\n')) {
    auto [uses, name] = line.split(' ');
    for (SmallVector<int8_t, 8> &read = prebuilt.functions[name]; char digit : uses)
      read.push_back(static_cast<int8_t>(digit - '0'));
  }
  return prebuilt;
}

bool Prebuilt::isUsedBy(mlir::ModuleOp module) const {
  return llvm::any_of(module.getOps<kgen::FuncOp>(), [&](kgen::FuncOp function) {
    return function.getBody().empty() && functions.contains(function.getSymName());
  });
}

} // namespace fervor::driver
