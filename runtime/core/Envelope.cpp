#include "runtime/core/Envelope.h"

#include <algorithm>
#include <bit>
#include <cstring>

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

/// Each step can be undone, so damage within one word always changes the result.
uint64_t checksumOf(std::string_view bytes) {
  uint64_t state = bytes.size();
  for (size_t start = 0; start < bytes.size(); start += sizeof(uint64_t)) {
    uint64_t word = 0;
    if (bytes.size() - start >= sizeof word)
      std::memcpy(&word, bytes.data() + start, sizeof word);
    else
      std::memcpy(&word, bytes.data() + start, bytes.size() - start);
    state = (state ^ word) * 0x9e3779b97f4a7c15;
    state ^= state >> 32;
  }
  return state;
}

} // namespace

uint32_t Envelope::versionOf(std::string_view file) {
  uint32_t found = 0;
  file.copy(reinterpret_cast<char *>(&found), sizeof found);
  return found;
}

std::string Envelope::seal(std::string_view content) const {
  Header header{version, {}, 0, content.size(), checksumOf(content)};
  magic.copy(header.magic, sizeof header.magic);
  return std::string(reinterpret_cast<const char *>(&header), sizeof header).append(content);
}

std::optional<std::string_view> Envelope::open(std::string_view file, std::string &problem) const {
  Header header{};
  file.copy(reinterpret_cast<char *>(&header), sizeof header);
  std::string_view content = file.substr(std::min(file.size(), sizeof header));
  if (std::string_view(header.magic, sizeof header.magic) != magic)
    problem = "is not that kind of file";
  else if (header.version < oldestVersion || header.version > version)
    problem = "has format version " + std::to_string(header.version) +
              ", but this Fervor reads " +
              (oldestVersion == version ? "version " : "versions up to ") + std::to_string(version);
  else if (file.size() < sizeof header || content.size() < header.size)
    problem = "is cut short";
  else if (header.zero != 0 || content.size() != header.size ||
           header.checksum != checksumOf(content))
    problem = "is damaged";
  else
    return content;
  return std::nullopt;
}

} // namespace fervor::runtime
