#include "tools/completion/Candidates.h"

#include "compiler/driver/CommandLine.h"
#include "compiler/driver/Process.h"
#include "tools/Tools.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"

namespace fervor::completion {
namespace {

using driver::Option;
using Paths = Candidates::Paths;

constexpr unsigned secondsForHelp = 5;

struct Command {
  StringRef name, usage, summary;
};

/// The compiler prints its help from its tables, a line for each command and each option.
SmallVector<Command> commandsIn(StringRef help) {
  SmallVector<Command> commands;
  for (StringRef line : llvm::split(help, '\n')) {
    if (!line.consume_front("  fervor "))
      continue;
    auto [synopsis, summary] = line.split("  ");
    auto [names, usage] = synopsis.split(' ');
    for (StringRef name : llvm::split(names.trim("[]"), '|'))
      commands.push_back({name, usage, summary.trim()});
  }
  return commands;
}

SmallVector<Option> optionsIn(StringRef help) {
  SmallVector<Option> options;
  for (StringRef line : llvm::split(help, '\n')) {
    if (!line.starts_with("  -"))
      continue;
    auto [spellings, text] = line.ltrim().split("  ");
    for (StringRef spelling : llvm::split(spellings, ", "))
      options.push_back(
          {spelling.split(' ').first, spelling.split(' ').second.split(' ').first, text.trim()});
  }
  return options;
}

/// The commands for graphs and models keep their own options, some of them in Python.
std::string askForHelp(StringRef command, const char *executableName) {
  llvm::SmallString<128> output;
  if (llvm::sys::fs::createTemporaryFile("fervor-help", "txt", output))
    return "";
  llvm::FileRemover remover(output);
  std::string executable = driver::findExecutable(executableName);
  llvm::sys::ExecuteAndWait(executable, {executable, command, "--help"}, std::nullopt,
                            {StringRef(), output.str(), StringRef()}, secondsForHelp);
  auto text = llvm::MemoryBuffer::getFile(output);
  return text ? (*text)->getBuffer().str() : "";
}

/// From a value that is named `a|b` or `{a,b}`, or else from help that reads `a, b or c`.
SmallVector<StringRef> choicesOf(const Option &option) {
  SmallVector<StringRef> choices;
  if (option.valueName.contains('|') || option.valueName.starts_with("{")) {
    llvm::SplitString(option.valueName, choices, "|{,}");
    return choices;
  }
  auto [most, last] = option.help.substr(option.help.rfind(':') + 1).trim().split(" or ");
  most.split(choices, ", ");
  choices.push_back(last);
  if (llvm::any_of(choices, [](StringRef word) { return word.empty() || word.contains(' '); }))
    choices.clear();
  return choices;
}

const Option *findTakingValue(ArrayRef<Option> options, StringRef word) {
  const Option *found = llvm::find_if(options, [&](const Option &option) {
    return !option.valueName.empty() && !word.empty() &&
           (option.name == word || option.letter == word);
  });
  return found == options.end() ? nullptr : found;
}

void addValues(const Option &option, StringRef prefix, Candidates &candidates) {
  for (StringRef choice : choicesOf(option))
    candidates.words.emplace_back((prefix + choice).str(), "");
  if (option.valueName == "DIR")
    candidates.paths = Paths::Folders;
  else if (llvm::is_contained({"FILE", "PATH", "OUTPUT", "MODEL"}, option.valueName))
    candidates.paths = Paths::Files;
}

} // namespace

Candidates findCandidates(ArrayRef<StringRef> words, const char *executableName) {
  StringRef current = words.consume_back();
  std::string help, commandHelp;
  llvm::raw_string_ostream out(help);
  driver::printHelp(out, {});
  SmallVector<Command> commands = commandsIn(help);
  SmallVector<Option> options = optionsIn(help);
  Command chosen{"run"};
  for (const Command &command : commands)
    if (!words.empty() && command.name == words.front()) {
      chosen = command;
      options = optionsIn(commandHelp = askForHelp(command.name, executableName));
    }
  for (const driver::Subcommand *tool : tools::allTools()) {
    commands.push_back({tool->name, tool->usage, tool->summary});
    if (!words.empty() && tool->name == words.front()) {
      chosen = commands.back();
      options.assign(tool->options.begin(), tool->options.end());
      options.push_back({"--help", "", "print the usage"});
    }
  }

  Candidates candidates;
  bool isFirst = words.empty(), hasOperand = false;
  const Option *awaited = nullptr;
  for (StringRef word : words.drop_front(!isFirst && words.front() == chosen.name)) {
    hasOperand |= !awaited && !word.starts_with("-");
    awaited = awaited ? nullptr : findTakingValue(options, word);
  }
  StringRef flag = current.split('=').first;
  if (hasOperand && chosen.name == "run") {
    candidates.paths = Paths::Files;
  } else if (awaited) {
    addValues(*awaited, "", candidates);
  } else if (const Option *joined = flag != current ? findTakingValue(options, flag) : nullptr) {
    addValues(*joined, current.take_front(flag.size() + 1), candidates);
  } else if (current.starts_with("-")) {
    for (const Option &option : options)
      for (StringRef spelling : {option.name, option.letter})
        if (!spelling.empty())
          candidates.words.emplace_back(spelling, option.help);
  } else if (chosen.usage.contains('|')) {
    addValues({"", chosen.usage}, "", candidates);
  } else {
    candidates.paths = chosen.usage.ends_with("DIR") ? Paths::Folders : Paths::Files;
    if (isFirst)
      for (const Command &command : commands)
        candidates.words.emplace_back(command.name, command.summary);
  }
  llvm::erase_if(candidates.words,
                 [&](auto &word) { return !StringRef(word.first).starts_with(current); });
  return candidates;
}

} // namespace fervor::completion
