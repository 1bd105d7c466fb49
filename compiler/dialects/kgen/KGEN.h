// The `kgen` dialect. KGEN.td defines and documents it.
#pragma once

#include "compiler/dialects/kgen/Signature.h"
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace fervor::kgen {

/// The values of `std`'s `InlineLevel`.
enum class InlineLevel : uint8_t { Automatic, Always, NoDebug, Never };

namespace detail {
struct StructTypeStorage;
} // namespace detail

} // namespace fervor::kgen

#include "compiler/dialects/kgen/KGENDialect.h.inc"

#define GET_TYPEDEF_CLASSES
#include "compiler/dialects/kgen/KGENTypes.h.inc"

#define GET_OP_CLASSES
#include "compiler/dialects/kgen/KGENOps.h.inc"
