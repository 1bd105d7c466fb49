// The builder that the parts of the lowering share. It knows how `kgen` values look in LLVM.
#pragma once

#include "compiler/codegen/CAbi.h"
#include "compiler/codegen/DebugEmitter.h"
#include "compiler/codegen/Options.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace fervor::codegen {

namespace LLVM = mlir::LLVM;
using mlir::Type;
using mlir::Value;
using mlir::ValueRange;

/// A bool lane is an `i1` in a register and a byte in memory. An aggregate is loaded and stored
/// leaf by leaf at the offsets of kgen/Layout.h, so LLVM's own layout of it never matters.
class Emitter : public mlir::OpBuilder {
public:
  Emitter(mlir::ModuleOp output, const Options &options);

  template <typename Op, typename... Arguments>
  Op emit(Arguments &&...arguments) {
    return Op::create(*this, location, std::forward<Arguments>(arguments)...);
  }

  /// The register type for a concrete `kgen` type.
  Type lower(Type type);
  Type lower(kgen::SimdShape shape);

  Value index(int64_t value) { return emit<LLVM::ConstantOp>(getI64IntegerAttr(value)); }
  /// A constant of the scalar or vector `type`, from the bits of each lane or of one for all.
  Value constant(Type type, ArrayRef<APInt> lanes);
  /// An integer of any width, as an `i64`.
  Value toIndex(Value value, bool isSigned);

  /// The address of a function or a global of `output`, which need not be defined yet.
  Value addressOf(StringAttr name);
  Value offset(Value address, uint64_t bytes);
  /// Room in the frame of the current function.
  Value allocate(uint64_t size, uint64_t alignment);
  Value load(Type type, Value address, uint64_t alignment);
  void store(Type type, Value value, Value address, uint64_t alignment);

  /// Calls a C function, given by a name or by a pointer. A variadic one takes `fixedCount`
  /// arguments before the `...`.
  Value callC(llvm::PointerUnion<StringAttr, Value> callee, const CSignature &signature,
              ValueRange operands, std::optional<size_t> fixedCount = std::nullopt);
  LLVM::LLVMFuncOp declareC(StringAttr name, const CSignature &signature,
                            std::optional<size_t> fixedCount = std::nullopt);
  /// Turns the arguments of the current C function into the operands that its body expects.
  SmallVector<Value> receiveFromC(const CSignature &signature);
  void returnToC(const CSignature &signature, Value result);

  const Options &options;
  const llvm::Triple::ArchType architecture;
  const Type pointerType;
  mlir::ModuleOp output;
  Location location;
  DebugEmitter debug;
  mlir::Block *entryBlock = nullptr;
  /// The functions and globals of `output`.
  DenseMap<StringAttr, mlir::Operation *> symbols;
  /// The globals that do not live in address space 0.
  DenseMap<StringAttr, unsigned> addressSpaces;

private:
  Type lowerUncached(Type type);

  DenseMap<Type, Type> loweredTypes;
};

/// Lowers an operation with the `SimdOperation` trait, or a shuffle.
Value lowerSimdOperation(Emitter &emitter, mlir::Operation *op, ValueRange operands);
/// Null if the operation has no result.
Value lowerAtomicOperation(Emitter &emitter, mlir::Operation *op, ValueRange operands);
/// Likewise, for a `ForeignCallOp` of POP.td, `pop.alloc` or `pop.free`.
FailureOr<Value> lowerForeignCall(Emitter &emitter, mlir::Operation *op, ValueRange operands);

} // namespace fervor::codegen
