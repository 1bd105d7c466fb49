// Reads the symbols that sema gives to declarations: `module::Struct::method#hash`.
#pragma once

#include "support/LLVM.h"

namespace fervor::kgen {

/// The name as the source has it: without its scope, the mark that tells overloads apart, or the
/// number of a nested function.
inline StringRef baseName(StringRef symbol) {
  StringRef name = symbol.contains("::") ? symbol.rsplit("::").second : symbol;
  name = name.split('#').first;
  return name.starts_with("$") ? name.rsplit('$').second : name;
}

} // namespace fervor::kgen
