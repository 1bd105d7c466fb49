"""Reading the bits of a vector as another type."""

from std.builtin._raw import _RawSIMD
from std.sys.info import size_of


@always_inline
def bitcast[
    source: DType, source_length: SIMDLength, //, dtype: DType, length: SIMDLength = source_length
](value: SIMD[source, source_length]) -> SIMD[dtype, length]:
    """Returns the same bits as a vector of another type, which must be of the same size."""
    comptime assert (
        size_of[SIMD[source, source_length]]() == size_of[SIMD[dtype, length]]()
    ), "'bitcast' needs types of the same size"
    return SIMD[dtype, length](
        mlir_value=__mlir_op.`pop.bitcast`[_type=_RawSIMD[dtype, length]](value._mlir_value)
    )


comptime _dtype_for_bits[count: SIMDLength] = (
    DType.uint8 if count
    <= 8 else DType.uint16 if count
    == 16 else DType.uint32 if count
    == 32 else DType.uint64 if count
    == 64 else DType.uint128 if count
    == 128 else DType.uint256
)


@always_inline
def pack_bits[
    length: SIMDLength, //, dtype: DType = _dtype_for_bits[length]
](mask: SIMD[DType.bool, length]) -> Scalar[dtype]:
    """Returns an integer whose bit `i` is lane `i`."""
    comptime assert length <= 256, "'pack_bits' takes at most 256 lanes"
    comptime if length < 8:
        return pack_bits[dtype](mask.join(SIMD[DType.bool, length](fill=False)))
    else:
        comptime Packed = Scalar[_dtype_for_bits[length]]
        return Packed(
            mlir_value=__mlir_op.`pop.bitcast`[_type=Packed._mlir_type](mask._mlir_value)
        ).cast[dtype]()
