#include "graph/dialects/mo/KernelStructure.h"

#include "graph/dialects/mo/Functions.h"
#include "llvm/Support/JSON.h"

namespace fervor::mo {

static constexpr StringRef accessNames[] = {"pointer", "load", "repeated"};
static constexpr StringRef placementNames[] = {"host", "threads", "stages", "enqueues"};

KernelStructure KernelStructure::read(mlir::DictionaryAttr attribute) {
  mlir::Builder builder(attribute.getContext());
  auto entry = [&]<typename T>(StringRef name, T fallback) {
    T found = attribute.getAs<T>(name);
    return found ? found : fallback;
  };
  KernelStructure structure{entry("path", builder.getStringAttr("")),
                            entry("symbol", builder.getStringAttr("")),
                            entry("struct_parameters", builder.getDictionaryAttr({})),
                            entry("execute_parameters", builder.getDictionaryAttr({}))};
  for (mlir::Attribute input : entry("inputs", builder.getArrayAttr({}))) {
    auto name = dyn_cast<StringAttr>(input);
    const StringRef *found = llvm::find(accessNames, name ? name.getValue() : "");
    structure.inputs.push_back(found == std::end(accessNames) ? Access::Pointer
                                                              : Access(found - accessNames));
  }
  structure.takesContext = attribute.contains("context");
  structure.raises = attribute.contains("raises");
  structure.takesEpilogue = attribute.contains("epilogue");
  structure.updatesInput = attribute.contains("updates");
  structure.isElementwise = attribute.contains("elementwise");
  const StringRef *placement =
      llvm::find(placementNames, entry("placement", builder.getStringAttr("")).getValue());
  if (placement != std::end(placementNames))
    structure.placement = Placement(placement - placementNames);
  return structure;
}

std::pair<StringRef, StringRef> KernelStructure::locate(mlir::DictionaryAttr attribute) {
  auto text = [&](StringRef name) {
    auto found = attribute.getAs<StringAttr>(name);
    return found ? found.getValue() : "";
  };
  return {text("path"), text("symbol")};
}

mlir::DictionaryAttr KernelStructure::write() const {
  mlir::Builder builder(symbol.getContext());
  mlir::NamedAttrList entries;
  auto addIf = [&](bool isNeeded, StringRef name, mlir::Attribute value) {
    if (isNeeded)
      entries.append(name, value);
  };
  entries.append("symbol", symbol);
  entries.append("inputs", builder.getStrArrayAttr(llvm::map_to_vector(inputs, [](Access access) {
    return accessNames[static_cast<int>(access)];
  })));
  addIf(path && !path.empty(), "path", path);
  addIf(structParameters && !structParameters.empty(), "struct_parameters", structParameters);
  addIf(executeParameters && !executeParameters.empty(), "execute_parameters", executeParameters);
  addIf(takesContext, "context", builder.getUnitAttr());
  addIf(raises, "raises", builder.getUnitAttr());
  addIf(takesEpilogue, "epilogue", builder.getUnitAttr());
  addIf(updatesInput, "updates", builder.getUnitAttr());
  addIf(isElementwise, "elementwise", builder.getUnitAttr());
  addIf(placement != Placement::Host, "placement",
        builder.getStringAttr(placementNames[static_cast<int>(placement)]));
  return entries.getDictionary(builder.getContext());
}

bool isParameterValue(mlir::Attribute value) {
  if (auto type = dyn_cast<mlir::TypeAttr>(value))
    return isElement(type.getValue());
  if (auto text = dyn_cast<StringAttr>(value))
    return llvm::json::isUTF8(text);
  return isa<mlir::IntegerAttr, mlir::FloatAttr>(value);
}

} // namespace fervor::mo
