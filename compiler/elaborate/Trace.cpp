#include "compiler/elaborate/Trace.h"

#include "compiler/dialects/kgen/Symbols.h"

namespace fervor::elaborate {

using kgen::Param;

/// How many links are shown at each end of a long chain.
static constexpr unsigned shownSites = 12;
static constexpr int maxPrintedNodes = 2000;

static bool fits(Param value, int &budget) {
  budget -= 1 + static_cast<int>(
                    value.text() ? std::min<size_t>(value.text().size() / 64, INT16_MAX) : 0);
  return budget >= 0 &&
         llvm::all_of(value.operands(), [&](Param operand) { return fits(operand, budget); });
}

bool isPrintable(Param value) {
  int budget = maxPrintedNodes;
  return fits(value, budget);
}

Trace::Trace(kgen::Params &params, const Options &options)
    : location(mlir::UnknownLoc::get(params.context)), params(params), options(options),
      handler(params.context, [this](mlir::Diagnostic &diagnostic) {
        if (diagnostic.getSeverity() == mlir::DiagnosticSeverity::Error)
          attachChain(diagnostic);
        // The handlers that were there before this one show it.
        return failure();
      }) {}

/// What starts `main` is the same in every program, so the chain ends there.
static bool isMain(Param subject) {
  return subject.is(kgen::ParamKind::Function) && subject.text() &&
         subject.text().getValue().starts_with("$") &&
         subject.text().getValue().split("::").second == "main";
}

void Trace::attachChain(mlir::Diagnostic &diagnostic) {
  for (const Site *link = site; link && !isMain(link->subject); link = link->outer) {
    bool isShown = site->depth - link->depth < shownSites || link->depth <= shownSites;
    if (!isShown && link->depth == shownSites + 1)
      diagnostic.attachNote(link->location)
          << site->depth - 2 * shownSites << " instantiations in between are not shown";
    else if (isShown && !isa<mlir::UnknownLoc>(link->location))
      diagnostic.attachNote(link->location) << describe(link->subject) << " is instantiated here";
  }
}

std::string Trace::describe(Param value) {
  if (isPrintable(value))
    return "'" + params.declarations.describe(value) + "'";
  bool isNamed = value.is(kgen::ParamKind::StructType) || value.is(kgen::ParamKind::Function);
  return isNamed && value.text() ? ("'" + kgen::baseName(value.text()) + "[...]'").str() : "'...'";
}

const Site *Trace::extend(Param subject) {
  unsigned depth = site ? site->depth + 1 : 1;
  if (depth > options.maxInstantiationDepth) {
    (void)reportDepthLimit("instantiating " + describe(subject));
    return nullptr;
  }
  if (failed(charge(sizeof(Site))))
    return nullptr;
  return new (sites) Site{subject, location, site, depth};
}

LogicalResult Trace::reportDepthLimit(const Twine &what) {
  if (std::exchange(limitWasHit, true))
    return failure();
  return error() << what << " passes the instantiation depth limit of "
                 << options.maxInstantiationDepth
                 << "; if the recursion is meant to end, use --max-instantiation-depth to raise it";
}

LogicalResult Trace::reportMemoryLimit() {
  if (std::exchange(limitWasHit, true))
    return failure();
  return error() << "instantiating and unrolling need more than " << options.maxComptimeMemory
                 << " bytes of memory; use --max-comptime-memory to raise the limit, or check for "
                    "recursion that --max-instantiation-depth does not stop in time";
}

} // namespace fervor::elaborate
