// Makes a function of a statement, through which the session's variables come in and go out.
#pragma once

#include "compiler/syntax/Ast.h"
#include "llvm/Support/Allocator.h"

#include <map>

namespace fervor::repl {

/// What wrappers call. Each function is given to them with `$` in place of its underscore.
extern const StringRef helperSource;

inline constexpr StringRef wrapperName = "$entry";
/// The alias through which a wrapper names a variable's type.
inline std::string typeAlias(StringRef variable) { return ("$type of " + variable).str(); }

/// Parses an entry as the body of a function, though it is not indented.
FailureOr<syntax::Block> parseStatements(StringAttr file, StringRef text,
                                         llvm::BumpPtrAllocator &arena);

struct Variable {
  /// Of its value on the heap. Zero until the statement that declares it has run to its end.
  intptr_t address = 0;
  bool isMutable = true;
  /// Whether the value is another's, as after `ref r = xs[0]`.
  bool isReference = false;
};
using Variables = std::map<std::string, Variable, std::less<>>;

class Wrapper {
public:
  /// The `consumed` variables are moved into the function, and the others stay where they are.
  Wrapper(llvm::BumpPtrAllocator &arena, const syntax::Stmt &statement, const Variables &variables,
          ArrayRef<StringRef> consumed);

  const syntax::Stmt *function = nullptr;
  /// The variables of the session that the statement names.
  SmallVector<StringRef> used;
  SmallVector<StringRef> consumed;
  /// Whether a `^` follows the name of one of them.
  bool mayConsume = false;
  /// The expression whose value it prints, if there is one.
  const syntax::Expr *shown = nullptr;

  struct Result {
    /// The expression that hands it to the session, for the checker to give its type.
    const syntax::Expr *name = nullptr;
    /// The wrapper stores the address.
    Variable variable;
  };
  /// The variables that it declares. The code holds the addresses of these entries.
  std::map<StringRef, Result> results;

private:
  using Expr = syntax::Expr;
  using Stmt = syntax::Stmt;

  void findUses(const Expr *expr);
  void findUses(const Stmt &statement);
  void findResults(const Expr *target, StringRef binding);
  const Expr *make(syntax::ExprKind kind, StringRef text, ArrayRef<const Expr *> children = {});
  Stmt *make(syntax::StmtKind kind, ArrayRef<const Expr *> exprs);
  const Expr *name(StringRef text) { return make(syntax::ExprKind::Name, text); }
  const Expr *number(intptr_t value);
  const Expr *call(ArrayRef<const Expr *> parts) { return make(syntax::ExprKind::Call, {}, parts); }
  const Stmt *bringIn(StringRef variable);
  const Stmt *handOver(StringRef variable, Result &result);

  llvm::BumpPtrAllocator &arena;
  const Variables &variables;
  syntax::Position position;
};

} // namespace fervor::repl
