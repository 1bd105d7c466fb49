// Writes the loop over the rows of a sweep, which threads share.
#include "graph/glue/KernelText.h"

namespace fervor::graph {
namespace {

using llvm::formatv;

/// As `_ROW_COST` in the library.
constexpr int64_t costOfRow = 100;
/// A block of rows has at most so many, and so many elements, which stay in the first cache.
constexpr int64_t blockRows = 16;
constexpr int64_t blockElements = 2048;
/// A tile that is narrower than this is not worth transposing.
constexpr int64_t leastTileSide = 8;

/// Each loop is a pass, and so is the work on a row's values between two loops.
SmallVector<SmallVector<Operation *>> passesOf(mogg::RowsOp rows) {
  SmallVector<SmallVector<Operation *>> passes(1);
  bool followsLoop = false, hasLoop = false;
  for (Operation &op : *rows.getBody()) {
    bool isLoop = isa<mogg::LoopOp>(op);
    if (followsLoop || (isLoop && hasLoop))
      passes.emplace_back();
    passes.back().push_back(&op);
    followsLoop = isLoop;
    hasLoop |= isLoop;
  }
  return passes;
}

Expr lengthOfRow(mogg::LoopOp loop) {
  auto inner = loop.getOps<mogg::LoopOp>();
  return inner.empty() ? loop.getSize() : loop.getSize() * lengthOfRow(*inner.begin());
}

/// The loads whose neighbours in memory belong to the next row, and not to the next lane.
SmallVector<map::LoadOp> transposedLoads(mogg::RowsOp rows, mogg::LoopOp piece) {
  auto isTransposed = [&](map::LoadOp load) {
    const Expr &offset = load.getIndices().front();
    std::optional<Expr> across = strideOf(offset, piece.getCounter());
    return load->getNumOperands() == 1 && mo::byteSize(load.getType()) >= 4 && across &&
           across != 0 && across != 1 && strideOf(offset, rows.getSizes().size() - 1) == 1;
  };
  auto isLong = [](const Expr &size) {
    return size.constant().value_or(INT64_MAX) >= leastTileSide;
  };
  if (!isLong(piece.getSize()) || !isLong(rows.getSizes().back()))
    return {};
  return llvm::to_vector(llvm::make_filter_range(piece.getOps<map::LoadOp>(), isTransposed));
}

} // namespace

void KernelText::writeCounters(mogg::RowsOp rows) {
  auto name = [](const Atom &atom) {
    return atom.kind == Atom::Kind::Loop ? "index" : Expr(atom).str();
  };
  for (auto [loop, index] : llvm::enumerate(Domain().indicesOf(Expr::loop(0), rows.getSizes())))
    if (index != 0)
      text.line("var d{0} = {1}", loop, index.str({"//", name}));
}

/// Each pass over a short row waits for the one before. So a pass goes over a block of rows, which
/// the processor can overlap, and leaves the rows' values for the later ones.
void KernelText::writePasses(mogg::RowsOp rows) {
  text.line("var first = block * height");
  text.line("var last = (first + height)._min({0})", spellIndex(product(rows.getSizes())));
  SmallVector<std::pair<Value, std::string>> kept;
  for (ArrayRef<Operation *> pass : passesOf(rows)) {
    size_t earlier = kept.size();
    auto isLater = [&](Operation *user) {
      return pass.back()->isBeforeInBlock(rows.getBody()->findAncestorOpInBlock(*user));
    };
    for (Operation *op : pass)
      if (!isa<map::ConstantOp>(op) && llvm::any_of(op->getUsers(), isLater)) {
        kept.emplace_back(op->getResult(0), text.freshName("kept"));
        text.line("var {0} = loops.local[{1}, {2}]()", kept.back().second,
                  spellDType(mo::computedAs(op->getResult(0).getType())), blockRows);
      }
    text.block("for index in range(first, last)", [&] {
      writeCounters(rows);
      for (auto &[value, name] : ArrayRef(kept).take_front(earlier))
        elements.define(value, false, formatv("ONE.load({0}, index - first)", name));
      for (Operation *op : pass)
        writeOperation(*op);
      for (auto &[value, name] : ArrayRef(kept).drop_front(earlier))
        text.line("ONE.store({0}, index - first, {1})", name, elements.wide(value));
    });
  }
}

void KernelText::writeTile(mogg::RowsOp rows, mogg::LoopOp piece, ArrayRef<map::LoadOp> loads) {
  for (map::LoadOp load : loads)
    text.line("var {0} = tiles.Tile[{1}]()", tiles[load] = text.freshName("tile"),
              spellDType(load.getType()));
  text.block("for index in range(first, last)", [&] {
    writeCounters(rows);
    size_t down = rows.getSizes().size() - 1;
    text.block(formatv("if index == first or d{0} == 0", down).str(), [&] {
      text.line("var d{0} = begin", piece.getCounter());
      text.line("var height = (last - index)._min(({0}) - d{1})",
                spellIndex(rows.getSizes().back()), down);
      for (map::LoadOp load : loads) {
        const Expr &offset = load.getIndices().front();
        text.line("{0}.fill(index - first, height, end - begin, {1}.unsafe_offset({2}), {3})",
                  tiles.at(load), ElementText::bufferName(load.getTensor()), spellIndex(offset),
                  spellIndex(*strideOf(offset, piece.getCounter())));
      }
    });
    writeBody(*rows.getBody());
  });
}

void KernelText::writeRows(mogg::RowsOp rows) {
  Expr count = product(rows.getSizes());
  bool isShared = rows.getStrips() ||
                  mayExceed(count * rows.getColumns() * rows.getCost(), leastSharedCost) ||
                  mayExceed(count * costOfRow, leastSharedCost);
  peelsTails = isShared;
  std::string columns = spellIndex(rows.getColumns()), cost = spellIndex(rows.getCost());
  auto loops = llvm::to_vector(rows.getOps<mogg::LoopOp>());
  mogg::LoopOp piece = !loops.empty() && loops.front().getPiece() ? loops.front() : nullptr;
  auto run = [&](const std::string &count, const std::string &cost, const std::string &row) {
    if (isShared)
      text.line("loops.rows{0}({1}, {2}, {3}, {4}, {5})", rows.getStrips() ? "[strips=True]" : "",
                count, columns, piece ? *piece.getWidth() : 1, cost, row);
    else if (count == "1")
      text.line("{0}(0, 0, {1})", row, columns);
    else
      text.block("for index in range(" + count + ")",
                 [&] { text.line("{0}(index, 0, {1})", row, columns); });
  };

  if (auto loads = rows.getStrips() ? transposedLoads(rows, piece) : SmallVector<map::LoadOp>();
      !loads.empty()) {
    text.usesTiles = true;
    std::string tile = closure("tile", "first: Int, last: Int, begin: Int, end: Int", "",
                               [&] { writeTile(rows, piece, loads); });
    return text.line("tiles.share({0}, {1}, {2}, {3})", spellIndex(count), columns, cost, tile);
  }

  if (loops.size() > 1 && count != 1 &&
      lengthOfRow(loops.front()).constant().value_or(0) <= blockElements / 2) {
    std::string height = text.freshName("height");
    text.line("var {0} = ({1} // Int({2})._max(1)).clamp(1, {3})", height, blockElements,
              spellIndex(lengthOfRow(loops.front())), blockRows);
    std::string block = closure("passes", "block: Int, begin: Int, end: Int", "", [&] {
      text.line("var height = {0}", height);
      writePasses(rows);
    });
    return run(formatv("({0} + {1} - 1) // {1}", spellIndex(count), height),
               formatv("({0}) * {1}", cost, height), block);
  }

  run(spellIndex(count), cost, closure("row", "index: Int, begin: Int, end: Int", "", [&] {
        writeCounters(rows);
        writeBody(*rows.getBody());
      }));
}

} // namespace fervor::graph
