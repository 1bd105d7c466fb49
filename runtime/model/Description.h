// A whole model: plans that run one after another, and the weights that they read.
#pragma once

#include "runtime/core/ElementType.h"
#include "runtime/core/Envelope.h"
#include "runtime/core/File.h"
#include "runtime/core/Status.h"

#include <vector>

namespace fervor::runtime {

/// Each tensor that passes into, between or out of the plans has a slot.
struct ModelDescription {
  static constexpr Envelope envelope{"FERVORMD", 1};
  /// Of each weight, within the file.
  static constexpr size_t alignment = 64;

  using Slot = uint32_t;

  struct Input {
    std::string name;
    ElementType element;
    /// A negative size `-1 - i` is the symbol `i`.
    std::vector<int64_t> shape;
    Slot slot;
  };

  struct Output {
    std::string name;
    ElementType element;
    /// For people. A size may be an expression of the symbols' names.
    std::vector<std::string> shape;
    Slot slot;
  };

  struct Weight {
    ElementType element;
    std::vector<int64_t> shape;
    Slot slot;
  };

  /// Looks at each element of a tensor of int64, on which later shapes depend.
  struct Read {
    enum class Kind : uint8_t {
      Same,     ///< it must be as in `examples`
      Size,     ///< it is the next symbol that has no value yet
      Negative, ///< it is `-1 -` that symbol
    };
    Slot slot;
    std::vector<Kind> kinds;
    std::vector<int64_t> examples;
  };

  struct Stage {
    /// A plan's file. It is empty in a stage that only reads.
    std::string plan;
    std::vector<Slot> inputs;
    std::vector<Slot> outputs;
    std::vector<Read> reads;
  };

  std::vector<Input> inputs;
  std::vector<Output> outputs;
  /// Their names. All plans number them alike.
  std::vector<std::string> symbols;
  std::vector<Weight> weights;
  std::vector<Stage> stages;
  uint32_t slotCount = 0;
  /// Each run takes `draws` keys for random numbers. If there are any, this slot gets the first.
  Slot keySlot = 0;
  uint32_t draws = 0;
  /// JSON for the front end. The runtime does not read it.
  std::string metadata;
};

struct ModelFile {
  ModelDescription description;
  /// Within the bytes that were read.
  std::vector<std::string_view> weights;
};

/// Null if every slot is filled before it is used, and every symbol is in range.
const char *invalidPartOf(const ModelDescription &description);
/// Null if the shape is impossible.
std::optional<int64_t> byteSizeOf(const ModelDescription::Weight &weight);

/// The content of a file, which is to start at `offset` in it. The pieces refer to `storage`.
std::vector<std::string_view> writeModel(const ModelDescription &description,
                                         std::span<const std::string_view> weights, size_t offset,
                                         std::string &storage);
/// The content must lie in memory as it does in its file, to within the alignment.
Result<ModelFile> readModel(std::string_view content);
/// Checks the envelope, and gives the content.
Result<Mapping> mapModelFile(const std::string &path);

} // namespace fervor::runtime
