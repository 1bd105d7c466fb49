// How C passes values: System V on x86-64, and AAPCS64 on AArch64.
#pragma once

#include "compiler/dialects/kgen/KGEN.h"
#include "llvm/TargetParser/Triple.h"

namespace fervor::codegen {

/// An argument or the result of a C function.
struct CValue {
  enum Kind : uint8_t {
    Ignored, ///< it has no bytes
    Direct,  ///< its only scalar or vector, of type `carrier`, travels
    Coerced, ///< its bytes travel as a `carrier`
    Stack,   ///< the call copies it to the stack
    Pointer, ///< the caller passes the address of a copy, or of room for a result
  };

  mlir::Type type;
  Kind kind = Ignored;
  mlir::Type carrier;
};

struct CSignature {
  SmallVector<CValue> arguments;
  /// Without a `type` if there is none.
  CValue result;

  static CSignature of(llvm::Triple::ArchType architecture, mlir::TypeRange operands,
                       mlir::TypeRange results);
};

} // namespace fervor::codegen
