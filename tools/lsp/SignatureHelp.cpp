// Shows the signatures of the call that the cursor is in.
#include "tools/lsp/Present.h"
#include "tools/lsp/Queries.h"

namespace fervor::lsp {
namespace {

using namespace sema;

/// The bracket that the cursor is in, and what has been written in it.
struct OpenCall {
  size_t bracket;
  /// The token of the name that is called.
  size_t callee;
  size_t commas = 0;
  StringRef keyword;
};

/// The name before a bracket, past any parameters.
std::optional<size_t> calleeBefore(const Layout &layout, size_t bracket) {
  size_t end = bracket;
  while (end > 0 && layout.tokens[end - 1].kind == Tok::RightBracket) {
    SmallVector<size_t> open = layout.openBrackets(end - 1);
    end = open.empty() ? 0 : open.back();
  }
  if (end == 0 || layout.tokens[end - 1].kind != Tok::Name || layout.declaredAt(end - 1))
    return std::nullopt;
  return end - 1;
}

/// The innermost comes first.
SmallVector<OpenCall> openCalls(const Layout &layout, size_t offset) {
  size_t next = layout.tokenFrom(offset);
  SmallVector<OpenCall> calls;
  SmallVector<size_t> open = layout.openBrackets(next);
  for (size_t bracket : llvm::reverse(open)) {
    std::optional<size_t> callee = calleeBefore(layout, bracket);
    if (!callee || layout.tokens[bracket].kind == Tok::LeftBrace)
      continue;
    OpenCall &call = calls.emplace_back(OpenCall{bracket, *callee});
    size_t operand = bracket + 1;
    int depth = 0;
    for (size_t index = operand; index < next; ++index) {
      depth += layout.tokens[index].opensBracket() - layout.tokens[index].closesBracket();
      if (depth == 0 && layout.tokens[index].kind == Tok::Comma) {
        ++call.commas;
        operand = index + 1;
      }
    }
    if (layout.tokens[operand].kind == Tok::Name && layout.tokens[operand + 1].kind == Tok::Equal)
      call.keyword = layout.tokens[operand].text;
  }
  return calls;
}

/// The text with the operands of a call blanked out, since they may be half typed.
std::string withoutOperands(const Layout &layout, size_t bracket) {
  const Line &line = *layout.lineOf(bracket);
  size_t close = bracket + 1;
  for (int depth = 1; close < line.end; ++close)
    if ((depth += layout.tokens[close].opensBracket() - layout.tokens[close].closesBracket()) == 0)
      break;
  size_t begin = layout.tokens[bracket].end, end = layout.tokens[close - 1].end;
  std::string blanks = layout.text.content().slice(begin, end).str();
  std::ranges::replace_if(blanks, [](char c) { return c != '\n' && c != '\r'; }, ' ');
  return layout.text.replaced(begin, end, blanks);
}

struct Slot {
  /// Into the label.
  StringRef text;
  StringRef name;
  bool isVariadic = false;
  bool isKeywordOnly = false;
};

/// The parameters or the arguments in a label that a caller can give.
SmallVector<Slot> slotsOf(const Layout &label, Tok bracket, bool skipsSelf) {
  const std::vector<Token> &tokens = label.tokens;
  SmallVector<Slot> slots;
  bool isInside = false, isKeywordOnly = false;
  size_t first = 0;
  int depth = 0;
  for (auto [index, token] : llvm::enumerate(tokens)) {
    depth += token.opensBracket() - token.closesBracket();
    if (depth == 1 && token.opensBracket()) {
      if (token.kind == Tok::LeftParen && bracket != Tok::LeftParen)
        break;
      isInside = token.kind == bracket;
      first = index + 1;
    }
    if (!isInside || !(depth == 0 || (depth == 1 && token.kind == Tok::Comma)))
      continue;
    ArrayRef<Token> item = label.between(std::exchange(first, index + 1), index);
    ArrayRef<Token> head =
        item.take_until([](const Token &each) { return each.kind == Tok::Colon; });
    bool isStarred = llvm::any_of(head, [](const Token &each) { return each.kind == Tok::Star; });
    if (!head.empty() && head.back().kind == Tok::SlashSlash)
      slots.clear();
    else if (!head.empty() && head.back().kind == Tok::Name &&
             !(head.size() > 1 && head[0].isWord("out")) && !std::exchange(skipsSelf, false))
      slots.push_back({label.text.content().slice(item.front().begin, item.back().end),
                       head.back().text, isStarred, isKeywordOnly});
    isKeywordOnly |= isStarred;
    if (depth == 0)
      break;
  }
  return slots;
}

/// The number of slots if none fits.
size_t activeSlot(ArrayRef<Slot> slots, const OpenCall &call) {
  for (auto [index, slot] : llvm::enumerate(slots))
    if (call.keyword.empty() ? !slot.isKeywordOnly && (index == call.commas || slot.isVariadic)
                             : slot.name == call.keyword)
      return index;
  return slots.size();
}

json::Value describeCall(Index &index, const Occurrence &callee, const OpenCall &call,
                         Tok bracket) {
  SmallVector<Decl *> targets;
  if (bracket == Tok::LeftParen || callee.value.is(Form::Function))
    llvm::append_range(targets, index.calleesOf(callee));
  else if (llvm::is_contained({Symbol::Kind::Struct, Symbol::Kind::Alias}, callee.symbol.kind))
    llvm::append_range(targets, callee.symbol.decls);
  bool hasReceiver = callee.value.is(Form::Function) ? callee.value.pending->receiver.has_value()
                                                     : callee.value.isRunTime();
  json::Array signatures;
  std::optional<std::pair<size_t, size_t>> best;
  for (Decl *target : targets) {
    (void)index.sema.resolveSignature(target);
    auto *function = dyn_cast<FunctionDecl>(target);
    bool skipsSelf = bracket == Tok::LeftParen && hasReceiver &&
                     !function->is(FunctionDecl::Static) && (target->syntax || target->stored);
    Site site = siteOf(index, target);
    Text label(validText(site.label));
    Layout layout(index.environment.context, label);
    SmallVector<Slot> slots = slotsOf(layout, bracket, skipsSelf);
    json::Array parameters;
    for (const Slot &slot : slots) {
      Range range = label.rangeOf(slot.text);
      parameters.push_back(json::Object{{"label", {range.start.character, range.end.character}}});
    }
    size_t active = activeSlot(slots, call);
    if (!best && active < slots.size())
      best = {signatures.size(), active};
    json::Object signature{{"label", label.whole()},
                           {"parameters", std::move(parameters)},
                           {"activeParameter", active}};
    if (!site.docstring.empty())
      signature["documentation"] = markdown(renderDocstring(site.docstring));
    signatures.push_back(std::move(signature));
  }
  if (signatures.empty())
    return nullptr;
  return json::Object{{"signatures", std::move(signatures)},
                      {"activeSignature", best ? best->first : 0},
                      {"activeParameter", best ? best->second : call.commas}};
}

} // namespace

json::Value signatureHelp(Environment &environment, const Cursor &cursor) {
  Layout written(environment.context, cursor.text);
  SmallVector<OpenCall> calls = openCalls(written, cursor.offset());
  if (calls.empty())
    return nullptr;
  Index index(environment, cursor.path, withoutOperands(written, calls[0].bracket));
  auto repaired = [&](size_t token) -> const Token & {
    return index.layout.tokens[index.layout.tokenFrom(written.tokens[token].position)];
  };
  index.buildAround(repaired(calls[0].callee));
  // In `f(xs[`, the index has no signature to show, and `f` has.
  for (const OpenCall &call : calls)
    if (const Occurrence *callee = index.at(repaired(call.callee)))
      if (json::Value help = describeCall(index, *callee, call, written.tokens[call.bracket].kind);
          !help.getAsNull())
        return help;
  return nullptr;
}

} // namespace fervor::lsp
