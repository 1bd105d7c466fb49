#include "compiler/bytecode/Builtin.h"

#include "mlir/IR/BuiltinTypes.h"

namespace fervor::bytecode {
namespace {

// The numbers and the fields are those of MLIR's `BuiltinDialectBytecode.td`.
enum class AttributeCode : uint8_t {
  Array = 0,
  Dictionary = 1,
  String = 2,
  SymbolRef = 4,
  Type = 6,
  Unit = 7,
  Integer = 8,
  CallSite = 10,
  FileLineColumn = 11,
  UnknownLocation = 15,
  DenseArray = 17,
};
enum class TypeCode : uint8_t { Integer = 0, Index = 1, Function = 2 };

class BuiltinReader {
public:
  BuiltinReader(Tables &tables, Cursor &cursor)
      : tables(tables), cursor(cursor), context(tables.context) {}

  mlir::Attribute readAttribute() {
    switch (readCode<AttributeCode>()) {
    case AttributeCode::Array:
      return build<mlir::ArrayAttr>(context, list<mlir::Attribute>());
    case AttributeCode::Dictionary:
      return readDictionary();
    case AttributeCode::String: {
      std::optional<StringRef> text = tables.string(cursor.number());
      return text ? StringAttr::get(context, *text) : nullptr;
    }
    case AttributeCode::SymbolRef:
      return build<mlir::FlatSymbolRefAttr>(part<StringAttr>());
    case AttributeCode::Type:
      return build<mlir::TypeAttr>(part<mlir::Type>());
    case AttributeCode::Unit:
      return mlir::UnitAttr::get(context);
    case AttributeCode::Integer:
      return readInteger();
    case AttributeCode::CallSite: {
      auto callee = part<mlir::LocationAttr>();
      auto caller = part<mlir::LocationAttr>();
      return build<mlir::CallSiteLoc>(callee, caller);
    }
    case AttributeCode::FileLineColumn: {
      auto file = part<StringAttr>();
      unsigned line = cursor.number();
      unsigned column = cursor.number();
      return build<mlir::FileLineColLoc>(file, line, column);
    }
    case AttributeCode::UnknownLocation:
      return mlir::UnknownLoc::get(context);
    case AttributeCode::DenseArray:
      return readDenseArray();
    }
    return {};
  }

  mlir::Type readType() {
    switch (readCode<TypeCode>()) {
    case TypeCode::Integer: {
      // The two low bits give the signedness, and are zero for none.
      uint64_t both = cursor.number(), width = both >> 2;
      return both % 4 == 0 && width >= 1 && width <= 64 ? mlir::IntegerType::get(context, width)
                                                        : nullptr;
    }
    case TypeCode::Index:
      return mlir::IndexType::get(context);
    case TypeCode::Function: {
      SmallVector<mlir::Type> inputs = list<mlir::Type>();
      SmallVector<mlir::Type> results = list<mlir::Type>();
      return build<mlir::FunctionType>(context, inputs, results);
    }
    }
    return {};
  }

private:
  template <typename Code>
  Code readCode() {
    return static_cast<Code>(std::min<uint64_t>(cursor.number(), UINT8_MAX));
  }

  template <typename T>
  T part() {
    uint64_t index = cursor.number();
    T found;
    if constexpr (std::is_base_of_v<mlir::Type, T>)
      found = dyn_cast_or_null<T>(tables.type(index));
    else
      found = dyn_cast_or_null<T>(tables.attribute(index));
    if (!found)
      cursor.fail();
    return found;
  }

  template <typename T>
  SmallVector<T> list() {
    SmallVector<T> items;
    for (size_t left = cursor.count(); left && !cursor.hasFailed(); --left)
      items.push_back(part<T>());
    return items;
  }

  /// MLIR's constructors assume that their parts are there.
  template <typename T>
  T build(const auto &...parts) {
    return cursor.hasFailed() ? T() : T::get(parts...);
  }

  mlir::Attribute readDictionary() {
    SmallVector<mlir::NamedAttribute> entries;
    for (size_t left = cursor.count(); left; --left) {
      auto name = part<StringAttr>();
      auto value = part<mlir::Attribute>();
      if (cursor.hasFailed() || name.empty() ||
          (!entries.empty() && entries.back().getName().strref() >= name.strref()))
        return {};
      entries.emplace_back(name, value);
    }
    return mlir::DictionaryAttr::getWithSorted(context, entries);
  }

  mlir::Attribute readInteger() {
    auto type = part<mlir::Type>();
    if (!type || !type.isIntOrIndex())
      return {};
    unsigned width = type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
    uint64_t bits = width <= 8 ? cursor.byte() : cursor.signedNumber();
    return mlir::IntegerAttr::get(type, APInt(64, bits).trunc(width));
  }

  mlir::Attribute readDenseArray() {
    auto element = part<mlir::IntegerType>();
    size_t length = cursor.count();
    StringRef bytes = cursor.blob();
    if (cursor.hasFailed() || bytes.size() * 8 != length * element.getWidth() ||
        element.getWidth() % 8)
      return {};
    return mlir::DenseArrayAttr::get(element, length, {bytes.data(), bytes.size()});
  }

  Tables &tables;
  Cursor &cursor;
  MLIRContext *context;
};

} // namespace

mlir::Attribute readBuiltinAttribute(Tables &tables, Cursor &cursor) {
  return BuiltinReader(tables, cursor).readAttribute();
}

mlir::Type readBuiltinType(Tables &tables, Cursor &cursor) {
  return BuiltinReader(tables, cursor).readType();
}

} // namespace fervor::bytecode
