#include "compiler/codegen/Units.h"

#include "compiler/dialects/hlcf/HLCF.h"
#include "compiler/dialects/kgen/DebugInfo.h"
#include "compiler/dialects/kgen/Marks.h"
#include "compiler/dialects/pop/POP.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/xxhash.h"

#include <deque>

namespace fervor::codegen {
namespace {

using mlir::Operation;

/// The first is copied to every unit that calls it. The second, which is about the most that LLVM
/// inlines at each of several calls, is copied only where it may end up in a loop.
constexpr uint64_t largestSmall = 24, largestMedium = 80;
constexpr uint64_t callWeight = 4;
/// A program that would make fewer units gains more from being optimised whole.
constexpr uint64_t fewestUnits = 4;
constexpr uint64_t largestMergedBytes = 1024;

struct Symbol {
  struct Reference {
    Symbol *target;
    bool isInLoop;
  };

  Operation *op;
  StringRef name;
  SmallVector<Reference, 0> references;
  unsigned uses = 0;
  bool hasIdentity = false;
  /// With that of what is likely to be inlined into it.
  uint64_t weight = 0;
  /// The part of the weight that leads only to an abort, which an inliner hardly counts.
  uint64_t coldWeight = 0;
  enum class Home : uint8_t { Unvisited, Own, EveryUser, OnlyCaller, Data } home = Home::Unvisited;
  bool isMedium = false;
  bool isNamedElsewhere = false;

  bool isCopiedFor(bool mayBeInLoop) const {
    return home == Home::EveryUser || (home == Home::Own && isMedium && mayBeInLoop);
  }
  kgen::FuncOp function() const { return dyn_cast<kgen::FuncOp>(op); }
  bool canInline() const {
    kgen::FuncOp source = function();
    return source && !hasIdentity && !source.getBody().empty() && !source.getNoReturn() &&
           source.getInlineLevel() != static_cast<uint64_t>(kgen::InlineLevel::Never);
  }
};
using Home = Symbol::Home;

/// Decides which functions travel with their callers, so that LLVM can still inline them.
class SymbolGraph {
public:
  SymbolGraph(mlir::ModuleOp module, uint64_t unitWeight, bool inlines)
      : unitWeight(unitWeight), inlines(inlines) {
    for (Operation &op : *module.getBody())
      if (StringAttr name = nameOf(&op))
        byName[name] = &symbols.emplace_back(Symbol{&op, name.getValue()});
    for (Symbol &symbol : symbols)
      read(symbol);
    for (Symbol &symbol : symbols)
      place(symbol);
  }

  std::deque<Symbol> symbols;

private:
  static StringAttr nameOf(Operation *op) {
    if (auto global = dyn_cast<kgen::GlobalOp>(op))
      return global.getSymNameAttr();
    auto function = dyn_cast<kgen::FuncOp>(op);
    return function ? function.getSymNameAttr() : nullptr;
  }

  Symbol &refer(Symbol &from, mlir::FlatSymbolRefAttr name, bool isInLoop) {
    Symbol *target = byName.at(name.getAttr());
    from.references.push_back({target, isInLoop});
    ++target->uses;
    return *target;
  }

  void read(Symbol &symbol) {
    if (kgen::FuncOp function = symbol.function()) {
      symbol.hasIdentity |= function.getExported();
      for (mlir::Block &body : function.getBody())
        read(symbol, body, /*isInLoop=*/false, /*isCold=*/false);
    } else if (auto targets = cast<kgen::GlobalOp>(symbol.op).getPointerTargetsAttr()) {
      for (auto target : targets.getAsRange<mlir::FlatSymbolRefAttr>())
        refer(symbol, target, false).hasIdentity = true;
    }
  }

  void read(Symbol &symbol, mlir::Block &block, bool isInLoop, bool isCold) {
    isCold |= isa<hlcf::UnreachableOp>(block.back()) && isa<hlcf::IfOp>(block.getParentOp());
    for (Operation &op : block) {
      uint64_t weight = 1;
      if (auto call = dyn_cast<kgen::CallOp>(op)) {
        refer(symbol, call.getCalleeAttr(), isInLoop);
        weight = callWeight;
      } else if (auto address = dyn_cast<kgen::AddressOfOp>(op)) {
        refer(symbol, address.getSymbolAttr(), isInLoop).hasIdentity = true;
        continue;
      } else if (isa<pop::ConstantOp, pop::StackAllocationOp, kgen::UndefOp, kgen::StructCreateOp,
                     kgen::StructExtractOp, kgen::StructAddressOp, hlcf::YieldOp>(op) ||
                 kgen::isVariableMark(&op)) {
        continue;
      }
      symbol.weight += weight;
      symbol.coldWeight += isCold ? weight : 0;
      for (mlir::Region &region : op.getRegions())
        read(symbol, region.front(), isInLoop || isa<hlcf::LoopOp, hlcf::ForOp>(op), isCold);
    }
  }

