#include "runtime/core/Envelope.h"
#include "tests/runtime/Support.h"

#include <functional>

namespace fervor::runtime {
namespace {

Plan smallPlan() {
  Plan plan = samplePlan();
  plan.code = std::string("co\0de", 5);
  plan.requirements = {{3, "a rule"}};
  return plan;
}

std::string errorOf(std::string_view bytes) {
  std::string error;
  return readPlan(bytes, error) ? "" : error;
}

TEST(PlanFile, KeepsEveryField) {
  std::string bytes = writePlan(smallPlan()), error;
  std::optional<Plan> plan = readPlan(bytes, error);
  ASSERT_TRUE(plan) << error;
  EXPECT_EQ(writePlan(*plan), bytes);
  EXPECT_EQ(plan->code, smallPlan().code);
  EXPECT_EQ(plan->requirements[0].message, "a rule");
  EXPECT_EQ(plan->launches[1].buffers, (std::vector<uint32_t>{3, 2, 1}));
  EXPECT_EQ(errorOf(writePlan({})), "");
}

TEST(PlanFile, RefusesEveryTruncationAndFlippedBit) {
  const std::string whole = writePlan(smallPlan());
  for (size_t position = 0; position < whole.size(); ++position) {
    EXPECT_NE(errorOf(whole.substr(0, position)), "");
    for (int bit = 0; bit < 8; ++bit) {
      std::string damaged = whole;
      damaged[position] = static_cast<char>(damaged[position] ^ 1 << bit);
      EXPECT_NE(errorOf(damaged), "");
    }
  }
}

TEST(PlanFile, SaysWhatIsWrong) {
  std::string bytes = writePlan(smallPlan());
  EXPECT_EQ(errorOf("text"), "cannot read the plan: it is not that kind of file");
  EXPECT_EQ(errorOf(bytes.substr(0, 50)), "cannot read the plan: it is cut short");
  EXPECT_EQ(errorOf(bytes + "x"), "cannot read the plan: it is damaged");
  bytes[0] = 9;
  EXPECT_EQ(
      errorOf(bytes),
      "cannot read the plan: it has format version 9, but this Fervor reads versions up to 2");
}

TEST(PlanFile, RefusesMalformedContentUnderAGoodChecksum) {
  Envelope envelope{"FERVORPL", 2};
  const std::string content = writePlan(smallPlan()).substr(Envelope::headerSize);
  for (size_t size = 0; size < content.size(); ++size)
    for (const std::string &tail : {std::string(), std::string(1000, '\xff')})
      EXPECT_EQ(errorOf(envelope.seal(content.substr(0, size) + tail)),
                "cannot read the plan: it is malformed");
}

TEST(PlanFile, ReadsVersionOne) {
  std::string content = writePlan(smallPlan()).substr(Envelope::headerSize), error;
  // It ends before the counts of overwrites and of features.
  content.resize(content.size() - 2 * sizeof(uint64_t));
  std::optional<Plan> plan = readPlan(Envelope{"FERVORPL", 1}.seal(content), error);
  ASSERT_TRUE(plan) << error;
  EXPECT_EQ(writePlan(*plan), writePlan(smallPlan()));
}

TEST(PlanFile, ChecksEveryIndex) {
  const std::pair<std::string, std::function<void(Plan &)>> faults[] = {
      {"number of symbols", [](Plan &plan) { plan.symbolCount = UINT32_MAX; }},
      {"size", [](Plan &plan) { plan.symbolCount = 0; }},
      {"size", [](Plan &plan) { plan.sizes[4].left = 4; }},
      {"size", [](Plan &plan) { plan.sizes[4].right = -1; }},
      {"size", [](Plan &plan) { plan.sizes[4].kind = Plan::SizeStep::Kind{9}; }},
      {"overwrite", [](Plan &plan) { plan.overwrites = {{0, 0}}; }},
      {"overwrite", [](Plan &plan) { plan.overwrites = {{9, 0}}; }},
      {"requirement", [](Plan &plan) { plan.requirements[0].value = 6; }},
      {"input", [](Plan &plan) { plan.inputs[1].shape[1] = 6; }},
      {"input", [](Plan &plan) { plan.inputs[1].element = ElementType{0x28}; }},
      {"buffer", [](Plan &plan) { plan.buffers[1].place = 2; }},
      {"buffer", [](Plan &plan) { plan.buffers[2].place = 6; }},
      {"buffer", [](Plan &plan) { plan.buffers[3].bytes = 6; }},
      {"buffer", [](Plan &plan) { plan.arenaBytes = 6; }},
      {"output", [](Plan &plan) { plan.outputs[0].buffer = 4; }},
      {"output", [](Plan &plan) { plan.outputs[0].buffer = 2; }},
      {"launch", [](Plan &plan) { plan.launches[0].kernel = 3; }},
      {"launch", [](Plan &plan) { plan.launches[0].buffers[2] = 4; }},
      {"launch", [](Plan &plan) { plan.launches[0].sizes[0] = 6; }},
  };
  for (const auto &[part, spoil] : faults) {
    Plan plan = smallPlan();
    spoil(plan);
    EXPECT_EQ(errorOf(writePlan(plan)), "cannot read the plan: it has an invalid " + part);
  }
}

} // namespace
} // namespace fervor::runtime
