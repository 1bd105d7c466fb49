"""The element types of `SIMD`."""

from std.hash import Hasher
from std.memory.bits import _dtype_for_bits

comptime _Code = __mlir_type.`!kgen.dtype`


struct DType(Equatable, Hashable, TrivialRegisterPassable, Writable):
    """Names the type of a lane.

    In its code, 32 marks an integer, 64 a float, and bit 0 of an integer its signedness.
    """

    var _mlir_value: _Code

    comptime bool = DType(mlir_value=__mlir_attr.`1 : ui8`)
    comptime uint8 = DType(mlir_value=__mlir_attr.`32 : ui8`)
    comptime int8 = DType(mlir_value=__mlir_attr.`33 : ui8`)
    comptime uint16 = DType(mlir_value=__mlir_attr.`34 : ui8`)
    comptime int16 = DType(mlir_value=__mlir_attr.`35 : ui8`)
    comptime uint32 = DType(mlir_value=__mlir_attr.`36 : ui8`)
    comptime int32 = DType(mlir_value=__mlir_attr.`37 : ui8`)
    comptime uint64 = DType(mlir_value=__mlir_attr.`38 : ui8`)
    comptime int64 = DType(mlir_value=__mlir_attr.`39 : ui8`)
    comptime uint128 = DType(mlir_value=__mlir_attr.`40 : ui8`)
    comptime int128 = DType(mlir_value=__mlir_attr.`41 : ui8`)
    comptime uint256 = DType(mlir_value=__mlir_attr.`42 : ui8`)
    comptime int256 = DType(mlir_value=__mlir_attr.`43 : ui8`)
    comptime uint = DType(mlir_value=__mlir_attr.`44 : ui8`)
    comptime int = DType(mlir_value=__mlir_attr.`45 : ui8`)
    comptime float16 = DType(mlir_value=__mlir_attr.`64 : ui8`)
    comptime bfloat16 = DType(mlir_value=__mlir_attr.`65 : ui8`)
    comptime float32 = DType(mlir_value=__mlir_attr.`66 : ui8`)
    comptime float64 = DType(mlir_value=__mlir_attr.`67 : ui8`)

    @always_inline("builtin")
    def __init__(out self, *, mlir_value: _Code):
        self._mlir_value = mlir_value

    @always_inline("builtin")
    def __eq__(self, rhs: Self) -> Bool:
        return Bool(mlir_value=__mlir_op.`pop.eq`(self._mlir_value, rhs._mlir_value))

    @always_inline("builtin")
    def __ne__(self, rhs: Self) -> Bool:
        return Bool(mlir_value=__mlir_op.`pop.ne`(self._mlir_value, rhs._mlir_value))

    @always_inline("builtin")
    def __is__(self, rhs: Self) -> Bool:
        return self == rhs

    @always_inline("builtin")
    def __isnot__(self, rhs: Self) -> Bool:
        return self != rhs

    @always_inline("builtin")
    def _masked(self, mask: _Code) -> Self:
        return Self(mlir_value=__mlir_op.`pop.and`(self._mlir_value, mask))

    @always_inline("builtin")
    def is_integral(self) -> Bool:
        """Returns whether this is an integer type; `bool` is not."""
        return self._masked(__mlir_attr.`32 : ui8`) == DType.uint8

    @always_inline("builtin")
    def is_floating_point(self) -> Bool:
        """Returns whether this is a float type."""
        return self._masked(__mlir_attr.`64 : ui8`) == DType.float16

    @always_inline("builtin")
    def is_unsigned(self) -> Bool:
        """Returns whether this is an unsigned integer type."""
        return self._masked(__mlir_attr.`33 : ui8`) == DType.uint8

    @always_inline("builtin")
    def is_numeric(self) -> Bool:
        """Returns whether this is an integer or a float type."""
        return self != DType.bool

    @always_inline("builtin")
    def is_signed(self) -> Bool:
        """Returns whether this type has negative values."""
        return self.is_numeric() & ~self.is_unsigned()

    @always_inline("builtin")
    def is_half_float(self) -> Bool:
        """Returns whether this is a float type of 16 bits."""
        return (self == DType.float16) | (self == DType.bfloat16)

    @always_inline("builtin")
    @staticmethod
    def mantissa_width[dtype: DType]() -> Int:
        """Returns the number of bits that a float stores of its significand."""
        comptime assert dtype.is_floating_point(), "'mantissa_width' needs a floating-point type"
        return _mantissa_width[dtype]

    @always_inline("builtin")
    @staticmethod
    def exponent_width[dtype: DType]() -> Int:
        """Returns the number of bits of a float's exponent."""
        comptime assert dtype.is_floating_point(), "'exponent_width' needs a floating-point type"
        return _exponent_width[dtype]

    @always_inline("builtin")
    @staticmethod
    def max_exponent[dtype: DType]() -> Int:
        """Returns the lowest power of two that overflows."""
        comptime assert dtype.is_floating_point(), "'max_exponent' needs a floating-point type"
        return 1 << _exponent_width[dtype] - 1

    @always_inline("builtin")
    @staticmethod
    def exponent_bias[dtype: DType]() -> Int:
        """Returns what is added to an exponent when it is stored."""
        comptime assert dtype.is_floating_point(), "'exponent_bias' needs a floating-point type"
        return Self.max_exponent[dtype]() - 1

    @always_inline
    def __hash__(self, mut hasher: Some[Hasher]):
        hasher._update_with_simd(UInt8(mlir_value=self._mlir_value))

    def _name(self) -> StaticString:
        if self == DType.bool:
            return "bool"
        if self == DType.uint8:
            return "uint8"
        if self == DType.int8:
            return "int8"
        if self == DType.uint16:
            return "uint16"
        if self == DType.int16:
            return "int16"
        if self == DType.uint32:
            return "uint32"
        if self == DType.int32:
            return "int32"
        if self == DType.uint64:
            return "uint64"
        if self == DType.int64:
            return "int64"
        if self == DType.uint128:
            return "uint128"
        if self == DType.int128:
            return "int128"
        if self == DType.uint256:
            return "uint256"
        if self == DType.int256:
            return "int256"
        if self == DType.uint:
            return "uint"
        if self == DType.int:
            return "int"
        if self == DType.float16:
            return "float16"
        if self == DType.bfloat16:
            return "bfloat16"
        if self == DType.float32:
            return "float32"
        return "float64"

    def write_to(self, mut writer: Some[Writer]):
        writer.write_string(self._name())

    def write_repr_to(self, mut writer: Some[Writer]):
        writer.write_string("DType.")
        writer.write_string(self._name())