  static Home homeOf(kgen::GlobalOp global) {
    bool isPlain = !global.getWritable() && !global.getPointerTargets() &&
                   !global->hasAttr(kgen::positionMark) && global.getSize() <= largestMergedBytes;
    return isPlain || global.getExternal() ? Home::EveryUser : Home::Data;
  }

  void place(Symbol &symbol) {
    if (symbol.home != Home::Unvisited)
      return;
    if (!symbol.function()) {
      symbol.home = homeOf(cast<kgen::GlobalOp>(symbol.op));
      return;
    }
    symbol.home = symbol.function().getBody().empty() ? Home::EveryUser : Home::Own;
    for (auto [target, isInLoop] : symbol.references) {
      place(*target);
      if (target->isCopiedFor(isInLoop) && target->weight > callWeight) {
        symbol.weight += target->weight - callWeight;
        symbol.coldWeight += std::min(target->coldWeight, target->weight - callWeight);
      }
    }
    if (!inlines)
      return;
    uint64_t hotWeight = symbol.canInline() ? symbol.weight - symbol.coldWeight : UINT64_MAX;
    if (hotWeight <= largestSmall)
      symbol.home = Home::EveryUser;
    else if (hotWeight <= largestMedium)
      symbol.isMedium = true;
    else
      adoptCallees(symbol);
  }

  /// Those outside loops come all or not at all, so that one of them growing moves no other.
  void adoptCallees(Symbol &caller) const {
    auto isCandidate = [&](const Symbol &callee) {
      return &callee != &caller && callee.home == Home::Own && !callee.isMedium &&
             callee.uses == 1 && callee.canInline();
    };
    uint64_t total = caller.weight;
    for (auto [callee, isInLoop] : caller.references)
      total += isCandidate(*callee) ? callee->weight : 0;
    for (auto [callee, isInLoop] : caller.references)
      if (isCandidate(*callee) &&
          (total <= unitWeight || (isInLoop && callee->weight <= unitWeight / 4))) {
        callee->home = Home::OnlyCaller;
        caller.weight += callee->weight;
      }
  }

