#include "runtime/core/Envelope.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace fervor::runtime {
namespace {

static_assert(std::endian::native == std::endian::little);

struct Header {
  uint32_t version;
  char magic[8];
  uint32_t zero;
  uint64_t size;
  uint64_t checksum;
};
static_assert(sizeof(Header) == Envelope::headerSize);

uint64_t sizeOf(std::span<const std::string_view> pieces) {
  uint64_t size = 0;
  for (std::string_view piece : pieces)
    size += piece.size();
  return size;
}

/// Each step can be undone, so damage within one word always changes the result.
uint64_t checksumOf(std::span<const std::string_view> pieces) {
  uint64_t state = sizeOf(pieces), word = 0;
  size_t filled = 0;
  auto absorb = [&] {
    state = (state ^ std::exchange(word, 0)) * 0x9e3779b97f4a7c15;
    state ^= state >> 32;
    filled = 0;
  };
  for (std::string_view rest : pieces)
    while (!rest.empty()) {
      if (filled == 0 && rest.size() >= sizeof word) {
        std::memcpy(&word, rest.data(), filled = sizeof word);
        rest.remove_prefix(sizeof word);
      } else {
        word |= uint64_t{static_cast<uint8_t>(rest.front())} << 8 * filled++;
        rest.remove_prefix(1);
      }
      if (filled == sizeof word)
        absorb();
    }
  if (filled != 0)
    absorb();
  return state;
}

} // namespace

uint32_t Envelope::versionOf(std::string_view file) {
  uint32_t found = 0;
  file.copy(reinterpret_cast<char *>(&found), sizeof found);
  return found;
}

std::string Envelope::headerFor(std::span<const std::string_view> pieces) const {
  Header header{version, {}, 0, sizeOf(pieces), checksumOf(pieces)};
  magic.copy(header.magic, sizeof header.magic);
  return {reinterpret_cast<const char *>(&header), sizeof header};
}

std::string Envelope::seal(std::string_view content) const {
  return headerFor({&content, 1}).append(content);
}

std::optional<std::string_view> Envelope::open(std::string_view file, std::string &problem) const {
  Header header{};
  file.copy(reinterpret_cast<char *>(&header), sizeof header);
  std::string_view content = file.substr(std::min(file.size(), sizeof header));
  if (std::string_view(header.magic, sizeof header.magic) != magic)
    problem = "is not that kind of file";
  else if (header.version < oldestVersion || header.version > version)
    problem = "has format version " + std::to_string(header.version) + ", but this Fervor reads " +
              (oldestVersion == version ? "version " : "versions up to ") + std::to_string(version);
  else if (file.size() < sizeof header || content.size() < header.size)
    problem = "is cut short";
  else if (header.zero != 0 || content.size() != header.size ||
           header.checksum != checksumOf({&content, 1}))
    problem = "is damaged";
  else
    return content;
  return std::nullopt;
}

} // namespace fervor::runtime
