// This stage as a pass of `fervor-opt`.
#pragma once

namespace fervor::elaborate {

void registerElaboratePasses();

} // namespace fervor::elaborate
