"""Calls of the C math library, lane by lane. A half float goes through `float`."""

from std.ffi.calls import external_call


def _call_libm[
    dtype: DType, length: SIMDLength, //, double: StaticString, single: StaticString
](x: SIMD[dtype, length]) -> SIMD[dtype, length]:
    comptime assert dtype.is_floating_point(), "this function needs a floating-point type"
    comptime wide = DType.float64 if dtype == DType.float64 else DType.float32
    comptime name = double if dtype == DType.float64 else single
    var result = x.cast[wide]()
    for i in range(length):
        result._set_lane(i, external_call[name, Scalar[wide]](result._lane(i)))
    return result.cast[dtype]()


def _call_libm[
    dtype: DType, length: SIMDLength, //, double: StaticString, single: StaticString
](x: SIMD[dtype, length], y: SIMD[dtype, length]) -> SIMD[dtype, length]:
    comptime assert dtype.is_floating_point(), "this function needs a floating-point type"
    comptime wide = DType.float64 if dtype == DType.float64 else DType.float32
    comptime name = double if dtype == DType.float64 else single
    var result = x.cast[wide]()
    var second = y.cast[wide]()
    for i in range(length):
        result._set_lane(i, external_call[name, Scalar[wide]](result._lane(i), second._lane(i)))
    return result.cast[dtype]()
