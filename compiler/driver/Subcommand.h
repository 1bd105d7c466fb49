// Describes a command of `fervor`, for its help, its suggestions and shell completion.
#pragma once

#include "support/LLVM.h"

namespace fervor::driver {

struct Option {
  StringRef name;
  /// Empty if the option takes no value. `FILE` and `DIR` complete as paths, and `a|b` as choices.
  StringRef valueName;
  StringRef help;
  /// A one-letter spelling, such as `-l`.
  StringRef letter = {};
};

struct Subcommand {
  StringRef name;
  /// What follows the name in the usage line.
  StringRef usage;
  StringRef summary;
  ArrayRef<Option> options;
  /// Takes the whole command line, and returns the exit status.
  int (*run)(ArrayRef<char *> commandLine);
};

using Subcommands = ArrayRef<const Subcommand *>;

/// `; did you mean 'x'?`, or nothing if no candidate is close.
std::string suggestion(StringRef word, ArrayRef<StringRef> candidates);

} // namespace fervor::driver
