// This stage as a pass of `fervor-opt`.
#pragma once

namespace fervor::lower {

void registerLowerPasses();

} // namespace fervor::lower
