#include "tools/format/Format.h"

#include "support/Diagnostics.h"
#include "tools/format/Layout.h"
#include "tools/format/Meaning.h"

namespace fervor::format {
namespace {

using tools::ParsedText;

/// A pass can add commas and parentheses that guide the next one. Two passes nearly always agree.
constexpr unsigned mostPasses = 8;

StringRef firstLineEnding(StringRef text) {
  StringRef rest = text.substr(text.find_first_of("\r\n"));
  return rest.starts_with("\r\n") ? "\r\n" : rest.starts_with("\r") ? "\r" : "\n";
}

std::string withLineEnding(StringRef text, StringRef ending) {
  std::string result;
  for (size_t end; (end = text.find_first_of("\r\n")) != StringRef::npos;) {
    result.append(text.take_front(end)).append(ending);
    text = text.drop_front(end + (text.substr(end).starts_with("\r\n") ? 2 : 1));
  }
  return result.append(text);
}

llvm::Error errorAt(unsigned line, unsigned column, const Twine &message) {
  return llvm::createStringError(Twine(line) + ":" + Twine(column) + ": " + message);
}

} // namespace

llvm::Expected<std::string> formatSource(StringRef text, unsigned lineLength) {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  mlir::FileLineColLoc errorPosition;
  std::string errorMessage;
  mlir::ScopedDiagnosticHandler keepFirstError(&context, [&](mlir::Diagnostic &diagnostic) {
    if (errorMessage.empty()) {
      errorPosition = sourcePosition(diagnostic.getLocation());
      errorMessage = diagnostic.str();
    }
  });

  const std::string input = withLineEnding(text, "\n");
  std::unique_ptr<ParsedText> original = ParsedText::parse(context, "", input);
  if (!original)
    return errorAt(errorPosition.getLine(), errorPosition.getColumn(), errorMessage);

  std::string output = layOut(*original, lineLength);
  for (unsigned pass = 1; output != original->text; ++pass) {
    std::unique_ptr<ParsedText> result = ParsedText::parse(context, "", output);
    std::optional<syntax::Position> difference =
        result ? findDifference(*original, *result) : syntax::Position{1, 1};
    if (difference)
      return errorAt(difference->line, difference->column,
                     "formatting would change the meaning of the code, which is a fault in Fervor; "
                     "'# fmt: skip' leaves a statement as it is");
    std::string next = layOut(*result, lineLength);
    if (next == output || pass == mostPasses)
      break;
    output = std::move(next);
  }
  StringRef mark = text.starts_with(tools::byteOrderMark) ? tools::byteOrderMark : "";
  return mark.str() + withLineEnding(output, firstLineEnding(text));
}

} // namespace fervor::format
