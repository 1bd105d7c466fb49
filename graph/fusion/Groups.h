// The planner's working state: which nests share a launch, and how their loops line up.
#pragma once

#include "graph/fusion/Fusion.h"

#include <deque>

namespace fervor::graph {

struct Group {
  enum class Kind : uint8_t {
    Elementwise,
    Reduction,
    Kernel,  ///< has a matmul or a kernel with its own loops
    Alias,   ///< launches nothing
    Control, ///< a branch or a loop, whose bodies have their own groups
  };

  Kind kind;
  /// The rows `d0`, and the length `d1` of each, which is 1 unless it reduces.
  Domain domain;
  /// In the order of the graph.
  SmallVector<Operation *> members;
  Operation *kernel = nullptr;
  unsigned cost = 0;
};

class Groups {
public:
  /// Starts a group for an operation of the graph, whose producers have been added.
  void add(Operation *op);
  /// Merges the group of a nest with those that it loads from, where that is legal and pays.
  void mergeWithProducers(map::NestOp nest);

  /// The group of the operation of the graph that is or holds `op`, if it has one.
  Group *of(Operation *op) const;
  /// The offset of the element that a member gives, at a point of its group's domain.
  const Expr &position(Operation *member) const { return memberships.at(member).position; }
  /// Where a member's body is evaluated.
  Site site(Operation *member) const;
  /// Why a tensor is read from memory by another group.
  StringRef reason(Value tensor, const Group &reader) const;
  /// Each after those that it reads.
  SmallVector<Group *> inOrder();

private:
  struct Membership {
    Group *group;
    Expr position;
    unsigned order;
  };
  /// One group's `d0` in terms of the other's loops, or else why there is no such thing.
  struct Alignment {
    Expr counter;
    StringRef refusal;
  };

  StringRef tryMerge(map::LoadOp load);
  Alignment alignConsumer(map::LoadOp load, const Group &producer, const Group &consumer) const;
  Alignment alignProducer(map::LoadOp load, const Group &producer, const Group &consumer) const;
  StringRef checkAligned(const Group &producer, const Group &consumer, const Group &kept) const;
  bool suitsEpilogue(const Group &moved, const Group &kept) const;
  bool hasPathBetween(const Group &producer, const Group &consumer) const;
  Expr offsetIn(const Domain &domain, map::LoadOp load) const;

  std::deque<Group> groups;
  DenseMap<Operation *, Membership> memberships;
  DenseMap<std::pair<Value, Operation *>, StringRef> refusals;
};

} // namespace fervor::graph
