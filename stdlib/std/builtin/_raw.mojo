"""Short names for the compiler's raw types."""

comptime _RawBool = __mlir_type.i1
comptime _RawIndex = __mlir_type.index
comptime _RawString = __mlir_type.`!kgen.string`
comptime _RawBytes = __mlir_type.`!kgen.pointer<ui8>`
comptime _RawReference[mut: Bool, //, T: AnyType, origin: Origin[mut=mut]] = __mlir_type[
    `!lit.ref<`, T, `, `, origin, `>`
]
comptime _RawSIMD[dtype: DType, length: SIMDLength] = __mlir_type[
    `!kgen.simd<`, length, `, `, dtype, `>`
]
