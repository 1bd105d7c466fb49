// This stage as a pass of `fervor-opt`.
#pragma once

namespace fervor::ownership {

void registerOwnershipPasses();

} // namespace fervor::ownership
