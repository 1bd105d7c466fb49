// The lowering to the LLVM dialect as a pass of `fervor-opt`.
#pragma once

namespace fervor::codegen {

void registerCodegenPasses();

} // namespace fervor::codegen
