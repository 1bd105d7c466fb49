#include "tools/test/Counters.h"

#include "compiler/dialects/kgen/KGEN.h"
#include "compiler/dialects/pop/Atomics.h"
#include "compiler/driver/Process.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace fervor::test {

/// The mark's own location would not do: inlining may give it that of the call.
constexpr StringRef placeAttribute = "statement";

static mlir::IntegerAttr ordering(mlir::Builder &builder, pop::Ordering value) {
  return builder.getI64IntegerAttr(llvm::to_underlying(value));
}

void markStatement(mlir::OpBuilder &builder, Location location) {
  pop::AtomicFenceOp::create(builder, location, ordering(builder, pop::Ordering::Acquire))
      ->setDiscardableAttr(placeAttribute, mlir::LocationAttr(location));
}

static void emitIncrement(mlir::OpBuilder builder, Location location, uint64_t counter) {
  auto pointer = kgen::PointerType::get(builder.getContext(), 0);
  auto word = kgen::SimdType::get(builder.getContext(), 1, kgen::DType::Index);
  auto constant = [&](uint64_t value) {
    StringRef bytes(reinterpret_cast<const char *>(&value), sizeof value);
    return pop::ConstantOp::create(builder, location, word, builder.getStringAttr(bytes));
  };
  mlir::Value holder =
      kgen::AddressOfOp::create(builder, location, pointer, ("variable." + countersVariable).str());
  mlir::Value first = pop::LoadOp::create(builder, location, pointer, holder, nullptr);
  mlir::Value address = pop::OffsetOp::create(builder, location, pointer, first, constant(counter),
                                              mlir::TypeAttr::get(word));
  pop::AtomicUpdateOp::create(builder, location, word, constant(1), address,
                              builder.getStringAttr("add"),
                              ordering(builder, pop::Ordering::Relaxed));
}

static bool isInStandardLibrary(StringRef file) {
  while (!(file = llvm::sys::path::parent_path(file)).empty())
    if (llvm::sys::path::filename(file) == "std" &&
        llvm::sys::fs::exists(file + "/builtin/_hooks.mojo"))
      return true;
  return false;
}

LogicalResult insertCounters(mlir::ModuleOp module, StringRef executable) {
  DenseMap<mlir::Attribute, uint64_t> counters;
  std::string places;
  // The launcher has no file. It and `std`, which may come from source, run before the counters
  // exist.
  llvm::StringMap<bool> files;
  auto isCounted = [&](StringRef file) {
    auto [entry, isNew] = files.try_emplace(file);
    if (isNew)
      entry->second = llvm::sys::fs::exists(file) && !isInStandardLibrary(file);
    return entry->second;
  };
  module.walk([&](pop::AtomicFenceOp mark) {
    auto place = mark->getAttrOfType<mlir::FileLineColLoc>(placeAttribute);
    if (!place)
      return;
    if (StringRef file = place.getFilename(); isCounted(file)) {
      auto [entry, isNew] = counters.try_emplace(place, counters.size());
      if (isNew)
        places += (Twine(place.getLine()) + ":" + file).str() + '\0';
      emitIncrement(mlir::OpBuilder(mark), mark.getLoc(), entry->second);
    }
    mark.erase();
  });
  std::string zeros((counters.size() + 1) * sizeof(uint64_t), '\0');
  if (llvm::Error error = llvm::joinErrors(driver::writeFile(countersPath(executable), zeros),
                                           driver::writeFile(placesPath(executable), places)))
    return mlir::emitError(module.getLoc(), "cannot write " + llvm::toString(std::move(error)));
  return success();
}

} // namespace fervor::test
