#include "compiler/bytecode/Reader.h"

#include "mlir/IR/Operation.h"
#include "llvm/Support/SaveAndRestore.h"

namespace fervor::bytecode {
namespace {

namespace mask = mlir::bytecode::OpEncodingMask;

/// The order of a value's uses does not survive elaboration, which clones what it reads.
void skipUseOrders(Cursor &cursor, size_t values) {
  for (size_t left = values == 1 ? 1 : cursor.count(); left; --left) {
    if (values != 1)
      cursor.number();
    for (size_t uses = cursor.checkCount(cursor.flagged().value); uses; --uses)
      cursor.number();
  }
}

} // namespace

LogicalResult Reader::open(StringRef file, mlir::Block &contents) {
  FailureOr<StringRef> section = tables.open(file);
  if (failed(section))
    return failure();
  Cursor cursor(*section);
  Values none;
  return success(readBlock(cursor, none, contents) && cursor.isReadWhole());
}

LogicalResult Reader::materialize(mlir::Operation *op) {
  auto found = unread.find(op);
  if (found == unread.end())
    return success();
  if (readIsolated(found->second, op)) {
    unread.erase(op);
    return success();
  }
  for (mlir::Region &region : op->getRegions()) {
    region.walk([&](mlir::Operation *nested) { unread.erase(nested); });
    region.dropAllReferences();
    region.getBlocks().clear();
  }
  return failure();
}

bool Reader::readIsolated(StringRef section, mlir::Operation *op) {
  Cursor cursor(section);
  Values values{section.size()};
  return readRegions(cursor, values, op) && cursor.isReadWhole();
}

bool Reader::readRegions(Cursor &cursor, Values &values, mlir::Operation *op) {
  if (depth == maxDepth)
    return false;
  llvm::SaveAndRestore deeper(depth, depth + 1);
  for (mlir::Region &region : op->getRegions()) {
    uint64_t blocks = cursor.number();
    if (blocks == 0)
      continue;
    // A region's values are numbered after all those of the regions around it.
    size_t outer = values.all.size();
    llvm::SaveAndRestore resume(values.next, outer);
    values.all.resize(outer + cursor.count());
    if (blocks != 1 || values.all.size() > values.limit ||
        !readBlock(cursor, values, region.emplaceBlock()) || values.next != values.all.size())
      return false;
    values.all.truncate(outer);
  }
  return !cursor.hasFailed();
}

bool Reader::define(Values &values, mlir::ValueRange defined) {
  if (defined.size() > values.all.size() - values.next)
    return false;
  for (mlir::Value value : defined)
    values.all[values.next++] = value;
  return true;
}

bool Reader::readBlock(Cursor &cursor, Values &values, mlir::Block &block) {
  auto [operations, hasArguments] = cursor.flagged();
  if (hasArguments && !readArguments(cursor, values, block))
    return false;
  for (size_t left = cursor.checkCount(operations); left; --left)
    if (!readOperation(cursor, values, block))
      return false;
  return !cursor.hasFailed();
}

bool Reader::readArguments(Cursor &cursor, Values &values, mlir::Block &block) {
  for (size_t left = cursor.count(); left; --left) {
    auto [index, hasLocation] = cursor.flagged();
    mlir::Type type = tables.type(index);
    auto location = dyn_cast_or_null<mlir::LocationAttr>(
        hasLocation ? tables.attribute(cursor.number()) : mlir::UnknownLoc::get(tables.context));
    if (!type || !location)
      return false;
    block.addArgument(type, location);
  }
  if (cursor.byte())
    skipUseOrders(cursor, block.getNumArguments());
  return define(values, block.getArguments());
}

bool Reader::readOperation(Cursor &cursor, Values &values, mlir::Block &block) {
  std::optional<mlir::RegisteredOperationName> name = tables.operationName(cursor.number());
  uint8_t parts = cursor.byte();
  auto location = dyn_cast_or_null<mlir::LocationAttr>(tables.attribute(cursor.number()));
  if (!name || !location || (parts & mask::kHasSuccessors))
    return false;
  mlir::OperationState state(location, *name);
  if (!readSignature(cursor, values, parts, state))
    return false;
  auto [regions, isIsolated] =
      parts & mask::kHasInlineRegions ? cursor.flagged() : Cursor::Flagged{};
  for (size_t left = cursor.checkCount(regions); left; --left)
    state.addRegion();
  if (cursor.hasFailed())
    return false;

  mlir::Operation *op = mlir::Operation::create(state);
  block.push_back(op);
  if (!isIsolated)
    return readRegions(cursor, values, op) && define(values, op->getResults());
  auto [id, section] = cursor.section();
  if (id != SectionId::kIR)
    return false;
  if (name->getStringRef() == lazy)
    unread[op] = section;
  else if (!readIsolated(section, op))
    return false;
  return define(values, op->getResults());
}

bool Reader::readSignature(Cursor &cursor, const Values &values, uint8_t parts,
                           mlir::OperationState &state) {
  if (parts & mask::kHasAttrs) {
    auto attributes = dyn_cast_or_null<mlir::DictionaryAttr>(tables.attribute(cursor.number()));
    if (!attributes)
      return false;
    state.attributes = attributes;
  }
  if ((parts & mask::kHasProperties) && failed(tables.readProperties(cursor.number(), state)))
    return false;
  for (size_t left = parts & mask::kHasResults ? cursor.count() : 0; left; --left)
    if (!state.types.emplace_back(tables.type(cursor.number())))
      return false;
  for (size_t left = parts & mask::kHasOperands ? cursor.count() : 0; left; --left) {
    uint64_t index = cursor.number();
    if (index >= values.all.size() || !state.operands.emplace_back(values.all[index]))
      return false;
  }
  if (parts & mask::kHasUseListOrders)
    skipUseOrders(cursor, state.types.size());
  return true;
}

} // namespace fervor::bytecode
