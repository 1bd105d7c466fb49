#include "graph/driver/Command.h"

#include "compiler/codegen/NativeTarget.h"
#include "compiler/driver/Process.h"
#include "graph/driver/GraphCompilation.h"
#include "graph/driver/PythonCommands.h"
#include "support/CrashContext.h"
#include "support/Digest.h"
#include "support/Timing.h"
#include "llvm/Support/FileSystem.h"

namespace fervor::graph {
namespace {

using driver::exitWithError;

constexpr StringRef usage = R"(Usage: fervor compile [OPTION...] GRAPH
       fervor compile [--size NAME=SIZE]... [--target-cpu CPU] MODEL.onnx -o MODEL.fvm

Compiles a tensor graph, which is a file of rmo text or '-', to a plan that holds its machine code.
An ONNX model becomes a saved model; '--size' gives a typical value of a size that it leaves open.

Options for a graph:
  -o OUTPUT           where to write; '-' is the standard output, which is the default with --emit
  --emit STAGE        write a stage as text instead: rmo, mo, map, mogg, mojo or plan
  --no-fusion         give each operation a launch of its own
  --target-cpu CPU    compile for another CPU of this architecture
  --target-accelerator ARCHITECTURE
                      for a graph on a device: sm_90 or gfx942, say
  --vector-bits BITS  schedule for vectors of 128, 256 or 512 bits, whatever the CPU has
  --identity          print a line that changes with the compiler, its libraries and this CPU
  --timing            print the time of each stage
  --verify-ir         run the verifiers after each stage
)";

struct Request {
  StringRef input, output, targetCpu, architecture;
  Stage stage = Stage::PlanFile;
  std::optional<unsigned> vectorBits;
  bool fuses = true, printsIdentity = false, timing = false, verify = false;
};

Stage stageNamed(StringRef name) {
  static constexpr StringRef names[] = {"rmo", "mo", "map", "mogg", "mojo", "plan"};
  const StringRef *found = llvm::find(names, name);
  if (found == std::end(names))
    exitWithError("'--emit " + name + "': expected one of " + llvm::join(ArrayRef(names), ", "));
  return Stage(found - names);
}

unsigned vectorBitsNamed(StringRef name) {
  unsigned bits = 0;
  if (name.getAsInteger(10, bits) || !llvm::is_contained({128U, 256U, 512U}, bits))
    exitWithError("'--vector-bits " + name + "': expected 128, 256 or 512");
  return bits;
}

Request readRequest(ArrayRef<char *> arguments) {
  Request request;
  while (!arguments.empty()) {
    StringRef word = arguments.consume_front();
    StringRef flag = word.starts_with("--") ? word.split('=').first : word;
    auto value = [&]() -> StringRef {
      if (flag != word)
        return word.split('=').second;
      if (arguments.empty())
        exitWithError("'" + flag + "' needs a value");
      return arguments.consume_front();
    };
    if (word == "--help" || word == "-h") {
      llvm::outs() << usage;
      driver::exitAtOnce(0);
    }
    if (flag == "-o")
      request.output = value();
    else if (flag == "--emit")
      request.stage = stageNamed(value());
    else if (flag == "--target-cpu")
      request.targetCpu = value();
    else if (flag == "--target-accelerator")
      request.architecture = value();
    else if (flag == "--vector-bits")
      request.vectorBits = vectorBitsNamed(value());
    else if (word == "--no-fusion")
      request.fuses = false;
    else if (word == "--identity")
      request.printsIdentity = true;
    else if (word == "--timing")
      request.timing = true;
    else if (word == "--verify-ir")
      request.verify = true;
    else if (word.starts_with("-") && word != "-")
      exitWithError("unknown option '" + word + "'; see 'fervor compile --help'");
    else if (!std::exchange(request.input, word).empty())
      exitWithError("'fervor compile' takes one graph");
  }
  if (request.printsIdentity)
    return request;
  if (request.input.empty())
    exitWithError("'fervor compile' needs a graph; see 'fervor compile --help'");
  if (request.output.empty() && request.stage == Stage::PlanFile)
    exitWithError("say with '-o' where to write the plan");
  if (llvm::sys::fs::equivalent(request.input, request.output))
    exitWithError("the output '" + request.output +
                  "' would overwrite the input; name another with '-o'");
  return request;
}

[[noreturn]] void perform(const Request &request, const char *executableName) {
  if (request.timing)
    startTiming();
  llvm::Expected<Target> target = codegen::nativeTarget(request.targetCpu);
  if (!target)
    exitWithError(llvm::toString(target.takeError()));
  target->simdBitWidth = request.vectorBits.value_or(target->simdBitWidth);
  Toolchain toolchain{driver::findLibraryDirectory(executableName), *target, request.verify};
  toolchain.identity = digestOf(driver::compilerIdentity(executableName) + target->cpu +
                                target->features + std::to_string(target->simdBitWidth));
  toolchain.architecture = request.architecture;
  if (request.printsIdentity) {
    llvm::outs() << toolchain.identity << '\n';
    driver::exitAtOnce(0);
  }

  GraphCompilation compilation(toolchain, request.fuses);
  FailureOr<std::string> product = compilation.compile(request.input, request.stage);
  if (succeeded(product))
    if (llvm::Error error =
            driver::writeFile(request.output.empty() ? "-" : request.output, *product))
      exitWithError("cannot write " + llvm::toString(std::move(error)));
  printTiming(llvm::errs());
  driver::exitAtOnce(failed(product));
}

} // namespace

void runCompileCommand(ArrayRef<char *> commandLine) {
  driver::reportFatalErrorsPlainly();
  driver::chooseColors(std::nullopt);
  importIfOnnx(commandLine);
  Request request = readRequest(commandLine.drop_front(2));
  runOnCompilerThread([&] { perform(request, commandLine.front()); });
  llvm_unreachable("the process has ended");
}

} // namespace fervor::graph
