// What the entry points of a plan for a device call, through `tensor_kernels`, to queue its work.
#pragma once

#include "runtime/api/Api.h"
#include "runtime/api/TensorDevice.h"

namespace fervor::runtime {

using EntryArguments = fervor_hal_cpu_arguments_t;
/// Fails a launch with what a device has written to its report.
using ExplainReport = void (*)(EntryArguments *, const int64_t *report);

/// While it lives, the entry points that this thread calls work on the device.
class DeviceRun {
public:
  explicit DeviceRun(TensorDevice &device);
  DeviceRun(const DeviceRun &) = delete;
  DeviceRun &operator=(const DeviceRun &) = delete;
  ~DeviceRun();

  /// Waits only if a kernel may have reported a fault.
  Status finish();

  /// Calls `work`, which gives a Status, unless the run has failed. A failure fails the launch.
  void attempt(EntryArguments *launch, auto &&work) {
    if (hasFailed)
      return;
    if (Status status = work(); status.failed())
      fail(launch, status);
  }
  /// Waits if there is a report, and fails the launch if that holds a fault.
  void checkReport(EntryArguments *launch);

  TensorDevice &device;
  Memory scratch, report;
  ExplainReport explain = nullptr;

private:
  void fail(EntryArguments *launch, const Status &status);

  DeviceRun *outer;
  bool hasFailed = false;
};

} // namespace fervor::runtime

// Each reports a failure through `launch`. After one, none does anything more in that run.
extern "C" {

void fervor_run_launch(fervor::runtime::EntryArguments *launch,
                       const fervor::runtime::ImageTable *images, const char *kernel,
                       int64_t kernelLength, int64_t blocks, int64_t threads, const int64_t *words,
                       int64_t wordCount);
void fervor_run_copy(fervor::runtime::EntryArguments *launch, void *destination, const void *source,
                     int64_t bytes);
/// Copies to the host, and waits.
void fervor_run_read(fervor::runtime::EntryArguments *launch, void *destination, const void *source,
                     int64_t bytes);
/// Memory on the device, for the kernels that are launched before the next call of this.
void *fervor_run_scratch(fervor::runtime::EntryArguments *launch, int64_t bytes);
/// Words on the device that start as zeros. If the first has changed at a wait, `explain` is
/// called.
void *fervor_run_report(fervor::runtime::EntryArguments *launch,
                        fervor::runtime::ExplainReport explain);
/// Calls `work` with copies of the buffers on the host. `bytes` has the inputs and then the
/// results.
void fervor_run_on_host(fervor::runtime::EntryArguments *launch,
                        void (*work)(fervor::runtime::EntryArguments *), const int64_t *bytes,
                        int64_t inputs, int64_t results);
/// The run's stream. In a plan for the CPU, it is one of the CPU plugin.
FervorContext *fervor_run_context();
}
