// Follows the deprecations of `std`: renames as their messages give them, and a few new forms.
#include "tools/fix/Rewrites.h"

namespace fervor::fix {
namespace {

using syntax::OlderSpelling;

bool isWordCharacter(char c) { return llvm::isAlnum(c) || c == '_'; }

/// The new name, from `use 'NEW'` or from `'OLD...' is now 'NEW...'` with the same `...` on each
/// side.
StringRef newNameOf(const OlderSpelling &spelling) {
  StringRef advice = StringRef(spelling.message).split("' is deprecated: ").second, rest;
  if (!advice.consume_front("use '")) {
    std::tie(rest, advice) = advice.split("' is now '");
    if (!rest.consume_front("'" + spelling.kind))
      return {};
  }
  StringRef name = advice.take_while(isWordCharacter);
  return advice.drop_front(name.size()) == (rest + "'").str() ? name : StringRef();
}

/// The tokens that name `name` in a `from ... import`, with no `as`.
SmallVector<size_t> importsOf(const Tokens &tokens, StringRef name) {
  SmallVector<size_t> found;
  for (size_t first = 0; tokens[first].kind != Tok::End; first = tokens.nextStatement(first)) {
    bool inList = false;
    size_t end = tokens[first].kind == Tok::From ? tokens.nextStatement(first) : first;
    for (size_t index = first; index < end; ++index) {
      if (inList && tokens[index].isWord(name) && tokens[index + 1].kind != Tok::As)
        found.push_back(index);
      inList |= tokens[index].kind == Tok::Import;
    }
  }
  return found;
}

Edit removeImport(const Tokens &tokens, size_t name) {
  size_t first = tokens.statementOf(name), last = tokens.nextStatement(name) - 1;
  auto isName = [&](size_t index) { return index != name && tokens[index].kind == Tok::Name; };
  if (tokens[name - 1].kind == Tok::Comma && tokens[name].indent == 0)
    return tokens.replace(name - 1, name, "");
  if (tokens[name - 1].kind != Tok::Comma && llvm::none_of(llvm::seq(name, last + 1), isName))
    return tokens.replace(first, last, "");
  if (tokens[name + 1].kind != Tok::Comma)
    return tokens.replace(name, name, "");
  return tokens[name].indent != 0 ? tokens.replace(name, name + 1, "")
                                  : Edit{tokens[name].begin, tokens[name + 2].begin, ""};
}

/// Renames all the `uses` of a free name, and with them what the file imports.
void renameFreeName(const Tokens &tokens, ArrayRef<size_t> uses, StringRef newName,
                    Proposals &proposals) {
  StringRef oldName = tokens.spelling(uses.front());
  SmallVector<size_t> imports = importsOf(tokens, oldName);
  size_t mentions = llvm::count_if(llvm::seq(tokens.size() - 1), [&](size_t index) {
    return tokens.isVariable(index) && tokens[index].text == oldName;
  });
  bool staysInUse = mentions > uses.size() + imports.size();
  bool isImported = !importsOf(tokens, newName).empty();

  Fix importing, inScope;
  for (size_t use : uses)
    importing.push_back(tokens.replace(use, use, newName));
  inScope = importing;
  for (size_t name : imports) {
    importing.push_back(staysInUse ? tokens.insertAfter(name, ", " + newName)
                                   : tokens.replace(name, name, newName));
    if (!staysInUse)
      inScope.push_back(removeImport(tokens, name));
  }
  if (imports.empty() || isImported)
    proposals.tentative.push_back(inScope);
  if (!imports.empty())
    llvm::append_range(proposals.tentative, ArrayRef<Fix>{importing, inScope});
  // `alloc` needs no import, unlike its successor.
  if (imports.empty() && newName == "unsafe_alloc") {
    size_t first = tokens[0].kind == Tok::String ? tokens.nextStatement(0) : 0;
    StringRef ending = tokens.text(0, tokens.size() - 1).contains("\r\n") ? "\r\n" : "\n";
    inScope.push_back(tokens.insertBefore(
        first,
        "from std.memory import unsafe_alloc" + ending +
            (tokens[first].kind == Tok::From || tokens[first].kind == Tok::Import ? "" : ending)));
    proposals.tentative.push_back(inScope);
  }
}

/// The text before and after the tokens of an offset that is added or subtracted.
std::pair<std::string, std::string> offsetCall(const Tokens &tokens, size_t sign, size_t last) {
  if (tokens[sign].text == "+")
    return {".unsafe_offset(", ")"};
  // An unsigned offset would wrap if it were negated as it is.
  if (last == sign + 1 && tokens[last].kind == Tok::Int)
    return {".unsafe_offset(-", ")"};
  return {".unsafe_offset(-Int(", "))"};
}

/// `p + i` becomes `p.unsafe_offset(i)`.
Fix offsetPointer(const Tokens &tokens, size_t sign) {
  auto [first, last] = tokens.operandsOfSum(sign);
  auto [before, after] = offsetCall(tokens, sign, last);
  Fix fix;
  if (!tokens.isPrimary(first, sign - 1)) {
    fix.push_back(tokens.insertBefore(first, "("));
    before.insert(0, ")");
  } else if (tokens[first - 1].kind == Tok::LeftParen && tokens.role(first - 1) != Role::Trailer &&
             tokens.partner(first - 1) == last + 1 &&
             tokens[first - 1].position.line == tokens[last + 1].position.line) {
    // The parenthesis that closed the sum now closes the call.
    fix.push_back(tokens.replace(first - 1, first, tokens.spelling(first)));
    after.pop_back();
  }
  fix.push_back({tokens[sign - 1].end, tokens[sign + 1].begin, before});
  if (!after.empty())
    fix.push_back(tokens.insertAfter(last, after));
  return fix;
}

/// `p += i` becomes `p = p.unsafe_offset(i)`, if naming `p` twice runs nothing twice.
std::optional<Fix> advancePointer(const Tokens &tokens, size_t index) {
  size_t first = tokens.statementOf(index), last = tokens.nextStatement(index) - 1, sign = first;
  while (tokens[sign].kind == Tok::Name || tokens[sign].kind == Tok::Dot)
    ++sign;
  if (tokens[sign].kind != Tok::AugmentedAssign)
    return std::nullopt;
  last -= tokens[last].kind == Tok::Semicolon;
  auto [before, after] = offsetCall(tokens, sign, last);
  return Fix{{tokens[sign].begin, tokens[sign + 1].begin,
              ("= " + tokens.text(first, sign - 1) + before).str()},
             tokens.insertAfter(last, after)};
}

/// The place given is that of the pointer, which several subscripts may follow.
void nameOffsets(const Tokens &tokens, size_t index, Proposals &proposals) {
  if (tokens.role(index) == Role::Infix)
    return;
  for (index = tokens.partner(index) + 1;
       tokens.role(index) == Role::Trailer && tokens[index].kind != Tok::Dot;
       index = tokens.partner(index) + 1)
    if (tokens[index].kind == Tok::LeftBracket && !tokens[index + 1].closesBracket() &&
        tokens.role(index + 2) != Role::KeywordEquals)
      proposals.tentative.push_back({tokens.insertAfter(index, "unsafe_offset=")});
}

/// `len(text)` becomes `text.byte_length()`.
Fix measureString(const Tokens &tokens, size_t name) {
  size_t open = name + 1, close = tokens.partner(open);
  if (!tokens.isPrimary(open + 1, close - 1) ||
      tokens[open].position.line != tokens[close].position.line)
    return {tokens.replace(name, name, ""), tokens.insertAfter(close, ".byte_length()")};
  return {{tokens[name].begin, tokens[open + 1].end, tokens.spelling(open + 1).str()},
          tokens.replace(close, close, ".byte_length()")};
}

void proposeNewForm(const Tokens &tokens, StringRef kind, size_t index, Proposals &proposals) {
  bool isCalled = tokens.spelling(index) == kind && tokens[index + 1].kind == Tok::LeftParen;
  std::optional<Fix> fix;
  if (kind == "__getitem__")
    nameOffsets(tokens, index, proposals);
  else if ((kind == "__add__" || kind == "__sub__") && tokens.role(index) == Role::Infix)
    fix = offsetPointer(tokens, index);
  else if (kind == "__iadd__" || kind == "__isub__")
    fix = advancePointer(tokens, index);
  else if (kind == "len" && isCalled)
    fix = measureString(tokens, index);
  else if (kind == "init_pointee_copy" && isCalled)
    fix = Fix{tokens.replace(index, index + 1, "unsafe_write(copy=")};
  if (fix)
    proposals.tentative.push_back(*fix);
}

} // namespace

void proposeLibraryFixes(const Tokens &tokens, ArrayRef<const OlderSpelling *> spellings,
                         Proposals &proposals) {
  llvm::MapVector<std::pair<StringRef, StringRef>, SmallVector<size_t>> freeNames;
  for (const OlderSpelling *spelling : spellings) {
    size_t index = tokens.indexOf(spelling->location);
    StringRef newName = newNameOf(*spelling);
    if (newName.empty())
      proposeNewForm(tokens, spelling->kind, index, proposals);
    else if (tokens.spelling(index) != spelling->kind)
      continue;
    else if (tokens.isVariable(index))
      freeNames[{spelling->kind, newName}].push_back(index);
    else
      proposals.tentative.push_back({tokens.replace(index, index, newName)});
  }
  for (const auto &[names, uses] : freeNames)
    renameFreeName(tokens, uses, names.second, proposals);
}

} // namespace fervor::fix
