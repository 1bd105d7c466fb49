// The steps of simplification. Each works on the body of one function, in time linear in its size.
// Where a step takes `params`, null says that the function is concrete.
#pragma once

#include "compiler/dialects/hlcf/HLCF.h"
#include "compiler/dialects/kgen/Params.h"
#include "compiler/dialects/pop/POP.h"
#include "mlir/IR/BuiltinOps.h"

namespace fervor::opt {

using mlir::Block;
using mlir::Operation;
using mlir::Type;
using mlir::Value;

/// Folds constants and common subexpressions, and straightens control flow. Afterwards no two
/// operations share a label, and none has `spareLabel`.
void canonicalize(Block &body, kgen::Params *params);
constexpr int64_t spareLabel = -1;

/// Removes the operations, results and carried values that nothing observable depends on.
void removeDeadCode(Block &body);

/// Gives each part of an aggregate on the stack its own allocation, if only loads and stores reach
/// it.
void splitAggregates(Block &body, kgen::Params *params);

/// Turns the allocations that are only loaded and stored whole into SSA values. Returns whether
/// there were any.
bool promoteMemory(Block &body, kgen::Params *params);

/// Turns each `hlcf.loop` that counts into an `hlcf.for`. Labels must be distinct.
bool raiseLoops(Block &body);

/// Replaces each `hlcf.for` with few and small rounds by those rounds.
bool unrollLoops(Block &body);

using FindFunction = function_ref<kgen::FuncOp(kgen::CallOp)>;

/// Notes on the function what it does through each pointer, as kgen/ArgumentUses.h describes.
void recordArgumentUses(kgen::FuncOp function, FindFunction find);

/// Lets loads from a small allocation be promoted although calls read it.
void shadowLentMemory(Block &body, FindFunction find);

/// Calls `simplify` on each function, callees first. Before that, if `inlines`, replaces its calls
/// of tiny functions by their bodies, and applies what is known of the other callees.
void simplifyBottomUp(mlir::ModuleOp module, bool inlines, function_ref<void(Block &)> simplify);

/// Removes the functions and globals that no exported function reaches.
void removeDeadSymbols(mlir::ModuleOp module);

} // namespace fervor::opt
