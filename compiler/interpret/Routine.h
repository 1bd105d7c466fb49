// The compact form in which a function is interpreted.
#pragma once

#include "compiler/dialects/kgen/KGEN.h"
#include "compiler/dialects/pop/Evaluate.h"

namespace fervor::interpret {

/// A value's place in a frame: an offset in bytes.
using Register = uint32_t;

struct Instruction {
  enum Code : uint8_t {
    Constant,     ///< `n` bytes from offset `a` of `constants`
    Copy,         ///< `n` bytes from `a`
    Select,       ///< `n` bytes from `b` if `a`, else from `c`
    Simd,         ///< `simdForms[n]` on `a`, `b` and `c`
    Advance,      ///< `a + n`
    Offset,       ///< `a + b * n`
    Load,         ///< `n` bytes from the address `a`
    Store,        ///< the `n` bytes of `b` to the address `a`
    Variable,     ///< `n` bytes aligned to `a`; fresh on each execution if `b` is not 0
    AddressOf,    ///< of `symbols[n]`
    Move,         ///< `c` bytes from the address `b` to the address `a`
    Fill,         ///< `c` bytes at the address `a` with `b`
    Allocate,     ///< `a` bytes aligned to `b`
    Free,         ///< the address `a`
    Jump,         ///< to `n`
    JumpUnless,   ///< to `n`, unless `a`
    Call,         ///< `calls[n]`
    CallIndirect, ///< `calls[n]`, of the address `a`
    CallForeign,  ///< `calls[n]`
    Return,       ///< the `n` bytes of `a`
    Trap,         ///< with `b` bytes of text at the address `a`
    Unreachable,
  };

  Code code;
  Register result, a, b, c;
  uint64_t n;
};

struct SimdForm {
  pop::Opcode opcode;
  SmallVector<kgen::SimdShape, 3> operands;
  kgen::SimdShape result;
  /// How many steps it counts as, beyond the first.
  unsigned cost;
};

struct Slot {
  Register offset;
  uint32_t size;
};

struct Routine;

struct CallSite {
  SmallVector<Slot, 4> arguments;
  Slot result;
  /// The last function that was called from here.
  StringAttr symbol;
  Routine *callee = nullptr;
};

struct Routine {
  /// Fails if the function holds an operation that cannot be interpreted.
  static std::unique_ptr<Routine> compile(kgen::FuncOp function);

  kgen::FuncOp function;
  std::vector<Instruction> instructions;
  /// The operation that each instruction came from.
  std::vector<mlir::Operation *> sources;
  std::string constants;
  std::vector<SimdForm> simdForms;
  std::vector<CallSite> calls;
  std::vector<StringAttr> symbols;
  SmallVector<Slot, 4> arguments;
  uint64_t frameSize = 0;
};

} // namespace fervor::interpret
