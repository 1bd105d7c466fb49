// The `match` statement, and whether its cases cover their subject.
#include "compiler/sema/Checker.h"

#include "llvm/Support/SaveAndRestore.h"

namespace fervor::sema {
namespace {

/// A row of patterns for a row of values. A null pattern matches anything.
using Row = SmallVector<const Expr *, 4>;

/// Decides whether rows of patterns leave any value unmatched, column by column.
class Coverage {
public:
  using Cases = function_ref<SmallVector<std::pair<StringRef, Param>>(Param)>;
  Coverage(Sema &sema, Cases casesOf) : sema(sema), casesOf(casesOf) {}

  bool isComplete(ArrayRef<Row> rows, ArrayRef<Param> types) {
    if (rows.empty() || types.empty() || ++steps > maxSteps)
      return !rows.empty() && types.empty();
    std::vector<Row> flat;
    for (const Row &row : rows)
      flatten(row, flat);
    Param type = types[0];
    bool isOpen = llvm::all_of(flat, [](const Row &row) { return !row[0]; });
    if (!isOpen && sema.isKnown(type, Known::Tuple) && type.operand(0).is(ParamKind::List))
      return covers(flat, types, type.operand(0).operands(), [](const Expr *pattern) {
        return pattern->kind == ExprKind::Tuple ? std::optional(pattern->children) : std::nullopt;
      });
    SmallVector<std::pair<StringRef, Param>> cases;
    if (!isOpen && type)
      cases = casesOf(type);
    if (cases.empty())
      return covers(flat, types, {}, [](const Expr *) { return Parts(); });
    return llvm::all_of(cases, [&](const std::pair<StringRef, Param> &each) {
      return covers(flat, types, each.second, [&](const Expr *pattern) -> Parts {
        bool isCall = pattern->kind == ExprKind::Call;
        if (nameOf(isCall ? (*pattern)[0] : pattern) != each.first)
          return std::nullopt;
        return isCall ? pattern->children.drop_front() : ArrayRef<const Expr *>();
      });
    });
  }

private:
  using Parts = std::optional<ArrayRef<const Expr *>>;
  /// The problem is exponential at worst. Past this, the cases count as incomplete.
  static constexpr unsigned maxSteps = 100000;

  static StringRef nameOf(const Expr *pattern) {
    switch (pattern->kind) {
    case ExprKind::True:
      return "True";
    case ExprKind::False:
      return "False";
    case ExprKind::None:
      return "None";
    default:
      return pattern->kind == ExprKind::ImplicitMember ? pattern->text : "";
    }
  }

  static bool matchesAnything(const Expr *pattern) {
    bool isStruct =
        pattern->kind == ExprKind::Call && (*pattern)[0]->kind != ExprKind::ImplicitMember;
    if (isStruct ||
        llvm::is_contained({ExprKind::Braces, ExprKind::Keyword, ExprKind::Binding}, pattern->kind))
      return llvm::all_of(pattern->children.drop_front(isStruct), matchesAnything);
    return pattern->kind == ExprKind::Name;
  }

  /// Splits the alternatives of the first column into rows, and drops what only binds names.
  static void flatten(Row row, std::vector<Row> &rows) {
    const Expr *first = row[0];
    if (first && matchesAnything(first))
      row[0] = first = nullptr;
    if (!first || !(first->kind == ExprKind::Binding || first->kind == ExprKind::AsPattern ||
                    (first->kind == ExprKind::Binary && first->text == "|")))
      return rows.push_back(row);
    for (const Expr *inner : first->children) {
      row[0] = inner;
      flatten(row, rows);
    }
  }

  /// Replaces the first column by the parts of one shape of value.
  bool covers(ArrayRef<Row> rows, ArrayRef<Param> types, ArrayRef<Param> partTypes,
              function_ref<Parts(const Expr *)> partsOf) {
    std::vector<Row> next;
    for (const Row &row : rows) {
      Parts parts = row[0] ? partsOf(row[0]) : ArrayRef<const Expr *>();
      if (!parts)
        continue;
      if (parts->size() != partTypes.size() && !llvm::all_of(*parts, matchesAnything))
        continue;
      Row &expanded = next.emplace_back(partTypes.size(), nullptr);
      if (parts->size() == partTypes.size())
        llvm::copy(*parts, expanded.begin());
      llvm::append_range(expanded, llvm::drop_begin(row));
    }
    SmallVector<Param> nextTypes(partTypes);
    llvm::append_range(nextTypes, types.drop_front());
    return isComplete(next, nextTypes);
  }

