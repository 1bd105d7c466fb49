// Finds what each name in a file stands for, by watching the checker.
#pragma once

#include "tools/lsp/Analysis.h"

namespace fervor::lsp {

struct Symbol {
  enum class Kind : uint8_t { Module, Struct, Trait, Alias, Function, Field, Parameter, Local };

  Kind kind = Kind::Local;
  /// As it is declared. For a local, it points at the declaration, if the source has one.
  StringRef name;
  /// The same in every analysis of the same files. The overloads of a name share one.
  std::string key;
  /// Empty for a field, a struct's parameter and a local.
  sema::DeclList decls;
  /// The struct or the trait, for a member.
  sema::ScopeDecl *owner = nullptr;
};

/// Whether the symbol comes from a precompiled package.
bool isPrecompiled(StringRef key);

struct Occurrence {
  /// It points into the file's text.
  StringRef spelling;
  Symbol symbol;
  sema::Value value;
  /// The overload that is called or declared here.
  sema::FunctionDecl *overload = nullptr;
  bool isDeclaration = false;
  /// Whether it is looked up in the scopes around it, unlike a member or a keyword.
  bool isBare = false;
};

class Index : public Analysis {
public:
  Index(Environment &environment, StringRef path, std::string source)
      : Analysis(environment, path, std::move(source), Mode::Repaired) {}

  /// Checks the declarations, and the bodies that are `wanted`.
  void build(std::function<bool(const Declaration &)> wanted);
  /// Of the bodies, checks only the one that holds the token.
  void buildAround(const Token &token);
  /// The same for the name at a position. Null if there is none, or if its meaning is unknown.
  const Occurrence *buildAt(Position position);
  const Occurrence *at(const Token &token) const;

  Symbol symbolOf(ArrayRef<sema::Decl *> decls) const;
  /// The members that a struct or a trait itself declares.
  std::vector<Symbol> membersOf(sema::ScopeDecl *scope);
  std::optional<Symbol> findMember(sema::ScopeDecl *scope, StringRef name);
  /// Null if there is none. `dotted` may start with dots.
  sema::ModuleDecl *findImported(StringRef dotted);
  /// The functions that a call of the occurrence chooses from.
  SmallVector<sema::FunctionDecl *> calleesOf(const Occurrence &occurrence);

  /// By the start of their spelling.
  std::map<const char *, Occurrence> occurrences;

protected:
  bool wantsBody(sema::FunctionDecl &function) override;
  void declared(Local local, StringRef name) override;
  void imported(Local local, ArrayRef<sema::Decl *> decls) override;
  void evaluated(sema::Checker &checker, const syntax::Expr &expr,
                 const sema::Value &value) override;
  void selected(sema::Checker &checker, const sema::Value &base, StringRef name,
                const sema::Value &member) override;
  void called(sema::FunctionDecl *function) override { lastCalled = function; }

  std::optional<Symbol> symbolOfLocal(sema::Checker &checker, StringRef name, Local local);
  /// Where the members of a value or a type are declared.
  SmallVector<sema::ScopeDecl *> holdersOf(sema::Checker &checker, const sema::Value &base);

private:
  std::string keyOf(const sema::Decl *decl) const;
  Symbol memberSymbol(Symbol::Kind kind, sema::ScopeDecl *owner, StringRef name) const;
  Symbol localSymbol(StringRef declaration) const;
  /// Null if the spelling is not in this file.
  Occurrence *add(StringRef spelling, Symbol symbol, const sema::Value &value = {});
  Occurrence *headOf(const syntax::Expr &expr);
  void addDeclarations(sema::ScopeDecl *scope);
  void addImports(const Line &line);
  void addName(sema::Checker &checker, StringRef name, const sema::Value &value);
  void addKeywords(const syntax::Expr &expr, const Occurrence &head);

  std::function<bool(const Declaration &)> isWanted;
  DenseMap<Local, Symbol> locals;
  sema::FunctionDecl *lastCalled = nullptr;
};

} // namespace fervor::lsp
