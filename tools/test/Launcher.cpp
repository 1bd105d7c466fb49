#include "tools/test/Launcher.h"

#include "compiler/driver/Compilation.h"
#include "tools/test/Counters.h"
#include "llvm/Support/BuryPointer.h"
#include "llvm/Support/FormatVariadic.h"

namespace fervor::test {

constexpr const char *preamble = R"(
from std.builtin._raw import _RawBytes
from std.ffi.calls import _c_variable, _global_variable, external_call
from std.io._streams import _write_descriptor
from std.memory.values import _discard
from std.os import getenv

def raised[E: AnyType](var error: E):
    comptime if conforms_to(E, Writable):
        _write_descriptor({0}, String("{1}", error))
    else:
        _write_descriptor({0}, String("{1}", reflect[E].name()))
    _discard(error^)

def main() raises:
)";

/// Output is flushed by the line, so that a test that crashes or hangs still shows it.
constexpr const char *choiceOfTest = R"(
    comptime BY_LINE = Int32(1)
    _ = external_call["setvbuf", Int32](_c_variable["stdout", _RawBytes]()[], 0, BY_LINE, 0)
    var index = Int(getenv("{0}"))
)";

constexpr const char *mappingOfCounters = R"(
    comptime FROM_END = Int32(2)
    comptime READ_AND_WRITE = Int32(3)
    comptime SHARED = Int32(1)
    var size = external_call["lseek", Int](Int32({0}), 0, FROM_END)
    _global_variable["{1}", Int]()[] = external_call["mmap", Int](
        0, size, READ_AND_WRITE, SHARED, Int32({0}), 0
    )
)";

constexpr const char *callThatRaises = R"(
    if index == {0}:
        try:
            _ = test_{0}()
        except error:
            return raised(error^)
)";

constexpr const char *plainCall = R"(
    if index == {0}:
        _ = test_{0}()
)";

LogicalResult buildLauncher(const TestFile &file, driver::Invocation invocation,
                            const char *executableName, bool measuresCoverage) {
  std::string text = llvm::formatv(preamble, verdictDescriptor, raisedMark);
  if (measuresCoverage)
    text += llvm::formatv(mappingOfCounters, countersDescriptor, countersVariable);
  text += llvm::formatv(choiceOfTest, indexVariable);
  for (auto [index, test] : llvm::enumerate(file.tests))
    if (test.result.outcome == Outcome::Pending) {
      text += llvm::formatv(test.raises ? callThatRaises : plainCall, index);
      invocation.spelling += test.name + '\0';
    }
  text += llvm::formatv("    _write_descriptor({0}, \"{1}\")\n", verdictDescriptor, passedMark);
  invocation.spelling += text;

  driver::Compilation::Hooks hooks;
  hooks.afterChecking = [&](sema::Program &program) {
    std::vector<sema::GivenName> given;
    for (auto [index, test] : llvm::enumerate(file.tests))
      for (StringAttr symbol : program.symbolsOf(test.name))
        given.push_back({"test_" + std::to_string(index), symbol});
    return program.checkText("<test launcher>", text, given);
  };
  if (measuresCoverage) {
    invocation.usesCache = false;
    hooks.beforeStatement = markStatement;
    hooks.afterElaborating = [output = invocation.output](mlir::ModuleOp module) {
      return insertCounters(module, output);
    };
  }
  // It is never taken apart, since the process ends with it.
  auto *compilation = new driver::Compilation(std::move(invocation), executableName);
  compilation->hooks = std::move(hooks);
  llvm::BuryPointer(compilation);
  return compilation->perform();
}

} // namespace fervor::test