  Sema &sema;
  Cases casesOf;
  unsigned steps = 0;
};

} // namespace

/// The subject is shared by every case, so none may consume it.
Value Checker::emitSubject(const Expr *expr, const Expr *pattern) {
  auto share = [&](auto &self, Value value) -> Value {
    if (value.is(Form::Deferred) && value.pending->expr->kind == ExprKind::Tuple) {
      auto elements = std::make_shared<Pending>(*value.pending);
      for (Operand &element : elements->operands)
        if (!(element.value = self(self, element.value)))
          return {};
      value.pending = std::move(elements);
      return value;
    }
    if (constantMode && value.type.isBound())
      return value;
    value = decay(value);
    if (value.isRunTime() && constantMode)
      return constant(toConstant(value), value.location);
    value = borrowed(value);
    value.isTemporary = false;
    value.evaluatedAfter = nullptr;
    value.pending = nullptr;
    return value;
  };
  // A function may offer its result in a form with cases, as `find` offers an `Optional`.
  const Expr *head = pattern && pattern->kind == ExprKind::Call ? (*pattern)[0] : pattern;
  if (expr->kind != ExprKind::Call || !head || head->kind != ExprKind::ImplicitMember)
    return share(share, emitExpr(expr));
  Value result = emitCall(expr, {}, "__case_pattern__");
  result.location = locate(expr);
  return share(share, result);
}

SmallVector<StringRef> Checker::caseNames(Param type) {
  SmallVector<StringRef> names;
  StructDecl *decl = sema.structOf(type);
  if (!decl || !provesTrait(type, Known::EnumLike))
    return names;
  std::optional<Value> member = findStructMember(type, "__case_names", decl->location);
  if (!member || !member->is(Form::Constant))
    return names;
  // The text is that of the literal which the member was made from.
  Param text = member->constant;
  if (text.is(ParamKind::Call))
    text = text.operands().back();
  if (sema.literalKind(text.type()) == LiteralKind::String)
    text = text.type().operand(0);
  text.asText().value_or("").split(names, ' ', -1, /*KeepEmpty=*/false);
  return names;
}

/// The cases of a closed type, each with the type of its payload. Empty for an open type.
SmallVector<std::pair<StringRef, Param>> Checker::casesOf(Param type, Location location) {
  if (sema.isKnown(type, Known::Bool))
    return {{"True", {}}, {"False", {}}};
  ConstantMode mode(*this);
  Probe probe(*this);
  SmallVector<std::pair<StringRef, Param>> cases;
  for (auto [index, name] : llvm::enumerate(caseNames(type))) {
    Value getter = emitMember(constant(sema.reference("'", type), location), "__payload", location);
    Value position = intConstant(index, location);
    cases.emplace_back(name, call(withParameters(getter, {position}), {}, location).type);
  }
  return cases;
}

/// The pattern's names stay in the enclosing scope, so the `else` block must leave it.
void Checker::emitGuard(const Stmt &statement) {
  const Expr &test = *statement.exprs[0];
  bindPattern(test[0], emitSubject(test[1], test[0]), Bind::ImmRef, [&] {
    emitStatements(statement.blocks[0]);
    if (!unreachable && !hadError())
      error(locate(statement.position))
          << "the 'else' block of a guard must not reach its end; return, raise, break or continue";
  });
}

void Checker::emitComptimeCases(const Value &subject, syntax::Block cases, bool isComplete) {
  if (cases.empty())
    return isComplete ? emitUnreachable(subject.location) : void();
  const Stmt &first = *cases.front();
  Param condition = params.boolean(true);
  llvm::StringMap<Value> bound;
  {
    ScopeGuard guard(*this);
    ConstantMode mode(*this);
    llvm::SaveAndRestore tests(patternCondition, &condition);
    bindPattern(first.exprs[0], subject, Bind::Constant, [] {});
    if (first.exprs[1])
      requireMatch(emitExpr(first.exprs[1]), [] {});
    bound = std::move(scope->names);
  }
  auto body = [&] {
    scope->names = std::move(bound);
    ScopeGuard guard(*this);
    emitStatements(first.blocks[0]);
  };
  emitIf(constant(condition, locate(first.position)), true, body, [&] {
    emitComptimeCases(subject, cases.drop_front(), isComplete);
    if (condition == params.boolean(true))
      emitUnreachable(locate(first.position));
  });
}

void Checker::emitMatchStatement(const Stmt &statement) {
  Location location = locate(statement.position);
  syntax::Block cases = statement.blocks[0];
  const Expr *first = cases.empty() ? nullptr : cases[0]->exprs[0];
  auto closedCases = [&](Param of) { return casesOf(of, location); };
  Value subject;
  if (statement.comptime) {
    {
      ConstantMode mode(*this);
      subject = emitSubject(statement.exprs[0], first);
    }
    std::vector<Row> rows;
    for (const Stmt *each : cases)
      if (!each->exprs[1])
        rows.push_back({each->exprs[0]});
    return emitComptimeCases(
        subject, cases,
        subject && Coverage(sema, closedCases).isComplete(rows, defaultType(subject)));
  }
  subject = emitSubject(statement.exprs[0], first);
  Param type = subject ? defaultType(subject) : Param();

  bool isClosed = type && (sema.isKnown(type, Known::Tuple) || !closedCases(type).empty());
  std::vector<Row> rows;
  llvm::StringSet<> literals;
  bool isComplete = false;
  emitBlock(location, [&](int64_t done) {
    for (const Stmt *each : cases) {
      Location where = locate(each->position);
      const Expr *pattern = each->exprs[0];
      bool isLiteral = pattern->kind == ExprKind::Int || pattern->kind == ExprKind::String;
      if (isLiteral && literals.contains(pattern->text))
        warning(where) << "this case cannot be reached: an earlier one has the same value";
      else if (isLiteral && !each->exprs[1])
        literals.insert(pattern->text);
      if (isComplete)
        warning(where) << "this case cannot be reached: the earlier ones match every value";
      emitBlock(where, [&](int64_t next) {
        auto mismatch = [&] { emitBreak(where, next); };
        bindPattern(each->exprs[0], subject, Bind::ImmRef, mismatch);
        if (each->exprs[1])
          requireMatch(emitExpr(each->exprs[1]), mismatch);
        ScopeGuard guard(*this);
        emitStatements(each->blocks[0]);
        emitBreak(where, done);
      });
      if (!isClosed)
        rows.clear();
      if (!each->exprs[1] && !isComplete) {
        rows.push_back({each->exprs[0]});
        isComplete = Coverage(sema, closedCases).isComplete(rows, type);
      }
    }
    if (isComplete)
      emitUnreachable(location);
  });
  if (!isComplete && type && !hadError() && !closedCases(type).empty())
    warning(location) << "this 'match' does not cover every case of " << type;
}

} // namespace fervor::sema
