// Writes one kernel: for the CPU in Glue.cpp, RowsGlue.cpp and PortsGlue.cpp, and for a device in
// DeviceGlue.cpp.
#pragma once

#include "graph/glue/ElementText.h"

namespace fervor::graph {

class KernelText {
public:
  /// `owner` is a `mogg.kernel` or a `plan.inline`.
  KernelText(MojoText &text, Operation *owner)
      : text(text), owner(owner), kernel(dyn_cast<mogg::KernelOp>(owner)), elements(text) {}

  void write();
  void writeInlined(const Twine &header);

private:
  /// Twice `_MIN_TASK_COST` in the library. Below it, a plain loop is enough.
  static constexpr int64_t leastSharedCost = 300'000;

  static bool mayExceed(const Expr &size, int64_t limit) {
    return size.constant().value_or(INT64_MAX) > limit;
  }
  static StringRef spellBool(bool value) { return value ? "True" : "False"; }
  static ArrayRef<Expr> shapeOfPort(Operation *port);
  static Type elementOfPort(Operation *port);

  /// Writes a closure that copies what it captures, and returns its name.
  std::string closure(StringRef stem, const Twine &arguments, const Twine &result,
                      function_ref<void()> body);
  /// Fetches the sizes, and the buffers that `user` needs.
  void writeArguments(Operation *user);
  void writeBody(Block &body);
  void writeOperation(Operation &op);

  void writeRows(mogg::RowsOp rows);
  void writeCounters(mogg::RowsOp rows);
  void writePasses(mogg::RowsOp rows);
  void writeTile(mogg::RowsOp rows, mogg::LoopOp piece, ArrayRef<map::LoadOp> loads);

  void writeLoop(mogg::LoopOp loop);
  /// Returns the call that gives the loop's result, or else writes the loop whole.
  std::string writeRange(mogg::LoopOp loop, const std::string &range);

  void writeClosureBody(mogg::ClosureOp port, const std::string &width);
  /// These write the functions or the struct that a port needs, and return what refers to them.
  std::string writeMatmulPort(Operation *port, bool isResult, Type element);
  std::string writeTensorPort(Operation *port, bool isResult, bool isForDevice);
  /// In the order in which `execute` takes them.
  SmallVector<std::string> writeTensorPorts(mogg::ExecuteOp execute, bool isForDevice = false);
  void writeMatmul(mogg::MatmulOp matmul);
  void writeExecute(mogg::ExecuteOp execute);
  void writeEntryPoint(function_ref<void()> body, bool isGuarded = false);

  /// Writes what each thread does, and an entry point in which `start` runs that as `grid`.
  void writeGrid(function_ref<void()> work, function_ref<void()> start, bool mayFault = false);
  void writeThreads(mogg::ThreadsOp threads);
  void writeTeam(mogg::ThreadsOp threads, size_t reductionCount);
  std::string writeTilePort(Operation *port, bool isResult);
  void writeTiles(mogg::MatmulOp matmul);
  void writeExecuteOnDevice(mogg::ExecuteOp execute);
  /// Calls a function for the CPU, between copies of its buffers.
  void writeTransfers(mogg::ExecuteOp execute, StringRef function);

  MojoText &text;
  Operation *owner;
  mogg::KernelOp kernel;
  ElementText elements;
  /// Whether the last vector of a row gets code of its own, if it is known to be partial.
  bool peelsTails = false;
  /// The loads that read a transposed copy, and its name.
  DenseMap<Operation *, std::string> tiles;
};

} // namespace fervor::graph
