// The file form of a plan.
#include "runtime/executor/Plan.h"

#include "runtime/core/Envelope.h"
#include "runtime/core/Fields.h"

#include <algorithm>

namespace fervor::runtime {

static void fields(auto &io, Is<Plan::SizeStep> auto &step) {
  io(step.kind, step.left, step.right);
}
static void fields(auto &io, Is<Plan::TensorType> auto &type) { io(type.element, type.shape); }
static void fields(auto &io, Is<Plan::Requirement> auto &rule) { io(rule.value, rule.message); }
static void fields(auto &io, Is<Plan::Buffer> auto &buffer) {
  io(buffer.kind, buffer.place, buffer.bytes);
}
static void fields(auto &io, Is<Plan::Output> auto &output) { io(output.type, output.buffer); }
static void fields(auto &io, Is<Plan::Launch> auto &run) { io(run.kernel, run.buffers, run.sizes); }
static void fields(auto &io, Is<Plan::Overwrite> auto &pair) { io(pair.buffer, pair.input); }
static void fields(auto &io, Is<Plan> auto &plan) {
  io(plan.device, plan.symbolCount, plan.sizes, plan.requirements, plan.inputs, plan.outputs,
     plan.buffers, plan.arenaBytes, plan.code, plan.kernels, plan.launches, plan.report);
  if (io.version >= 2)
    io(plan.overwrites, plan.features);
}

namespace {

constexpr Envelope envelope{.magic = "FERVORPL", .version = 2, .oldestVersion = 1};
constexpr uint32_t maxSymbols = 1 << 16;

bool isValid(const Plan &plan, const Plan::SizeStep &step) {
  using enum Plan::SizeStep::Kind;
  auto isEarlier = [&](int64_t index) { return index >= 0 && index < &step - plan.sizes.data(); };
  if (step.kind == Constant)
    return true;
  if (step.kind == Symbol)
    return step.left >= 0 && step.left < plan.symbolCount;
  return step.kind <= FloorDivide && isEarlier(step.left) && isEarlier(step.right);
}

bool isValid(const Plan &plan, Plan::Size size) { return size < plan.sizes.size(); }

template <typename T>
bool areValid(const Plan &plan, const std::vector<T> &parts);

bool isValid(const Plan &plan, const Plan::TensorType &type) {
  return elementTypeFromCode(static_cast<int64_t>(type.element)) && areValid(plan, type.shape);
}

bool isValid(const Plan &plan, const Plan::Requirement &rule) { return isValid(plan, rule.value); }

bool isValid(const Plan &plan, const Plan::Buffer &buffer) {
  using enum Plan::Buffer::Kind;
  return isValid(plan, buffer.bytes) &&
         (buffer.kind == Result || (buffer.kind == Input && buffer.place < plan.inputs.size()) ||
          (buffer.kind == Arena && isValid(plan, buffer.place) && isValid(plan, plan.arenaBytes)));
}

bool isValid(const Plan &plan, const Plan::Output &output) {
  return isValid(plan, output.type) && output.buffer < plan.buffers.size() &&
         plan.buffers[output.buffer].kind != Plan::Buffer::Kind::Arena;
}

bool isValid(const Plan &plan, const Plan::Launch &launch) {
  return launch.kernel < plan.kernels.size() && areValid(plan, launch.sizes) &&
         std::ranges::all_of(
             launch.buffers, [&](uint32_t buffer) { return buffer < plan.buffers.size(); });
}

bool isValid(const Plan &plan, const Plan::Overwrite &pair) {
  return pair.buffer < plan.buffers.size() && pair.input < plan.inputs.size() &&
         plan.buffers[pair.buffer].kind == Plan::Buffer::Kind::Result;
}

template <typename T>
bool areValid(const Plan &plan, const std::vector<T> &parts) {
  return std::ranges::all_of(parts, [&](const T &part) { return isValid(plan, part); });
}

/// Null if every index is in range.
const char *invalidPartOf(const Plan &plan) {
  return plan.symbolCount > maxSymbols        ? "number of symbols"
         : !areValid(plan, plan.sizes)        ? "size"
         : !areValid(plan, plan.requirements) ? "requirement"
         : !areValid(plan, plan.inputs)       ? "input"
         : !areValid(plan, plan.buffers)      ? "buffer"
         : !areValid(plan, plan.outputs)      ? "output"
         : !areValid(plan, plan.launches)     ? "launch"
         : !areValid(plan, plan.overwrites)   ? "overwrite"
                                              : nullptr;
}

} // namespace

std::string writePlan(const Plan &plan) {
  FieldWriter writer{envelope.version};
  writer(plan);
  return envelope.seal(writer.bytes);
}

std::optional<Plan> readPlan(std::string_view bytes, std::string &error) {
  std::string problem;
  if (std::optional<std::string_view> content = envelope.open(bytes, problem)) {
    Plan plan;
    FieldReader reader{*content, Envelope::versionOf(bytes)};
    reader(plan);
    if (reader.ranOut || !reader.rest.empty())
      problem = "is malformed";
    else if (const char *part = invalidPartOf(plan))
      problem = std::string("has an invalid ") + part;
    else
      return plan;
  }
  error = "cannot read the plan: it " + problem;
  return std::nullopt;
}

} // namespace fervor::runtime
