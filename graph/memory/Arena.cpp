#include "graph/memory/Memory.h"

#include <map>

namespace fervor::graph {
namespace {

constexpr int64_t alignment = 64;
/// No machine has this many bytes, so such a run fails before any offset is used.
constexpr int64_t unobtainable = int64_t{1} << 60;

Expr aligned(const Expr &bytes) {
  return Domain().floorDivide(bytes + (alignment - 1), alignment) * alignment;
}

/// The part of the arena for constant sizes: a heap that takes the best fit and merges holes.
class FixedArea {
public:
  int64_t take(int64_t bytes);
  void release(int64_t offset, int64_t bytes);

  int64_t size = 0;

private:
  std::map<int64_t, int64_t> holes;
};

int64_t FixedArea::take(int64_t bytes) {
  auto best = holes.end();
  for (auto hole = holes.begin(); hole != holes.end(); ++hole)
    if (hole->second >= bytes && (best == holes.end() || hole->second < best->second))
      best = hole;
  if (best == holes.end() && !holes.empty())
    if (auto last = std::prev(holes.end()); last->first + last->second == size)
      best = last;
  if (best == holes.end())
    return std::exchange(size, std::min(size + bytes, unobtainable));
  auto [offset, room] = *best;
  holes.erase(best);
  if (room > bytes)
    holes[offset + bytes] = room - bytes;
  size = std::max(size, offset + bytes);
  return offset;
}

void FixedArea::release(int64_t offset, int64_t bytes) {
  if (auto next = holes.find(offset + bytes); next != holes.end()) {
    bytes += next->second;
    holes.erase(next);
  }
  if (auto after = holes.lower_bound(offset); after != holes.begin())
    if (auto &[start, room] = *std::prev(after); start + room == offset) {
      room += bytes;
      return;
    }
  holes[offset] = bytes;
}

/// The part for sizes with symbols: a slot is used again by what is sure to fit in it.
class SymbolicArea {
public:
  struct Slot {
    Expr offset;
    Expr bytes;
  };

  Slot take(const Expr &bytes) {
    auto *slot = llvm::find_if(free, [&](const Slot &slot) { return slot.bytes == bytes; });
    if (slot == free.end())
      slot = llvm::find_if(
          free, [&](const Slot &slot) { return Domain().isNonNegative(slot.bytes - bytes); });
    if (slot == free.end())
      return {std::exchange(size, size + aligned(bytes)), bytes};
    Slot taken = *slot;
    free.erase(slot);
    return taken;
  }

  Expr size;
  SmallVector<Slot, 0> free;
};

class Placement {
public:
  void place(Block &block);

  FixedArea fixed;
  SymbolicArea symbolic;
  DenseMap<Value, SymbolicArea::Slot> slots;
};

/// A use inside a branch or a loop keeps an outer temporary for the whole of it.
Operation *lastUserOf(plan::TemporaryOp temporary) {
  Operation *last = temporary;
  for (Operation *user : temporary->getUsers())
    if (user = temporary->getBlock()->findAncestorOpInBlock(*user); last->isBeforeInBlock(user))
      last = user;
  return last;
}

void Placement::place(Block &block) {
  DenseMap<Operation *, SmallVector<Value>> endingAt;
  for (Operation &op : block) {
    if (auto temporary = dyn_cast<plan::TemporaryOp>(op)) {
      std::optional<int64_t> bytes = aligned(temporary.getBytes()).constant();
      slots[temporary] = bytes ? SymbolicArea::Slot{*bytes ? fixed.take(*bytes) : 0, *bytes}
                               : symbolic.take(temporary.getBytes());
      endingAt[lastUserOf(temporary)].push_back(temporary);
    }
    for (mlir::Region &body : op.getRegions())
      place(body.front());
    for (Value buffer : endingAt.lookup(&op)) {
      const SymbolicArea::Slot &slot = slots.at(buffer);
      if (std::optional<int64_t> bytes = slot.bytes.constant(); !bytes)
        symbolic.free.push_back(slot);
      else if (*bytes != 0)
        fixed.release(*slot.offset.constant(), *bytes);
    }
  }
}

} // namespace

void planArena(plan::ProgramOp program) {
  Placement placement;
  placement.place(*program.getBody());
  auto attribute = [&](const Expr &expr) { return mo::ExprAttr::get(program.getContext(), expr); };
  int64_t fixedBytes = placement.fixed.size;
  program.walk([&](plan::TemporaryOp temporary) {
    const SymbolicArea::Slot &slot = placement.slots.at(temporary);
    temporary.setOffsetAttr(attribute(slot.offset + (slot.bytes.constant() ? 0 : fixedBytes)));
  });
  program.setArenaAttr(attribute(placement.symbolic.size + fixedBytes));
}

} // namespace fervor::graph
