// The commands for whole models.
#pragma once

#include "support/LLVM.h"

namespace fervor::graph {

/// `fervor inspect`. Each takes the whole command line.
[[noreturn]] void runInspectCommand(ArrayRef<char *> commandLine);
/// If `fervor compile` is given an ONNX file, the process becomes the importer, which is Python.
void importIfOnnx(ArrayRef<char *> commandLine);
/// The same for `generate`, `chat`, `bench` and `serve`.
void runIfLanguageModelCommand(ArrayRef<char *> commandLine);

} // namespace fervor::graph
