#include "tools/common/Arguments.h"

#include "llvm/Support/Format.h"

namespace fervor::tools {

using driver::exitWithError;

Arguments::Arguments(const Subcommand &command, ArrayRef<char *> commandLine, Order order)
    : executableName(commandLine.front()), command(command) {
  ArrayRef<char *> rest = commandLine.drop_front(2);
  while (!rest.empty() && (order == Order::Any || operands.empty())) {
    StringRef word = rest.consume_front();
    if (word == "--")
      break;
    if (word == "--help" || word == "-h") {
      printHelp();
      driver::exitAtOnce(0);
    }
    if (word.size() > 1 && word.starts_with("-"))
      readOption(word, rest);
    else
      operands.push_back(word);
  }
  llvm::append_range(operands, rest);
}

void Arguments::readOption(StringRef word, ArrayRef<char *> &rest) {
  for (const Option &option : command.options)
    for (StringRef spelling : {option.name, option.letter}) {
      StringRef value = word;
      if (spelling.empty() || !value.consume_front(spelling))
        continue;
      bool hasValue = value.consume_front("=") || (spelling.size() == 2 && !value.empty());
      if (!hasValue && !value.empty())
        continue;
      if (option.valueName.empty() && hasValue)
        exitWithError("'" + spelling + "' takes no value");
      if (!option.valueName.empty() && !hasValue) {
        if (rest.empty())
          exitWithError("'" + spelling + "' must be followed by " + option.valueName);
        value = rest.consume_front();
      }
      if (option.valueName.contains('|') &&
          !llvm::is_contained(llvm::split(option.valueName, '|'), value))
        exitWithError("invalid value '" + value + "' for '" + spelling + "': expected one of " +
                      llvm::join(llvm::split(option.valueName, '|'), ", "));
      given.emplace_back(option.name, value);
      return;
    }
  StringRef name = word.split('=').first;
  std::string hint = driver::suggestion(
      name, llvm::map_to_vector(command.options, [](const Option &option) { return option.name; }));
  if (hint.empty())
    refuse("unknown option '" + name + "'");
  exitWithError("unknown option '" + name + "'" + hint);
}

SmallVector<StringRef> Arguments::values(StringRef option) const {
  SmallVector<StringRef> found;
  for (auto [name, value] : given)
    if (name == option)
      found.push_back(value);
  return found;
}

StringRef Arguments::value(StringRef option, StringRef otherwise) const {
  SmallVector<StringRef> found = values(option);
  return found.empty() ? otherwise : found.back();
}

unsigned Arguments::number(StringRef option, unsigned otherwise, unsigned least,
                           unsigned most) const {
  if (!has(option))
    return otherwise;
  unsigned result = 0;
  if (value(option).getAsInteger(10, result) || result < least || result > most)
    exitWithError("invalid value '" + value(option) + "' for '" + option +
                  "': expected a whole number from " + Twine(least) + " to " + Twine(most));
  return result;
}

SmallVector<StringRef> Arguments::wordsFor(ArrayRef<Option> options) const {
  SmallVector<StringRef> words;
  for (const Option &option : options)
    for (StringRef value : values(option.name)) {
      words.push_back(option.name);
      if (!option.valueName.empty())
        words.push_back(value);
    }
  return words;
}

void Arguments::refuse(const Twine &message) const {
  exitWithError(message + "; see 'fervor " + command.name + " --help'");
}

void Arguments::printHelp() const {
  llvm::raw_ostream &out = llvm::outs();
  out << "Usage: fervor " << command.name << ' ' << command.usage << "\n\n"
      << llvm::toUpper(command.summary.front()) << command.summary.drop_front() << ".\n";
  if (!command.options.empty())
    out << "\nOptions:\n";
  for (const Option &option : command.options) {
    StringRef separator = option.letter.empty() ? "" : ", ";
    std::string spellings =
        (option.letter + separator + option.name + " " + option.valueName).str();
    out << "  " << llvm::left_justify(spellings, 32) << option.help << '\n';
  }
}

std::vector<std::string> searchPathsOf(const Arguments &arguments) {
  std::vector<std::string> searchPaths;
  for (StringRef folder : arguments.values("-I"))
    searchPaths.push_back(folder.str());
  searchPaths.push_back(driver::findLibraryDirectory(arguments.executableName));
  return searchPaths;
}

} // namespace fervor::tools
