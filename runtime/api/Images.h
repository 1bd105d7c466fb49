// The device code that the compiler embeds in a program, and the devices that can run it.
#pragma once

#include "runtime/driver/Device.h"

namespace fervor::runtime {

struct Image {
  char format[16];
  char architecture[16];
  /// From the start of the table.
  uint64_t offset;
  /// Zero if the program has no kernel.
  uint64_t bytes;
};

/// `fervor_device_images`. The images follow, in order of preference.
struct ImageTable {
  std::span<const Image> images() const {
    return {reinterpret_cast<const Image *>(this + 1), count};
  }

  uint64_t count;
};

/// `requested`, or else `FERVOR_DEVICE`, or else the best plugin that has an image and a device.
Result<std::string> chooseApi(const ImageTable &table, std::string_view requested);

/// A failure says what the machine lacks.
Result<Device *> openDevice(const std::string &api, int64_t number);
/// Fails unless the device can run the program's kernels.
Result<Device *> openDeviceFor(const ImageTable &table, std::string_view api, int64_t number);

/// Loads the image in the device's format. It stays loaded until the process ends.
Result<LoadedCode> loadImage(Device &device, const ImageTable &table);

} // namespace fervor::runtime
