#include "compiler/bytecode/Tables.h"

#include "compiler/bytecode/Builtin.h"
#include "mlir/Bytecode/BytecodeImplementation.h"
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/BuiltinDialect.h"
#include "llvm/Support/SaveAndRestore.h"

namespace fervor::bytecode {
namespace {

/// What a dialect reads its own attributes, types and properties through.
class DialectReader final : public mlir::DialectBytecodeReader {
public:
  DialectReader(Tables &tables, Cursor &cursor) : tables(tables), cursor(cursor) {}

  /// The caller names the declaration that is damaged, which is all that a user can act on.
  mlir::InFlightDiagnostic emitError(const Twine &) const override {
    mlir::InFlightDiagnostic unsaid = mlir::emitError(mlir::UnknownLoc::get(tables.context));
    unsaid.abandon();
    return unsaid;
  }
  MLIRContext *getContext() const override { return tables.context; }
  uint64_t getBytecodeVersion() const override { return version; }

  LogicalResult readAttribute(mlir::Attribute &result) override {
    return check(result = tables.attribute(cursor.number()));
  }
  LogicalResult readOptionalAttribute(mlir::Attribute &result) override {
    auto [index, isPresent] = cursor.flagged();
    return isPresent ? check(result = tables.attribute(index)) : check(true);
  }
  LogicalResult readType(mlir::Type &result) override {
    return check(result = tables.type(cursor.number()));
  }
  LogicalResult readVarInt(uint64_t &result) override {
    result = cursor.number();
    return check(true);
  }
  LogicalResult readSignedVarInt(int64_t &result) override {
    result = cursor.signedNumber();
    return check(true);
  }

  // No dialect of a package writes these.
  FailureOr<const mlir::DialectVersion *> getDialectVersion(StringRef) const override {
    return failure();
  }
  FailureOr<APInt> readAPIntWithKnownWidth(unsigned) override { return failure(); }
  FailureOr<APFloat> readAPFloatWithKnownSemantics(const llvm::fltSemantics &) override {
    return failure();
  }
  LogicalResult readString(StringRef &) override { return failure(); }
  LogicalResult readBlob(ArrayRef<char> &) override { return failure(); }
  LogicalResult readBool(bool &) override { return failure(); }

private:
  FailureOr<mlir::AsmDialectResourceHandle> readResourceHandle() override { return failure(); }

  LogicalResult check(auto found) const { return success(found && !cursor.hasFailed()); }

