"""Sines and cosines. A scalar takes a vector's lane, where choosing a quadrant needs no branch."""

from std.builtin._device import _ON_DEVICE
from std.math._vector import trigonometric
from std.sys import size_of

comptime _Narrowest[dtype: DType] = SIMD[dtype, 16 // size_of[dtype]()]


@always_inline
def sin(x: SIMD) -> type_of(x):
    comptime if x.length == 1 and not _ON_DEVICE:
        return trigonometric.sin(_Narrowest[x.dtype](x._lane(0)))._lane(0)
    else:
        return trigonometric.sin(x)


@always_inline
def cos(x: SIMD) -> type_of(x):
    comptime if x.length == 1 and not _ON_DEVICE:
        return trigonometric.cos(_Narrowest[x.dtype](x._lane(0)))._lane(0)
    else:
        return trigonometric.cos(x)