  uint64_t unitWeight;
  bool inlines;
  DenseMap<StringAttr, Symbol *> byName;
};

/// Neighbours by name use the same small functions. Where a run ends depends on the name of its
/// last function, so that runs after a changed one soon fall back into step.
std::vector<SmallVector<Symbol *>> cutIntoRuns(SmallVector<Symbol *> roots, uint64_t unitWeight) {
  llvm::sort(roots, [](Symbol *left, Symbol *right) { return left->name < right->name; });
  std::vector<SmallVector<Symbol *>> runs;
  uint64_t weight = 0;
  for (Symbol *root : roots) {
    if (weight == 0 || root->weight > unitWeight) {
      runs.emplace_back();
      weight = 0;
    }
    runs.back().push_back(root);
    weight += std::max<uint64_t>(root->weight, 1);
    bool isBoundary = llvm::xxh3_64bits(root->name) % (unitWeight / 2 + 1) < root->weight;
    if (weight >= 2 * unitWeight || (weight >= unitWeight / 2 && isBoundary))
      weight = 0;
  }
  return runs;
}

/// Visits what the unit of `roots` defines, once each, and then what it only names.
void walkUnit(ArrayRef<Symbol *> roots, function_ref<void(Symbol &, bool isDefined)> visit) {
  // A function is read again if it turns out that it may be in a loop.
  llvm::MapVector<Symbol *, bool> defined;
  llvm::SetVector<Symbol *> named;
  SmallVector<std::pair<Symbol *, bool>> pending;
  auto define = [&](Symbol *symbol, bool mayBeInLoop) {
    auto [entry, isNew] = defined.try_emplace(symbol, mayBeInLoop);
    if (isNew || (mayBeInLoop && !std::exchange(entry->second, true)))
      pending.emplace_back(symbol, mayBeInLoop);
  };
  for (Symbol *root : roots)
    define(root, false);
  while (!pending.empty()) {
    auto [user, userMayBeInLoop] = pending.pop_back_val();
    for (auto [target, isInLoop] : user->references) {
      bool mayBeInLoop = isInLoop || userMayBeInLoop;
      if (target->home == Home::OnlyCaller || target->isCopiedFor(mayBeInLoop))
        define(target, mayBeInLoop);
      else
        named.insert(target);
    }
  }
  for (Symbol *symbol : llvm::make_first_range(defined))
    visit(*symbol, true);
  for (Symbol *symbol : named)
    if (!defined.contains(symbol))
      visit(*symbol, false);
}

/// Those that some unit will name without copying them.
SmallVector<Symbol *> symbolsWithHomes(SymbolGraph &graph) {
  llvm::SetVector<Symbol *> homes;
  for (Symbol &symbol : graph.symbols)
    if (symbol.function() && symbol.home == Home::Own && symbol.function().getExported())
      homes.insert(&symbol);
  for (size_t next = 0; next < homes.size(); ++next)
    walkUnit(homes[next], [&](Symbol &symbol, bool isDefined) {
      if (!isDefined)
        homes.insert(&symbol);
    });
  return SmallVector<Symbol *>(homes.getArrayRef());
}

Unit describe(mlir::ModuleOp module, ArrayRef<Symbol *> roots) {
  Unit unit{module};
  walkUnit(roots, [&](Symbol &symbol, bool isDefined) {
    bool isRoot = unit.symbols.size() < roots.size();
    Role role = !isDefined                          ? Role::Declared
                : isRoot && symbol.isNamedElsewhere ? Role::Shared
                : isRoot || symbol.function()       ? Role::Private
                                                    : Role::Merged;
    unit.symbols.emplace_back(symbol.op, role);
    unit.weight += isRoot ? symbol.weight : 0;
  });
  return unit;
}

bool holdsVector(mlir::Type type) {
  if (auto structure = dyn_cast<kgen::StructType>(type))
    return llvm::any_of(structure.getFields(), holdsVector);
  if (auto array = dyn_cast<kgen::ArrayType>(type))
    return holdsVector(array.getElement());
  auto simd = dyn_cast<kgen::SimdType>(type);
  return simd && simd.getLength() > 1;
}

bool reachesState(Symbol &start) {
  llvm::SetVector<Symbol *> reached;
  reached.insert(&start);
  for (size_t next = 0; next < reached.size(); ++next) {
    auto global = dyn_cast<kgen::GlobalOp>(reached[next]->op);
    if (global ? global.getWritable() && !global.getExternal() : reached[next]->hasIdentity)
      return true;
    for (auto [target, isInLoop] : reached[next]->references)
      reached.insert(target);
  }
  return false;
}

} // namespace

Unit wholeProgram(mlir::ModuleOp module) {
  Unit unit{module};
  for (Operation &op : *module.getBody())
    unit.symbols.emplace_back(&op, Role::Private);
  return unit;
}

std::vector<Unit> divideIntoUnits(mlir::ModuleOp module, const Options &options) {
  SymbolGraph graph(module, options.unitWeight, /*inlines=*/options.optimizationLevel > 0);
  SmallVector<Symbol *> functions, data;
  uint64_t total = 0;
  for (Symbol *symbol : symbolsWithHomes(graph)) {
    (symbol->function() ? functions : data).push_back(symbol);
    total += symbol->weight;
  }
  if (total / fewestUnits < options.unitWeight || functions.size() <= 1)
    return {wholeProgram(module)};

  std::vector<SmallVector<Symbol *>> groups = cutIntoRuns(std::move(functions), options.unitWeight);
  if (!data.empty())
    groups.push_back(std::move(data));
  for (ArrayRef<Symbol *> roots : groups)
    walkUnit(roots, [](Symbol &symbol, bool isDefined) { symbol.isNamedElsewhere |= !isDefined; });
  std::vector<Unit> units;
  units.reserve(groups.size());
  for (ArrayRef<Symbol *> roots : groups)
    units.push_back(describe(module, roots));
  return units;
}

SmallVector<kgen::FuncOp> reusableFunctions(mlir::ModuleOp module) {
  // With no room to adopt callees, each large function has a home of its own.
  SymbolGraph graph(module, /*unitWeight=*/0, /*inlines=*/true);
  SmallVector<kgen::FuncOp> functions;
  for (Symbol &symbol : graph.symbols) {
    if (symbol.home != Home::Own || symbol.isMedium || reachesState(symbol))
      continue;
    mlir::FunctionType type = symbol.function().getFunctionType();
    if (llvm::none_of(type.getInputs(), holdsVector) &&
        llvm::none_of(type.getResults(), holdsVector))
      functions.push_back(symbol.function());
  }
  return functions;
}

} // namespace fervor::codegen
