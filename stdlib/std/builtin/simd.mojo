"""Where `SIMD` lived before Mojo 1.1."""

from std.simd.scalars import (
    BFloat16,
    Byte,
    Float16,
    Float32,
    Float64,
    Int,
    Int8,
    Int16,
    Int32,
    Int64,
    Int128,
    Int256,
    Scalar,
    UInt,
    UInt8,
    UInt16,
    UInt32,
    UInt64,
    UInt128,
    UInt256,
)
from std.simd.simd import SIMD
