// Runs elaborated functions at compile time.
#pragma once

#include "compiler/interpret/Heap.h"
#include "compiler/interpret/Routine.h"

namespace fervor::interpret {

struct Limits {
  /// For one compile-time expression, with all that it needs evaluated on the way.
  uint64_t steps;
  uint64_t callDepth;
  uint64_t memory;
};

/// Where the interpreter gets code and data from. It may run further code to answer.
class SymbolSource {
public:
  virtual ~SymbolSource() = default;
  /// The function with its body; null after an error.
  virtual kgen::FuncOp function(StringAttr symbol) = 0;
  /// Null if the symbol is a function's.
  virtual kgen::GlobalOp global(StringAttr symbol) = 0;
  /// A function as the user would name it, in quotes.
  virtual std::string describeFunction(StringAttr symbol) = 0;
};

/// What all evaluations share: compiled functions, and what is left under the limits.
class Interpreter {
public:
  Interpreter(SymbolSource &symbols, Limits limits)
      : symbols(symbols), limits(limits), memoryLeft(limits.memory) {}

  /// Whether an evaluation has failed by passing a limit.
  bool hitLimit() const { return limitWasHit; }

private:
  friend class Machine;

  Routine *routine(StringAttr symbol);

  SymbolSource &symbols;
  Limits limits;
  DenseMap<StringAttr, std::unique_ptr<Routine>> routines;
  uint64_t stepsLeft = 0, memoryLeft;
  unsigned machineCount = 0;
  bool limitWasHit = false;
};

/// One evaluation, with a heap of its own. Each failure has been reported, with the call stack.
class Machine {
public:
  /// Failures outside any function are reported at `location`.
  Machine(Interpreter &interpreter, Location location);
  ~Machine();

  FailureOr<Address> allocate(uint64_t size, uint64_t alignment,
                              Image::Kind kind = Image::Kind::Temporary, StringAttr symbol = {});
  /// Copies an image into the heap, and gives the address of its value.
  FailureOr<Address> load(const Image &image);
  FailureOr<StringRef> read(Address address, uint64_t size);
  FailureOr<Image> snapshot(Address address, uint64_t size);
  /// Takes the bytes of each argument, and writes the result, if there is one, to `result`.
  LogicalResult call(StringAttr function, ArrayRef<std::string> arguments, Address result);
  /// Counts work that is done on the evaluation's behalf.
  LogicalResult spend(uint64_t steps);

private:
  struct Frame {
    Routine *routine;
    /// The instruction that is running.
    const Instruction *position;
    size_t base, firstVariable;
  };

  mlir::InFlightDiagnostic error();
  LogicalResult reportFault(Address address, uint64_t size, bool isWrite);
  LogicalResult reportLimit(const Twine &what, StringRef flag);
  LogicalResult reportMemoryLimit();
  FailureOr<Address> addressOf(StringAttr symbol);
  LogicalResult push(Routine &routine);
  void pop();
  LogicalResult enter(CallSite &site, StringAttr symbol);
  LogicalResult run(Address result);
  LogicalResult executeSlow(const Instruction &instruction);

  Interpreter &interpreter;
  Location location;
  Heap heap;
  std::vector<Frame> frames;
  std::vector<char> registers;
  std::vector<Address> variables;
  DenseMap<StringAttr, Address> symbolAddresses;
};

} // namespace fervor::interpret
