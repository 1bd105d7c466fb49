"""The steps that the vector functions share. None branches, and all keep a NaN."""

from std.builtin._device import _ON_CPU_DEVICE, _ON_DEVICE
from std.builtin.dtype import _mantissa_width
from std.sys.info import CompilationTarget

comptime HAS_FMA = (
    CompilationTarget._has_feature["fma"]()
    or CompilationTarget._has_feature["neon"]()
    or (_ON_DEVICE and not _ON_CPU_DEVICE)
)
comptime INFINITY = 1.0 / 0.0
comptime NAN = 0.0 / 0.0
comptime LN2 = 0.693147180559945309417232121458176568


@always_inline
def mul_add(a: SIMD, b: type_of(a), c: type_of(a)) -> type_of(a):
    """Returns `a * b + c`, rounded once where that is a single instruction."""
    comptime if HAS_FMA:
        return {mlir_value=__mlir_op.`pop.fma`(a._mlir_value, b._mlir_value, c._mlir_value)}
    else:
        return a * b + c


@always_inline
def constant(like: SIMD, *, single: type_of(like), double: type_of(like)) -> type_of(like):
    """Picks the value for the dtype of `like`."""
    comptime if like.dtype == DType.float32:
        return single
    else:
        return double


@always_inline
def at_most(x: SIMD, limit: type_of(x)) -> type_of(x):
    return x.gt(limit).select(limit, x)


@always_inline
def at_least(x: SIMD, limit: type_of(x)) -> type_of(x):
    return x.lt(limit).select(limit, x)


@always_inline
def with_sign(size: SIMD, of: type_of(size)) -> type_of(size):
    """Flips the sign of `size` where that of `of` is set."""
    return {from_bits=size.to_bits() ^ (of.to_bits() & type_of(of)(-0.0).to_bits())}


@always_inline
def has_sign(x: SIMD) -> SIMD[DType.bool, x.length]:
    """Returns which lanes are negative, with -0 among them."""
    return x.to_bits().ge(type_of(x)(-0.0).to_bits())


@always_inline
def rounder(like: SIMD) -> type_of(like):
    """Returns what rounds a small number when added to it, and leaves it in the lowest bits."""
    return constant(like, single=3 << 22, double=3 << 51)


@always_inline
def exponent_bias(like: SIMD) -> type_of(like):
    return constant(like, single=127, double=1023)


@always_inline
def with_exponent_field(field: SIMD) -> type_of(field):
    """Returns the power of two whose exponent field is the lowest bits of `field`."""
    var bits = field.to_bits()
    return {from_bits=bits << type_of(bits)(_mantissa_width[field.dtype])}


@always_inline
def upper_half(x: SIMD) -> type_of(x):
    """Clears the lower half of the digits, so that the square is exact."""
    var bits = x.to_bits()
    comptime dropped = _mantissa_width[x.dtype] // 2 + 1
    return {from_bits=bits & (~type_of(bits)(0) << type_of(bits)(dropped))}
