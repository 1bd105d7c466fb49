#include "compiler/syntax/Lexer.h"

#include "compiler/syntax/Limits.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FormatVariadic.h"

namespace fervor::syntax {
namespace {

struct Spelled {
  Tok kind;
  llvm::StringLiteral text;
};

#define FERVOR_ENTRY(name, spelling) {Tok::name, spelling},
constexpr Spelled keywords[] = {FERVOR_KEYWORDS(FERVOR_ENTRY)};
constexpr Spelled punctuation[] = {FERVOR_PUNCTUATION(FERVOR_ENTRY)};
#undef FERVOR_ENTRY

bool isWordCharacter(char c) { return llvm::isAlnum(c) || c == '_'; }
bool isQuote(char c) { return c == '"' || c == '\''; }
bool isNewline(char c) { return c == '\n' || c == '\r'; }
bool endsLine(char c) { return isNewline(c) || c == '\f' || c == '\v'; }

bool canAugment(Tok kind) {
  return llvm::is_contained({Tok::Plus, Tok::Minus, Tok::Star, Tok::StarStar, Tok::Slash,
                             Tok::SlashSlash, Tok::Percent, Tok::At, Tok::Ampersand, Tok::Bar,
                             Tok::Caret, Tok::ShiftLeft, Tok::ShiftRight},
                            kind);
}

struct StringForm {
  StringRef quote;
  bool raw = false;
  bool interpolates = false;
};

class Lexer {
public:
  explicit Lexer(Source &source) : source(source), text(source.text) {}

  std::vector<Token> run() {
    tokens.reserve(text.size() / 6);
    for (skipBlanks(); !atEnd() && !source.hasTooManyErrors(); skipBlanks())
      lexToken();
    Token end = begin();
    end.indent = 1;
    finish(end, Tok::End);
    // With inconsistent indentation the blocks are unknown, so parsing could only mislead.
    if (reportedIndentation)
      return {tokens.back()};
    return std::move(tokens);
  }

private:
  /// The text holds no NUL, so that stands for its end.
  char peek(size_t ahead = 0) const {
    return offset + ahead < text.size() ? text[offset + ahead] : '\0';
  }
  bool atEnd() const { return offset >= text.size(); }
  StringRef rest() const { return text.substr(offset); }
  Position here() const { return {line, offset - lineStart + 1}; }

  void skipNewline() {
    offset += rest().starts_with("\r\n") ? 2 : 1;
    ++line;
    lineStart = offset;
  }

  void skipBlanks() {
    while (true) {
      char c = peek();
      if (c == ' ' || c == '\t') {
        ++offset;
      } else if (c == '#') {
        offset += rest().take_until(endsLine).size();
      } else if (endsLine(c)) {
        // Editors do not count a form feed or a vertical tab as a line, so neither do positions.
        if (isNewline(c))
          skipNewline();
        else
          ++offset;
        indentStart = offset;
      } else if (c != '\\' || !skipLineJoin()) {
        return;
      }
    }
  }

  bool skipLineJoin() {
    size_t length = 1 + rest().drop_front().find_first_not_of(" \t");
    if (length == 0 || !isNewline(peek(length)))
      return false;
    offset += length;
    skipNewline();
    return true;
  }

  Token begin() {
    Token token;
    token.position = here();
    token.begin = offset;
    if (indentStart) {
      StringRef indentation = text.slice(*indentStart, offset);
      token.indent = indentation.size() + 1;
      indentStart.reset();
      if (openBrackets == 0 && !atEnd())
        checkIndentation(indentation);
    }
    return token;
  }

  void checkIndentation(StringRef indentation) {
    if (!indentation.starts_with(previousIndentation) &&
        !previousIndentation.starts_with(indentation) && !reportedIndentation) {
      source.error(here(), "the indentation mixes tabs and spaces differently from the line above");
      reportedIndentation = true;
    }
    previousIndentation = indentation;
  }

