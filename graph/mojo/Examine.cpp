#include "graph/mojo/Examine.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace fervor::graph {
namespace {

using Placement = mo::KernelStructure::Placement;

class Examination {
public:
  Examination(mo::CustomOp op, MojoCompiler &compiler) : op(op), builder(op), compiler(compiler) {}

  FailureOr<mo::KernelStructure> run();

private:
  mlir::InFlightDiagnostic error() {
    compiler.flushDiagnostics();
    return mlir::emitError(op.getLoc());
  }
  const sema::RegisteredKernel *findKernel();
  LogicalResult bindParameters(const sema::RegisteredKernel &kernel, StringRef target);
  LogicalResult probe(const sema::RegisteredKernel &kernel, bool isForDevice);

  mo::CustomOp op;
  mlir::Builder builder;
  MojoCompiler &compiler;
  mo::KernelStructure structure;
};

std::string placeOf(const sema::RegisteredKernel &kernel) {
  mlir::FileLineColLoc place = sourcePosition(kernel.location);
  return place ? (place.getFilename().getValue() + ":" + Twine(place.getLine())).str()
               : "a package";
}

const sema::RegisteredKernel *Examination::findKernel() {
  const sema::RegisteredKernel *found = nullptr;
  std::vector<std::string> names;
  for (StringRef written : op.getPaths().getAsValueRange<StringAttr>()) {
    llvm::SmallString<128> path(written);
    llvm::sys::fs::make_absolute(path);
    llvm::sys::path::remove_dots(path, /*remove_dot_dot=*/true);
    const std::vector<sema::RegisteredKernel> *kernels = compiler.kernelsIn(path);
    if (!kernels) {
      error() << "cannot compile the kernel " << op.getNameAttr();
      return nullptr;
    }
    for (const sema::RegisteredKernel &kernel : *kernels) {
      names.push_back("'" + kernel.name.str() + "'");
      if (kernel.name != op.getName() || (found && found->symbol == kernel.symbol))
        continue;
      if (found) {
        error() << "two kernels are registered as " << op.getNameAttr() << ", at "
                << placeOf(*found) << " and at " << placeOf(kernel);
        return nullptr;
      }
      found = &kernel;
      structure.path = builder.getStringAttr(path);
    }
  }
  if (!found)
    error() << "there is no kernel named " << op.getNameAttr() << "; "
            << (names.empty() ? "none is registered there"
                              : "the registered ones are " + llvm::join(names, ", "));
  return found;
}

LogicalResult Examination::bindParameters(const sema::RegisteredKernel &kernel, StringRef target) {
  mlir::NamedAttrList given(op.getParameters()), forStruct, forExecute;
  auto declares = [](ArrayRef<StringAttr> names, StringRef name) {
    return llvm::is_contained(names, name);
  };
  if (!given.get("target") &&
      (declares(kernel.structParameters, "target") || declares(kernel.executeParameters, "target")))
    given.append("target", builder.getStringAttr(target));
  for (mlir::NamedAttribute entry : given) {
    if (!mo::isParameterValue(entry.getValue()))
      return error() << "the parameter " << entry.getName()
                     << " must be a number, a bool, a string or a dtype";
    if (declares(kernel.structParameters, entry.getName()))
      forStruct.push_back(entry);
    else if (declares(kernel.executeParameters, entry.getName()))
      forExecute.push_back(entry);
    else
      return error() << "the kernel " << op.getNameAttr() << ", at " << placeOf(kernel)
                     << ", has no parameter " << entry.getName();
  }
  structure.structParameters = forStruct.getDictionary(op.getContext());
  structure.executeParameters = forExecute.getDictionary(op.getContext());
  return success();
}

FailureOr<mo::KernelStructure> Examination::run() {
  const sema::RegisteredKernel *kernel = findKernel();
  if (!kernel)
    return failure();
  if (kernel->inputs != op.getNumOperands() || kernel->outputs != op.getNumResults())
    return error() << "the kernel " << op.getNameAttr() << ", at " << placeOf(*kernel) << ", has "
                   << kernel->inputs << " inputs and " << kernel->outputs
                   << " outputs, but is given " << op.getNumOperands() << " and "
                   << op.getNumResults();
  structure.symbol = builder.getStringAttr(kernel->symbol.getValue());
  structure.takesContext = kernel->takesContext;
  structure.raises = kernel->raises;
  structure.inputs.resize(op.getNumOperands());

  bool isForDevice = op->getParentOfType<mo::GraphOp>().getDevice() != "cpu";
  if (failed(probe(*kernel, isForDevice)))
    return failure();
  if (isForDevice && structure.placement == Placement::Host) {
    if (failed(probe(*kernel, /*isForDevice=*/false)))
      return failure();
    structure.isElementwise = false;
  }
  return structure;
}

LogicalResult Examination::probe(const sema::RegisteredKernel &kernel, bool isForDevice) {
  if (failed(bindParameters(kernel, isForDevice ? "gpu" : "cpu")))
    return failure();
  auto unbatched = [&](Value tensor) {
    return typeOf(tensor).withShape(typeOf(tensor).getShape().drop_front(op.getBatch()));
  };
  auto inputs = llvm::map_to_vector(op.getInputs(), unbatched);
  auto results = llvm::map_to_vector(op.getResults(), unbatched);
  Glue glue = writeProbe(structure.write(), inputs, results);
  FailureOr<bool> hasPlace = isForDevice;
  if (failed(compiler.inspect(glue, [&](llvm::Module &probe) { readProbe(probe, structure); })))
    hasPlace = failure();
  else if (isForDevice && structure.placement == Placement::Threads)
    hasPlace = results.size() == 1 ? compiler.fitsDevice(glue) : FailureOr<bool>(false);
  if (failed(hasPlace)) {
    auto names = [](ArrayRef<TensorType> types) {
      return llvm::join(llvm::map_range(types, [](TensorType type) { return type.str(); }), ", ");
    };
    return error() << "cannot compile the kernel " << op.getNameAttr() << " for the inputs ("
                   << names(inputs) << ") and the outputs (" << names(results) << ")";
  }
  structure.takesEpilogue &= results.size() == 1;
  structure.isElementwise &= structure.takesEpilogue && llvm::all_of(inputs, [&](TensorType type) {
                               return type.getShape() == results.front().getShape();
                             });
  if (!*hasPlace)
    structure.placement = Placement::Host;
  return success();
}

} // namespace

LogicalResult examineKernels(mo::GraphOp graph, function_ref<MojoCompiler &()> compiler) {
  DenseMap<std::pair<mlir::Attribute, Type>, mlir::DictionaryAttr> known;
  for (mo::CustomOp op : graph.getOps<mo::CustomOp>()) {
    if (op.getStructure())
      continue;
    Type signature =
        mlir::FunctionType::get(op.getContext(), op.getOperandTypes(), op.getResultTypes());
    mlir::DictionaryAttr &structure = known[{op->getAttrDictionary(), signature}];
    if (!structure) {
      FailureOr<mo::KernelStructure> found = Examination(op, compiler()).run();
      if (failed(found))
        return failure();
      structure = found->write();
    }
    op.setStructureAttr(structure);
  }
  return success();
}

} // namespace fervor::graph
