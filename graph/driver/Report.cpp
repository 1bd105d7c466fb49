#include "graph/driver/Report.h"

#include "llvm/Support/FormatVariadic.h"

namespace fervor::graph {

namespace json = llvm::json;

static json::Value jsonOf(StringRef text) {
  return json::isUTF8(text) ? text.str() : json::fixUTF8(text);
}

static json::Value jsonOf(mlir::Attribute attribute) {
  if (auto text = dyn_cast<StringAttr>(attribute))
    return jsonOf(text.getValue());
  json::Array list;
  for (mlir::Attribute element : cast<mlir::ArrayAttr>(attribute))
    list.push_back(jsonOf(element));
  return list;
}

static void nameKernelsIn(Block &block, const std::string &prefix, json::Array &kernels) {
  unsigned count = 0;
  for (Operation &op : block) {
    auto about = op.getAttrOfType<mlir::DictionaryAttr>("about");
    if (!about)
      continue;
    std::string name = prefix + "kernel_" + std::to_string(count++);
    mlir::NamedAttrList facts(about);
    facts.set("name", StringAttr::get(op.getContext(), name));
    op.setAttr("about", facts.getDictionary(op.getContext()));
    json::Object entry;
    if (auto launch = dyn_cast<plan::LaunchOp>(op))
      entry["code"] = launch.getKernel().str();
    for (mlir::NamedAttribute fact : facts)
      entry[fact.getName().getValue()] = jsonOf(fact.getValue());
    kernels.push_back(std::move(entry));
    for (mlir::Region &body : op.getRegions())
      nameKernelsIn(body.front(),
                    isa<plan::LoopOp>(op)
                        ? name + "."
                        : llvm::formatv("{0}.case_{1}.", name, body.getRegionNumber()).str(),
                    kernels);
  }
}

json::Array nameKernels(plan::ProgramOp program) {
  json::Array kernels;
  nameKernelsIn(*program.getBody(), "", kernels);
  return kernels;
}

std::string writeReport(plan::ProgramOp program, json::Array kernels,
                        ArrayRef<std::string> dependencies) {
  json::Array launches, paths;
  for (plan::LaunchOp launch : program.getOps<plan::LaunchOp>()) {
    mlir::Attribute parts = launch.getAbout().get("parts");
    launches.push_back(parts ? jsonOf(parts) : json::Array{jsonOf(launch.getAbout().get("name"))});
  }
  for (StringRef path : dependencies)
    paths.push_back(jsonOf(path));
  return llvm::formatv("{0}", json::Value(json::Object{{"kernels", std::move(kernels)},
                                                       {"launches", std::move(launches)},
                                                       {"arena_bytes", program.getArena()->str()},
                                                       {"dependencies", std::move(paths)}}));
}

} // namespace fervor::graph
