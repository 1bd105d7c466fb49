// The commands that are written in Python. Each function takes the whole command line.
#pragma once

#include "support/LLVM.h"

namespace fervor::graph {

/// If `fervor compile` is given an ONNX file, the process becomes the importer.
void importIfOnnx(ArrayRef<char *> commandLine);
/// The same for `generate`, `chat`, `bench` and `serve`.
void runIfLanguageModelCommand(ArrayRef<char *> commandLine);

} // namespace fervor::graph
