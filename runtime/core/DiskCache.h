// Keeps compiled code between processes. Every entry is disposable.
#pragma once

#include "runtime/core/File.h"

#include <optional>
#include <string>
#include <string_view>

namespace fervor::runtime {

/// A key is a digest in lower-case hexadecimal, of everything that affects the value.
bool isCacheKey(std::string_view key);
/// Null if the entry is missing or damaged, or if there is no usable cache folder.
std::optional<std::string> readCacheEntry(std::string_view key);
/// The same without a copy, for a large entry.
std::optional<Mapping> mapCacheEntry(std::string_view key);
/// Does nothing if the entry cannot be stored.
void writeCacheEntry(std::string_view key, std::string_view value);
void writeCacheEntry(std::string_view key, std::span<const std::string_view> pieces);
/// Where the value starts in an entry's file.
size_t cacheValueOffset(std::string_view key);

} // namespace fervor::runtime
