#include "tools/repl/Wrapper.h"

#include "compiler/syntax/Lexer.h"
#include "compiler/syntax/Parser.h"

namespace fervor::repl {

using syntax::ExprKind;
using syntax::StmtKind;

constinit const StringRef helperSource = R"(
from std.memory._elements import _allocate
from std.memory.pointer import _Address

def _mutable[T: AnyType](address: Int) -> ref[MutUntrackedOrigin] T:
    return _Address[T](unsafe_from_address=address)[]

def _immutable[T: AnyType](address: Int) -> ref[ImmUntrackedOrigin] T:
    return Pointer[T, ImmUntrackedOrigin](unsafe_from_address=address)[]

def _take[T: AnyType](address: Int, out value: T):
    value = _Address[T](unsafe_from_address=address)._take()

def _keep[T: Movable, //](slot: Int, var value: T):
    var home = _allocate[T](1)
    home._put(value^)
    _mutable[Int](slot) = Int(home)

def _point[T: AnyType, //](slot: Int, ref value: T):
    _mutable[Int](slot) = Int(Pointer(to=value))

def _show[T: AnyType, //](value: T):
    comptime if T == type_of(None) or T == Never:
        pass
    elif conforms_to(T, Writable):
        print(value)
    else:
        print("<", reflect[T].name(), ">", sep="")
)";

FailureOr<syntax::Block> parseStatements(StringAttr file, StringRef text,
                                         llvm::BumpPtrAllocator &arena) {
  using syntax::Tok;
  syntax::Source source(file, text, arena, {});
  if (failed(source.checkEncoding()))
    return failure();
  // A header of tokens, not of text, leaves every position as the user sees it.
  std::vector<syntax::Token> tokens{{.kind = Tok::Def, .indent = 1},
                                    {.kind = Tok::Name, .text = wrapperName},
                                    {Tok::LeftParen},
                                    {Tok::RightParen},
                                    {Tok::Colon}};
  size_t first = tokens.size();
  for (syntax::Token token : syntax::tokenize(source)) {
    token.indent += token.indent != 0 && token.kind != Tok::End;
    tokens.push_back(token);
  }
  if (tokens[first].kind == Tok::End)
    return failure();
  syntax::Token start = tokens[first];
  syntax::LegacyReporter legacy;
  syntax::Block module = syntax::Parser(source, std::move(tokens), legacy, nullptr).parseFile();
  if (source.hasErrors())
    return failure();
  syntax::Block body = module[0]->function->body;
  if (start.kind != Tok::String || body[0]->kind != StmtKind::Pass)
    return body;
  // A string on its own has been taken for the docstring.
  const syntax::Expr *string =
      source.create(syntax::Expr{ExprKind::String, start.position, module[0]->docstring});
  const syntax::Stmt *statement =
      source.create(syntax::Stmt{.kind = StmtKind::Expression,
                                 .position = start.position,
                                 .exprs = source.save(ArrayRef(string))});
  return source.save(ArrayRef(statement));
}

const syntax::Expr *Wrapper::make(ExprKind kind, StringRef text, ArrayRef<const Expr *> children) {
  return new (arena) Expr{kind, position, text.copy(arena), children.copy(arena)};
}

syntax::Stmt *Wrapper::make(StmtKind kind, ArrayRef<const Expr *> exprs) {
  return new (arena) Stmt{.kind = kind, .position = position, .exprs = exprs.copy(arena)};
}

const syntax::Expr *Wrapper::number(intptr_t value) {
  return make(ExprKind::Int, std::to_string(value));
}

void Wrapper::findUses(const Expr *expr) {
  if (!expr)
    return;
  if (expr->kind == ExprKind::Name && variables.contains(expr->text) &&
      !llvm::is_contained(used, expr->text))
    used.push_back(expr->text);
  mayConsume |= expr->kind == ExprKind::Transfer && variables.contains((*expr)[0]->text);
  for (const Expr *child : expr->children)
    findUses(child);
  if (expr->function)
    findUses(Stmt{.function = expr->function});
}

void Wrapper::findUses(const Stmt &statement) {
  for (const Expr *expr : statement.exprs)
    findUses(expr);
  for (syntax::Block block : statement.blocks)
    for (const Stmt *inner : block)
      findUses(*inner);
  if (!statement.function)
    return;
  for (const syntax::Capture &capture : statement.function->captures)
    findUses(name(capture.name));
  for (const Stmt *inner : statement.function->body)
    findUses(*inner);
}

/// `binding` is `var` or `ref` inside one, and otherwise empty.
void Wrapper::findResults(const Expr *target, StringRef binding) {
  if (target->kind == ExprKind::Name && !target->isName("_") &&
      (!binding.empty() || !variables.contains(target->text) ||
       llvm::is_contained(consumed, target->text)))
    results[target->text].variable.isReference = binding == "ref";
  if (llvm::is_contained({ExprKind::Binding, ExprKind::Tuple, ExprKind::List, ExprKind::Star},
                         target->kind))
    for (const Expr *part : target->children)
      findResults(part, target->kind == ExprKind::Binding ? target->text : binding);
}

/// `ref x = $mutable[T](address)`, or `var x = $take[T](address)`.
const syntax::Stmt *Wrapper::bringIn(StringRef variable) {
  const Variable &held = variables.find(variable)->second;
  bool takes = llvm::is_contained(consumed, variable);
  StringRef helper = takes ? "$take" : held.isMutable ? "$mutable" : "$immutable";
  const Expr *callee = make(ExprKind::Subscript, {}, {name(helper), name(typeAlias(variable))});
  return make(StmtKind::Assign, {nullptr, call({callee, number(held.address)}),
                                 make(ExprKind::Binding, takes ? "var" : "ref", name(variable))});
}

/// `$keep(slot, x^)`, or `$point(slot, x)`.
const syntax::Stmt *Wrapper::handOver(StringRef variable, Result &result) {
  result.name = name(variable);
  const Expr *slot = number(reinterpret_cast<intptr_t>(&result.variable.address));
  return make(StmtKind::Expression,
              result.variable.isReference
                  ? call({name("$point"), slot, result.name})
                  : call({name("$keep"), slot, make(ExprKind::Transfer, {}, result.name)}));
}

Wrapper::Wrapper(llvm::BumpPtrAllocator &arena, const Stmt &statement, const Variables &variables,
                 ArrayRef<StringRef> consumed)
    : consumed(consumed), arena(arena), variables(variables), position(statement.position) {
  findUses(statement);
  if (statement.kind == StmtKind::Assign)
    for (const Expr *target : statement.exprs.drop_front(2))
      findResults(target, {});
  if (statement.kind == StmtKind::Expression && statement.exprs[0]->kind == ExprKind::Walrus)
    findResults((*statement.exprs[0])[0], {});

  SmallVector<const Stmt *> inner{&statement};
  if (statement.kind == StmtKind::Expression && statement.exprs[0]->kind != ExprKind::Ellipsis)
    inner[0] = make(StmtKind::Expression, call({name("$show"), shown = statement.exprs[0]}));
  for (auto &[variable, result] : results)
    inner.push_back(handOver(variable, result));

  // The statement has a scope of its own, so that `var x = x + 1` can declare a name again.
  Stmt *scope = make(StmtKind::If, make(ExprKind::True, {}));
  scope->comptime = true;
  scope->blocks = ArrayRef<syntax::Block>({ArrayRef(inner).copy(arena), {}}).copy(arena);
  SmallVector<const Stmt *> body =
      llvm::map_to_vector(used, [&](StringRef each) { return bringIn(each); });
  body.push_back(scope);

  Stmt *declaration = make(StmtKind::Function, {});
  declaration->name = wrapperName;
  declaration->function =
      new (arena) syntax::Function{.raises = true, .body = ArrayRef(body).copy(arena)};
  function = declaration;
}

} // namespace fervor::repl
