// Joins adjacent string literals, and divides again those that are too long for a line.
#pragma once

#include "tools/format/Line.h"

namespace fervor::format {

/// Also drops the parentheses that hold only a string.
void joinStrings(std::vector<Leaf> &leaves, llvm::StringSaver &saver);

/// Divides a string that has a line to itself, where its author did if those pieces fit.
std::optional<Lines> splitString(const Line &line, size_t lineLength, llvm::StringSaver &saver);

/// Moves a long string that ends the line into parentheses, where it can be divided.
std::optional<Lines> encloseString(const Line &line, size_t lineLength);

} // namespace fervor::format
