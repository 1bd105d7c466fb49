// Reads the command line. docs/command.md describes it.
#pragma once

#include "compiler/codegen/Options.h"
#include "compiler/driver/Subcommand.h"
#include "compiler/elaborate/Elaborate.h"
#include "compiler/syntax/Limits.h"
#include "support/Diagnostics.h"
#include "llvm/Support/Error.h"

namespace fervor::driver {

enum class Command : uint8_t { Run, Build, Precompile, Help, Version, Devices };

/// In the order of the stages that give them.
enum class Product : uint8_t {
  Lit,
  Generators,
  Elaborated,
  DeviceAssembly,
  LLVM,
  Assembly,
  Object,
  Prebuilt,
  SharedLibrary,
  Executable,
};

struct Invocation {
  Command command = Command::Run;
  Product product = Product::Executable;
  std::string input;
  /// `-` is the standard output.
  std::string output;
  std::vector<std::string> programArguments;
  std::vector<std::string> searchPaths;
  std::vector<std::string> linkerArguments;
  std::string targetCpu;
  /// Empty for the host's.
  std::string targetTriple;
  std::string sysroot;
  std::vector<std::string> accelerators;
  /// The words that were read, each with a NUL after it. The program's own are not among them.
  std::string spelling;
  /// Zero leaves it to the machine.
  unsigned threads = 0;
  bool usesCache = true;
  /// For the host's code only, like `sanitizesAddresses`.
  elaborate::DebugLevel debugLevel = elaborate::DebugLevel::None;
  bool sanitizesAddresses = false;
  bool isStatic = false;
  bool writesPerfMap = false;
  bool timing = false;
  /// Unset, colour is used on a terminal.
  std::optional<bool> color;
  DiagnosticOptions diagnostics;
  syntax::Limits syntaxLimits;
  /// The `target` of these two is left for the driver to fill.
  elaborate::Options elaboration;
  codegen::Options codegen;

  bool isDebugged() const { return debugLevel != elaborate::DebugLevel::None; }
};

/// `arguments` does not include the name of the executable.
llvm::Expected<Invocation> parseCommandLine(ArrayRef<StringRef> arguments, Subcommands tools);

void printHelp(llvm::raw_ostream &out, Subcommands tools);

} // namespace fervor::driver
