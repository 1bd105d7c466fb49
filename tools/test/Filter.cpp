#include "tools/test/Filter.h"

namespace fervor::test {
namespace {

/// Parses and evaluates in one pass.
struct Evaluation {
  bool accept(StringRef word) {
    if (rest.empty() || rest.front() != word)
      return false;
    rest.consume_front();
    return true;
  }
  bool either() {
    bool holds = both();
    while (accept("or"))
      holds |= both();
    return holds;
  }
  bool both() {
    bool holds = single();
    while (accept("and"))
      holds &= single();
    return holds;
  }
  bool single() {
    if (accept("not"))
      return !single();
    if (accept("(")) {
      bool holds = either();
      isValid &= accept(")");
      return holds;
    }
    isValid &= !rest.empty() && !llvm::is_contained({"and", "or", ")"}, rest.front());
    return isValid && name.contains_insensitive(rest.consume_front());
  }

  ArrayRef<StringRef> rest;
  StringRef name;
  bool isValid = true;
};

} // namespace

llvm::Expected<Filter> Filter::parse(StringRef expression) {
  Filter filter;
  for (StringRef rest = expression.ltrim(); !rest.empty();) {
    filter.words.push_back(rest.take_front(std::max<size_t>(rest.find_first_of(" \t\r\n()"), 1)));
    rest = rest.drop_front(filter.words.back().size()).ltrim();
  }
  Evaluation trial{filter.words};
  trial.either();
  if (!filter.words.empty() && (!trial.isValid || !trial.rest.empty()))
    return llvm::createStringError("invalid value '" + expression +
                                   "' for '-k': expected words joined by 'and', 'or' and 'not'");
  return filter;
}

bool Filter::accepts(StringRef name) const {
  return words.empty() || Evaluation{words, name}.either();
}

} // namespace fervor::test
