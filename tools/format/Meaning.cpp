#include "tools/format/Meaning.h"

#include "tools/format/Comments.h"

namespace fervor::format {
namespace {

using namespace syntax;

std::string withoutBlanks(StringRef text) {
  std::string result;
  llvm::copy_if(text, std::back_inserter(result), [](char c) { return !llvm::isSpace(c); });
  return result;
}

std::string commentsOf(const tools::ParsedText &parsed) {
  std::string text;
  for (size_t token = 0; token < parsed.outline.tokens.size(); ++token)
    for (const Comment &comment : Gap(parsed, token).comments)
      text += withoutBlanks(comment.text);
  return text;
}

class Comparison {
public:
  template <typename T>
  bool same(ArrayRef<T> left, ArrayRef<T> right) {
    return llvm::equal(left, right, [&](const T &a, const T &b) { return same(a, b); });
  }

  /// The last statement that was compared.
  Position position{1, 1};

private:
  template <typename T>
  bool same(const T *left, const T *right) {
    return left && right ? same(*left, *right) : left == right;
  }

  template <typename T>
    requires std::equality_comparable<T> && (!std::is_pointer_v<T>)
  bool same(const T &left, const T &right) {
    return left == right;
  }

  template <typename T, typename... Members>
  bool sameIn(const T &left, const T &right, Members... members) {
    return (same(left.*members, right.*members) && ...);
  }

  static bool sameText(const Expr &left, const Expr &right) {
    if (left.text == right.text)
      return true;
    if (left.kind == ExprKind::Float)
      return APFloat(APFloat::IEEEquad(), left.text) == APFloat(APFloat::IEEEquad(), right.text);
    return left.kind == ExprKind::Int && left.text.equals_insensitive(right.text);
  }

  bool same(const Expr &left, const Expr &right) {
    return sameIn(left, right, &Expr::kind, &Expr::backticked, &Expr::children, &Expr::function) &&
           sameText(left, right);
  }

  bool same(const Constraint &left, const Constraint &right) {
    return sameIn(left, right, &Constraint::condition, &Constraint::message);
  }

  bool same(const Input &left, const Input &right) {
    return sameIn(left, right, &Input::name, &Input::convention, &Input::binding, &Input::variadic,
                  &Input::origins, &Input::type, &Input::defaultValue);
  }

  bool same(const Capture &left, const Capture &right) {
    return sameIn(left, right, &Capture::name, &Capture::mode);
  }

  bool same(const Function &left, const Function &right) {
    using F = Function;
    return sameIn(left, right, &F::parameters, &F::arguments, &F::raises, &F::errorType, &F::thin,
                  &F::capturing, &F::hasAbi, &F::cAbi, &F::hasCaptureList, &F::captures,
                  &F::returnsRef, &F::resultOrigins, &F::resultType, &F::constraints, &F::body);
  }

  bool same(const Conformance &left, const Conformance &right) {
    return sameIn(left, right, &Conformance::trait, &Conformance::negated, &Conformance::message,
                  &Conformance::constraints);
  }

  bool same(const ImportedName &left, const ImportedName &right) {
    return sameIn(left, right, &ImportedName::name, &ImportedName::alias);
  }

  bool same(const Stmt &left, const Stmt &right) {
    position = left.position;
    return withoutBlanks(left.docstring) == withoutBlanks(right.docstring) &&
           sameIn(left, right, &Stmt::kind, &Stmt::comptime, &Stmt::name, &Stmt::exprs,
                  &Stmt::decorators, &Stmt::parameters, &Stmt::constraints, &Stmt::conformances,
                  &Stmt::imports, &Stmt::function, &Stmt::blocks);
  }
};

} // namespace

std::optional<Position> findDifference(const tools::ParsedText &before,
                                       const tools::ParsedText &after) {
  Comparison comparison;
  if (!comparison.same(before.module, after.module))
    return comparison.position;
  if (commentsOf(before) != commentsOf(after) ||
      before.outline.moduleDocstring != after.outline.moduleDocstring)
    return Position{1, 1};
  return std::nullopt;
}

} // namespace fervor::format
