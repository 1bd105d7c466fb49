#include "graph/memory/Memory.h"

#include <map>

namespace fervor::graph {
namespace {

using runtime::ElementType;
using runtime::Plan;
using Step = Plan::SizeStep::Kind;

ElementType codeOf(Type element) {
  if (mo::isBool(element))
    return ElementType::Bool;
  if (element.isFloat())
    return element.isF16()    ? ElementType::Float16
           : element.isBF16() ? ElementType::BFloat16
           : element.isF32()  ? ElementType::Float32
                              : ElementType::Float64;
  unsigned rank = 2 * llvm::Log2_32(mo::byteSize(element)) + element.isSignedInteger();
  return ElementType(static_cast<unsigned>(ElementType::UInt8) + rank);
}

class Exporter {
public:
  void add(Operation *op);
  Plan::Size sizeOf(const Expr &expr);

  Plan plan;

private:
  Plan::Size step(Step kind, int64_t left, int64_t right = 0);
  Plan::Size sizeOf(const Atom &atom);
  std::vector<Plan::Size> sizesOf(ArrayRef<Expr> exprs);
  Plan::TensorType tensorOf(Type type);
  void addBuffer(Value buffer, Plan::Buffer::Kind kind, uint32_t place, const Expr &bytes);

  std::map<std::tuple<Step, int64_t, int64_t>, Plan::Size> steps;
  DenseMap<Value, uint32_t> buffers;
  llvm::StringMap<uint32_t> kernels;
};

Plan::Size Exporter::step(Step kind, int64_t left, int64_t right) {
  auto [entry, isNew] = steps.try_emplace({kind, left, right}, plan.sizes.size());
  if (isNew)
    plan.sizes.push_back({kind, left, right});
  return entry->second;
}

Plan::Size Exporter::sizeOf(const Atom &atom) {
  if (atom.operands) {
    Plan::Size dividend = sizeOf(atom.dividend());
    return step(Step::FloorDivide, dividend, sizeOf(atom.divisor()));
  }
  plan.symbolCount = std::max(plan.symbolCount, atom.index + 1);
  return step(Step::Symbol, atom.index);
}

Plan::Size Exporter::sizeOf(const Expr &expr) {
  std::optional<Plan::Size> sum;
  for (const Expr::Term &term : expr.terms()) {
    std::optional<Plan::Size> product;
    if (term.coefficient != 1 || term.factors.empty())
      product = step(Step::Constant, term.coefficient);
    for (const Atom &atom : term.factors)
      product = product ? step(Step::Multiply, *product, sizeOf(atom)) : sizeOf(atom);
    sum = sum ? step(Step::Add, *sum, *product) : *product;
  }
  return sum ? *sum : step(Step::Constant, 0);
}

std::vector<Plan::Size> Exporter::sizesOf(ArrayRef<Expr> exprs) {
  std::vector<Plan::Size> sizes;
  for (const Expr &expr : exprs)
    sizes.push_back(sizeOf(expr));
  return sizes;
}

Plan::TensorType Exporter::tensorOf(Type type) {
  auto tensor = cast<TensorType>(type);
  return {codeOf(tensor.getElement()), sizesOf(tensor.getShape())};
}

void Exporter::addBuffer(Value buffer, Plan::Buffer::Kind kind, uint32_t place, const Expr &bytes) {
  buffers[buffer] = plan.buffers.size();
  plan.buffers.push_back({kind, place, sizeOf(bytes)});
}

void Exporter::add(Operation *op) {
  using Kind = Plan::Buffer::Kind;
  llvm::TypeSwitch<Operation *>(op)
      .Case([&](plan::InputOp input) {
        auto type = cast<TensorType>(input.getTensor());
        addBuffer(input, Kind::Input, plan.inputs.size(), bytesOf(type));
        plan.inputs.push_back(tensorOf(type));
      })
      .Case([&](plan::ResultOp result) {
        addBuffer(result, Kind::Result, 0, result.getBytes());
        for (Value input : result.getOver())
          plan.overwrites.push_back({buffers.at(result), plan.buffers[buffers.at(input)].place});
      })
      .Case([&](plan::TemporaryOp temporary) {
        addBuffer(temporary, Kind::Arena, sizeOf(*temporary.getOffset()), temporary.getBytes());
      })
      .Case([&](plan::RequireOp require) {
        plan.requirements.push_back({sizeOf(require.getValue()), require.getMessage().str()});
      })
      .Case([&](plan::LaunchOp launch) {
        auto [kernel, isNew] = kernels.try_emplace(launch.getKernel(), plan.kernels.size());
        if (isNew)
          plan.kernels.push_back(launch.getKernel().str());
        Plan::Launch &entry = plan.launches.emplace_back(kernel->second);
        entry.sizes = sizesOf(launch.getSizes());
        for (Value buffer : launch.getBuffers())
          entry.buffers.push_back(buffers.lookup(buffer));
      })
      .Case([&](plan::OutputOp output) {
        for (auto [buffer, type] :
             llvm::zip(output.getBuffers(), output.getTensors().getAsValueRange<mlir::TypeAttr>()))
          plan.outputs.push_back({tensorOf(type), buffers.lookup(buffer)});
      });
}

} // namespace

runtime::Plan exportPlan(plan::ProgramOp program) {
  Exporter exporter;
  exporter.plan.device = program.getDevice();
  for (Operation &op : *program.getBody())
    exporter.add(&op);
  exporter.plan.arenaBytes = exporter.sizeOf(*program.getArena());
  return std::move(exporter.plan);
}

} // namespace fervor::graph
