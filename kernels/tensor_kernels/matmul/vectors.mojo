"""The vector registers of the target, and the tiles that fill them."""

from std.math import iota
from std.sys import get_defined_int, llvm_intrinsic, simd_bit_width, size_of
from std.sys.info import CompilationTarget
from std.sys.intrinsics import inlined_assembly
from ..launch import Address

comptime _BITS = get_defined_int["MATMUL_VECTOR_BITS", simd_bit_width()]()
"""The define lets a CPU check the tiles of another."""
comptime _REGISTERS = 32 if _BITS == 512 or CompilationTarget._has_feature["neon"]() else 16

comptime LANES[dtype: DType] = _BITS // (8 * size_of[dtype]())
comptime LINE[dtype: DType] = 64 // size_of[dtype]()
"""The elements in a line of the cache."""
comptime Vector[dtype: DType] = SIMD[dtype, LANES[dtype]]
comptime Mask[dtype: DType] = SIMD[DType.bool, LANES[dtype]]

comptime STRIP_ROWS = 6
comptime PANEL_VECTORS = _REGISTERS // 8
"""A strip of the left factor and a panel of the right give a tile, in 3/4 of the registers."""
comptime PANEL_COLUMNS[dtype: DType] = PANEL_VECTORS * LANES[dtype]


@always_inline
def opaque(vector: SIMD) -> type_of(vector):
    """Hides where a vector came from, so that LLVM does not merge the steps before and after."""
    comptime if CompilationTarget.has_avx2() and size_of[type_of(vector)]() in (16, 32):
        comptime Same = type_of(vector)
        return inlined_assembly["", Same, constraints="=x,0", has_side_effect=False](vector)
    else:
        return vector


@always_inline
def first_lanes[width: SIMDLength](count: Int) -> SIMD[DType.bool, width]:
    return iota[DType.int32, width]().lt(Int32(count))


@always_inline
def masked_load[
    dtype: DType, width: SIMDLength, //
](address: Address[dtype], mask: SIMD[DType.bool, width]) -> SIMD[dtype, width]:
    """Reads only the lanes of `mask`, and gives zero for the others."""
    comptime Loaded = SIMD[dtype, width]
    return llvm_intrinsic["llvm.masked.load", Loaded](address, mask, Loaded(0))


@always_inline
def masked_store[
    dtype: DType, width: SIMDLength, //
](address: Address[dtype], value: SIMD[dtype, width], mask: SIMD[DType.bool, width]):
    llvm_intrinsic["llvm.masked.store", NoneType](value, address, mask)
