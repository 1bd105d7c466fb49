"""Operations on the bits of integers, lane by lane."""

from std.sys.info import bit_width_of


@always_inline
def pop_count(value: SIMD) -> type_of(value):
    """Returns the number of bits that are set."""
    return {mlir_value=__mlir_op.`pop.pop_count`(value._mlir_value)}


@always_inline
def count_leading_zeros(value: SIMD) -> type_of(value):
    """Returns the number of zeros above the highest set bit."""
    return {mlir_value=__mlir_op.`pop.leading_zeros`(value._mlir_value)}


@always_inline
def count_trailing_zeros(value: SIMD) -> type_of(value):
    """Returns the number of zeros below the lowest set bit."""
    return {mlir_value=__mlir_op.`pop.trailing_zeros`(value._mlir_value)}


@always_inline
def bit_reverse(value: SIMD) -> type_of(value):
    """Returns the bits in the opposite order."""
    return {mlir_value=__mlir_op.`pop.bit_reverse`(value._mlir_value)}


@always_inline
def byte_swap(value: SIMD) -> type_of(value):
    """Returns the bytes in the opposite order."""
    return {mlir_value=__mlir_op.`pop.byte_swap`(value._mlir_value)}


@always_inline
def bit_not(value: SIMD) -> type_of(value):
    """Flips every bit."""
    return ~value


@always_inline
def bit_width(value: SIMD) -> type_of(value):
    """Returns the number of bits that the value needs, without a sign."""
    comptime Vector = type_of(value)
    var zeros = count_leading_zeros(value.lt(0).select(~value, value))
    return Vector(bit_width_of[value.dtype]().cast[value.dtype]()) - zeros


@always_inline
def rotate_bits_left[shift: Int](value: SIMD) -> type_of(value):
    """Shifts left, and brings the bits that fall off back in at the right."""
    comptime width = bit_width_of[value.dtype]()
    var bits = value.to_bits()
    var left = bits << (shift % width).cast[bits.dtype]()
    return (left | bits >> (-shift % width).cast[bits.dtype]()).cast[value.dtype]()


@always_inline
def rotate_bits_right[shift: Int](value: SIMD) -> type_of(value):
    """Shifts right, and brings the bits that fall off back in at the left."""
    return rotate_bits_left[-shift](value)


@always_inline
def log2_floor(value: SIMD) -> type_of(value):
    """Returns the position of the highest set bit of a positive value."""
    return bit_width(value) - 1


@always_inline
def log2_ceil(value: SIMD) -> type_of(value):
    """Returns the least `n` for which `2 ** n` is at least the value."""
    return bit_width(value._max(1) - 1)


@always_inline
def next_power_of_two(value: SIMD) -> type_of(value):
    """Returns the least power of two that is at least the value."""
    return 1 << log2_ceil(value)


@always_inline
def prev_power_of_two(value: SIMD) -> type_of(value):
    """Returns the greatest power of two that is at most the value, or zero if there is none."""
    return value.gt(0).select(1 << log2_floor(value._max(1)), type_of(value)())
