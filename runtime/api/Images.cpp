#include "runtime/api/Images.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>

namespace fervor::runtime {

static std::string text(const char (&field)[16]) { return {field, strnlen(field, sizeof field)}; }

static std::string architectures(const ImageTable &table) {
  std::string list;
  for (const Image &image : table.images())
    list += (list.empty() ? "" : ", ") + text(image.architecture);
  return list;
}

static Status lacksImage(const Device &device, const ImageTable &table) {
  return {Status::Code::InvalidValue, "this program has no code for the device '" + device.api() +
                                          "', only for " + architectures(table) +
                                          "; compile it with --target-accelerator"};
}

Result<std::string> chooseApi(const ImageTable &table, std::string_view requested) {
  if (!requested.empty())
    return std::string(requested);
  if (const char *chosen = std::getenv("FERVOR_DEVICE"); chosen && *chosen)
    return std::string(chosen);
  std::string reasons;
  for (bool isLastResort : {false, true}) {
    for (const Image &image : table.images()) {
      std::string api = text(image.format);
      if ((api == "cpu") != isLastResort)
        continue;
      Result<uint32_t> count = Device::count(api);
      if (count && *count > 0)
        return api;
      reasons += "; " + api + ": " + (count ? "there is no device" : count.status().message);
    }
  }
  return Status{Status::Code::Failed,
                "no device here runs this program's code for " + architectures(table) + reasons};
}

Result<Device *> openDevice(const std::string &api, int64_t number) {
  Result<uint32_t> count = Device::count(api);
  if (!count)
    return Status{count.status().code, "cannot use '" + api + "': " + count.status().message};
  if (number < 0 || number >= *count)
    return Status{Status::Code::InvalidValue, "there is no " + api + " device " +
                                                  std::to_string(number) + "; the machine has " +
                                                  std::to_string(*count)};
  return Device::open(api, number);
}

Result<Device *> openDeviceFor(const ImageTable &table, std::string_view api, int64_t number) {
  Result<std::string> name = chooseApi(table, api);
  if (!name)
    return name.status();
  Result<Device *> device = openDevice(*name, number);
  if (device && std::ranges::none_of(table.images(), [&](const Image &image) {
        return image.bytes == 0 || text(image.format) == text((*device)->info().code_format);
      }))
    return lacksImage(**device, table);
  return device;
}

/// The key is the code itself, since another library may come to have an unloaded one's address.
static Result<LoadedCode> loadOnce(Device &device, std::string_view code) {
  static std::mutex mutex;
  static auto &loaded = *new std::map<Device *, std::map<std::string, LoadedCode, std::less<>>>;
  std::lock_guard lock(mutex);
  auto &known = loaded[&device];
  if (auto found = known.find(code); found != known.end())
    return found->second;
  Result<LoadedCode> fresh = device.load(code);
  if (fresh)
    known.emplace(code, *fresh);
  return fresh;
}

Result<LoadedCode> loadImage(Device &device, const ImageTable &table) {
  for (const Image &image : table.images()) {
    if (text(image.format) != text(device.info().code_format))
      continue;
    Result<LoadedCode> code =
        loadOnce(device, {reinterpret_cast<const char *>(&table) + image.offset, image.bytes});
    if (code)
      return code;
    return Status{code.status().code, std::string(device.info().name) +
                                          " cannot load this program's kernels for " +
                                          text(image.architecture) + ": " + code.status().message};
  }
  return lacksImage(device, table);
}

} // namespace fervor::runtime
