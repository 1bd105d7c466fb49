"""The number types, each a `SIMD` of one lane. `Int` and `UInt` are as wide as an address."""

comptime Scalar[dtype: DType] = SIMD[dtype, 1]

comptime UInt8 = SIMD[DType.uint8, 1]
comptime Int8 = SIMD[DType.int8, 1]
comptime UInt16 = SIMD[DType.uint16, 1]
comptime Int16 = SIMD[DType.int16, 1]
comptime UInt32 = SIMD[DType.uint32, 1]
comptime Int32 = SIMD[DType.int32, 1]
comptime UInt64 = SIMD[DType.uint64, 1]
comptime Int64 = SIMD[DType.int64, 1]
comptime UInt128 = SIMD[DType.uint128, 1]
comptime Int128 = SIMD[DType.int128, 1]
comptime UInt256 = SIMD[DType.uint256, 1]
comptime Int256 = SIMD[DType.int256, 1]
comptime UInt = SIMD[DType.uint, 1]
comptime Int = SIMD[DType.int, 1]
comptime Float16 = SIMD[DType.float16, 1]
comptime BFloat16 = SIMD[DType.bfloat16, 1]
comptime Float32 = SIMD[DType.float32, 1]
comptime Float64 = SIMD[DType.float64, 1]
comptime Byte = UInt8