comptime _unsigned_dtype[dtype: DType] = (
    dtype._masked(__mlir_attr.`254 : ui8`) if dtype.is_integral() else DType.uint64 if dtype
    == DType.float64 else DType.uint32 if dtype
    == DType.float32 else DType.uint16 if dtype.is_half_float() else DType.uint8
)
"""The unsigned integer type of the same size."""

comptime _mantissa_width[dtype: DType]: Int = (
    52 if dtype
    == DType.float64 else 23 if dtype
    == DType.float32 else 10 if dtype
    == DType.float16 else 7
)
"""The number of bits that a float stores of its significand."""

comptime _exponent_width[dtype: DType]: Int = (
    11 if dtype == DType.float64 else 5 if dtype == DType.float16 else 8
)

comptime _wider_dtype[dtype: DType] = (
    DType.int16 if dtype
    == DType.int8 else DType.int32 if dtype
    == DType.int16 else DType.int64 if dtype
    == DType.int32 else DType.int256 if dtype
    == DType.int128 else DType.uint16 if dtype
    == DType.uint8 else DType.uint32 if dtype
    == DType.uint16 else DType.uint64 if dtype
    == DType.uint32 else DType.uint256 if dtype
    == DType.uint128 else DType.int128 if dtype.is_signed() else DType.uint128
)
"""The integer type with twice as many bits."""


def _uint_type_of_width[width: Int]() -> DType:
    """Returns the unsigned integer type with so many bits."""
    comptime assert 8 <= width <= 256 and width.is_power_of_two(), "no integer has that width"
    return _dtype_for_bits[width]
