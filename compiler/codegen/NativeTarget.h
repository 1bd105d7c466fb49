// Describes this machine, or another, as a `Target`.
#pragma once

#include "support/LLVM.h"
#include "support/Target.h"
#include "llvm/Support/Error.h"

namespace llvm {
class Target;
} // namespace llvm

namespace fervor::codegen {

/// An empty `cpu`, or `native`, stands for the CPU that the compiler runs on.
llvm::Expected<Target> nativeTarget(StringRef cpu);

/// For another machine, an empty `cpu` stands for any of its architecture. `other` is its
/// triple, or empty for this machine's.
llvm::Expected<Target> targetFor(StringRef other, StringRef cpu);

llvm::Expected<const llvm::Target *> findBackEnd(StringRef triple);

/// Whether `target` has every instruction that code for `cpu` may use.
bool runsCodeFor(const Target &target, StringRef cpu);

} // namespace fervor::codegen
