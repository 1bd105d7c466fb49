// A compiled graph: what the graph compiler writes and the executor runs.
#pragma once

#include "runtime/core/ElementType.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace fervor::runtime {

struct Plan {
  /// An index into `sizes`.
  using Size = uint32_t;

  /// One step of the program that computes every size from the symbols.
  struct SizeStep {
    enum class Kind : uint8_t { Constant, Symbol, Add, Multiply, FloorDivide };
    Kind kind;
    /// A constant, or a symbol's number, is `left`. Otherwise both are earlier steps.
    /// Dividing by zero gives zero, and an overflow fails the run.
    int64_t left = 0;
    int64_t right = 0;
  };

  /// Dense, in row-major order.
  struct TensorType {
    ElementType element;
    std::vector<Size> shape;
  };

  /// A run is refused, with the message, if `value` is negative.
  struct Requirement {
    Size value;
    std::string message;
  };

  struct Buffer {
    enum class Kind : uint8_t {
      Input,  ///< `place` is the input's position. Only an Overwrite writes to it
      Result, ///< allocated for each run, because an output refers to it
      Arena,  ///< `place` is the Size of its offset in the arena, a multiple of 64
    };
    Kind kind;
    uint32_t place = 0;
    Size bytes = 0;
  };

  /// Several outputs may share a buffer, and it may be an input's.
  struct Output {
    TensorType type;
    uint32_t buffer;
  };

  struct Launch {
    /// An index into `kernels`.
    uint32_t kernel;
    std::vector<uint32_t> buffers;
    std::vector<Size> sizes;
  };

  /// A result may take the memory of this input, if the caller gives that up. No launch can fail
  /// from the first that uses such a result.
  struct Overwrite {
    uint32_t buffer;
    uint32_t input;
  };

  /// The name of the plugin that runs it.
  std::string device;
  /// A symbol that stands alone as a dimension of an input is bound by that input. The caller
  /// gives the others, in order. All are at least zero.
  uint32_t symbolCount = 0;
  std::vector<SizeStep> sizes;
  std::vector<Requirement> requirements;
  std::vector<TensorType> inputs;
  std::vector<Output> outputs;
  std::vector<Buffer> buffers;
  Size arenaBytes = 0;
  /// The device's executable: for the CPU, an ELF shared object. Empty if nothing is launched.
  std::string code;
  /// The names of the entry points in `code`.
  std::vector<std::string> kernels;
  /// Run in order.
  std::vector<Launch> launches;
  /// JSON, for people and tools: what fused and why. The executor does not read it.
  std::string report;

  // These came with version 2.
  std::vector<Overwrite> overwrites;
  /// The instruction sets that `code` may use, by LLVM's names.
  std::vector<std::string> features;
};

/// The file form, which starts with its version and has a checksum.
std::string writePlan(const Plan &plan);
/// Checks the version, the checksum and every index. On failure, `error` says what is wrong.
std::optional<Plan> readPlan(std::string_view bytes, std::string &error);

} // namespace fervor::runtime
