// Writes the planner's decisions as `map.group` operations.
#include "graph/fusion/Groups.h"

namespace fervor::graph {
namespace {

class GroupWriter {
public:
  GroupWriter(mo::GraphOp graph, const Groups &groups)
      : builder(graph.getBody()->getTerminator()), groups(groups) {}

  void write(const Group &group);

  /// From the tensors of the members to those that replace them.
  mlir::IRMapping tensors;

private:
  void writeSweep(const Group &group, Value source, ArrayRef<Value> results);
  mlir::ArrayAttr reasons(const Group &group);

  OpBuilder builder;
  const Groups &groups;
  DenseMap<const Group *, unsigned> launchNumbers;
};

mlir::ArrayAttr GroupWriter::reasons(const Group &group) {
  llvm::SetVector<mlir::Attribute> texts;
  auto note = [&](Value tensor) {
    Operation *source = tensor.getDefiningOp();
    if (auto alias = dyn_cast<map::AliasOp>(source))
      source = alias.getInput().getDefiningOp();
    if (const Group *producer = groups.of(source); producer && producer != &group)
      texts.insert(builder.getStringAttr("reads " + typeOf(tensor).str() + " from kernel_" +
                                         Twine(launchNumbers.lookup(producer)) + ": " +
                                         groups.reason(tensor, group)));
  };
  for (Operation *member : group.members) {
    llvm::for_each(member->getOperands(), note);
    member->walk([&](map::LoadOp load) { note(load.getTensor()); });
  }
  return builder.getArrayAttr(texts.getArrayRef());
}

/// `source` is the result of the group's kernel that the sweep follows, or null.
void GroupWriter::writeSweep(const Group &group, Value source, ArrayRef<Value> results) {
  OpBuilder::InsertionGuard insertion(builder);
  Location location = group.members.back()->getLoc();
  Domain domain = source ? Domain({typeOf(source).count(), 1}) : group.domain;
  auto sweep = map::SweepOp::create(builder, location, domain.sizes,
                                    source ? tensors.lookup(source) : nullptr);
  ElementBuilder make(OpBuilder::atBlockEnd(&sweep.getRegion().emplaceBlock()), location, domain);

  DenseMap<Value, Value> elements;
  auto finish = [&](Value tensor, Value element, const Expr &offset) {
    elements[tensor] = element;
    if (const Value *result = llvm::find(results, tensor); result != results.end())
      map::StoreOp::create(make.builder, location, element, result - results.begin(), offset);
  };
  if (source)
    finish(source, sweep.getBody()->addArgument(typeOf(source).getElement(), location),
           domain.counters()[0]);
  for (Operation *member : group.members) {
    auto nest = dyn_cast<map::NestOp>(member);
    if (!nest || nest.getLazy())
      continue;
    Site site = groups.site(member);
    mlir::IRMapping mapping;
    for (Operation &op : nest.getBody()->without_terminator()) {
      auto load = dyn_cast<map::LoadOp>(op);
      if (Value computed = load ? elements.lookup(load.getTensor()) : nullptr) {
        mapping.map(load.getResult(), computed);
        continue;
      }
      if (load)
        mapping.map(load.getTensor(), tensors.lookupOrDefault(load.getTensor()));
      make.copy(&op, site, mapping);
    }
    finish(nest, mapping.lookup(nest.element()), groups.position(member));
  }
}

void GroupWriter::write(const Group &group) {
  if (group.kind == Group::Kind::Control)
    launchNumbers.try_emplace(&group, launchNumbers.size());
  if (group.kind == Group::Kind::Alias || group.kind == Group::Kind::Control) {
    builder.clone(*group.members.front(), tensors);
    return;
  }
  SmallVector<Value> results;
  for (Operation *member : group.members)
    for (Value result : member->getResults())
      if (member->getNumResults() > 1 || llvm::any_of(result.getUsers(), [&](Operation *user) {
            return groups.of(user) != &group;
          }))
        results.push_back(result);

  auto op = map::GroupOp::create(builder, group.members.back()->getLoc(),
                                 ValueRange(results).getTypes(), reasons(group));
  launchNumbers.try_emplace(&group, launchNumbers.size());
  OpBuilder::InsertionGuard insertion(builder);
  builder.createBlock(&op.getRegion());
  if (!group.kernel) {
    writeSweep(group, {}, results);
  } else {
    for (Value operand : group.kernel->getOperands())
      if (groups.of(operand.getDefiningOp()) == &group)
        builder.clone(*operand.getDefiningOp(), tensors);
    builder.clone(*group.kernel, tensors);
    for (Value result : group.kernel->getResults())
      writeSweep(group, result, results);
  }
  tensors.map(results, op.getResults());
}

} // namespace

void formGroups(mo::GraphOp graph, bool merges) {
  Groups groups;
  SmallVector<Operation *> members;
  for (Operation &op : *graph.getBody()) {
    if (!isa<map::NestOp, map::AliasOp, map::MatmulOp, map::KernelOp, mo::BranchOp, mo::LoopOp>(op))
      continue;
    members.push_back(&op);
    groups.add(&op);
    if (auto nest = dyn_cast<map::NestOp>(op); merges && nest && !nest.getLazy())
      groups.mergeWithProducers(nest);
  }

  GroupWriter writer(graph, groups);
  for (const Group *group : groups.inOrder())
    writer.write(*group);
  for (mlir::OpOperand &output : graph.getBody()->getTerminator()->getOpOperands())
    output.set(writer.tensors.lookupOrDefault(output.get()));
  for (Operation *member : llvm::reverse(members))
    member->erase();
}

} // namespace fervor::graph
