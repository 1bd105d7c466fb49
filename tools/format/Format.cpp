#include "tools/format/Format.h"

namespace fervor::format {

llvm::Expected<std::string> formatSource(StringRef, unsigned) {
  return llvm::createStringError("1:1: formatting is not supported yet");
}

} // namespace fervor::format
