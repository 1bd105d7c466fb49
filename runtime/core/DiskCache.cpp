// An entry is a file, and its time of modification is that of its last use. No step takes a lock.
#include "runtime/core/DiskCache.h"

#include "runtime/core/Envelope.h"
#include "runtime/core/File.h"

#include <algorithm>
#include <atomic>
#include <cctype>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <vector>

namespace fervor::runtime {
namespace {

constexpr Envelope envelope{"FERVORCE", 1};
constexpr std::string_view entrySuffix = ".fervor-entry", partialSuffix = ".fervor-partial";
/// Its length estimates the blocks in use, which spares most writes a walk of the folder.
constexpr const char *tallyName = "/fervor-usage";
constexpr int64_t blockBytes = 4096;
constexpr int64_t defaultLimit = int64_t{1} << 30;
/// A partial file that is this old has lost its writer.
constexpr time_t abandonedSeconds = 600;

std::string_view setting(const char *name) {
  const char *value = std::getenv(name);
  return value ? value : "";
}

/// Empty if there is none.
std::string cacheFolder() {
  if (std::string_view chosen = setting("FERVOR_CACHE_DIR"); !chosen.empty())
    return std::string(chosen);
  if (std::string_view base = setting("XDG_CACHE_HOME"); base.starts_with('/'))
    return std::string(base) + "/fervor";
  std::string_view home = setting("HOME");
  return home.empty() ? "" : std::string(home) + "/.cache/fervor";
}

std::optional<int64_t> parseSize(std::string_view text) {
  size_t unit = std::string_view("KMG").find(static_cast<char>(std::toupper(text.back())));
  int shift = unit == std::string_view::npos ? 0 : 10 * static_cast<int>(unit + 1);
  const char *last = text.data() + text.size() - (shift != 0);
  int64_t count = 0;
  auto [end, error] = std::from_chars(text.data(), last, count);
  if (error != std::errc() || end != last || count < 0 || count > INT64_MAX >> shift)
    return std::nullopt;
  return count << shift;
}

int64_t limitInBlocks() {
  std::string_view text = setting("FERVOR_CACHE_SIZE");
  std::optional<int64_t> bytes = text.empty() ? defaultLimit : parseSize(text);
  static std::atomic<bool> hasWarned;
  if (!bytes && !hasWarned.exchange(true))
    std::fprintf(stderr,
                 "fervor: warning: FERVOR_CACHE_SIZE must be a number of bytes, perhaps with K, M "
                 "or G after it, not '%s'; using 1G\n",
                 text.data());
  return bytes.value_or(defaultLimit) / blockBytes;
}

int64_t blocksFor(int64_t bytes) { return (bytes + blockBytes - 1) / blockBytes; }

std::string entryPath(const std::string &folder, std::string_view key) {
  return (folder + '/').append(key).append(entrySuffix);
}

/// The key is part of the content, so that a file under another's name is not believed.
std::string labelOf(std::string_view key) { return std::string(key) + '\n'; }

void makeFolders(const std::string &folder) {
  for (size_t end = 0; end != std::string::npos;)
    mkdir(folder.substr(0, end = folder.find('/', end + 1)).c_str(), 0700);
}

void markUsed(const File &file) {
  // The file system's own clock is too coarse to order uses.
  timespec times[2] = {{0, UTIME_OMIT}, {}};
  clock_gettime(CLOCK_REALTIME, &times[1]);
  futimens(file.descriptor, times);
}

/// Removes the entries that were used longest ago. Gives the blocks that stay.
int64_t trim(const std::string &folder, int64_t limit) {
  struct Entry {
    std::pair<time_t, long> lastUse;
    std::string name;
    int64_t blocks;
    auto operator<=>(const Entry &) const = default;
  };
  DIR *listing = opendir(folder.c_str());
  if (!listing)
    return 0;
  std::vector<Entry> entries;
  int64_t total = 0;
  while (const dirent *item = readdir(listing)) {
    std::string_view name = item->d_name, key = name.substr(0, name.find('.'));
    bool isEntry = name.substr(key.size()) == entrySuffix;
    struct stat facts;
    if (!isCacheKey(key) || !(isEntry || name.ends_with(partialSuffix)) ||
        fstatat(dirfd(listing), item->d_name, &facts, AT_SYMLINK_NOFOLLOW) != 0 ||
        !S_ISREG(facts.st_mode))
      continue;
    if (isEntry) {
      entries.push_back(
          {{facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec}, item->d_name, blocksFor(facts.st_size)});
      total += entries.back().blocks;
    } else if (std::time(nullptr) - facts.st_mtime > abandonedSeconds) {
      unlinkat(dirfd(listing), item->d_name, 0);
    }
  }
  // Leaving some room puts off the next walk. The newest entry always fits.
  int64_t goal = total > limit ? limit - limit / 8 : limit;
  std::sort(entries.begin(), entries.end());
  for (const Entry &entry : entries)
    if (total > (&entry == &entries.back() ? limit : goal)) {
      unlinkat(dirfd(listing), entry.name.c_str(), 0);
      total -= entry.blocks;
    }
  closedir(listing);
  return total;
}

void account(const std::string &folder, int64_t blocks, int64_t limit) {
  File tally(open((folder + tallyName).c_str(),
                  O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0644));
  auto length = [&] { return lseek(tally.descriptor, 0, SEEK_END); };
  int64_t estimate = tally && tally.writeAll(std::string(blocks, '\0')) ? length() : 0;
  // A tally that holds only this entry is new, and may have missed others.
  if (estimate > blocks && estimate <= limit)
    return;
  int64_t kept = trim(folder, limit);
  int64_t addedMeanwhile = std::max<int64_t>(length() - estimate, 0);
  if (tally && ftruncate(tally.descriptor, kept + addedMeanwhile) != 0)
    unlink((folder + tallyName).c_str());
}

} // namespace

bool isCacheKey(std::string_view key) {
  return !key.empty() && key.size() <= 128 &&
         key.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

size_t cacheValueOffset(std::string_view key) { return Envelope::headerSize + labelOf(key).size(); }

/// `fetch(file, size)` gives the file's bytes.
static std::optional<Mapping> openEntry(std::string_view key, auto fetch) {
  std::string folder = cacheFolder();
  int64_t limit = limitInBlocks();
  if (folder.empty() || !isCacheKey(key))
    return std::nullopt;
  File file(open(entryPath(folder, key).c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat facts;
  // An entry holds machine code, so one that another user wrote is not trusted.
  if (!file || fstat(file.descriptor, &facts) != 0 || !S_ISREG(facts.st_mode) ||
      (facts.st_uid != geteuid() && facts.st_uid != 0) || blocksFor(facts.st_size) > limit)
    return std::nullopt;
  std::optional<Mapping> entry = fetch(file, static_cast<size_t>(facts.st_size));
  std::string problem;
  std::optional<std::string_view> content =
      entry ? envelope.open(entry->bytes, problem) : std::nullopt;
  if (!content || !content->starts_with(labelOf(key)))
    return std::nullopt;
  markUsed(file);
  entry->bytes.remove_prefix(cacheValueOffset(key));
  return entry;
}

std::optional<Mapping> mapCacheEntry(std::string_view key) {
  return openEntry(key, [](const File &file, size_t size) { return file.map(size); });
}

std::optional<std::string> readCacheEntry(std::string_view key) {
  std::string bytes;
  auto read = [&](const File &file, size_t size) {
    bytes.resize(size);
    return file.readAll(bytes.data(), size) ? std::optional(Mapping{{}, bytes}) : std::nullopt;
  };
  if (!openEntry(key, read))
    return std::nullopt;
  bytes.erase(0, cacheValueOffset(key));
  return bytes;
}

void writeCacheEntry(std::string_view key, std::string_view value) {
  writeCacheEntry(key, std::span(&value, 1));
}

void writeCacheEntry(std::string_view key, std::span<const std::string_view> pieces) {
  std::string folder = cacheFolder(), label = labelOf(key);
  std::vector<std::string_view> content{label};
  content.insert(content.end(), pieces.begin(), pieces.end());
  size_t size = Envelope::headerSize;
  for (std::string_view piece : content)
    size += piece.size();
  int64_t limit = limitInBlocks(), blocks = blocksFor(static_cast<int64_t>(size));
  if (folder.empty() || !isCacheKey(key) || blocks > limit)
    return;
  makeFolders(folder);
  std::string partial = (folder + '/').append(key).append(".XXXXXX").append(partialSuffix);
  File file(mkostemps(partial.data(), partialSuffix.size(), O_CLOEXEC));
  if (!file)
    return;
  bool isWritten = file.writeAll(envelope.headerFor(content)) && file.writeAll(content);
  markUsed(file);
  if (isWritten && std::rename(partial.c_str(), entryPath(folder, key).c_str()) == 0)
    account(folder, blocks, limit);
  else
    unlink(partial.c_str());
}

} // namespace fervor::runtime
