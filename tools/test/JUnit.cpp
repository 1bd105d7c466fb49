// The results in the XML form that CI services read.
#include "tools/test/Report.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

namespace fervor::test {

/// XML has no way to write most control characters, so those appear as `\xNN`.
static std::string escape(StringRef raw, bool isAttribute = false) {
  std::string valid = llvm::json::isUTF8(raw) ? raw.str() : llvm::json::fixUTF8(raw);
  std::string text;
  for (StringRef rest = valid; !rest.empty();) {
    if (rest.consume_front("\xEF\xBF\xBE") || rest.consume_front("\xEF\xBF\xBF")) {
      text += "\xEF\xBF\xBD";
      continue;
    }
    auto byte = static_cast<unsigned char>(rest.front());
    rest = rest.drop_front();
    bool isSpace = byte == '\n' || byte == '\t';
    if (StringRef("<>&\"\r").contains(static_cast<char>(byte)) || (isSpace && isAttribute))
      text += llvm::formatv("&#{0};", unsigned{byte});
    else if (byte < ' ' && !isSpace)
      text += llvm::formatv("\\x{0:x-2}", unsigned{byte});
    else
      text += static_cast<char>(byte);
  }
  return text;
}

static std::string attribute(StringRef name, const Twine &value) {
  return (" " + name + "=\"" + escape(value.str(), /*isAttribute=*/true) + "\"").str();
}

static std::string timeAttribute(double seconds) {
  return attribute("time", llvm::formatv("{0:F3}", seconds));
}

static std::string countAttributes(const Tally &tally) {
  return attribute("tests", Twine(tally.total())) + attribute("failures", Twine(tally.failed)) +
         attribute("errors", Twine(tally.broke + tally.unbuilt));
}

static void writeCase(llvm::raw_ostream &out, const TestFile &file, const Test &test,
                      StringRef detail) {
  const Result &result = test.result;
  llvm::SmallString<128> className(StringRef(file.path).ltrim("./"));
  llvm::sys::path::replace_extension(className, "");
  std::ranges::replace(className, '/', '.');
  out << "    <testcase" << attribute("name", test.name) << attribute("classname", className)
      << attribute("file", file.path) << attribute("line", Twine(test.line))
      << timeAttribute(result.seconds) << ">\n";
  std::string message = attribute("message", result.message);
  StringRef tag = result.outcome == Outcome::Failed ? "failure" : "error";
  if (result.outcome == Outcome::Skipped)
    out << "      <skipped" << message << "/>\n";
  else if (result.outcome != Outcome::Passed)
    out << "      <" << tag << message << '>' << escape(detail) << "</" << tag << ">\n";
  if (!result.output.empty())
    out << "      <system-out>" << escape(result.output) << "</system-out>\n";
  out << "    </testcase>\n";
}

static void writeSuite(llvm::raw_ostream &out, const TestFile &file) {
  Tally tally;
  tally.add(file);
  double seconds = file.build.seconds;
  for (const Test &test : file.tests)
    seconds += test.result.seconds;
  out << "  <testsuite" << attribute("name", file.path) << countAttributes(tally)
      << attribute("skipped", Twine(tally.skipped)) << timeAttribute(seconds) << ">\n";
  if (tally.unbuilt > 0)
    writeCase(out, file,
              {.name = "(compile)", .line = 1, .result = {Outcome::Broke, file.build.message}},
              file.build.output);
  else
    for (const Test &test : file.tests)
      writeCase(out, file, test, placeOfFailure(file, test) + ": " + test.result.message);
  out << "  </testsuite>\n";
}

std::string junitXml(ArrayRef<TestFile> files, double seconds) {
  Tally tally;
  for (const TestFile &file : files)
    tally.add(file);
  std::string text;
  llvm::raw_string_ostream out(text);
  out << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites" << countAttributes(tally)
      << timeAttribute(seconds) << ">\n";
  for (const TestFile &file : files)
    writeSuite(out, file);
  out << "</testsuites>\n";
  return text;
}

} // namespace fervor::test
