// An open file, which closes with its owner.
#pragma once

#include <cerrno>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <sys/mman.h>
#include <unistd.h>

namespace fervor::runtime {

/// A part of a file's bytes, which stay mapped while a copy of `owner` exists.
struct Mapping {
  std::shared_ptr<void> owner;
  std::string_view bytes;
};

struct File {
  /// Takes the result of a call such as `open`, even one that failed.
  explicit File(int descriptor) : descriptor(descriptor) {}
  File(const File &) = delete;
  File &operator=(const File &) = delete;
  ~File() {
    if (*this)
      close(descriptor);
  }

  explicit operator bool() const { return descriptor >= 0; }

  bool writeAll(std::string_view bytes) const {
    while (!bytes.empty()) {
      ssize_t count = TEMP_FAILURE_RETRY(write(descriptor, bytes.data(), bytes.size()));
      if (count <= 0)
        return false;
      bytes.remove_prefix(count);
    }
    return true;
  }

  bool writeAll(std::span<const std::string_view> pieces) const {
    for (std::string_view piece : pieces)
      if (!writeAll(piece))
        return false;
    return true;
  }

  /// Read-only, from the start.
  std::optional<Mapping> map(size_t size) const {
    if (size == 0)
      return Mapping();
    void *start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, descriptor, 0);
    if (start == MAP_FAILED)
      return std::nullopt;
    return Mapping{{start, [size](void *address) { munmap(address, size); }},
                   {static_cast<const char *>(start), size}};
  }

  bool readAll(char *bytes, size_t size) const {
    for (size_t done = 0; done < size;) {
      ssize_t count = TEMP_FAILURE_RETRY(read(descriptor, bytes + done, size - done));
      if (count <= 0)
        return false;
      done += count;
    }
    return true;
  }

  const int descriptor;
};

} // namespace fervor::runtime
