#include "graph/glue/MojoText.h"

#include "graph/dialects/mo/KernelStructure.h"
#include "llvm/Support/ConvertUTF.h"

#include <charconv>

namespace fervor::graph {

using llvm::formatv;

Glue MojoText::finish() {
  std::string imports = "from tensor_kernels import functions as f, loops\n"
                        "from tensor_kernels.lanes import Lanes, Mask, ONE\n"
                        "from tensor_kernels.launch import Launch\n";
  if (usesMatmul)
    imports += "from tensor_kernels.matmul import Block, Operand, Result, matmul\n";
  if (usesTiles)
    imports += "from tensor_kernels import tiles\n";
  if (usesRoutines)
    imports += "from tensor_kernels import routines\n"
               "from tensor_kernels.launch import Address\n";
  if (usesDevice)
    imports += "from tensor_kernels.device import faults\n"
               "from tensor_kernels.device.grid import Grid, quotient, thread_number\n"
               "from tensor_kernels.device.matmul import Tiles\n"
               "from tensor_kernels.device.teams import Team, Teams\n";
  if (!glue.structs.empty())
    imports += "from runtime.asyncrt import DeviceContextPtr\n"
               "from tensor import InputTensor, OutputTensor, ports\n";
  glue.text.insert(0, imports);
  return std::move(glue);
}

void MojoText::block(const Twine &header, function_ref<void()> body) {
  line("{0}:", header.str());
  ++depth;
  size_t before = glue.text.size();
  body();
  if (glue.text.size() == before)
    line("pass");
  --depth;
}

std::string spellDType(Type element) { return "DType." + mo::elementName(element); }

std::string spellVector(Type element, StringRef width) {
  return formatv("SIMD[{0}, {1}]", spellDType(element), width);
}

static std::string spellReal(double value) {
  if (std::isnan(value))
    return "(0.0 / 0.0)";
  if (std::isinf(value))
    return value > 0 ? "(1.0 / 0.0)" : "(-1.0 / 0.0)";
  std::array<char, 32> digits{};
  std::to_chars(digits.begin(), digits.end() - 1, value, std::chars_format::scientific);
  return digits.data();
}

static std::string spellLiteral(mlir::TypedAttr value) {
  if (auto real = dyn_cast<mlir::FloatAttr>(value))
    return spellReal(real.getValueAsDouble());
  APInt bits = cast<mlir::IntegerAttr>(value).getValue();
  if (mo::isBool(value.getType()))
    return bits.isZero() ? "False" : "True";
  return llvm::toString(bits, 10, !value.getType().isUnsignedInteger());
}

std::string spellNumber(mlir::TypedAttr value, StringRef width) {
  return formatv("{0}({1}{2})", spellVector(mo::computedAs(value.getType()), width),
                 mo::isBool(value.getType()) ? "fill=" : "", spellLiteral(value));
}

std::string spellIndex(const Expr &expr) { return expr.str({.quotient = "//"}); }

static std::string spellString(StringRef text) {
  std::wstring characters;
  llvm::ConvertUTF8toWide(text, characters);
  std::string literal = "\"";
  for (wchar_t character : characters)
    literal += character < 0x80 && llvm::isAlnum(static_cast<char>(character))
                   ? std::string(1, static_cast<char>(character))
                   : "\\U" + llvm::utohexstr(character, /*LowerCase=*/true, /*Width=*/8);
  return literal + "\"";
}

/// The names are those that the kernel itself declares.
static std::string spellParameters(mlir::DictionaryAttr parameters) {
  auto bindings = llvm::map_to_vector(parameters, [](mlir::NamedAttribute entry) -> std::string {
    mlir::Attribute value = entry.getValue();
    return formatv("`{0}`={1}", entry.getName().getValue(),
                   isa<StringAttr>(value)       ? spellString(cast<StringAttr>(value))
                   : isa<mlir::TypeAttr>(value) ? spellDType(cast<mlir::TypeAttr>(value).getValue())
                                                : spellLiteral(cast<mlir::TypedAttr>(value)));
  });
  return bindings.empty() ? "" : "[" + llvm::join(bindings, ", ") + "]";
}

std::string tensorValue(bool isResult, TensorType type, StringRef port, StringRef place) {
  return formatv("{0}Tensor[{1}, {2}, _port={3}]({4}, ports.extents[{2}]({5}))",
                 isResult ? "Output" : "Input", spellDType(type.getElement()), type.rank(), port,
                 place, llvm::join(llvm::map_range(type.getShape(), spellIndex), ", "));
}

std::string MojoText::kernelName(mlir::DictionaryAttr structure) {
  if (!llvm::is_contained(glue.structs, structure))
    glue.structs.push_back(structure);
  return formatv("Kernel{0}{1}", llvm::find(glue.structs, structure) - glue.structs.begin(),
                 spellParameters(mo::KernelStructure::read(structure).structParameters));
}

void MojoText::callKernel(mlir::DictionaryAttr attribute, ArrayRef<std::string> tensors) {
  auto structure = mo::KernelStructure::read(attribute);
  auto call = [&] {
    line("{0}.execute{1}({2}{3})", kernelName(attribute),
         spellParameters(structure.executeParameters), llvm::join(tensors, ", "),
         structure.takesContext ? ", DeviceContextPtr(launch)" : "");
  };
  if (!structure.raises)
    return call();
  block("try", call);
  block("except error", [&] { line("launch.fail_with(error^)"); });
}

} // namespace fervor::graph
