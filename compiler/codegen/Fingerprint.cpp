#include "compiler/codegen/Fingerprint.h"

#include "support/Digest.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

namespace fervor::codegen {

Fingerprinter::Fingerprinter(StringRef compilerIdentity, const Options &options) {
  const Target &target = options.target;
  settings = llvm::xxh3_64bits(
      llvm::formatv("unit {0} {1} {2} {3} {4} {5} {6} {7} {8} {9}", compilerIdentity, target.triple,
                    target.cpu, target.features, target.simdBitWidth, options.optimizationLevel,
                    options.contractFloats, options.maxOptimizedSize, options.verify,
                    options.recyclesMemory)
          .str());
}

static std::string textOf(mlir::Attribute attribute) {
  // Printing is slow, and these are most of the attributes.
  if (auto text = dyn_cast<StringAttr>(attribute))
    return ("\"" + text.getValue()).str();
  if (auto symbol = dyn_cast<mlir::FlatSymbolRefAttr>(attribute))
    return ("@" + symbol.getValue()).str();
  return llvm::formatv("{0}", attribute);
}
static std::string textOf(mlir::Type type) { return llvm::formatv("{0}", type); }

template <typename Uniqued>
void Fingerprinter::addUniqued(Uniqued item) {
  auto [known, isNew] = digests.try_emplace(item.getAsOpaquePointer());
  if (isNew)
    known->second = llvm::xxh3_64bits(textOf(item));
  words.push_back(known->second);
}

void Fingerprinter::add(mlir::Block &block) {
  words.push_back(block.getNumArguments());
  for (mlir::Value argument : block.getArguments()) {
    numbers.try_emplace(argument, numbers.size());
    addUniqued(argument.getType());
  }
  for (mlir::Operation &op : block)
    add(&op, /*withRegions=*/true);
}

void Fingerprinter::add(mlir::Operation *op, bool withRegions) {
  mlir::NamedAttrList attributes(op->getRawDictionaryAttrs());
  op->getName().populateInherentAttrs(op, attributes);
  addUniqued<mlir::Attribute>(op->getName().getIdentifier());
  words.insert(words.end(), {attributes.getAttrs().size(), op->getNumOperands(),
                             op->getNumResults(), op->getNumRegions()});
  for (mlir::NamedAttribute attribute : attributes) {
    // The text of a position changes with every line added above it, and only its unit holds it.
    if (!withRegions && isa<kgen::GlobalOp>(op) && attribute.getName() != "sym_name" &&
        attribute.getName() != "writable" && attribute.getName() != "alignment")
      continue;
    addUniqued<mlir::Attribute>(attribute.getName());
    addUniqued(attribute.getValue());
  }
  for (mlir::Value operand : op->getOperands())
    words.push_back(numbers.at(operand));
  for (mlir::Value result : op->getResults()) {
    numbers.try_emplace(result, numbers.size());
    addUniqued(result.getType());
  }
  for (mlir::Region &region : op->getRegions())
    if (withRegions && !region.empty())
      add(region.front());
}

std::string Fingerprinter::keyOf(const Unit &unit) {
  words.assign(1, settings);
  for (auto [op, role] : unit.symbols) {
    numbers.clear();
    words.push_back(static_cast<uint64_t>(role));
    add(op, /*withRegions=*/role != Role::Declared);
  }
  return digestOf({reinterpret_cast<const char *>(words.data()), words.size() * sizeof(uint64_t)});
}

} // namespace fervor::codegen