  void finish(Token token, Tok kind, std::optional<StringRef> decoded = std::nullopt) {
    token.kind = kind;
    token.end = offset;
    token.text = decoded.value_or(text.slice(token.begin, offset));
    tokens.push_back(token);
  }

  void reject(Token token, const Twine &message) {
    source.error(token.position, message);
    finish(token, Tok::Invalid);
  }

  void lexToken() {
    Token token = begin();
    char c = peek();
    if (llvm::isDigit(c) || (c == '.' && llvm::isDigit(peek(1))))
      lexNumber(token);
    else if (isWordCharacter(c))
      lexWord(token);
    else if (isQuote(c))
      lexString(token, {});
    else if (c == '`')
      lexBackticked(token);
    else
      lexPunctuation(token);
  }

  void lexWord(Token token) {
    StringRef word = rest().take_while(isWordCharacter);
    offset += word.size();
    if (isQuote(peek()) && word.size() <= 2) {
      std::string prefix = word.lower();
      if (llvm::is_contained<StringRef>({"r", "t", "rt", "tr"}, prefix))
        return lexString(token, prefix);
      if (prefix == "f") {
        source.error(token.position, "there are no f-strings; write a t-string, t\"...\"");
        return lexString(token, "t");
      }
    }
    for (const Spelled &keyword : keywords)
      if (keyword.text[0] == word[0] && keyword.text == word)
        return finish(token, keyword.kind);
    finish(token, Tok::Name);
  }

  void lexBackticked(Token token) {
    ++offset;
    StringRef name = rest().take_until([](char c) { return c == '`' || endsLine(c); });
    offset += name.size();
    if (peek() != '`')
      return reject(token, "unterminated backtick identifier");
    ++offset;
    if (name.empty())
      return reject(token, "a backtick identifier cannot be empty");
    token.backticked = true;
    finish(token, Tok::Name, name);
  }

  void lexPunctuation(Token token) {
    for (const Spelled &entry : punctuation) {
      if (entry.text[0] != peek() || !rest().starts_with(entry.text))
        continue;
      offset += entry.text.size();
      // `x^==y` is a transfer and a comparison.
      if (peek() == '=' && peek(1) != '=' && canAugment(entry.kind)) {
        ++offset;
        return finish(token, Tok::AugmentedAssign, entry.text);
      }
      finish(token, entry.kind);
      if (tokens.back().opensBracket())
        ++openBrackets;
      else if (tokens.back().closesBracket() && openBrackets > 0)
        --openBrackets;
      return;
    }
    rejectCharacter(token);
  }

  void rejectCharacter(Token token) {
    char c = peek();
    if (!llvm::isASCII(c)) {
      StringRef run =
          rest().take_while([](char c) { return !llvm::isASCII(c) || isWordCharacter(c); });
      const llvm::UTF8 *cursor = run.bytes_begin();
      llvm::UTF32 point = 0;
      llvm::convertUTF8Sequence(&cursor, run.bytes_end(), &point, llvm::strictConversion);
      offset += run.size();
      return reject(token, llvm::formatv("unexpected character U+{0:X-4}; a name that is not "
                                         "ASCII needs backticks",
                                         point));
    }
    ++offset;
    if (c == '\\')
      return reject(token, "only blanks may follow a '\\' that continues a line");
    if (c == '!')
      return reject(token, "unexpected character '!'; negation is written 'not'");
    if (llvm::isPrint(c))
      return reject(token, "unexpected character '" + Twine(c) + "'");
    reject(token, "unexpected control character 0x" + llvm::utohexstr(c, false, 2));
  }

  /// Returns whether there was a digit.
  bool lexDigits(unsigned radix, llvm::SmallString<32> &digits) {
    size_t before = digits.size();
    for (; peek() == '_' || llvm::hexDigitValue(peek()) < radix; ++offset)
      if (peek() != '_')
        digits.push_back(peek());
    return digits.size() != before;
  }

