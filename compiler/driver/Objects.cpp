#include "compiler/driver/Objects.h"

#include "compiler/codegen/BackEnd.h"
#include "compiler/codegen/Fingerprint.h"
#include "compiler/driver/Parallel.h"
#include "runtime/core/DiskCache.h"
#include "support/Timing.h"

#include <atomic>

namespace fervor::driver {

FailureOr<std::vector<Object>> makeObjects(mlir::ModuleOp module, const codegen::Options &options,
                                           const ObjectSettings &settings) {
  TimeScope time("dividing and caching");
  std::vector<codegen::Unit> units = codegen::divideIntoUnits(module, options);
  // With the heaviest first, the threads finish together.
  llvm::sort(units, [](auto &left, auto &right) { return left.weight > right.weight; });
  codegen::prepareForBackEnds(*module.getContext());

  std::vector<Object> objects(units.size());
  std::atomic<size_t> next = 0;
  std::atomic<bool> hasFailed = false;
  bool usesCache = !settings.compilerIdentity.empty();
  runOnThreads(*module.getContext(), threadsFor(units.size(), settings.threads), [&] {
    codegen::Fingerprinter fingerprinter(settings.compilerIdentity, options);
    codegen::BackEnd backEnd(options);
    for (size_t index = 0; !hasFailed && (index = next++) < units.size();) {
      auto &[key, code] = objects[index];
      if (usesCache) {
        key = fingerprinter.keyOf(units[index]);
        if (std::optional<std::string> stored = runtime::readCacheEntry(key)) {
          code = std::move(*stored);
          continue;
        }
      }
      llvm::SmallString<0> compiled;
      if (failed(backEnd.compile(units[index], codegen::CodeKind::Object, compiled))) {
        hasFailed = true;
        return;
      }
      code = compiled.str();
      if (usesCache)
        runtime::writeCacheEntry(key, code);
    }
  });
  if (hasFailed)
    return failure();
  return objects;
}

} // namespace fervor::driver
