// Declarations that are read from textual IR, so that each stage can be run and tested alone.
#pragma once

#include "compiler/dialects/kgen/KGEN.h"
#include "compiler/dialects/kgen/Params.h"
#include "mlir/IR/BuiltinOps.h"

namespace fervor::kgen {

/// Generators are the module's symbols. Structs are the entries of its `kgen.structs` attribute,
/// each a dictionary in which every key is optional:
///
/// | Key | Value |
/// |---|---|
/// | `parameters` | a List of the References that the struct's bindings replace |
/// | `fields` | `[{name = type}, ...]` |
/// | `register` | a unit |
/// | `alignment` | a raw integer |
/// | `copy`, `move`, `destroy` | a Function |
/// | `linear` | why it is not `Deinitable` |
/// | `traits` | the symbols of its traits, besides `Copyable`, `Movable` and `Deinitable` |
/// | `members` | a dictionary, from the name in a Member or Witness node to its value |
class IRDeclarations final : public Declarations {
public:
  explicit IRDeclarations(mlir::ModuleOp module);

  /// Reports each entry of `kgen.structs` that has another form.
  LogicalResult verify() const;
  Params &params() { return builder; }

  ArrayRef<Field> fields(Param type) override;
  Param minimumAlignment(Param type) override { return entry(type, "alignment"); }
  bool isRegisterStruct(StringAttr symbol) override { return record(symbol).contains("register"); }
  LifecycleMember lifecycle(Param type, Lifecycle operation) override;
  Param lifecycleTrait(Lifecycle operation) override;
  StringRef linearMessage(Param type) override;
  Param conformance(Param type, Param trait) override;
  bool refines(Param trait, Param parent) override { return trait == parent; }
  Param resolve(Param projection) override;
  GeneratorOp generator(StringAttr symbol) override;
  std::string describe(Param value) override;

private:
  mlir::DictionaryAttr record(StringAttr symbol) const;
  Param entry(Param type, StringRef key);
  /// `value`, with the bindings of `type` in place of its struct's parameters.
  Param specialize(Param type, mlir::Attribute value);

  mlir::ModuleOp module;
  mlir::DictionaryAttr structs;
  DenseMap<StringAttr, GeneratorOp> generators;
  DenseMap<Param, std::vector<Field>> knownFields;
  Params builder;
};

} // namespace fervor::kgen
