// Reads a tool's command line by its table of options.
#pragma once

#include "compiler/driver/Process.h"
#include "compiler/driver/Subcommand.h"

namespace fervor::tools {

using driver::Option;
using driver::Subcommand;

class Arguments {
public:
  enum class Order : uint8_t {
    Any,
    /// All that follows the first operand is an operand, as a program's arguments are.
    OptionsFirst,
  };

  /// Ends the process after `--help`, or after a mistake. `--` ends the options.
  Arguments(const Subcommand &command, ArrayRef<char *> commandLine, Order order = Order::Any);

  /// Each of these takes an option's `name`, never its letter.
  bool has(StringRef option) const { return !values(option).empty(); }
  SmallVector<StringRef> values(StringRef option) const;
  /// The last value given.
  StringRef value(StringRef option, StringRef otherwise = {}) const;
  /// Ends the process unless the value is a whole number from `least` to `most`.
  unsigned number(StringRef option, unsigned otherwise, unsigned least, unsigned most) const;
  /// Those of `options` that were given, with their values, to pass on to the compiler.
  SmallVector<StringRef> wordsFor(ArrayRef<Option> options) const;

  /// Ends the process with `message` and a pointer to the command's help.
  [[noreturn]] void refuse(const Twine &message) const;

  const char *const executableName;
  SmallVector<StringRef> operands;

private:
  void readOption(StringRef word, ArrayRef<char *> &rest);
  void printHelp() const;

  const Subcommand &command;
  SmallVector<std::pair<StringRef, StringRef>> given;
};

/// The folders of `-I`, and then the library.
std::vector<std::string> searchPathsOf(const Arguments &arguments);

template <typename T>
T orExit(llvm::Expected<T> value) {
  if (!value)
    driver::exitWithError(llvm::toString(value.takeError()));
  return std::move(*value);
}

} // namespace fervor::tools
