// What the planner knows of a Mojo kernel with an `execute` method. It never asks for a name.
#pragma once

#include "support/LLVM.h"

namespace fervor::mo {

struct KernelStructure {
  enum class Access : uint8_t {
    Pointer,  ///< it needs memory
    Load,     ///< a few loads for each element of the output
    Repeated, ///< loads in a loop of its own
  };

  /// How it runs in a graph that is on a device.
  enum class Placement : uint8_t {
    Host,     ///< on the host, with copies of its buffers
    Threads,  ///< each thread runs `execute`, in which `foreach` makes one element
    Stages,   ///< its `enqueue` starts the threads that run `execute`
    Enqueues, ///< `execute` runs on the host, and launches kernels of its own
  };

  /// The user's file, folder or package, or empty for the kernel library.
  StringAttr path;
  /// The struct, as the Mojo front end names it.
  StringAttr symbol;
  mlir::DictionaryAttr structParameters;
  mlir::DictionaryAttr executeParameters;
  SmallVector<Access> inputs;
  bool takesContext = false;
  bool raises = false;
  /// Its one output is only ever stored to.
  bool takesEpilogue = false;
  /// Each element of its one output is a function of the inputs' elements at the same index.
  bool isElementwise = false;
  /// Its one output starts as a copy of its first input, so the two may be the same memory.
  bool updatesInput = false;
  Placement placement = Placement::Host;

  /// Missing entries take their defaults.
  static KernelStructure read(mlir::DictionaryAttr attribute);
  mlir::DictionaryAttr write() const;
  /// The path and the symbol. It makes no attribute, so any thread may call it.
  static std::pair<StringRef, StringRef> locate(mlir::DictionaryAttr attribute);
};

/// Whether a kernel's compile-time parameter can have this value.
bool isParameterValue(mlir::Attribute value);

} // namespace fervor::mo
