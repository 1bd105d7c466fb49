// The syntax tree: small arena-allocated nodes that carry no meaning yet.
#pragma once

#include "support/LLVM.h"

namespace fervor::syntax {

/// One-based. A column counts bytes.
struct Position {
  uint32_t line = 0;
  uint32_t column = 0;
};

struct Function;

/// Each comment gives the node's `text` and then its `children`. A child marked `?` may be null.
/// Patterns and assignment targets are expressions too.
enum class ExprKind : uint8_t {
  Name,           ///< the identifier, without backticks; `Self` and `_` are names
  Int,            ///< the digits with any `0x`, `0o` or `0b` prefix, without underscores
  Float,          ///< the spelling, without underscores
  String,         ///< the decoded bytes, adjacent literals joined
  TString,        ///< [String, value, String, ..., String]: text at even indices
  True,           ///<
  False,          ///<
  None,           ///<
  Ellipsis,       ///<
  Attribute,      ///< the member; [base]. Positioned at the member
  ImplicitMember, ///< the member of `.member`
  Call,           ///< [callee, operand...]; `type_of` and its kin are calls of a Name
  Subscript,      ///< [base, operand...]; `a[i, j]` has two operands and `p[]` none
  Slice,          ///< [start?, stop?, step?]; the third is present if a second colon is
  Keyword,        ///< the name of `name=value`, in a call, a subscript or braces; [value]
  Star,           ///< [operand] of `*operand`
  DoubleStar,     ///< [operand] of `**operand`
  Unary,          ///< `+`, `-` or `~`; [operand]
  Binary,         ///< the arithmetic or bitwise operator; [left, right]. Positioned at the operator
  Compare,        ///< [first, CompareLink...]
  CompareLink,    ///< the operator, `not in` and `is not` with one space; [right]
  Not,            ///< [operand]
  And,            ///< [left, right]
  Or,             ///< [left, right]
  Conditional,    ///< [condition, then, else]
  Walrus,         ///< [target, value]
  Transfer,       ///< [operand] of `operand^`
  Comptime,       ///< [operand] of `comptime(operand)`
  Tuple,          ///< [element...]; other parentheses leave no node
  List,           ///< [element...]
  Braces,         ///< [element...]: a set or an initializer list; `{}` too
  Dict,           ///< [key, value, key, value...]
  Comprehension,  ///< `list`, `set` or `dict`; [element or key, value?, ForClause or IfClause...]
  ForClause,      ///< [target, iterable]
  IfClause,       ///< [condition]
  Lambda,         ///< see `function`, whose body is one Return
  FunctionType,   ///< see `function`
  Binding,        ///< `var` or `ref`; [pattern]. `var a, b` binds the whole tuple
  EqualsPattern,  ///< [value] of `== value`
  AsPattern,      ///< the name of `pattern as name`; [pattern]
  CaseTest,       ///< [pattern, subject] of `if case pattern = subject`
};

struct Expr {
  ExprKind kind;
  Position position;
  StringRef text;
  ArrayRef<const Expr *> children;
  const Function *function = nullptr;
  bool backticked = false;
  uint32_t height = 1; ///< of the tree below, held under `maxChainLength`

  const Expr *operator[](size_t index) const { return children[index]; }
  bool isName(StringRef name) const { return kind == ExprKind::Name && text == name; }
};

struct Stmt;
using Block = ArrayRef<const Stmt *>;

/// `where condition else "message"`, or `where (condition, "message")`.
struct Constraint {
  const Expr *condition = nullptr;
  StringRef message;
};

enum class Convention : uint8_t { Imm, Mut, Var, Ref, Out, Deinit };
enum class Binding : uint8_t { InferOnly, Positional, PositionalOrKeyword, Keyword };
enum class Variadic : uint8_t { No, Positional, Keyword };

/// A parameter or an argument. The markers `//`, `/` and `*` are folded into `binding`.
struct Input {
  Position position;
  StringRef name; ///< empty for an unnamed input of a function type
  Convention convention = Convention::Imm;
  Binding binding = Binding::PositionalOrKeyword;
  Variadic variadic = Variadic::No;
  ArrayRef<const Expr *> origins; ///< the items of `ref[...]`
  const Expr *type = nullptr;     ///< a Star for a pack; null if left out
  const Expr *defaultValue = nullptr;
};

enum class CaptureMode : uint8_t { Imm, Mut, Ref, Copy, Move };

struct Capture {
  Position position;
  StringRef name; ///< empty for the default
  CaptureMode mode = CaptureMode::Imm;
};

struct Function {
  ArrayRef<Input> parameters; ///< with a clause inside the list moved to `constraints`
  ArrayRef<Input> arguments;
  bool raises = false;
  const Expr *errorType = nullptr;
  bool thin = false;
  bool capturing = false;
  bool hasAbi = false;
  bool cAbi = false;
  bool hasCaptureList = false;
  ArrayRef<Capture> captures;
  bool returnsRef = false;
  ArrayRef<const Expr *> resultOrigins;
  const Expr *resultType = nullptr;
  ArrayRef<Constraint> constraints;
  Block body; ///< without the docstring; `...` is an Expression statement
};

/// An entry of the list after the name of a struct, a trait or an extension.
struct Conformance {
  const Expr *trait = nullptr;
  bool negated = false; ///< `not Trait`
  StringRef message;    ///< `not Trait else "message"`
  ArrayRef<Constraint> constraints;
};

struct ImportedName {
  Position position;
  StringRef name;  ///< dotted after `import`; `*` for a wildcard
  StringRef alias; ///< empty without `as`
};

/// Each comment gives the node's `exprs` and then its `blocks`. An absent block is empty.
enum class StmtKind : uint8_t {
  Expression, ///< [value]
  Assign,     ///< [annotation?, value?, target...]; `var x = 1` has a Binding as its target
  AugAssign,  ///< [target, value]; `name` is the operator without `=`
  Pass,       ///<
  Break,      ///<
  Continue,   ///<
  Return,     ///< [value?]
  Raise,      ///< [value?]
  Assert,     ///< [condition, message?]
  If,         ///< [condition]; [then, else]. `elif` is an If alone in `else`, as comptime as this
  Guard,      ///< [CaseTest]; [else], of `guard case pattern = subject else:`
  While,      ///< [condition]; [body, else]
  For,        ///< [target, iterable]; [body, else]
  Try,        ///< []; [body, except, else, finally]. `name` is that of `except name`
  With,       ///< [manager, target?]; [body]. Several managers nest
  Match,      ///< [subject]; [Case...]
  Case,       ///< [pattern, guard?]; [body]
  Import,     ///< see `imports`
  FromImport, ///< `name` is the module, leading dots included; see `imports`
  Alias,      ///< [annotation?, value?]; see `name`, `parameters` and `constraints`
  Function,   ///< see `name` and `function`
  Struct,     ///< []; [members]. A field is an Assign of a Binding with no value
  Trait,      ///< []; [members]
  Extension,  ///< []; [members]
};

struct Stmt {
  StmtKind kind;
  Position position; ///< of the name, for a declaration
  bool comptime = false;
  StringRef name;
  ArrayRef<const Expr *> exprs;
  ArrayRef<Block> blocks;
  ArrayRef<const Expr *> decorators;
  ArrayRef<Input> parameters;
  ArrayRef<Constraint> constraints;
  ArrayRef<Conformance> conformances;
  ArrayRef<ImportedName> imports;
  const Function *function = nullptr;
  StringRef docstring; ///< docstrings never appear as statements; one alone leaves a Pass
};

} // namespace fervor::syntax
