"""Conversions between the dtypes of tensors, in vector instructions alone."""

from std.sys.info import CompilationTarget, size_of

comptime _CONVERTS_FLOAT16 = (
    CompilationTarget._has_feature["f16c"]() or CompilationTarget._has_feature["neon"]()
)


@always_inline
def convert[
    source: DType, width: SIMDLength, //, to: DType
](x: SIMD[source, width]) -> SIMD[to, width]:
    """Converts each lane, with one rounding to the nearest even value.

    A float that becomes an integer truncates and saturates, and a NaN gives 0. An integer wraps.
    A bool is `x != 0`.
    """
    comptime if source == to:
        return rebind[SIMD[to, width]](x)
    elif source == DType.bfloat16:
        return convert[to](SIMD[DType.float32, width](from_bits=x.to_bits[DType.uint32]() << 16))
    elif source == DType.float16:
        return convert[to](_from_float16(rebind[SIMD[DType.float16, width]](x)))
    elif to == DType.bfloat16:
        return {from_bits=_bfloat16_bits(_to_odd_float32(x))}
    elif to == DType.float16:
        return {from_bits=_float16_bits(_to_odd_float32(x))}
    else:
        return x.cast[to]()


@always_inline
def _to_odd_float32(x: SIMD) -> SIMD[DType.float32, x.length]:
    """Rounds an inexact value to its odd neighbour, so that a second rounding is still right."""
    comptime if x.dtype == DType.float32 or size_of[x.dtype]() <= 2:
        return x.cast[DType.float32]()
    else:
        var exact = x.cast[DType.float64]()
        comptime if x.dtype.is_integral() and size_of[x.dtype]() == 8:
            var odd = (x | ((x & 0x7FF) + 0x7FF)) & ~0x7FF
            exact = abs(exact).lt(1 << 53).select(exact, odd.cast[DType.float64]())
        var nearest = exact.cast[DType.float32]()
        var back = nearest.cast[DType.float64]()
        var truncated = nearest.to_bits[DType.uint32]() - abs(back).gt(abs(exact)).cast[.uint32]()
        return {from_bits=truncated | back.ne(exact).cast[DType.uint32]()}


@always_inline
def _bfloat16_bits(x: SIMD[DType.float32, _]) -> SIMD[DType.uint16, x.length]:
    var bits = x.to_bits[DType.uint32]()
    var rounded = bits + 0x7FFF + ((bits >> 16) & 1)
    return (x.ne(x).select(bits | 0x400000, rounded) >> 16).cast[DType.uint16]()


@always_inline
def _float16_bits(x: SIMD[DType.float32, _]) -> SIMD[DType.uint16, x.length]:
    comptime if _CONVERTS_FLOAT16:
        return x.cast[DType.float16]().to_bits[DType.uint16]()
    else:
        var size = abs(x)
        var bits = size.to_bits[DType.uint32]()
        var normal = (bits - ((127 - 15) << 23) + 0xFFF + ((bits >> 13) & 1)) >> 13
        # The last bit of a float32 near 0.5 is worth as much as that of a subnormal float16.
        var subnormal = (size + 0.5).to_bits[DType.uint32]() & 0x7FF
        var result = size.lt(1.0 / (1 << 14)).select(subnormal, normal._min(0x7C00))
        result = x.ne(x).select(type_of(result)(0x7E00), result)
        return (result | ((x.to_bits[DType.uint32]() >> 16) & 0x8000)).cast[DType.uint16]()


@always_inline
def _from_float16(x: SIMD[DType.float16, _]) -> SIMD[DType.float32, x.length]:
    comptime Single = SIMD[DType.float32, x.length]
    comptime if _CONVERTS_FLOAT16:
        return x.cast[DType.float32]()
    else:
        var bits = x.to_bits[DType.uint32]()
        var size = bits & 0x7FFF
        var normal = (size << 13) + ((127 - 15) << 23)
        normal = size.ge(0x7C00).select(normal | 0x7F800000, normal)
        var subnormal = size.cast[DType.int32]().cast[DType.float32]() * (1.0 / (1 << 24))
        var result = size.lt(0x400).select(subnormal.to_bits[DType.uint32](), normal)
        return Single(from_bits=result | ((bits & 0x8000) << 16))
