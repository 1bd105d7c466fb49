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

  /// Missing entries take their defaults.
  static KernelStructure read(mlir::DictionaryAttr attribute);
  mlir::DictionaryAttr write() const;
  /// The path and the symbol. It makes no attribute, so any thread may call it.
  static std::pair<StringRef, StringRef> locate(mlir::DictionaryAttr attribute);
};

/// Whether a kernel's compile-time parameter can have this value.
bool isParameterValue(mlir::Attribute value);

} // namespace fervor::mo
