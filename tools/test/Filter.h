// The expression of `-k`: words, joined by `and`, `or`, `not` and parentheses.
#pragma once

#include "support/LLVM.h"
#include "llvm/Support/Error.h"

namespace fervor::test {

class Filter {
public:
  /// An empty expression accepts every name. `expression` must outlive the filter.
  static llvm::Expected<Filter> parse(StringRef expression);

  /// A word holds if the name contains it, in any case.
  bool accepts(StringRef name) const;

private:
  SmallVector<StringRef> words;
};

} // namespace fervor::test
