// Simplification, and each of its steps, as passes of `fervor-opt`.
#pragma once

namespace fervor::opt {

void registerOptPasses();

} // namespace fervor::opt