  void lexNumber(Token token) {
    llvm::SmallString<32> digits;
    Tok kind = Tok::Int;
    StringRef fault;
    char marker = peek() == '0' ? llvm::toLower(peek(1)) : '\0';
    if (unsigned radix = marker == 'x' ? 16 : marker == 'o' ? 8 : marker == 'b' ? 2 : 0) {
      digits.append({'0', marker});
      offset += 2;
      if (!lexDigits(radix, digits))
        fault = "expected digits after the base prefix";
    } else {
      lexDigits(10, digits);
      if (peek() == '.' && !rest().starts_with("...")) {
        kind = Tok::Float;
        digits.push_back(text[offset++]);
        if (llvm::isDigit(peek()))
          lexDigits(10, digits);
      }
      if (llvm::toLower(peek()) == 'e') {
        kind = Tok::Float;
        digits.push_back(text[offset++]);
        if (peek() == '+' || peek() == '-')
          digits.push_back(text[offset++]);
        if (!lexDigits(10, digits))
          fault = "expected digits in the exponent";
      }
      if (kind == Tok::Int && digits[0] == '0' && !digits.str().ltrim('0').empty())
        fault = "a decimal integer cannot begin with '0'; an octal one begins with '0o'";
    }
    if (isWordCharacter(peek())) {
      char stray = peek();
      offset += rest().take_while(isWordCharacter).size();
      return reject(token, "invalid digit '" + Twine(stray) + "' in a number");
    }
    if (!fault.empty())
      return reject(token, fault);
    finish(token, kind, source.save(digits.str()));
  }

  void lexString(Token token, StringRef prefix) {
    bool triple = peek(1) == peek() && peek(2) == peek();
    StringForm form{rest().take_front(triple ? 3 : 1), prefix.contains('r'), prefix.contains('t')};
    offset += form.quote.size();
    if (form.interpolates)
      return lexTString(token, form);
    StringRef content = lexText(form);
    if (!rest().starts_with(form.quote))
      return reject(token, "unterminated string");
    offset += form.quote.size();
    finish(token, Tok::String, content);
  }

  void lexTString(Token token, const StringForm &form) {
    size_t firstToken = tokens.size();
    unsigned bracketsBefore = openBrackets;
    finish(token, Tok::TStringBegin);
    ++openTStrings;
    if (openTStrings > maxTStringNesting) {
      source.error(token.position,
                   "t-strings nest deeper than the limit of " + Twine(maxTStringNesting));
      abandonedTString = true;
    }
    bool closed = false;
    while (!abandonedTString) {
      Token part = begin();
      finish(part, Tok::String, lexText(form));
      closed = rest().starts_with(form.quote);
      if (closed || peek() != '{' || !lexInterpolation(form))
        break;
    }
    if (closed) {
      Token end = begin();
      offset += form.quote.size();
      finish(end, Tok::TStringEnd);
    } else {
      if (!abandonedTString)
        source.error(token.position, "unterminated t-string");
      abandonedTString = true;
      offset += rest().take_until(isNewline).size();
      tokens.resize(firstToken);
      openBrackets = bracketsBefore;
      finish(token, Tok::Invalid);
    }
    if (--openTStrings == 0)
      abandonedTString = false;
  }

  /// Lexes `{expression}`, and returns whether it was closed.
  bool lexInterpolation(const StringForm &form) {
    unsigned outside = openBrackets;
    lexToken();
    while (openBrackets > outside && !abandonedTString) {
      bool spansLines = form.quote.size() == 3 || openBrackets > outside + 1;
      offset += rest().take_while([](char c) { return c == ' ' || c == '\t'; }).size();
      if (spansLines)
        skipBlanks();
      if (atEnd() || endsLine(peek()))
        return false;
      indentStart.reset();
      if (openBrackets == outside + 1 && skipFormatSpecifier(form))
        continue;
      lexToken();
      abandonedTString |= tokens.back().kind == Tok::Invalid;
    }
    return !abandonedTString;
  }