  Tables &tables;
  Cursor &cursor;
};

template <typename T>
T readEntry(Tables &tables, mlir::Dialect *dialect, Cursor &cursor) {
  constexpr bool isType = std::is_same_v<T, mlir::Type>;
  if (isa<mlir::BuiltinDialect>(dialect)) {
    if constexpr (isType)
      return readBuiltinType(tables, cursor);
    else
      return readBuiltinAttribute(tables, cursor);
  }
  const auto *own = dyn_cast<mlir::BytecodeDialectInterface>(dialect);
  if (!own)
    return {};
  DialectReader reader(tables, cursor);
  if constexpr (isType)
    return own->readType(reader);
  else
    return own->readAttribute(reader);
}

} // namespace

FailureOr<StringRef> Tables::open(StringRef file) {
  if (file.size() > UINT32_MAX || !file.consume_front("ML\xefR"))
    return failure();
  Cursor cursor(file);
  if (cursor.number() != version)
    return failure();
  // The producer's name.
  cursor.take(cursor.rest().find('\0'));
  cursor.byte();

  StringRef sections[SectionId::kNumSections];
  while (!cursor.isAtEnd()) {
    auto [id, data] = cursor.section();
    sections[id] = data;
  }
  encodings = sections[SectionId::kAttrType];
  if (cursor.hasFailed() || !indexStrings(Cursor(sections[SectionId::kString])) ||
      !indexNames(Cursor(sections[SectionId::kDialect])) ||
      !indexEncodings(Cursor(sections[SectionId::kAttrTypeOffset])) ||
      !indexProperties(Cursor(sections[SectionId::kProperties])))
    return failure();
  return sections[SectionId::kIR];
}

/// The sizes come last string first, and count a NUL.
bool Tables::indexStrings(Cursor cursor) {
  StringRef text = cursor.rest();
  strings.resize(cursor.count());
  for (StringRef &string : llvm::reverse(strings)) {
    uint64_t size = cursor.number();
    if (size == 0 || size > text.size())
      return false;
    string = text.take_back(size).drop_back();
    text = text.drop_back(size);
  }
  return !cursor.hasFailed() && text.end() == cursor.rest().begin();
}

bool Tables::indexNames(Cursor cursor) {
  dialects.resize(cursor.count());
  for (mlir::Dialect *&dialect : dialects) {
    auto [index, hasVersion] = cursor.flagged();
    dialect = context->getLoadedDialect(string(index).value_or(""));
    if (!dialect || hasVersion)
      return false;
  }
  operationNames.reserve(cursor.count());
  while (!cursor.isAtEnd()) {
    mlir::Dialect *dialect = readDialect(cursor);
    for (size_t left = cursor.count(); left; --left) {
      StringRef name = string(cursor.flagged().value).value_or("");
      auto known = mlir::RegisteredOperationName::lookup(
          (dialect->getNamespace() + "." + name).str(), context);
      if (!known)
        return false;
      operationNames.push_back(*known);
    }
  }
  return !cursor.hasFailed();
}

mlir::Dialect *Tables::readDialect(Cursor &cursor) const {
  uint64_t index = cursor.number();
  if (index < dialects.size())
    return dialects[index];
  cursor.fail();
  return nullptr;
}

bool Tables::indexEncodings(Cursor cursor) {
  size_t attributeCount = cursor.count();
  size_t typeCount = cursor.count();
  indexEntries(cursor, attributeCount, 0, attributes);
  indexEntries(cursor, typeCount, attributes.offsets.back(), types);
  return cursor.isReadWhole();
}

template <typename T>
void Tables::indexEntries(Cursor &cursor, size_t count, uint32_t offset, Entries<T> &entries) {
  entries.values.resize(count);
  entries.isVisited.resize(count);
  entries.offsets.reserve(count + 1);
  while (entries.offsets.size() < count && !cursor.hasFailed()) {
    mlir::Dialect *dialect = readDialect(cursor);
    for (size_t left = cursor.count(); left; --left) {
      // The other encoding is assembly text, which nothing in a package needs.
      auto [size, isBinary] = cursor.flagged();
      if (!isBinary || size > encodings.size() - offset) {
        cursor.fail();
        break;
      }
      entries.offsets.push_back(offset);
      offset += size;
    }
    entries.groups.push_back({entries.offsets.size(), dialect});
  }
  if (entries.offsets.size() != count)
    cursor.fail();
  entries.offsets.push_back(offset);
}

bool Tables::indexProperties(Cursor cursor) {
  properties.resize(cursor.count());
  for (StringRef &encoded : properties)
    encoded = cursor.blob();
  return cursor.isReadWhole();
}

std::optional<StringRef> Tables::string(uint64_t index) const {
  return index < strings.size() ? std::optional(strings[index]) : std::nullopt;
}

std::optional<mlir::RegisteredOperationName> Tables::operationName(uint64_t index) const {
  return index < operationNames.size() ? std::optional(operationNames[index]) : std::nullopt;
}

LogicalResult Tables::readProperties(uint64_t index, mlir::OperationState &state) {
  auto *stored = state.name.getInterface<mlir::BytecodeOpInterface>();
  if (!stored || index >= properties.size())
    return failure();
  Cursor cursor(properties[index]);
  DialectReader reader(*this, cursor);
  return success(succeeded(stored->readProperties(reader, state)) && cursor.isReadWhole());
}

template <typename T>
T Tables::decode(Entries<T> &entries, size_t index) {
  if (entries.isVisited[index] || depth == maxDepth)
    return {};
  entries.isVisited.set(index);
  llvm::SaveAndRestore deeper(depth, depth + 1);
  const Group *group =
      llvm::partition_point(entries.groups, [&](const Group &one) { return one.end <= index; });
  Cursor cursor(encodings.slice(entries.offsets[index], entries.offsets[index + 1]));
  T value = readEntry<T>(*this, group->dialect, cursor);
  return entries.values[index] = cursor.isReadWhole() ? value : T();
}

template mlir::Attribute Tables::decode(Entries<mlir::Attribute> &, size_t);
template mlir::Type Tables::decode(Entries<mlir::Type> &, size_t);

} // namespace fervor::bytecode
