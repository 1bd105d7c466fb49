#include "compiler/sema/Spell.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace fervor::sema {

using syntax::ExprKind;

static std::string spellOperand(const syntax::Expr *operand, const syntax::Expr *parent) {
  constexpr ExprKind loosestFirst[] = {ExprKind::Or, ExprKind::And, ExprKind::Not,
                                       ExprKind::Compare, ExprKind::Binary};
  const ExprKind *level = llvm::find(loosestFirst, operand->kind);
  bool needsParentheses =
      level != std::end(loosestFirst) && level <= llvm::find(loosestFirst, parent->kind);
  return needsParentheses ? "(" + spell(operand) + ")" : spell(operand);
}

std::string spell(const syntax::Expr *expr) {
  auto part = [&](size_t index) { return spellOperand((*expr)[index], expr); };
  auto items = [&] {
    return llvm::join(llvm::map_to_vector(expr->children.drop_front(), spell), ", ");
  };
  std::string text = expr->text.str();
  switch (expr->kind) {
  case ExprKind::Name:
  case ExprKind::Int:
  case ExprKind::Float:
    return text;
  case ExprKind::True:
    return "True";
  case ExprKind::False:
    return "False";
  case ExprKind::String:
    return '"' + text + '"';
  case ExprKind::ImplicitMember:
    return "." + text;
  case ExprKind::Attribute:
    return part(0) + "." + text;
  case ExprKind::Call:
    return part(0) + "(" + items() + ")";
  case ExprKind::Subscript:
    return part(0) + "[" + items() + "]";
  case ExprKind::Keyword:
    return text + "=" + spell((*expr)[0]);
  case ExprKind::Unary:
    return text + part(0);
  case ExprKind::Not:
    return "not " + part(0);
  case ExprKind::And:
    return part(0) + " and " + part(1);
  case ExprKind::Or:
    return part(0) + " or " + part(1);
  case ExprKind::Binary:
    return part(0) + " " + text + " " + part(1);
  case ExprKind::Compare:
    text = part(0);
    for (const syntax::Expr *link : expr->children.drop_front())
      text += " " + link->text.str() + " " + spellOperand((*link)[0], expr);
    return text;
  default:
    return "...";
  }
}

} // namespace fervor::sema
