// An accelerator as tensors and plans use it: one stream, which the whole process shares.
#pragma once

#include "runtime/api/Context.h"
#include "runtime/core/Tensor.h"

namespace fervor::runtime {

/// All work on it runs in order, so memory can be used again as soon as its last owner goes. Any
/// thread may use one, and it lasts until the process ends.
class TensorDevice {
public:
  /// `name` is a plugin's, perhaps with a number, as in `cuda:1`. `cpu` is the host, which is null.
  static Result<TensorDevice *> open(std::string_view name);
  /// The tensor itself if it is there already. A copy to the host waits, and one from it does not.
  static Result<Tensor> transfer(const Tensor &tensor, TensorDevice *destination);
  /// Waits for every device that this process has opened.
  static void finishAll();

  /// Padded to a multiple of 64 bytes.
  Result<Memory> allocate(int64_t bytes);
  /// The source may change as soon as this returns.
  Status upload(void *destination, const void *source, int64_t bytes);
  Status download(void *destination, const void *source, int64_t bytes);
  Status synchronize();
  /// Fails in the child of a fork, where the vendor's library would hang.
  Status checkProcess() const;

  const std::string name;
  const std::shared_ptr<Context> context;

private:
  explicit TensorDevice(Device &device);
  Result<Memory> allocateFresh(int64_t bytes);

  BufferPool pool;
  const int process;
};

} // namespace fervor::runtime
