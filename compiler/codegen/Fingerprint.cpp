#include "compiler/codegen/Fingerprint.h"

#include "compiler/dialects/kgen/DebugInfo.h"
#include "support/Digest.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

namespace fervor::codegen {

Fingerprinter::Fingerprinter(StringRef compilerIdentity, const Options &options) {
  const Target &target = options.target;
  settings = llvm::xxh3_64bits(
      llvm::formatv("unit {0} {1} {2} {3} {4} {5} {6} {7} {8} {9} {10} {11}", compilerIdentity,
                    target.triple, target.cpu, target.features, target.simdBitWidth,
                    options.optimizationLevel, options.contractFloats, options.maxOptimizedSize,
                    options.verify, options.recyclesMemory, options.hasUnwindTables,
                    options.sanitizesAddresses)
          .str());
}

static std::string textOf(mlir::Attribute attribute) {
  // Printing is slow, and these are most of the attributes.
  if (auto text = dyn_cast<StringAttr>(attribute))
    return ("\"" + text.getValue()).str();
  if (auto symbol = dyn_cast<mlir::FlatSymbolRefAttr>(attribute))
    return ("@" + symbol.getValue()).str();
  if (auto position = dyn_cast<mlir::FileLineColLoc>(attribute))
    return (position.getFilename().getValue() + ":" + Twine(position.getLine()) + ":" +
            Twine(position.getColumn()))
        .str();
  return llvm::formatv("{0}", attribute);
}
static std::string textOf(mlir::Type type) { return llvm::formatv("{0}", type); }

static ArrayRef<uint8_t> bytesOf(ArrayRef<uint64_t> words) {
  return {reinterpret_cast<const uint8_t *>(words.data()), words.size() * sizeof(uint64_t)};
}

/// Debug records share their parts, and would be very long as text.
static bool isMadeOfAttributes(mlir::Attribute attribute) {
  return isa<mlir::ArrayAttr, mlir::FusedLoc, mlir::CallSiteLoc>(attribute);
}
static bool isMadeOfAttributes(mlir::Type) { return false; }

template <typename Uniqued>
void Fingerprinter::addUniqued(Uniqued item) {
  if (auto known = digests.find(item.getAsOpaquePointer()); known != digests.end())
    return words.push_back(known->second);
  uint64_t digest = 0;
  if (isMadeOfAttributes(item)) {
    size_t start = words.size();
    item.walkImmediateSubElements([&](mlir::Attribute part) { addUniqued(part); },
                                  [&](mlir::Type part) { addUniqued(part); });
    digest = llvm::xxh3_64bits(bytesOf(ArrayRef(words).drop_front(start)));
    words.resize(start);
  } else {
    digest = llvm::xxh3_64bits(textOf(item));
  }
  words.push_back(digests[item.getAsOpaquePointer()] = digest);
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
  if (withRegions && kgen::scopeOf(op->getLoc()))
    addUniqued<mlir::Attribute>(mlir::LocationAttr(op->getLoc()));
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
  return digestOf(llvm::toStringRef(bytesOf(words)));
}

} // namespace fervor::codegen
