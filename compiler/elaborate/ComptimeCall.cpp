// Runs the calls in compile-time expressions.
#include "compiler/dialects/kgen/Layout.h"
#include "compiler/elaborate/Elaborator.h"
#include "compiler/elaborate/Images.h"
#include "llvm/Support/Endian.h"

namespace fervor::elaborate {
namespace {

using interpret::Address;
using kgen::Param;
using kgen::ParamKind;
using kgen::Passing;

/// What reading back one element of an iteration costs, so that an endless one is stopped.
constexpr uint64_t stepsPerElement = 200;

std::string bytesOf(Address address) {
  std::string bytes(sizeof address, 0);
  llvm::support::endian::write64le(bytes.data(), address);
  return bytes;
}

class ComptimeCall {
public:
  ComptimeCall(Elaborator &elaborator, Param node, Instance &instance)
      : elaborator(elaborator), trace(elaborator.trace), node(node), instance(instance),
        convention(instance.convention), machine(elaborator.interpreter, trace.location) {}

  Param call(ArrayRef<Param> values) {
    FailureOr<bool> raised = succeeded(prepare(values)) ? run() : FailureOr<bool>();
    if (failed(raised))
      return {};
    if (!*raised)
      return readResult();
    trace.error() << trace.describe(instance.subject) << " raised an error at compile time";
    return {};
  }

  Param iterate(Param iterator) {
    if (failed(prepare(iterator)))
      return {};
    SmallVector<Param> elements;
    while (true) {
      FailureOr<bool> raised = run();
      if (succeeded(raised) && *raised)
        return elaborator.params.list(elements);
      if (failed(raised) || failed(machine.spend(stepsPerElement)) ||
          !elements.emplace_back(readResult()))
        return {};
    }
  }

private:
  FailureOr<Address> allocate(ConcreteType &type) {
    return machine.allocate(type.size, kgen::alignOf(type.lowered));
  }

  FailureOr<Address> spill(Param value, ConcreteType &type) {
    FailureOr<interpret::Image> image = toImage(elaborator, value, type);
    return succeeded(image) ? machine.load(*image) : FailureOr<Address>();
  }

  LogicalResult prepare(ArrayRef<Param> values) {
    if (values.size() != convention.argumentCount())
      return trace.error() << trace.describe(instance.subject) << " takes "
                           << convention.argumentCount() << " arguments, not " << values.size();
    for (auto [position, operand] : llvm::enumerate(convention.operands)) {
      if (operand.isOmitted())
        continue;
      FailureOr<Address> address =
          operand.isSlot() ? allocate(*operand.type) : spill(values[position], *operand.type);
      if (failed(address))
        return failure();
      arguments.push_back(operand.passing == Passing::Value
                              ? machine.read(*address, operand.type->size)->str()
                              : bytesOf(*address));
      if (operand.passing == Passing::ResultSlot)
        std::tie(resultType, result) = std::pair(operand.type, *address);
    }
    // A captured run-time variable has no address yet.
    arguments.append(instance.captures.size(), bytesOf(0));

    FailureOr<Address> returned =
        convention.result ? allocate(*convention.result) : machine.allocate(1, 1);
    if (failed(returned))
      return failure();
    direct = *returned;
    if (convention.result)
      std::tie(resultType, result) = std::pair(convention.result, direct);
    return success();
  }

  /// Whether the function raised.
  FailureOr<bool> run() {
    if (failed(machine.call(instance.name(), arguments, direct)))
      return failure();
    return convention.raises() && machine.read(direct, 1)->front();
  }

  Param readResult() {
    if (!resultType)
      return elaborator.params.aggregate(elaborator.params.noneType);
    ConcreteType *type = resultType;
    Address address = result;
    if (node.tag() == 1) {
      if (!(type = elaborator.types.pointee(*type)))
        return {};
      address = llvm::support::endian::read64le(machine.read(result, sizeof address)->data());
    }
    FailureOr<interpret::Image> image = machine.snapshot(address, type->size);
    return succeeded(image) ? fromImage(elaborator, *image, *type) : Param();
  }

  Elaborator &elaborator;
  Trace &trace;
  Param node;
  Instance &instance;
  const Convention &convention;
  interpret::Machine machine;
  SmallVector<std::string> arguments;
  /// Where the value that the function returns goes, and where its result ends up.
  Address direct = 0, result = 0;
  ConcreteType *resultType = nullptr;
};

} // namespace

Param interpretCall(Elaborator &elaborator, Param node) {
  bool iterates = node.is(ParamKind::Iterate);
  ArrayRef<Param> values = iterates ? node.operands().take_front() : node.operands().drop_front();
  Param function = elaborator.evaluator.function(node.operand(iterates ? 1 : 0));
  if (function && function.tag() != static_cast<int64_t>(kgen::Receiver::Passed) &&
      !values.empty()) {
    if (function.tag() == static_cast<int64_t>(kgen::Receiver::Called))
      function = elaborator.evaluator.function(values.front());
    values = values.drop_front();
  }
  if (function && !function.text()) {
    elaborator.trace.error() << "a compile-time call has no function to call";
    return {};
  }
  Specialization *specialization = function ? elaborator.instances.specialize(function) : nullptr;
  Instance *instance = specialization ? elaborator.instances.of(*specialization) : nullptr;
  if (!instance)
    return {};
  ComptimeCall call(elaborator, node, *instance);
  return iterates ? call.iterate(node.operand(0)) : call.call(values);
}

} // namespace fervor::elaborate
