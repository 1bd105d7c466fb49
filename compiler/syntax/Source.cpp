#include "compiler/syntax/Source.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"

namespace fervor::syntax {
namespace {

StringRef withoutByteOrderMark(StringRef text) {
  text.consume_front("\xEF\xBB\xBF");
  return text;
}

/// With no byte-order mark, UTF-16 still shows as a zero in every other byte.
bool looksLikeUtf16(StringRef text) {
  if (llvm::hasUTF16ByteOrderMark({text.data(), text.size()}))
    return true;
  return text.size() >= 4 && !text[0] != !text[1] && !text[0] == !text[2] && !text[1] == !text[3];
}

} // namespace

Source::Source(StringAttr path, StringRef content, llvm::BumpPtrAllocator &arena,
               const Limits &limits)
    : text(withoutByteOrderMark(content)), limits(limits), path(path), arena(arena) {}

LogicalResult Source::checkEncoding() {
  if (text.size() > limits.maxSourceSize)
    return error({1, 1},
                 "the file is larger than the limit of " + Twine(limits.maxSourceSize) +
                     " bytes; split it into modules, or raise the limit with '--max-source-size'");
  if (looksLikeUtf16(text))
    return error({1, 1}, "the file is encoded as UTF-16; save it as UTF-8");
  if (size_t zero = text.find('\0'); zero != StringRef::npos)
    return error(positionOf(zero), "the file holds a NUL byte; is it a binary file?");
  const llvm::UTF8 *cursor = text.bytes_begin();
  if (!llvm::isLegalUTF8String(&cursor, text.bytes_end()))
    return error(positionOf(cursor - text.bytes_begin()), "invalid UTF-8 at byte 0x" +
                                                              llvm::utohexstr(*cursor) +
                                                              "; save the file as UTF-8");
  return success();
}

Position Source::positionOf(size_t offset) const {
  StringRef before = text.take_front(offset);
  size_t breaks = before.count('\n') + before.count('\r') - before.count("\r\n");
  size_t lineStart = before.find_last_of("\r\n") + 1;
  return {static_cast<uint32_t>(breaks + 1), static_cast<uint32_t>(offset - lineStart + 1)};
}

Location Source::locate(Position position) const {
  return mlir::FileLineColLoc::get(path, position.line, position.column);
}

bool Source::hasTooManyErrors() const { return errorCount > maxSyntaxErrors; }

mlir::InFlightDiagnostic Source::error(Position position, const Twine &message) {
  if (++errorCount <= maxSyntaxErrors)
    return mlir::emitError(locate(position), message);
  if (errorCount == maxSyntaxErrors + 1)
    mlir::emitError(locate(position), "too many syntax errors; the rest of the file is not read");
  return {};
}

} // namespace fervor::syntax
