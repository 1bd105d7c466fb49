// Names bytes for the disk cache.
#pragma once

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

namespace fervor {

/// 128 bits in lower-case hexadecimal. It guards against accidents, not against an adversary.
inline std::string digestOf(llvm::StringRef bytes) {
  llvm::XXH128_hash_t hash = llvm::xxh3_128bits(llvm::arrayRefFromStringRef(bytes));
  return llvm::utohexstr(hash.high64, /*LowerCase=*/true, 16) +
         llvm::utohexstr(hash.low64, /*LowerCase=*/true, 16);
}

} // namespace fervor
