#include "compiler/driver/BuildRecord.h"

#include "runtime/core/DiskCache.h"
#include "support/FileFacts.h"
#include "support/Timing.h"

namespace fervor::driver {

// An entry is a sequence of fields, each its length in decimal, a space and its bytes. The cache
// has checked it, and its key holds the compiler's identity, so it is always well formed.

static StringRef takeField(StringRef &rest) {
  size_t length = 0;
  rest.consumeInteger(10, length);
  StringRef field = rest.substr(1, length);
  rest = rest.substr(1 + length);
  return field;
}

std::optional<BuildRecord> BuildRecord::recall(StringRef key) {
  TimeScope time("dividing and caching");
  std::optional<std::string> entry = runtime::readCacheEntry(key);
  if (!entry)
    return std::nullopt;
  StringRef rest = *entry;
  if (!FileFacts::stillHold(takeField(rest)))
    return std::nullopt;
  BuildRecord record;
  record.warnings = takeField(rest);
  record.usesPrebuilt = takeField(rest) == "1";
  record.usesDevices = takeField(rest) == "1";
  while (!rest.empty()) {
    StringRef objectKey = takeField(rest);
    std::optional<std::string> code = runtime::readCacheEntry(objectKey);
    if (!code)
      return std::nullopt;
    record.objects.push_back({objectKey.str(), std::move(*code)});
  }
  return record;
}

void BuildRecord::store(StringRef key, StringRef fileFacts) const {
  TimeScope time("dividing and caching");
  std::string entry;
  auto add = [&](StringRef field) { entry += (Twine(field.size()) + " " + field).str(); };
  add(fileFacts);
  add(warnings);
  add(usesPrebuilt ? "1" : "0");
  add(usesDevices ? "1" : "0");
  for (const Object &object : objects)
    add(object.key);
  runtime::writeCacheEntry(key, entry);
}

} // namespace fervor::driver
