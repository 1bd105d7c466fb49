// The header that gives a file its kind, its version and its checksum.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace fervor::runtime {

struct Envelope {
  static constexpr size_t headerSize = 32;

  /// Eight characters.
  std::string_view magic;
  uint32_t version;
  uint32_t oldestVersion = version;

  /// Of a file that `open` accepts.
  static uint32_t versionOf(std::string_view file);
  /// For a content that is these pieces, one after another.
  std::string headerFor(std::span<const std::string_view> pieces) const;
  std::string seal(std::string_view content) const;
  /// Gives the content. Otherwise `problem` completes a sentence that starts with "it".
  std::optional<std::string_view> open(std::string_view file, std::string &problem) const;
};

} // namespace fervor::runtime
