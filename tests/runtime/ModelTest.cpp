#include "runtime/model/Model.h"
#include "runtime/executor/Profile.h"
#include "tests/runtime/Support.h"

#include <sys/stat.h>

namespace fervor::runtime {
namespace {

constexpr int64_t rows = 1000;

std::span<int32_t> elementsOf(const Tensor &tensor) {
  return {static_cast<int32_t *>(tensor.data.get()), 2 * rows};
}

Tensor filled(int32_t value) {
  Tensor tensor = *Tensor::allocate(ElementType::Int32, {rows, 2});
  std::ranges::fill(elementsOf(tensor), value);
  return tensor;
}

/// Adds its weight to its input four times, in two stages.
ModelDescription sampleModel() {
  std::string plan = writePlan(samplePlan());
  return {.inputs = {{"x", ElementType::Int32, {rows, 2}, 0}},
          .outputs = {{"y", ElementType::Int32, {}, 3}},
          .weights = {{ElementType::Int32, {rows, 2}, 1}},
          .stages = {{plan, {0, 1}, {2}}, {plan, {2, 1}, {3}}},
          .slotCount = 4};
}

TEST(Model, LoadsAndRunsOnSeveralThreadsUnderAProfile) {
  constexpr int threads = 6, rounds = 20, launches = 4;
  TemporaryFolder folder;
  std::string path = folder.path / "model.fvm";
  Result<Model> shared = Model::create(sampleModel(), {filled(10)});
  ASSERT_TRUE(shared) << shared.status().message;
  ASSERT_FALSE(shared->save(path).failed());
  ASSERT_TRUE(profile::start());
  onThreads(threads, [&](int thread) {
    Result<Model> own = Model::load(path);
    ASSERT_TRUE(own) << own.status().message;
    const Tensor input = filled(thread);
    for (int round = 0; round < rounds; ++round) {
      auto outputs = (round % 2 ? shared : own)->run(std::vector{&input}, 0);
      ASSERT_TRUE(outputs) << outputs.status().message;
      EXPECT_EQ(std::ranges::count(elementsOf(outputs->front()), thread + 40), 2 * rows);
    }
  });
  EXPECT_EQ(profile::stop().first.size(), size_t{threads * rounds * launches});
}

TEST(Model, SavesThroughALinkAndIntoAPipe) {
  TemporaryFolder folder;
  fs::path file = folder.path / "file", link = folder.path / "link", pipe = folder.path / "pipe";
  Result<Model> model = Model::create(sampleModel(), {filled(10)});
  writeFile(file, "older");
  fs::create_symlink(file, link);
  ASSERT_FALSE(model->save(link).failed());
  EXPECT_TRUE(fs::is_symlink(link));
  ASSERT_TRUE(Model::load(file));

  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  std::jthread writer([&] { EXPECT_FALSE(model->save(pipe).failed()); });
  EXPECT_EQ(readFile(pipe), readFile(file));
  EXPECT_TRUE(fs::is_fifo(pipe));
  EXPECT_TRUE(model->save(folder.path).message.ends_with("Is a directory"));
}

TEST(Model, RefusesAWeightThatNoTensorCouldBe) {
  for (const Shape &shape : {Shape{-1}, Shape{INT64_MAX, 2}, Shape{0, INT64_MAX, 2}}) {
    ModelDescription description = sampleModel();
    description.weights[0].shape = shape;
    EXPECT_STREQ(invalidPartOf(description), "weight") << describeShape(shape);
  }
}

} // namespace
} // namespace fervor::runtime