  bool skipFormatSpecifier(const StringForm &form) {
    if ((peek() != ':' && peek() != '!') || peek(1) == '=')
      return false;
    source.error(here(), "a t-string takes no format specifier; format the value first");
    offset += rest()
                  .take_until([&](char c) { return c == '}' || c == form.quote[0] || endsLine(c); })
                  .size();
    abandonedTString = peek() != '}';
    return true;
  }

  /// Decodes up to the closing quote, an interpolation, or the place where the string breaks off.
  StringRef lexText(const StringForm &form) {
    uint32_t start = offset;
    llvm::SmallString<128> content;
    while (!atEnd() && !(peek() == form.quote[0] && rest().starts_with(form.quote))) {
      char c = peek();
      if (isNewline(c)) {
        if (form.quote.size() == 1)
          break;
        skipNewline();
        content.push_back('\n');
      } else if (c == '\\') {
        lexEscape(form, content);
      } else if (form.interpolates && (c == '{' || c == '}')) {
        bool doubled = peek(1) == c;
        if (c == '{' && !doubled)
          break;
        if (!doubled)
          source.error(here(), "a literal '}' in a t-string is written '}}'");
        offset += doubled ? 2 : 1;
        content.push_back(c);
      } else {
        content.push_back(text[offset++]);
      }
    }
    StringRef written = text.slice(start, offset);
    return written == content ? written : source.save(content.str());
  }

  void lexEscape(const StringForm &form, llvm::SmallString<128> &content) {
    Position position = here();
    ++offset;
    char c = peek();
    if (isNewline(c)) {
      skipNewline();
      if (form.raw)
        content.append("\\\n");
      return;
    }
    if (form.raw) {
      content.push_back('\\');
      if (c == '\\' || isQuote(c))
        content.push_back(text[offset++]);
      return;
    }
    if (size_t simple = StringRef("\\\"'abfnrtv").find(c); simple != StringRef::npos) {
      ++offset;
      return content.push_back("\\\"'\a\b\f\n\r\t\v"[simple]);
    }
    unsigned hexLength = c == 'x' ? 2 : c == 'u' ? 4 : c == 'U' ? 8 : 0;
    if (hexLength == 0 && llvm::hexDigitValue(c) >= 8) {
      if (!atEnd())
        source.error(position, "unknown escape sequence; a literal backslash is written '\\\\'");
      return;
    }
    unsigned radix = hexLength ? 16 : 8;
    offset += hexLength ? 1 : 0;
    StringRef digits = rest().take_front(hexLength ? hexLength : 3).take_while([&](char digit) {
      return llvm::hexDigitValue(digit) < radix;
    });
    offset += digits.size();
    uint32_t point = 0;
    char encoded[UNI_MAX_UTF8_BYTES_PER_CODE_POINT];
    char *end = encoded;
    if (digits.size() < hexLength || digits.getAsInteger(radix, point))
      source.error(position,
                   "'\\" + Twine(c) + "' needs " + Twine(hexLength) + " hexadecimal digits");
    else if (!llvm::ConvertCodePointToUTF8(point, end))
      source.error(position, "the escape is a surrogate or is beyond U+10FFFF");
    else
      content.append(encoded, end);
  }

  Source &source;
  StringRef text;
  std::vector<Token> tokens;
  uint32_t offset = 0;
  uint32_t line = 1;
  uint32_t lineStart = 0;
  /// Where the indentation began, while the line has no token yet.
  std::optional<uint32_t> indentStart = 0;
  StringRef previousIndentation;
  bool reportedIndentation = false;
  unsigned openBrackets = 0;
  unsigned openTStrings = 0;
  /// A fault inside a t-string has been reported, and each enclosing one gives up in silence.
  bool abandonedTString = false;
};

} // namespace

StringRef spelling(Tok kind) {
  for (const Spelled &entry : llvm::concat<const Spelled>(keywords, punctuation))
    if (entry.kind == kind)
      return entry.text;
  return {};
}

std::vector<Token> tokenize(Source &source) { return Lexer(source).run(); }

} // namespace fervor::syntax
