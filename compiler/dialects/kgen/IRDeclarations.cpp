#include "compiler/dialects/kgen/IRDeclarations.h"

namespace fervor::kgen {

using mlir::ArrayAttr;
using mlir::DictionaryAttr;

static constexpr llvm::StringLiteral structsKey = "kgen.structs";

IRDeclarations::IRDeclarations(mlir::ModuleOp module)
    : module(module), structs(module->getAttrOfType<DictionaryAttr>(structsKey)),
      builder(module.getContext(), *this) {
  for (GeneratorOp generator : module.getOps<GeneratorOp>())
    generators[generator.getSymNameAttr()] = generator;
}

static bool isDictionaryOfParams(mlir::Attribute value) {
  auto entries = dyn_cast<DictionaryAttr>(value);
  return entries && llvm::all_of(entries, [](auto entry) { return isa<Param>(entry.getValue()); });
}

static bool isWellFormed(mlir::NamedAttribute entry) {
  StringRef key = entry.getName();
  mlir::Attribute value = entry.getValue();
  auto items = dyn_cast<ArrayAttr>(value);
  if (key == "fields")
    return items && llvm::all_of(items, isDictionaryOfParams);
  if (key == "traits")
    return items && llvm::all_of(items, llvm::IsaPred<StringAttr>);
  if (key == "members")
    return isDictionaryOfParams(value);
  if (key == "linear")
    return isa<StringAttr>(value);
  if (key == "register")
    return isa<mlir::UnitAttr>(value);
  return llvm::is_contained({"parameters", "alignment", "copy", "move", "destroy"}, key) &&
         isa<Param>(value);
}

LogicalResult IRDeclarations::verify() const {
  Location location = module->getLoc();
  if (!structs)
    return module->hasAttr(structsKey)
               ? mlir::emitError(location) << "'" << structsKey << "' must be a dictionary"
               : success();
  for (mlir::NamedAttribute declaration : structs) {
    auto entries = dyn_cast<DictionaryAttr>(declaration.getValue());
    if (!entries || !llvm::all_of(entries, isWellFormed))
      return mlir::emitError(location) << "malformed record of struct " << declaration.getName();
  }
  return success();
}

DictionaryAttr IRDeclarations::record(StringAttr symbol) const {
  DictionaryAttr found = structs && symbol ? structs.getAs<DictionaryAttr>(symbol) : nullptr;
  return found ? found : DictionaryAttr::get(module->getContext());
}

Param IRDeclarations::specialize(Param type, mlir::Attribute value) {
  Substitution substitute(builder);
  if (auto parameters = record(type.text()).getAs<Param>("parameters"))
    for (auto [reference, binding] : llvm::zip(parameters.operands(), type.operands()))
      substitute.bind(reference, binding);
  return substitute(dyn_cast_or_null<Param>(value));
}

Param IRDeclarations::entry(Param type, StringRef key) {
  return specialize(type, record(type.text()).get(key));
}

ArrayRef<Field> IRDeclarations::fields(Param type) {
  if (auto known = knownFields.find(type); known != knownFields.end())
    return known->second;
  std::vector<Field> result;
  if (auto items = record(type.text()).getAs<ArrayAttr>("fields"))
    for (DictionaryAttr item : items.getAsRange<DictionaryAttr>())
      for (mlir::NamedAttribute field : item)
        result.push_back({field.getName(), specialize(type, field.getValue())});
  return knownFields[type] = std::move(result);
}

LifecycleMember IRDeclarations::lifecycle(Param type, Lifecycle operation) {
  constexpr StringRef keys[] = {"copy", "move", "destroy"};
  return {entry(type, keys[static_cast<size_t>(operation)])};
}

Param IRDeclarations::lifecycleTrait(Lifecycle operation) {
  constexpr StringRef names[] = {"Copyable", "Movable", "Deinitable"};
  return builder.make(ParamKind::Trait, {}, {},
                      builder.text(names[static_cast<size_t>(operation)]));
}

StringRef IRDeclarations::linearMessage(Param type) {
  auto message = record(type.text()).getAs<StringAttr>("linear");
  return message ? message.getValue() : "";
}

Param IRDeclarations::conformance(Param type, Param trait) {
  if (trait == lifecycleTrait(Lifecycle::Destroy))
    return builder.boolean(!record(type.text()).contains("linear"));
  if (trait == lifecycleTrait(Lifecycle::Copy) || trait == lifecycleTrait(Lifecycle::Move))
    return builder.boolean(true);
  auto traits = record(type.text()).getAs<ArrayAttr>("traits");
  return builder.boolean(traits && llvm::is_contained(traits, trait.text()));
}

Param IRDeclarations::resolve(Param projection) {
  Param subject = projection.operand(0);
  auto members = record(subject.text()).getAs<DictionaryAttr>("members");
  if (!members || !projection.text())
    return {};
  return specialize(subject, members.get(projection.text()));
}

GeneratorOp IRDeclarations::generator(StringAttr symbol) {
  GeneratorOp found = generators.lookup(symbol);
  if (!found)
    mlir::emitError(module.getLoc()) << "there is no generator named " << symbol;
  return found;
}

std::string IRDeclarations::describe(Param value) {
  std::string text;
  llvm::raw_string_ostream out(text);
  if (value.is(ParamKind::Reference)) {
    out << value.text().getValue();
  } else if ((value.is(ParamKind::StructType) || value.is(ParamKind::Function)) && value.text()) {
    out << value.text().getValue();
    if (!value.operands().empty()) {
      out << '[';
      llvm::interleaveComma(value.operands(), out, [&](Param part) { out << describe(part); });
      out << ']';
    }
  } else if (std::optional<int64_t> integer = value.asInteger()) {
    out << *integer;
  } else {
    out << value;
    return StringRef(text).split('<').second.drop_back().str();
  }
  return text;
}

} // namespace fervor::kgen
