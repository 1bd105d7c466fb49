// Where the elaborator is, how it got there, and how much it has built.
#pragma once

#include "compiler/elaborate/Elaborate.h"
#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/Allocator.h"

namespace fervor::elaborate {

/// A link in a chain of instantiations: `subject` is needed at `location`.
struct Site {
  kgen::Param subject;
  Location location;
  const Site *outer;
  unsigned depth;
};

/// While it lives, each error in the context gets a note for each link of the current chain.
class Trace {
public:
  Trace(kgen::Params &params, const Options &options);

  Location location;
  const Site *site = nullptr;

  /// Puts both back as they were, when it goes out of scope.
  class Saved {
  public:
    explicit Saved(Trace &trace) : trace(trace), location(trace.location), site(trace.site) {}
    ~Saved() {
      trace.location = location;
      trace.site = site;
    }

  private:
    Trace &trace;
    Location location;
    const Site *site;
  };

  /// A new link from the current position. Null if the chain gets too long.
  const Site *extend(kgen::Param subject);
  /// Counts memory that elaboration takes, which a small program can make grow without bound.
  LogicalResult charge(uint64_t bytes) {
    memoryUsed += bytes;
    return memoryUsed <= options.maxComptimeMemory ? success() : reportMemoryLimit();
  }

  mlir::InFlightDiagnostic error() { return mlir::emitError(location); }
  LogicalResult reportDepthLimit(const Twine &what);
  bool hitLimit() const { return limitWasHit; }
  /// In quotes, and cut short if it is huge.
  std::string describe(kgen::Param value);

private:
  LogicalResult reportMemoryLimit();
  void attachChain(mlir::Diagnostic &diagnostic);

  kgen::Params &params;
  const Options &options;
  llvm::BumpPtrAllocator sites;
  uint64_t memoryUsed = 0;
  bool limitWasHit = false;
  mlir::ScopedDiagnosticHandler handler;
};

/// Whether `value` is small even when each shared node is written out wherever it is used.
bool isPrintable(kgen::Param value);

} // namespace fervor::elaborate
