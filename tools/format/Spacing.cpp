#include "tools/format/Spacing.h"

namespace fervor::format {
namespace {

using Code = SmallVector<Leaf *, 64>;

Code withoutComments(llvm::MutableArrayRef<Leaf> leaves) {
  Code code;
  for (Leaf &leaf : leaves)
    if (!leaf.isComment())
      code.push_back(&leaf);
  return code;
}

bool isPrefix(const Leaf &leaf) {
  return leaf.role != Role::Infix &&
         llvm::is_contained({Tok::Plus, Tok::Minus, Tok::Tilde, Tok::Star, Tok::StarStar, Tok::At},
                            leaf.kind);
}

bool isNumber(const Leaf &leaf) { return leaf.kind == Tok::Int || leaf.kind == Tok::Float; }

bool hasSpaceInImport(const Leaf &left, const Leaf &right) {
  auto isDots = [](const Leaf &leaf) {
    return leaf.kind == Tok::Dot || leaf.kind == Tok::Ellipsis;
  };
  if (isDots(left))
    return right.kind == Tok::Import;
  return !isDots(right) || left.kind != Tok::Name;
}

bool hasSpace(const Leaf &left, const Leaf &right, bool inImport) {
  if (left.opens() || right.closes() || right.kind == Tok::Comma)
    return false;
  if (inImport)
    return hasSpaceInImport(left, right);
  if (right.kind == Tok::Colon)
    return left.kind == Tok::Comma && right.role == Role::SliceColon;
  // Without a space these would be other tokens.
  if (right.kind == Tok::EqualEqual || (left.kind == Tok::Star && right.text.starts_with("*")) ||
      (right.kind == Tok::Dot && (left.kind == Tok::Int || left.kind == Tok::Ellipsis)))
    return true;
  if (right.role == Role::Declaring)
    return right.kind == Tok::LeftBrace || left.kind == Tok::Lambda;
  if (right.role == Role::Trailer || right.role == Role::Transfer ||
      right.role == Role::KeywordEquals)
    return false;
  return left.kind != Tok::Dot && left.role != Role::KeywordEquals &&
         left.role != Role::SliceColon && !isPrefix(left);
}

/// In a slice whose bounds are more than names and numbers, a colon is spaced like an operator.
void spaceComplexSlices(ArrayRef<Leaf *> code) {
  struct Item {
    SmallVector<size_t, 3> separators;
    bool isSlice = false, isComplex = false;
  };
  auto finish = [&](Item item) {
    if (!item.isSlice || !item.isComplex)
      return item.isComplex;
    for (size_t index : item.separators) {
      Leaf &before = *code[index - 1], &after = *code[index + 1];
      if (!before.opens() && before.role != Role::SliceColon)
        code[index]->spaceBefore = true;
      if (!after.closes() && after.kind != Tok::Comma && after.role != Role::SliceColon)
        after.spaceBefore = true;
    }
    return true;
  };
  SmallVector<Item> open(1);
  for (auto [index, leaf] : llvm::enumerate(code)) {
    if (leaf->role == Role::SliceColon || leaf->role == Role::KeywordEquals)
      open.back().separators.push_back(index);
    open.back().isSlice |= leaf->role == Role::SliceColon;
    open.back().isComplex |= leaf->role == Role::Infix || leaf->role == Role::Trailer ||
                             leaf->role == Role::Conditional || leaf->kind == Tok::Not;
    if (leaf->opens()) {
      open.emplace_back();
    } else if (leaf->closes()) {
      bool isComplex = finish(open.pop_back_val());
      open.back().isComplex |= isComplex;
    } else if (leaf->kind == Tok::Comma) {
      finish(std::exchange(open.back(), {}));
    }
  }
}

/// Whether both operands of the `**` at `index` are numbers, names or chains of attributes.
bool hasSimpleOperands(ArrayRef<Leaf *> code, size_t index) {
  size_t base = index - 1, exponent = index + 1 + isPrefix(*code[index + 1]);
  while (base >= 2 && code[base]->kind == Tok::Name && code[base - 1]->role == Role::Trailer &&
         code[base - 1]->kind == Tok::Dot)
    base -= 2;
  auto isSimple = [](const Leaf &leaf) { return leaf.kind == Tok::Name || isNumber(leaf); };
  if (!isSimple(*code[base]) || !isSimple(*code[exponent]))
    return false;
  while (exponent + 2 < code.size() && code[exponent + 1]->kind == Tok::Dot)
    exponent += 2;
  return exponent + 1 == code.size() || code[exponent + 1]->role != Role::Trailer;
}

Priority priorityOfOperator(Tok kind) {
  switch (kind) {
  case Tok::StarStar:
    return Priority::Power;
  case Tok::Star:
  case Tok::Slash:
  case Tok::SlashSlash:
  case Tok::Percent:
  case Tok::At:
    return Priority::Product;
  case Tok::Plus:
  case Tok::Minus:
    return Priority::Sum;
  case Tok::ShiftLeft:
  case Tok::ShiftRight:
    return Priority::Shift;
  case Tok::Ampersand:
    return Priority::BitAnd;
  case Tok::Caret:
    return Priority::BitXor;
  case Tok::Bar:
    return Priority::BitOr;
  case Tok::And:
  case Tok::Or:
    return Priority::Logic;
  default:
    return Priority::Comparison;
  }
}

Priority priorityBetween(const Leaf &left, const Leaf &right) {
  if (right.role == Role::Infix)
    return priorityOfOperator(right.kind);
  if (right.role == Role::Comprehension)
    return Priority::Comprehension;
  if (right.role == Role::Trailer && right.kind == Tok::Dot && left.kind != Tok::Name)
    return Priority::Dot;
  return left.kind == Tok::String && right.kind == Tok::String ? Priority::Strings : Priority::None;
}

} // namespace

void placeSpaces(llvm::MutableArrayRef<Leaf> leaves) {
  Code code = withoutComments(leaves);
  bool inImport = code.front()->kind == Tok::From || code.front()->kind == Tok::Import;
  for (size_t index = 1; index < code.size(); ++index)
    code[index]->spaceBefore = hasSpace(*code[index - 1], *code[index], inImport);
  spaceComplexSlices(code);
  for (auto [index, leaf] : llvm::enumerate(code))
    if (leaf->kind == Tok::StarStar && leaf->role == Role::Infix && hasSimpleOperands(code, index))
      leaf->spaceBefore = code[index + 1]->spaceBefore = false;
}

void placeBreaks(llvm::MutableArrayRef<Leaf> leaves) {
  Code code = withoutComments(leaves);
  // The commas in the target of a comprehension's `for` separate no items.
  SmallVector<bool> inTarget{false};
  for (size_t index = 1; index < code.size(); ++index) {
    Leaf &left = *code[index - 1], &leaf = *code[index];
    if (left.opens())
      inTarget.push_back(false);
    else if (left.closes())
      inTarget.pop_back();
    else if (left.kind == Tok::For || left.kind == Tok::In)
      inTarget.back() = left.role == Role::Comprehension;
    if (leaf.kind == Tok::Comma && !inTarget.back())
      leaf.breakAfter = Priority::Comma;
    leaf.breakBefore = priorityBetween(left, leaf);
    if (leaf.kind == Tok::String && index + 1 < code.size()) {
      const Leaf &right = *code[index + 1];
      leaf.isListItem = left.kind == Tok::Comma ? right.kind == Tok::Comma || right.closes()
                                                : left.opens() && right.kind == Tok::Comma;
    }
  }
}

} // namespace fervor::format
