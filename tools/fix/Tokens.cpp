#include "tools/fix/Tokens.h"

#include "support/Diagnostics.h"

namespace fervor::fix {

Tokens::Tokens(const tools::ParsedText &parsed) : parsed(parsed), lineStarts{0}, partners(size()) {
  for (auto [offset, c] : llvm::enumerate(parsed.text))
    if (c == '\n' || (c == '\r' && !parsed.text.substr(offset).starts_with("\r\n")))
      lineStarts.push_back(offset + 1);
  SmallVector<size_t> open;
  for (auto [index, token] : llvm::enumerate(parsed.outline.tokens)) {
    partners[index] = index;
    if (token.opensBracket() || token.kind == Tok::TStringBegin)
      open.push_back(index);
    else if (token.closesBracket() || token.kind == Tok::TStringEnd)
      std::swap(partners[index], partners[open.pop_back_val()]);
  }
}

StringRef Tokens::text(size_t first, size_t last) const {
  return parsed.text.slice((*this)[first].begin, (*this)[last].end);
}

size_t Tokens::offsetOf(Location location) const {
  mlir::FileLineColLoc position = sourcePosition(location);
  return lineStarts[position.getLine() - 1] + position.getColumn() - 1;
}

size_t Tokens::indexOf(Location location) const {
  mlir::FileLineColLoc position = sourcePosition(location);
  return parsed.tokenAt({position.getLine(), position.getColumn()});
}

size_t Tokens::statementOf(size_t index) const {
  while (index > 0 && role(index) != Role::StartsLine)
    --index;
  return index;
}

size_t Tokens::nextStatement(size_t index) const { return parsed.nextStatement(index); }

bool Tokens::isVariable(size_t index) const {
  return (*this)[index].kind == Tok::Name && role(index + 1) != Role::KeywordEquals &&
         (index == 0 || (*this)[index - 1].kind != Tok::Dot);
}

bool Tokens::staysInProduct(size_t index) const {
  const syntax::Token &token = (*this)[index];
  if (role(index) == Role::Infix)
    return llvm::is_contained(
        {Tok::Star, Tok::StarStar, Tok::Slash, Tok::SlashSlash, Tok::Percent, Tok::At}, token.kind);
  return role(index) == Role::Transfer ||
         llvm::is_contained({Tok::Name, Tok::Int, Tok::Float, Tok::String, Tok::Dot, Tok::Plus,
                             Tok::Minus, Tok::Tilde},
                            token.kind);
}

std::pair<size_t, size_t> Tokens::operandsOfSum(size_t index) const {
  size_t first = index, last = index;
  while (role(first) != Role::StartsLine) {
    Tok kind = (*this)[first - 1].kind;
    if (partner(first - 1) < first - 1)
      first = partner(first - 1);
    else if (staysInProduct(first - 1) || kind == Tok::Plus || kind == Tok::Minus)
      --first;
    else
      break;
  }
  while (role(last + 1) != Role::StartsLine &&
         (partner(last + 1) > last + 1 || staysInProduct(last + 1)))
    last = partner(last + 1);
  return {first, last};
}

bool Tokens::isPrimary(size_t first, size_t last) const {
  if ((*this)[first].kind != Tok::Name && (*this)[first].kind != Tok::String &&
      partner(first) == first)
    return false;
  for (size_t index = partner(first) + 1; index <= last; index = partner(index) + 1)
    if (role(index) != Role::Trailer && (*this)[index - 1].kind != Tok::Dot)
      return false;
  return true;
}

Edit Tokens::replace(size_t first, size_t last, const Twine &replacement) const {
  return {(*this)[first].begin, (*this)[last].end, replacement.str()};
}

Edit Tokens::insertBefore(size_t index, const Twine &text) const {
  return {(*this)[index].begin, (*this)[index].begin, text.str()};
}

Edit Tokens::insertAfter(size_t index, const Twine &text) const {
  return {(*this)[index].end, (*this)[index].end, text.str()};
}

} // namespace fervor::fix
