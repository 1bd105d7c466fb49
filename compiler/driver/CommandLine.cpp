#include "compiler/driver/CommandLine.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/Path.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"

namespace fervor::driver {
namespace {

using llvm::createStringError;
using llvm::Error;

template <typename T>
Error choose(StringRef value, T &setting, std::initializer_list<std::pair<StringRef, T>> choices) {
  SmallVector<StringRef> names;
  for (const auto &[name, choice] : choices) {
    if (name == value) {
      setting = choice;
      return Error::success();
    }
    names.push_back(name);
  }
  return createStringError("expected one of " + llvm::join(names, ", "));
}

template <typename T>
Error readNumber(StringRef value, T &setting) {
  if (value.getAsInteger(10, setting))
    return createStringError("expected a whole number up to " +
                             Twine(std::numeric_limits<T>::max()));
  return Error::success();
}

template <typename T>
Error set(T &setting, std::type_identity_t<T> value) {
  setting = std::move(value);
  return Error::success();
}

template <uint64_t elaborate::Options::*limit>
Error readLimit(Invocation &invocation, StringRef value) {
  return readNumber(value, invocation.elaboration.*limit);
}

template <uint64_t syntax::Limits::*limit>
Error readLimit(Invocation &invocation, StringRef value) {
  return readNumber(value, invocation.syntaxLimits.*limit);
}

Error append(std::vector<std::string> &list, StringRef value) {
  list.push_back(value.str());
  return Error::success();
}

Error define(Invocation &invocation, StringRef definition) {
  auto [key, value] = definition.split('=');
  if (key.empty())
    return createStringError("expected KEY or KEY=VALUE");
  return set(invocation.elaboration.defines[key], value.str());
}

Error chooseProduct(Invocation &invocation, StringRef name) {
  using enum Product;
  return choose(name, invocation.product,
                {{"lit", Lit},
                 {"kgen", Generators},
                 {"elaborated", Elaborated},
                 {"device-asm", DeviceAssembly},
                 {"llvm", LLVM},
                 {"asm", Assembly},
                 {"object", Object},
                 {"prebuilt", Prebuilt},
                 {"shared-lib", SharedLibrary},
                 {"exe", Executable}});
}

Error chooseTriple(Invocation &invocation, StringRef name) {
  llvm::Triple wanted(llvm::Triple::normalize(name));
  auto means = [&](const llvm::Triple &known) {
    return wanted.getArch() == known.getArch() && wanted.getOS() == known.getOS() &&
           (!wanted.hasEnvironment() || wanted.getEnvironment() == known.getEnvironment());
  };
  if (means(llvm::Triple(llvm::sys::getProcessTriple())))
    return set(invocation.targetTriple, "");
  if (llvm::Triple arm("aarch64-unknown-linux-gnu"); means(arm))
    return set(invocation.targetTriple, arm.str());
  return createStringError(
      "compiling for anything but this machine and aarch64-linux-gnu is not supported yet");
}

Error chooseDebugLevel(Invocation &invocation, StringRef name) {
  using enum elaborate::DebugLevel;
  return choose(name, invocation.debugLevel,
                {{"none", None}, {"line-tables", Lines}, {"full", Full}});
}

struct Flag {
  StringRef name;
  /// Empty if the flag takes no value.
  StringRef valueName;
  StringRef help;
  Error (*apply)(Invocation &, StringRef value);
};

constexpr Flag flags[] = {
    {"-o", "FILE", "where to write the output; `-` is the standard output",
     [](Invocation &in, StringRef value) { return set(in.output, value.str()); }},
    {"--emit", "KIND", "lit, kgen, elaborated, llvm, asm, device-asm, object, shared-lib or exe",
     chooseProduct},
    {"-I", "DIR", "look for imports in DIR as well",
     [](Invocation &in, StringRef value) { return append(in.searchPaths, value); }},
    {"-D", "KEY=VALUE", "define a name that the program can read at compile time", define},
    {"-O", "LEVEL", "0 compiles fastest and 3, the default, runs fastest",
     [](Invocation &in, StringRef value) {
       return choose(value, in.codegen.optimizationLevel, {{"0", 0}, {"1", 1}, {"2", 2}, {"3", 3}});
     }},
    {"--target-cpu", "CPU", "compile for CPU, such as x86-64-v3, and not for this machine",
     [](Invocation &in, StringRef value) { return set(in.targetCpu, value.str()); }},
    {"--march", "CPU", "the same as --target-cpu",
     [](Invocation &in, StringRef value) { return set(in.targetCpu, value.str()); }},
    {"--target-accelerator", "NAME", "compile GPU kernels for cpu, opencl, sm_90, gfx942 and so on",
     [](Invocation &in, StringRef value) { return append(in.accelerators, value); }},
    {"--target-triple", "TRIPLE", "compile for aarch64-linux-gnu, and not for this machine",
     chooseTriple},
    {"--sysroot", "DIR", "link with the C library under DIR",
     [](Invocation &in, StringRef value) { return set(in.sysroot, value.str()); }},
    {"--static", "", "build an executable that needs no shared library",
     [](Invocation &in, StringRef) { return set(in.isStatic, true); }},
    {"-g", "", "write debug information: lines, variables and types",
     [](Invocation &in, StringRef) { return chooseDebugLevel(in, "full"); }},
    {"--debug-level", "LEVEL", "none, line-tables, or full, which is the same as -g",
     chooseDebugLevel},
    {"--sanitize", "KIND", "address: check each access to memory as the program runs",
     [](Invocation &in, StringRef value) {
       return choose(value, in.sanitizesAddresses, {{"address", true}});
     }},
    {"--perf-map", "", "with run, write the names of functions where perf looks for them",
     [](Invocation &in, StringRef) { return set(in.writesPerfMap, true); }},
    {"--num-threads", "N", "the most threads to compile with; 0, the default, uses every core",
     [](Invocation &in, StringRef value) { return readNumber(value, in.threads); }},
    {"--no-cache", "", "neither read nor write the disk cache",
     [](Invocation &in, StringRef) { return set(in.usesCache, false); }},
    {"--unit-size", "N", "about how many operations are compiled and cached together",
     [](Invocation &in, StringRef value) { return readNumber(value, in.codegen.unitWeight); }},
    {"--fp-mode", "MODE", "contract=fast (the default) may fuse a * b + c; contract=off does not",
     [](Invocation &in, StringRef value) {
       return choose(value, in.codegen.contractFloats,
                     {{"contract=fast", true}, {"contract=off", false}});
     }},
    {"-Xlinker", "ARGUMENT", "pass ARGUMENT to the linker",
     [](Invocation &in, StringRef value) { return append(in.linkerArguments, value); }},
    {"-Werror", "", "treat warnings as errors",
     [](Invocation &in, StringRef) { return set(in.diagnostics.warningsAsErrors, true); }},
    {"--disable-warnings", "", "show no warnings",
     [](Invocation &in, StringRef) { return set(in.diagnostics.disableWarnings, true); }},
    {"--diagnostic-format", "FORMAT", "text or json",
     [](Invocation &in, StringRef value) {
       return choose(value, in.diagnostics.format,
                     {{"text", DiagnosticFormat::Text}, {"json", DiagnosticFormat::Json}});
     }},
    {"--color", "WHEN", "auto, always or never",
     [](Invocation &in, StringRef value) {
       return choose(value, in.color, {{"auto", std::nullopt}, {"always", true}, {"never", false}});
     }},
    {"--max-errors", "N", "stop after N errors; 0 shows them all",
     [](Invocation &in, StringRef value) { return readNumber(value, in.diagnostics.maxErrors); }},
    {"--max-source-size", "BYTES", "the size of a source file",
     readLimit<&syntax::Limits::maxSourceSize>},
    {"--max-nesting", "N", "how deep brackets and blocks may nest",
     readLimit<&syntax::Limits::maxNesting>},
    {"--max-chain-length", "N", "the links in a chain of operators, calls or elifs",
     readLimit<&syntax::Limits::maxChainLength>},
    {"--max-comptime-steps", "N", "the operations that may run at compile time",
     readLimit<&elaborate::Options::maxComptimeSteps>},
    {"--max-comptime-depth", "N", "how deep calls may nest at compile time",
     readLimit<&elaborate::Options::maxComptimeDepth>},
    {"--max-comptime-memory", "BYTES", "the memory that compile-time code may use",
     readLimit<&elaborate::Options::maxComptimeMemory>},
    {"--max-instantiation-depth", "N", "how deep instantiations may nest",
     readLimit<&elaborate::Options::maxInstantiationDepth>},
    {"--max-optimized-size", "N",
     "the size from which tables and long runs of calls are optimised less",
     [](Invocation &in, StringRef value) {
       return readNumber(value, in.codegen.maxOptimizedSize);
     }},
    {"--timing", "", "print the time that each stage took",
     [](Invocation &in, StringRef) { return set(in.timing, true); }},
    {"--verify-ir", "", "check the compiler's own work after each stage",
     [](Invocation &in, StringRef) { return set(in.codegen.verify, true); }},
    {"--help", "", "print this text",
     [](Invocation &in, StringRef) { return set(in.command, Command::Help); }},
    {"--version", "", "print the version",
     [](Invocation &in, StringRef) { return set(in.command, Command::Version); }},
};

constexpr std::pair<StringRef, Command> commands[] = {
    {"run", Command::Run},   {"build", Command::Build},        {"precompile", Command::Precompile},
    {"help", Command::Help}, {"package", Command::Precompile}, {"devices", Command::Devices},
};

/// Takes one flag, and its value, off the front of `arguments`.
Error parseFlag(ArrayRef<StringRef> &arguments, Invocation &invocation) {
  StringRef word = arguments.consume_front();
  if (word == "-h")
    word = "--help";
  for (const Flag &flag : flags) {
    StringRef value = word;
    if (!value.consume_front(flag.name))
      continue;
    bool isLetter = flag.name.size() == 2;
    bool hasValue = isLetter ? !value.empty() : value.consume_front("=");
    if (!hasValue && !value.empty())
      continue;
    if (flag.valueName.empty() && hasValue)
      return createStringError("'" + flag.name + "' takes no value");
    if (!flag.valueName.empty() && !hasValue) {
      if (arguments.empty())
        return createStringError("'" + flag.name + "' must be followed by " + flag.valueName);
      value = arguments.consume_front();
    }
    if (Error error = flag.apply(invocation, value))
      return createStringError("invalid value '" + value + "' for '" + flag.name +
                               "': " + llvm::toString(std::move(error)));
    return Error::success();
  }
  StringRef name = word.split('=').first;
  auto names = llvm::map_to_vector(flags, [](const Flag &flag) { return flag.name; });
  std::string hint = suggestion(name, names);
  return createStringError("unknown option '" + name + "'" +
                           (hint.empty() ? "; 'fervor --help' lists them" : hint));
}

std::string defaultOutput(const Invocation &invocation) {
  llvm::SmallString<128> path(invocation.input);
  llvm::sys::fs::make_absolute(path);
  llvm::sys::path::remove_dots(path, /*remove_dot_dot=*/true);
  std::string name = llvm::sys::path::stem(path).str();
  if (invocation.command == Command::Precompile)
    return name + ".mojoc";
  switch (invocation.product) {
  case Product::Executable:
    return name;
  case Product::SharedLibrary:
    return "lib" + name + ".so";
  case Product::Object:
    return name + ".o";
  default:
    return "-";
  }
}

std::string suggestCommand(StringRef word, Subcommands tools) {
  auto names = llvm::to_vector(llvm::make_first_range(commands));
  for (const Subcommand *tool : tools) {
    if (tool->name == word)
      return ("; options go after the command '" + word + "'").str();
    names.push_back(tool->name);
  }
  return suggestion(word, names);
}

Error checkInput(const Invocation &invocation, bool commandIsStated, Subcommands tools) {
  StringRef input = invocation.input;
  bool wantsDirectory = invocation.command == Command::Precompile;
  if (input.empty())
    return createStringError(Twine("expected a ") + (wantsDirectory ? "directory" : "Mojo file") +
                             "; 'fervor --help' shows the usage");
  llvm::sys::fs::file_status status;
  if (std::error_code error = llvm::sys::fs::status(input, status))
    return createStringError("cannot open '" + input + "': " + error.message() +
                             (commandIsStated ? "" : suggestCommand(input, tools)));
  if (llvm::sys::fs::is_directory(status) != wantsDirectory)
    return createStringError("'" + input + "' is " +
                             (wantsDirectory ? "not a directory" : "a directory, not a Mojo file"));
  return Error::success();
}

bool asksForOutput(const Invocation &invocation) {
  return !invocation.output.empty() || invocation.product != Product::Executable;
}

Error settleOutput(Invocation &invocation) {
  if (invocation.command == Command::Run) {
    if (asksForOutput(invocation))
      return createStringError("'run' writes no output; use 'build' with '-o' and '--emit'");
    return Error::success();
  }
  if (invocation.command == Command::Precompile && invocation.product != Product::Executable)
    return createStringError("'--emit' applies only to 'build'");
  if (invocation.output.empty())
    invocation.output = defaultOutput(invocation);
  StringRef output = invocation.output;
  if (invocation.command == Command::Precompile && !output.ends_with(".mojoc"))
    return createStringError("the name of a package must end in '.mojoc', unlike '" + output + "'");
  if (llvm::sys::fs::is_directory(output))
    return createStringError("the output '" + output + "' is a directory; name another with '-o'");
  if (llvm::sys::fs::equivalent(invocation.input, output))
    return createStringError("the output '" + output +
                             "' would overwrite the input; name another with '-o'");
  StringRef directory = llvm::sys::path::parent_path(output);
  if (!directory.empty() && !llvm::sys::fs::is_directory(directory))
    return createStringError("cannot write '" + output + "': there is no directory '" + directory +
                             "'");
  return Error::success();
}

Error checkCombination(const Invocation &invocation) {
  bool runs = invocation.command == Command::Run, isCross = !invocation.targetTriple.empty();
  const std::pair<bool, StringRef> faults[] = {
      {runs && isCross, "'run' cannot run code for another machine; use 'build'"},
      {invocation.isStatic &&
           (invocation.command != Command::Build || invocation.product != Product::Executable),
       "'--static' applies only to an executable from 'build'"},
      {runs && !invocation.sysroot.empty(), "'--sysroot' applies only to 'build'"},
      {invocation.sanitizesAddresses && invocation.isStatic,
       "'--sanitize' needs the shared C library, so it cannot go with '--static'"},
      {invocation.sanitizesAddresses && isCross && invocation.product >= Product::SharedLibrary,
       "'--sanitize' cannot link a program for another machine"},
      {invocation.writesPerfMap && !runs,
       "'--perf-map' applies only to 'run'; with '-g', an executable holds the names itself"},
      {invocation.writesPerfMap && (invocation.isDebugged() || invocation.sanitizesAddresses ||
                                    !invocation.linkerArguments.empty()),
       "'--perf-map' cannot go with '-g', '--sanitize' or '-Xlinker'; profile the output of 'build "
       "-g'"},
  };
  for (auto [isFault, message] : faults)
    if (isFault)
      return createStringError(message);
  if (!invocation.sysroot.empty() && !llvm::sys::fs::is_directory(invocation.sysroot))
    return createStringError("the sysroot '" + invocation.sysroot + "' is not a directory");
  return Error::success();
}

} // namespace

llvm::Expected<Invocation> parseCommandLine(ArrayRef<StringRef> arguments, Subcommands tools) {
  Invocation invocation;
  bool commandIsStated = false;
  ArrayRef<StringRef> words = arguments;
  while (!arguments.empty() && invocation.command < Command::Help) {
    StringRef word = arguments.front();
    if (word.starts_with("-")) {
      if (Error error = parseFlag(arguments, invocation))
        return error;
      continue;
    }
    arguments.consume_front();
    if (!invocation.input.empty())
      return createStringError("expected one input, but found both '" + invocation.input +
                               "' and '" + word + "'");
    const auto *command = llvm::find_if(commands, [&](auto entry) { return entry.first == word; });
    if (!commandIsStated && command != std::end(commands)) {
      invocation.command = command->second;
      commandIsStated = true;
      continue;
    }
    invocation.input = word;
    if (!commandIsStated && asksForOutput(invocation))
      invocation.command = Command::Build;
    if (invocation.command == Command::Run) {
      invocation.programArguments.assign(arguments.begin(), arguments.end());
      break;
    }
  }
  if (invocation.command >= Command::Help)
    return invocation;
  for (StringRef word : words.drop_back(arguments.size()))
    invocation.spelling.append(word).push_back('\0');
  if (Error error = checkInput(invocation, commandIsStated, tools))
    return error;
  if (Error error = settleOutput(invocation))
    return error;
  if (Error error = checkCombination(invocation))
    return error;
  // A report without lines would be of little use.
  if (invocation.sanitizesAddresses && !invocation.isDebugged())
    invocation.debugLevel = elaborate::DebugLevel::Lines;
  return invocation;
}

void printHelp(llvm::raw_ostream &out, Subcommands tools) {
  out << R"(Fervor compiles and runs Mojo.

Usage:
  fervor [run] [OPTION...] FILE [ARGUMENT...]   compile FILE and run it
  fervor build [OPTION...] FILE                 compile FILE to an executable, or as --emit says
  fervor precompile [OPTION...] DIR             write the package in DIR as a .mojoc file
  fervor compile [OPTION...] GRAPH              compile a graph or a model; see 'fervor compile --help'
  fervor inspect MODEL                          show a saved model's inputs, outputs and kernels
  fervor generate|chat|bench|serve --model M    run a language model; each has its own --help
  fervor devices                                list the devices, and why a plugin has none
)";
  for (const Subcommand *tool : tools)
    out << "  fervor " << llvm::left_justify((tool->name + " " + tool->usage).str(), 38) << ' '
        << tool->summary << '\n';
  out << "\nOptions:\n";
  for (const Flag &flag : flags)
    out << "  " << llvm::left_justify((flag.name + " " + flag.valueName).str(), 32) << flag.help
        << '\n';
}

} // namespace fervor::driver
