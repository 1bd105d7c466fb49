#include "graph/driver/Inspect.h"

#include "compiler/driver/Process.h"
#include "runtime/executor/Plan.h"
#include "runtime/model/Description.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Unicode.h"

namespace fervor::graph {
namespace {

using driver::exitWithError;
using runtime::ModelDescription;
namespace json = llvm::json;

constexpr StringRef usage = R"(Usage: fervor inspect MODEL

Shows the inputs, the outputs and the kernels of a saved model, without running any of its code.
)";

/// A name from a model must not be able to control the terminal.
std::string shown(StringRef text) {
  if (llvm::sys::unicode::columnWidthUTF8(text) >= 0)
    return text.str();
  std::string escaped;
  llvm::raw_string_ostream(escaped).write_escaped(text, /*UseHexEscapes=*/true);
  return escaped;
}

void printPort(StringRef name, runtime::ElementType element, ArrayRef<std::string> shape) {
  llvm::outs() << "  " << shown(name) << ": " << runtime::nameOf(element) << "["
               << shown(llvm::join(shape, ", ")) << "]\n";
}

std::string joined(const json::Object &kernel, StringRef key) {
  SmallVector<StringRef> texts;
  if (const json::Array *items = kernel.getArray(key))
    for (const json::Value &item : *items)
      texts.push_back(item.getAsString().value_or(""));
  return shown(llvm::join(texts, ", "));
}

void printKernels(const runtime::Plan &plan) {
  std::optional<json::Value> report = llvm::expectedToOptional(json::parse(plan.report));
  const json::Object *facts = report ? report->getAsObject() : nullptr;
  const json::Array *kernels = facts ? facts->getArray("kernels") : nullptr;
  if (!kernels)
    return;
  for (const json::Value &entry : *kernels)
    if (const json::Object *kernel = entry.getAsObject()) {
      std::string operations = joined(*kernel, "operations");
      llvm::outs() << "  " << shown(kernel->getString("name").value_or("")) << " ("
                   << shown(kernel->getString("kind").value_or("")) << ") -> "
                   << joined(*kernel, "results") << (operations.empty() ? "" : ": ") << operations
                   << "\n";
    }
}

void printModel(const runtime::ModelFile &file, StringRef path) {
  const ModelDescription &model = file.description;
  llvm::outs() << "inputs:\n";
  for (const ModelDescription::Input &input : model.inputs)
    printPort(input.name, input.element, llvm::map_to_vector(input.shape, [&](int64_t size) {
                return size >= 0 ? std::to_string(size) : model.symbols[~size];
              }));
  llvm::outs() << "outputs:\n";
  for (const ModelDescription::Output &output : model.outputs)
    printPort(output.name, output.element, output.shape);
  size_t bytes = 0, number = 0;
  for (std::string_view weight : file.weights)
    bytes += weight.size();
  llvm::outs() << "weights: " << file.weights.size() << " tensors, " << bytes << " bytes\n";
  for (const ModelDescription::Stage &stage : model.stages) {
    if (stage.plan.empty())
      continue;
    std::string error;
    std::optional<runtime::Plan> plan = runtime::readPlan(stage.plan, error);
    if (!plan)
      exitWithError("cannot load the model '" + path + "': " + error);
    llvm::outs() << "plan " << number++ << ": " << plan->launches.size() << " launches, "
                 << plan->code.size() << " bytes of code\n";
    llvm::SetVector<StringRef> conditions;
    for (const runtime::Plan::Requirement &requirement : plan->requirements)
      if (StringRef message = requirement.message; message.consume_front("the model was compiled "))
        conditions.insert(message);
    for (StringRef condition : conditions)
      llvm::outs() << "  compiled " << shown(condition) << "\n";
    printKernels(*plan);
  }
}

} // namespace

void runInspectCommand(ArrayRef<char *> commandLine) {
  driver::chooseColors(std::nullopt);
  StringRef path = commandLine.back();
  if (path == "--help" || path == "-h") {
    llvm::outs() << usage;
    driver::exitAtOnce(0);
  }
  if (commandLine.size() != 3)
    exitWithError("'fervor inspect' takes one saved model");
  runtime::Result<runtime::Mapping> content = runtime::mapModelFile(path.str());
  runtime::Result<runtime::ModelFile> file =
      content ? runtime::readModel(content->bytes) : content.status();
  if (!file)
    exitWithError("cannot load the model '" + path + "': " + file.status().message);
  printModel(*file, path);
  driver::exitAtOnce(0);
}

} // namespace fervor::graph
