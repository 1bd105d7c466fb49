#include "runtime/executor/Sizes.h"

#include <algorithm>

namespace fervor::runtime {

using Kind = Plan::SizeStep::Kind;
using std::to_string;

SizeBinder::SizeBinder(const Plan &plan) : sources(plan.symbolCount) {
  for (uint32_t input = 0; input < plan.inputs.size(); ++input)
    for (uint32_t axis = 0; axis < plan.inputs[input].shape.size(); ++axis) {
      const Plan::SizeStep &step = plan.sizes[plan.inputs[input].shape[axis]];
      if (step.kind == Kind::Symbol && !sources[step.left].input)
        sources[step.left] = {input, axis};
    }
  for (uint32_t symbol = 0; symbol < sources.size(); ++symbol)
    if (!sources[symbol].input) {
      sources[symbol].position = unbound.size();
      unbound.push_back(symbol);
    }
}

static Status invalid(std::string message) {
  return {Status::Code::InvalidValue, std::move(message)};
}

/// Without `sizes`, a dimension that is not constant is a question mark.
static Status wrongShape(const Plan &plan, size_t position, const Tensor &input,
                         std::span<const int64_t> sizes = {}) {
  const std::vector<Plan::Size> &shape = plan.inputs[position].shape;
  std::string expected;
  for (Plan::Size size : shape) {
    const Plan::SizeStep &step = plan.sizes[size];
    expected += expected.empty() ? "" : ", ";
    expected += !sizes.empty()                ? to_string(sizes[size])
                : step.kind == Kind::Constant ? to_string(step.left)
                                              : "?";
  }
  return invalid("input " + to_string(position) + " has the shape " + describeShape(input.shape) +
                 ", but must have the shape (" + expected + (shape.size() == 1 ? ",)" : ")"));
}

static Status checkTypesAndRanks(const Plan &plan, std::span<const Tensor *const> inputs) {
  if (inputs.size() != plan.inputs.size())
    return {Status::Code::InvalidType, "the number of inputs must be " +
                                           to_string(plan.inputs.size()) + ", not " +
                                           to_string(inputs.size())};
  for (size_t position = 0; position < inputs.size(); ++position) {
    const Plan::TensorType &type = plan.inputs[position];
    const Tensor &input = *inputs[position];
    if (input.element != type.element)
      return {Status::Code::InvalidType, "input " + to_string(position) + " has the dtype " +
                                             std::string(nameOf(input.element)) +
                                             ", but must have " +
                                             std::string(nameOf(type.element))};
    if (input.shape.size() != type.shape.size())
      return wrongShape(plan, position, input);
  }
  return {};
}

/// False after an overflow.
static bool combine(Kind kind, int64_t left, int64_t right, int64_t &result) {
  if (kind == Kind::Add)
    return !__builtin_add_overflow(left, right, &result);
  if (kind == Kind::Multiply || right == 0 || right == -1)
    return !__builtin_mul_overflow(left, right, &result);
  result = left / right - (left % right != 0 && (left < 0) != (right < 0));
  return true;
}

Status SizeBinder::bind(const Plan &plan, std::span<const Tensor *const> inputs,
                        std::span<const int64_t> given, std::span<int64_t> sizes) const {
  if (Status status = checkTypesAndRanks(plan, inputs); status.failed())
    return status;
  if (given.size() != unbound.size())
    return {Status::Code::InvalidType, "the number of sizes must be " + to_string(unbound.size()) +
                                           ", not " + to_string(given.size())};
  for (int64_t size : given)
    if (size < 0)
      return invalid("a size cannot be negative, but one is " + to_string(size));

  for (size_t index = 0; index < sizes.size(); ++index) {
    auto [kind, left, right] = plan.sizes[index];
    if (kind == Kind::Constant) {
      sizes[index] = left;
    } else if (kind == Kind::Symbol) {
      auto [input, position] = sources[left];
      sizes[index] = input ? inputs[*input]->shape[position] : given[position];
    } else if (!combine(kind, sizes[left], sizes[right], sizes[index])) {
      return invalid("a tensor would be too large: a size computed from " + to_string(sizes[left]) +
                     " and " + to_string(sizes[right]) + " does not fit in 64 bits");
    }
  }

  for (size_t position = 0; position < inputs.size(); ++position)
    if (!std::ranges::equal(inputs[position]->shape, plan.inputs[position].shape, {}, {},
                            [&](Plan::Size size) { return sizes[size]; }))
      return wrongShape(plan, position, *inputs[position], sizes);
  for (const Plan::Requirement &requirement : plan.requirements)
    if (sizes[requirement.value] < 0) {
      std::string shapes;
      for (const Tensor *input : inputs)
        shapes +=
            (shapes.empty() ? "; the inputs have the shapes " : ", ") + describeShape(input->shape);
      return invalid(requirement.message + shapes);
    }
  return {};
}

} // namespace fervor::runtime
