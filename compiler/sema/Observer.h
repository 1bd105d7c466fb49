// Lets a tool supply the source and watch the checker. An ordinary compilation has no observer.
#pragma once

#include "compiler/sema/Value.h"

namespace fervor::sema {

class Checker;

/// A name that was written in the source points into the source's text, which gives its place.
class Observer {
public:
  /// Stands for a name in one scope, while that scope is open.
  using Local = const Value *;

  virtual ~Observer() = default;

  /// Gives the tree of a module that has a `file`, or nothing after reporting why not.
  virtual std::optional<syntax::Block> parse(ModuleDecl &module) = 0;
  /// Whether to check the body of a function of the module that is being checked whole.
  virtual bool wantsBody(FunctionDecl &function) { return true; }

  virtual void declared(Local local, StringRef name) {}
  virtual void imported(Local local, ArrayRef<Decl *> decls) {}
  virtual void evaluated(Checker &checker, const Expr &expr, const Value &value) {}
  /// `member` is an error if `base` has no such thing.
  virtual void selected(Checker &checker, const Value &base, StringRef name, const Value &member) {}
  /// The overload that a call has chosen. It comes just before the call is `evaluated`.
  virtual void called(FunctionDecl *function) {}

protected:
  static ModuleDecl *moduleOf(const Checker &checker);
  static ScopeDecl *containerOf(const Checker &checker);
  /// Null if the name is not a local one.
  static Local findLocal(Checker &checker, StringRef name);
  /// The innermost come first.
  static SmallVector<std::pair<StringRef, Local>> localsOf(const Checker &checker);
  /// The struct, and then the traits, whose members a type has.
  static SmallVector<ScopeDecl *> scopesOf(Checker &checker, Param type);
};

} // namespace fervor::sema
