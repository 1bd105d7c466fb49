// Lexes, parses and formats Mojo source.
#include "tests/fuzz/Require.h"
#include "tools/format/Format.h"

namespace fervor {
namespace {

using fuzz::require;

void checkSource(StringRef text) {
  // Short inputs reach the rules for long lines only if lines are short.
  unsigned lineLength = text.size() % 2 ? 20 : format::defaultLineLength;
  llvm::Expected<std::string> formatted = format::formatSource(text, lineLength);
  if (!formatted) {
    std::string error = llvm::toString(formatted.takeError());
    require(!StringRef(error).contains("formatting would change the meaning"),
            "what parses can be formatted");
    return;
  }
  llvm::Expected<std::string> again = format::formatSource(*formatted, lineLength);
  require(again && *again == *formatted, "formatting twice changes nothing more");
}

} // namespace
} // namespace fervor

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  fervor::checkSource({reinterpret_cast<const char *>(data), size});
  return 0;
}
