// The tracked places of a function, and what each step does to them.
#pragma once

#include "compiler/ownership/FlowGraph.h"
#include "compiler/ownership/Origins.h"

#include <deque>

namespace fervor::ownership {

struct Variable;

/// A variable, or a field of one. It is split into its fields only once one of them is named.
struct Place {
  Variable *variable;
  Place *parent;
  kgen::Param type;
  StringAttr name;
  bool isRegister;
  unsigned depth;
  SmallVector<Place *, 0> fields;
  /// Its bits among those of its variable. The first stands for the value as a whole, and the
  /// fields' bits follow.
  unsigned begin = 0, end = 0;

  bool holds(const Place &other) const { return begin <= other.begin && other.end <= end; }
  /// As the user writes it, in quotes.
  std::string describe() const;
};

struct Access {
  /// Within a step, accesses take effect in this order.
  enum Kind : uint8_t {
    Use,
    ImplicitCopy,
    OriginUse, ///< something that refers to the place is used
    Keep,      ///< whatever of it is initialised must stay so until here
    Consume,
    Forget,   ///< consumes whatever of it is initialised
    HandBack, ///< the caller takes it over
    Clobber,  ///< the storage loses its value
    Initialize,
    DestructorUse, ///< an `OriginUse` by a destructor that follows the step
  };

  unsigned step;
  Kind kind;
  Place *place;

  bool operator<(const Access &other) const {
    return std::tie(step, kind) < std::tie(other.step, other.kind);
  }
};

struct Variable {
  enum Role : uint8_t { Local, Owned, Deinit, Mutable, Result, Error };

  Role role;
  /// Its position in the order of declaration.
  size_t number;
  mlir::Value address;
  Place *place = nullptr;
  /// Whether setting all its fields initialises it.
  bool isBuiltByField = false;
  /// The block of the IR in which it must be declared, and its first step there.
  mlir::Block *scope = nullptr;
  unsigned start = 0;
  std::vector<Access> accesses;
  /// The variables whose origins are in its type, and those in whose types its origin is.
  SmallVector<Place *, 0> referents;
  SmallVector<Variable *, 0> referrers;
  bool refersToAnything = false;

  bool isOwned() const { return role <= Deinit; }
  Location location() const;
};

/// What an operation does to the place behind one of its operands.
enum class OperandRole : uint8_t { Read, Mutate, Consume, Initialize, Result, Error, Ignore };
OperandRole roleOf(mlir::OpOperand &operand);

class Accesses {
public:
  Accesses(lit::FnOp function, const FlowGraph &graph, kgen::Params &params, OriginFinder &origins);

  std::deque<Variable> variables;
  /// The steps that use a value with the `any` origin, in order.
  std::vector<unsigned> anyOriginUses;

  /// Null if `address` is untracked.
  Place *placeAt(mlir::Value address) const { return addresses.lookup(address); }
  /// The smallest place that holds the memory of `origin`; null if that is foreign.
  Place *placeOf(kgen::Param origin);

private:
  Place *addPlace(Variable &variable, Place *parent, kgen::Param type, StringAttr name);
  Variable &addVariable(Variable::Role role, mlir::Value address, StringAttr name, unsigned step);
  void addArguments(lit::FnOp function);
  void split(Place &place);
  void add(unsigned step, Access::Kind kind, Place *place);
  void addOrigins(unsigned step, Access::Kind kind, ArrayRef<kgen::Param> used);
  void visit(unsigned step, mlir::Operation *op);
  void visitOperand(unsigned step, mlir::OpOperand &operand);
  void visitCallee(unsigned step, lit::CallOp call);
  void visitTerminator(unsigned step, mlir::Operation *op);
  void keepMutableArguments(unsigned step);
  void finish(Variable &variable);

  const FlowGraph &graph;
  kgen::Params &params;
  OriginFinder &origins;
  std::deque<Place> places;
  size_t argumentCount = 0;
  DenseMap<mlir::Value, Place *> addresses;
  DenseMap<StringAttr, Variable *> variablesByOrigin;
};

} // namespace fervor::ownership
