"""The vector type, of which every number is an instance."""

from std.builtin._checks import _check_index, _refuse_lane_count
from std.builtin._raw import _RawBool, _RawSIMD
from std.builtin.dtype import _unsigned_dtype
from std.format._numbers import _write_scalar, _write_simd_type
from std.hash import Hasher
from std.math.basic import ceildiv
from std.math.traits import Ceilable, DivModable, Floorable, Powable, Truncable
from std.memory.pointer import _address_of
from std.python._numbers import _number_from
from std.python.conversions import ConvertibleFromPython, ConvertibleToPython
from std.python.python_object import PythonObject
from std.sys.info import Endian, size_of
from std.utils.numerics import max_finite, max_or_inf, min_finite, min_or_neg_inf
from ._lanes import (
    _look_up,
    _PlainLanes,
    _power,
    _reduce,
    _Reduction,
    _round_to_digits,
    _whole_power,
)


struct SIMD[dtype: DType, length: SIMDLength](
    Absable,
    Boolable,
    Ceilable,
    Comparable,
    ConvertibleFromPython,
    ConvertibleToPython,
    Defaultable,
    DivModable,
    Floatable,
    Floorable,
    Hashable,
    Indexer,
    Intable,
    Powable,
    Roundable,
    Sized,
    TrivialRegisterPassable,
    Truncable,
    Writable,
    _PlainLanes,
):
    """`length` numbers of one type, which operators treat lane by lane.

    Integers wrap. On them `/` truncates, `//` floors, and `%` has the divisor's sign.
    """

    comptime _mlir_type = _RawSIMD[Self.dtype, Self.length]
    comptime _Lane = SIMD[Self.dtype, 1]
    comptime _Mask = SIMD[DType.bool, Self.length]

    var _mlir_value: _RawSIMD[Self.dtype, Self.length]

    comptime MAX = Self(max_or_inf[Self.dtype]())
    comptime MIN = Self(min_or_neg_inf[Self.dtype]())
    comptime MAX_FINITE = Self(max_finite[Self.dtype]())
    comptime MIN_FINITE = Self(min_finite[Self.dtype]())

    @deprecated("'size' is now 'length'")
    comptime size = Self.length

    # Initializers. Among equal candidates the one with fewer parameters wins, so `_fallback`
    # ranks a conversion below the exact cast, which would otherwise tie with it.

    @always_inline("builtin")
    def __init__(out self, *, mlir_value: Self._mlir_type):
        self._mlir_value = mlir_value

    @always_inline("builtin")
    def __init__(out self):
        """Sets every lane to zero."""
        self = 0

    @always_inline("builtin")
    @implicit
    def __init__(out self, lane: Self._Lane, /):
        """Sets every lane to one value."""
        self._mlir_value = __mlir_op.`pop.simd.splat`[_type=Self._mlir_type](lane._mlir_value)

    @always_inline("builtin")
    def __init__[source: DType, //](out self, value: SIMD[source, Self.length], /):
        """Converts each lane; a float truncates."""
        self._mlir_value = __mlir_op.`pop.cast`[_type=Self._mlir_type](value._mlir_value)

    @always_inline("builtin")
    def __init__[source: DType, //, _fallback: Bool = True](out self, lane: SIMD[source, 1], /):
        """Converts one value, and sets every lane to it."""
        self._mlir_value = __mlir_op.`pop.simd.splat`[_type=Self._mlir_type](
            lane.cast[Self.dtype]()._mlir_value
        )

    @always_inline("builtin")
    @implicit
    def __init__(out self, value: SIMDLength, /) where Self.dtype == DType.int and Self.length == 1:
        self._mlir_value = __mlir_op.`pop.cast`[_type=Self._mlir_type](value._mlir_value)

    @always_inline("builtin")
    @implicit
    def __init__(out self, value: Bool, /) where Self.dtype == DType.bool:
        self._mlir_value = __mlir_op.`pop.simd.splat`[_type=Self._mlir_type](value._mlir_value)

    @always_inline("builtin")
    def __init__(out self, *, fill: Bool) where Self.dtype == DType.bool:
        """Sets every lane of a mask."""
        self._mlir_value = __mlir_op.`pop.simd.splat`[_type=Self._mlir_type](fill._mlir_value)

    @always_inline
    def __init__[
        T: Intable, //, _fallback: Bool = True
    ](out self, value: T, /) where Self.dtype.is_integral() and Self.length == 1:
        self = Self(value.__int__().cast[Self.dtype]())

    @always_inline
    def __init__[
        T: Floatable, //, _fallback: Bool = True
    ](out self, value: T, /) where Self.dtype.is_floating_point() and Self.length == 1:
        self = Self(value.__float__().cast[Self.dtype]())

    @always_inline
    def __init__[
        T: IntableRaising, //, _fallback: Bool = True
    ](out self, value: T, /) raises where Self.dtype.is_integral():
        var number = value.__int__()
        comptime if Self.dtype != DType.int:
            var narrowed = number.cast[Self.dtype]()
            if narrowed.__int__() != number or (narrowed < 0) != (number < 0):
                raise Error("the integer ", number, " is out of range for ", Self.dtype)
        self = Self(number.cast[Self.dtype]())

    @always_inline
    def __init__[
        T: FloatableRaising, //, _fallback: Bool = True
    ](out self, value: T, /) raises where Self.dtype.is_floating_point():
        self = Self(value.__float__().cast[Self.dtype]())

    @always_inline
    def __init__(out self, *lanes: Self._Lane, __list_literal__: NoneType = None):
        """Sets each lane to its own value."""
        if len(lanes) != Int(Self.length):
            _refuse_lane_count(len(lanes), Self.length)
        self = 0
        comptime for i in range(Self.length):
            self._set_lane(i, lanes._unchecked(i))

    @always_inline("builtin")
    def __init__[source: DType, //](out self, *, from_bits: SIMD[source, Self.length]):
        """Reinterprets integers of the same size."""
        self._mlir_value = __mlir_op.`pop.bitcast`[_type=Self._mlir_type](from_bits._mlir_value)

    @always_inline
    def __init__(out self, *, py: PythonObject) raises:
        """Converts as Python's `int`, `float` or `bool` does, and sets every lane."""
        self = Self(_number_from[Self.dtype](py))

    # Conversions

    def to_python_object(var self) raises -> PythonObject:
        comptime assert Self.length == 1, "only a scalar converts to a Python object"
        return PythonObject(self._lane(0))

    @always_inline("builtin")
    def cast[target: DType](self) -> SIMD[target, Self.length]:
        """Converts each lane; a float truncates."""
        return SIMD[target, Self.length](
            mlir_value=__mlir_op.`pop.cast`[_type=_RawSIMD[target, Self.length]](self._mlir_value)
        )

    @always_inline("builtin")
    def to_bits[target: DType = _unsigned_dtype[Self.dtype]](self) -> SIMD[target, Self.length]:
        """Returns the bits of each lane as an unsigned integer."""
        return SIMD[_unsigned_dtype[Self.dtype], Self.length](from_bits=self).cast[target]()

    @always_inline
    def to_endian[order: Endian](self) -> Self:
        """Returns the value whose lanes lie in memory with their bytes in `order`."""
        comptime if order == Endian.native() or size_of[Self.dtype]() == 1:
            return self
        else:
            var bits = self.to_bits()
            bits._mlir_value = __mlir_op.`pop.byte_swap`(bits._mlir_value)
            return Self(from_bits=bits)

    @always_inline
    @staticmethod
    def from_endian[order: Endian](value: Self) -> Self:
        """Undoes `to_endian`."""
        return value.to_endian[order]()

    comptime _Bytes = Array[Byte, size_of[Self]()]

    @staticmethod
    def from_bytes[*, endian: Endian = Endian.native()](bytes: Self._Bytes) -> Self:
        """Reads the lanes from their bytes."""
        var lanes = bytes.unsafe_ptr().unsafe_bitcast[Self._Lane]()
        return lanes.unsafe_load[Self.length, alignment=1]().to_endian[endian]()

    @staticmethod
    def from_bytes[
        count: Int, //, *, endian: Endian = Endian.native()
    ](bytes: Array[Byte, count]) -> Self:
        """Does the same where the sizes turn out equal only when parameters are known."""
        comptime assert count == size_of[Self](), "there must be as many bytes as the vector has"
        return Self.from_bytes[endian=endian](rebind[Self._Bytes](bytes))

    def as_bytes[*, endian: Endian = Endian.native()](self, out bytes: Self._Bytes):
        """Returns the bytes of the lanes."""
        bytes = {uninitialized=True}
        var lanes = bytes.unsafe_ptr().unsafe_bitcast[Self._Lane]()
        lanes.unsafe_store[alignment=1](self.to_endian[endian]())

    @deprecated("'big_endian=True' is now 'endian=.big'")
    @staticmethod
    def from_bytes[*, big_endian: Bool](bytes: Self._Bytes) -> Self:
        return Self.from_bytes[endian=Endian(big_endian)](bytes)

    @deprecated("'big_endian=True' is now 'endian=.big'")
    @staticmethod
    def from_bytes[count: Int, //, *, big_endian: Bool](bytes: Array[Byte, count]) -> Self:
        return Self.from_bytes[endian=Endian(big_endian)](bytes)

    @deprecated("'big_endian=True' is now 'endian=.big'")
    def as_bytes[*, big_endian: Bool](self) -> Self._Bytes:
        return self.as_bytes[endian=Endian(big_endian)]()

    @always_inline("builtin")
    def __bool__(self) -> Bool:
        """Returns whether any lane is not zero."""
        return Bool(mlir_value=__mlir_op.`pop.cast`[_type=_RawBool](self._mlir_value)) if comptime (
            Self.length == 1
        ) else self.cast[DType.bool]()._any()

    @always_inline("builtin")
    def __int__(self) -> Int:
        comptime assert Self.length == 1, "only a scalar converts to an Int"
        return Int(mlir_value=__mlir_op.`pop.cast`[_type=Int._mlir_type](self._mlir_value))

    @always_inline
    def __mlir_index__(self) -> __mlir_type.index:
        return self.__index__()._mlir_value

    @always_inline("builtin")
    def __index__(self) -> Int:
        comptime assert Self.dtype.is_integral(), "an index must be an integer"
        return self.__int__()

    @always_inline("builtin")
    def __float__(self) -> Float64:
        comptime assert Self.length == 1, "only a scalar converts to a Float64"
        return Float64(mlir_value=__mlir_op.`pop.cast`[_type=Float64._mlir_type](self._mlir_value))

    # Comparisons. The operators give one `Bool`, and the methods a mask.

    @always_inline("builtin")
    def __eq__(self, rhs: Self) -> Bool:
        """Returns whether all lanes are equal."""
        return Bool(
            mlir_value=__mlir_op.`pop.eq`[_type=_RawBool](self._mlir_value, rhs._mlir_value)
        ) if comptime (Self.length == 1) else ~self.ne(rhs)._any()

    @always_inline("builtin")
    def __ne__(self, rhs: Self) -> Bool:
        """Returns whether any lane differs."""
        return Bool(
            mlir_value=__mlir_op.`pop.ne`[_type=_RawBool](self._mlir_value, rhs._mlir_value)
        ) if comptime (Self.length == 1) else self.ne(rhs)._any()

    @always_inline("builtin")
    def __lt__(self, rhs: Self) -> Bool:
        comptime assert Self.length == 1, "compare vectors with 'lt', 'le', 'gt' or 'ge'"
        return Bool(
            mlir_value=__mlir_op.`pop.lt`[_type=_RawBool](self._mlir_value, rhs._mlir_value)
        )

    @always_inline("builtin")
    def __le__(self, rhs: Self) -> Bool:
        comptime assert Self.length == 1, "compare vectors with 'lt', 'le', 'gt' or 'ge'"
        return Bool(
            mlir_value=__mlir_op.`pop.le`[_type=_RawBool](self._mlir_value, rhs._mlir_value)
        )

    @always_inline("builtin")
    def __gt__(self, rhs: Self) -> Bool:
        comptime assert Self.length == 1, "compare vectors with 'lt', 'le', 'gt' or 'ge'"
        return Bool(
            mlir_value=__mlir_op.`pop.lt`[_type=_RawBool](rhs._mlir_value, self._mlir_value)
        )

    @always_inline("builtin")
    def __ge__(self, rhs: Self) -> Bool:
        comptime assert Self.length == 1, "compare vectors with 'lt', 'le', 'gt' or 'ge'"
        return Bool(
            mlir_value=__mlir_op.`pop.le`[_type=_RawBool](rhs._mlir_value, self._mlir_value)
        )

    @always_inline("builtin")
    def eq(self, rhs: Self) -> Self._Mask:
        return Self._Mask(mlir_value=__mlir_op.`pop.eq`(self._mlir_value, rhs._mlir_value))

    @always_inline("builtin")
    def ne(self, rhs: Self) -> Self._Mask:
        return Self._Mask(mlir_value=__mlir_op.`pop.ne`(self._mlir_value, rhs._mlir_value))

    @always_inline("builtin")
    def lt(self, rhs: Self) -> Self._Mask:
        return Self._Mask(mlir_value=__mlir_op.`pop.lt`(self._mlir_value, rhs._mlir_value))

    @always_inline("builtin")
    def le(self, rhs: Self) -> Self._Mask:
        return Self._Mask(mlir_value=__mlir_op.`pop.le`(self._mlir_value, rhs._mlir_value))

    @always_inline("builtin")
    def gt(self, rhs: Self) -> Self._Mask:
        return Self._Mask(mlir_value=__mlir_op.`pop.lt`(rhs._mlir_value, self._mlir_value))

    @always_inline("builtin")
    def ge(self, rhs: Self) -> Self._Mask:
        return Self._Mask(mlir_value=__mlir_op.`pop.le`(rhs._mlir_value, self._mlir_value))

    @always_inline("builtin")
    def is_power_of_two(self) -> Bool where Self.dtype.is_integral():
        """Returns whether this scalar is positive and has one bit set."""
        return (self > 0) & ((self & (self - 1)) == 0)

    # Arithmetic

    @always_inline("builtin")
    def __neg__(self) -> Self:
        return Self(mlir_value=__mlir_op.`pop.neg`(self._mlir_value))

    @always_inline("builtin")
    def __invert__(self) -> Self:
        return Self(mlir_value=__mlir_op.`pop.not`(self._mlir_value))

    @always_inline("builtin")
    def __abs__(self) -> Self:
        return Self(mlir_value=__mlir_op.`pop.abs`(self._mlir_value))

    @always_inline("builtin")
    def __pos__(self) -> Self:
        return self

    @always_inline("builtin")
    def __floor__(self) -> Self:
        return Self(mlir_value=__mlir_op.`pop.floor`(self._mlir_value))

    @always_inline("builtin")
    def __ceil__(self) -> Self:
        return Self(mlir_value=__mlir_op.`pop.ceil`(self._mlir_value))

    @always_inline("builtin")
    def __trunc__(self) -> Self:
        return Self(mlir_value=__mlir_op.`pop.trunc`(self._mlir_value))

    @always_inline("builtin")
    def __round__(self) -> Self:
        return Self(mlir_value=__mlir_op.`pop.round`(self._mlir_value))

    @always_inline
    def __round__(self, ndigits: Int) -> Self:
        return _round_to_digits(self, ndigits)

    @always_inline("builtin")
    def __add__(self, rhs: Self) -> Self:
        return Self(mlir_value=__mlir_op.`pop.add`(self._mlir_value, rhs._mlir_value))

    @always_inline("builtin")
    def __sub__(self, rhs: Self) -> Self:
        return Self(mlir_value=__mlir_op.`pop.sub`(self._mlir_value, rhs._mlir_value))

    @always_inline("builtin")
    def __mul__(self, rhs: Self) -> Self:
        return Self(mlir_value=__mlir_op.`pop.mul`(self._mlir_value, rhs._mlir_value))

    @always_inline("builtin")
    def __truediv__(self, rhs: Self) -> Self:
        return Self(mlir_value=__mlir_op.`pop.div`(self._mlir_value, rhs._mlir_value))

    @always_inline("builtin")
    def __floordiv__(self, rhs: Self) -> Self:
        return Self(mlir_value=__mlir_op.`pop.floordiv`(self._mlir_value, rhs._mlir_value))

    @always_inline("builtin")
    def __mod__(self, rhs: Self) -> Self:
        return Self(mlir_value=__mlir_op.`pop.mod`(self._mlir_value, rhs._mlir_value))

    @always_inline("builtin")
    def __and__(self, rhs: Self) -> Self:
        return Self(mlir_value=__mlir_op.`pop.and`(self._mlir_value, rhs._mlir_value))

    @always_inline("builtin")
    def __or__(self, rhs: Self) -> Self:
        return Self(mlir_value=__mlir_op.`pop.or`(self._mlir_value, rhs._mlir_value))

    @always_inline("builtin")
    def __xor__(self, rhs: Self) -> Self:
        return Self(mlir_value=__mlir_op.`pop.xor`(self._mlir_value, rhs._mlir_value))

    @always_inline("builtin")
    def __lshift__(self, rhs: Self) -> Self:
        return Self(mlir_value=__mlir_op.`pop.shl`(self._mlir_value, rhs._mlir_value))

    @always_inline("builtin")
    def __rshift__(self, rhs: Self) -> Self:
        return Self(mlir_value=__mlir_op.`pop.shr`(self._mlir_value, rhs._mlir_value))

    @always_inline("builtin")
    def __radd__(self, lhs: Self) -> Self:
        return Self(mlir_value=__mlir_op.`pop.add`(lhs._mlir_value, self._mlir_value))

    @always_inline("builtin")
    def __rsub__(self, lhs: Self) -> Self:
        return Self(mlir_value=__mlir_op.`pop.sub`(lhs._mlir_value, self._mlir_value))

    @always_inline("builtin")
    def __rmul__(self, lhs: Self) -> Self:
        return Self(mlir_value=__mlir_op.`pop.mul`(lhs._mlir_value, self._mlir_value))

    @always_inline("builtin")
    def __rtruediv__(self, lhs: Self) -> Self:
        return Self(mlir_value=__mlir_op.`pop.div`(lhs._mlir_value, self._mlir_value))

    @always_inline("builtin")
    def __rfloordiv__(self, lhs: Self) -> Self:
        return Self(mlir_value=__mlir_op.`pop.floordiv`(lhs._mlir_value, self._mlir_value))

    @always_inline("builtin")
    def __rmod__(self, lhs: Self) -> Self:
        return Self(mlir_value=__mlir_op.`pop.mod`(lhs._mlir_value, self._mlir_value))

    @always_inline("builtin")
    def __rand__(self, lhs: Self) -> Self:
        return Self(mlir_value=__mlir_op.`pop.and`(lhs._mlir_value, self._mlir_value))

    @always_inline("builtin")
    def __ror__(self, lhs: Self) -> Self:
        return Self(mlir_value=__mlir_op.`pop.or`(lhs._mlir_value, self._mlir_value))

    @always_inline("builtin")
    def __rxor__(self, lhs: Self) -> Self:
        return Self(mlir_value=__mlir_op.`pop.xor`(lhs._mlir_value, self._mlir_value))

    @always_inline("builtin")
    def __rlshift__(self, lhs: Self) -> Self:
        return Self(mlir_value=__mlir_op.`pop.shl`(lhs._mlir_value, self._mlir_value))

    @always_inline("builtin")
    def __rrshift__(self, lhs: Self) -> Self:
        return Self(mlir_value=__mlir_op.`pop.shr`(lhs._mlir_value, self._mlir_value))

    @always_inline
    def __iadd__(mut self, rhs: Self):
        self._mlir_value = __mlir_op.`pop.add`(self._mlir_value, rhs._mlir_value)

    @always_inline
    def __isub__(mut self, rhs: Self):
        self._mlir_value = __mlir_op.`pop.sub`(self._mlir_value, rhs._mlir_value)

    @always_inline
    def __imul__(mut self, rhs: Self):
        self._mlir_value = __mlir_op.`pop.mul`(self._mlir_value, rhs._mlir_value)

    @always_inline
    def __itruediv__(mut self, rhs: Self):
        self._mlir_value = __mlir_op.`pop.div`(self._mlir_value, rhs._mlir_value)

    @always_inline
    def __ifloordiv__(mut self, rhs: Self):
        self._mlir_value = __mlir_op.`pop.floordiv`(self._mlir_value, rhs._mlir_value)

    @always_inline
    def __imod__(mut self, rhs: Self):
        self._mlir_value = __mlir_op.`pop.mod`(self._mlir_value, rhs._mlir_value)

    @always_inline
    def __iand__(mut self, rhs: Self):
        self._mlir_value = __mlir_op.`pop.and`(self._mlir_value, rhs._mlir_value)

    @always_inline
    def __ior__(mut self, rhs: Self):
        self._mlir_value = __mlir_op.`pop.or`(self._mlir_value, rhs._mlir_value)

    @always_inline
    def __ixor__(mut self, rhs: Self):
        self._mlir_value = __mlir_op.`pop.xor`(self._mlir_value, rhs._mlir_value)

    @always_inline
    def __ilshift__(mut self, rhs: Self):
        self._mlir_value = __mlir_op.`pop.shl`(self._mlir_value, rhs._mlir_value)

    @always_inline
    def __irshift__(mut self, rhs: Self):
        self._mlir_value = __mlir_op.`pop.shr`(self._mlir_value, rhs._mlir_value)

    @always_inline
    def __pow__(self, exponent: Self) -> Self:
        return _power(self, exponent)

    @always_inline
    def __pow__[
        source: DType, //
    ](self, exponent: SIMD[source, 1]) -> Self where source.is_integral():
        return _whole_power(self, exponent)

    @always_inline
    def __rpow__(self, base: Self) -> Self:
        return base.__pow__(self)

    @always_inline
    def __ipow__(mut self, exponent: Self):
        self = self.__pow__(exponent)

    @always_inline
    def __ceildiv__(self, divisor: Self) -> Self:
        return ceildiv(self, divisor)

    @always_inline
    def __divmod__(self, divisor: Self) -> Tuple[Self, Self]:
        return (self // divisor, self % divisor)

    @always_inline("builtin")
    def _min(self, other: Self) -> Self:
        return Self(mlir_value=__mlir_op.`pop.min`(self._mlir_value, other._mlir_value))

    @always_inline("builtin")
    def _max(self, other: Self) -> Self:
        return Self(mlir_value=__mlir_op.`pop.max`(self._mlir_value, other._mlir_value))

    @always_inline("builtin")
    def clamp(self, lower_bound: Self, upper_bound: Self) -> Self:
        """Limits each lane to a range."""
        return self._max(lower_bound)._min(upper_bound)

    @always_inline
    def fma(self, multiplier: Self, accumulator: Self) -> Self:
        """Returns `self * multiplier + accumulator`, rounded once."""
        comptime if Self.dtype.is_floating_point():
            return Self(
                mlir_value=__mlir_op.`pop.fma`(
                    self._mlir_value, multiplier._mlir_value, accumulator._mlir_value
                )
            )
        else:
            return self * multiplier + accumulator

    @always_inline("builtin")
    def select[
        result: DType, //
    ](self, true_case: SIMD[result, Self.length], false_case: SIMD[result, Self.length]) -> SIMD[
        result, Self.length
    ]:
        """Picks each lane from one of two vectors, by this mask."""
        comptime assert Self.dtype == DType.bool, "'select' needs a mask of bools"
        return SIMD[result, Self.length](
            mlir_value=__mlir_op.`pop.simd.select`(
                self._mlir_value, true_case._mlir_value, false_case._mlir_value
            )
        )

    # Lanes

    @always_inline("builtin")
    def __len__(self) -> Int:
        return Self.length.__int__()

    @always_inline("builtin")
    def _lane(self, index: Int) -> Self._Lane:
        return Self._Lane(
            mlir_value=__mlir_op.`pop.simd.extract`[_type=_RawSIMD[Self.dtype, 1]](
                self._mlir_value, index._mlir_value
            )
        )

    @always_inline
    def _set_lane(mut self, index: Int, value: Self._Lane):
        self._mlir_value = __mlir_op.`pop.simd.insert`(
            self._mlir_value, value._mlir_value, index._mlir_value
        )

    @always_inline
    def __getitem__(self, index: Int) -> Self._Lane:
        _check_index(index, Self.length)
        # The mask lets LLVM load the one lane of a table, where it would copy all of them.
        return self._lane(index & (Int(Self.length) - 1))

    @always_inline
    def __setitem__(mut self, index: Int, value: Self._Lane):
        _check_index(index, Self.length)
        comptime if Self.length > 64 and Self.dtype != DType.bool:
            _address_of[Self._Lane](self)[unsafe_offset=index] = value
        else:
            self._set_lane(index, value)

    @always_inline
    def __contains__(self, value: Self._Lane) -> Bool:
        return self.eq(Self(value))._any()

    @always_inline
    def slice[width: SIMDLength, /, *, offset: Int = 0](self) -> SIMD[Self.dtype, width]:
        """Returns `width` lanes, from `offset` on."""
        comptime assert offset >= 0 and offset + Int(width) <= Int(
            Self.length
        ), "the slice must lie inside the vector"
        return SIMD[Self.dtype, width](
            mlir_value=__mlir_op.`pop.simd.slice`[_type=_RawSIMD[Self.dtype, width]](
                self._mlir_value, offset._mlir_value
            )
        )

    def insert[
        width: SIMDLength, //, *, offset: Int = 0
    ](self, value: SIMD[Self.dtype, width]) -> Self:
        """Returns a copy whose lanes from `offset` on are those of `value`."""
        comptime assert offset >= 0 and offset + Int(width) <= Int(
            Self.length
        ), "the inserted lanes must lie inside the vector"
        var result = self
        comptime for i in range(width):
            result._set_lane(offset + i, value._lane(i))
        return result

    @always_inline
    def join(self, other: Self) -> SIMD[Self.dtype, 2 * Self.length]:
        """Returns the lanes of both vectors, end to end."""
        return SIMD[Self.dtype, 2 * Self.length](
            mlir_value=__mlir_op.`pop.simd.join`[_type=_RawSIMD[Self.dtype, 2 * Self.length]](
                self._mlir_value, other._mlir_value
            )
        )

    comptime _Half = SIMD[Self.dtype, Self.length // 2]

    @always_inline
    def split(self) -> Tuple[Self._Half, Self._Half]:
        """Returns the two halves."""
        comptime half = Self.length // 2
        return (self.slice[half](), self.slice[half, offset=half]())

    def interleave(self, other: Self) -> SIMD[Self.dtype, 2 * Self.length]:
        """Returns the lanes of both vectors, taken in turn."""
        var result = SIMD[Self.dtype, 2 * Self.length]()
        comptime for i in range(Self.length):
            result._set_lane(2 * i, self._lane(i))
            result._set_lane(2 * i + 1, other._lane(i))
        return result

    def deinterleave(self) -> Tuple[Self._Half, Self._Half]:
        """Returns the even lanes and the odd lanes."""
        var even = Self._Half()
        var odd = Self._Half()
        comptime for i in range(Self.length // 2):
            even._set_lane(i, self._lane(2 * i))
            odd._set_lane(i, self._lane(2 * i + 1))
        return (even, odd)

    @always_inline
    def shuffle[*mask: Int](self) -> Self:
        """Returns the lanes that `mask` lists."""
        return Self(
            mlir_value=__mlir_op.`pop.simd.shuffle`[mask=mask](self._mlir_value, self._mlir_value)
        )

    @always_inline
    def shuffle[*mask: Int](self, other: Self) -> Self:
        """Returns the lanes that `mask` lists, counting on into `other`."""
        return Self(
            mlir_value=__mlir_op.`pop.simd.shuffle`[mask=mask](self._mlir_value, other._mlir_value)
        )

    @always_inline
    def _dynamic_shuffle[
        width: SIMDLength, //
    ](self, mask: SIMD[DType.uint8, width]) -> SIMD[Self.dtype, width]:
        """Returns the lanes that `mask` lists, each of which must exist."""
        return _look_up(self, mask)

    def reversed(self) -> Self:
        """Returns the lanes in the opposite order."""
        var result = self
        comptime for i in range(Self.length):
            result._set_lane(i, self._lane(Int(Self.length) - 1 - i))
        return result

    @always_inline
    def rotate_left[shift: Int](self) -> Self:
        """Moves the lanes towards index 0, and round to the far end."""
        return self.join(self).slice[Self.length, offset=shift % Int(Self.length)]()

    @always_inline
    def rotate_right[shift: Int](self) -> Self:
        """Moves the lanes away from index 0, and round to it."""
        return self.rotate_left[-shift]()

    @always_inline
    def shift_left[shift: Int](self) -> Self:
        """Moves the lanes towards index 0, and fills with zeros."""
        return self.join(Self()).slice[Self.length, offset=shift]()

    @always_inline
    def shift_right[shift: Int](self) -> Self:
        """Moves the lanes away from index 0, and fills with zeros."""
        return Self().join(self).slice[Self.length, offset=Int(Self.length) - shift]()

    # Reductions, which combine halves until `size_out` lanes are left.

    @always_inline
    def reduce[
        func: def[width: SIMDLength](
            SIMD[Self.dtype, width], SIMD[Self.dtype, width]
        ) capturing -> SIMD[Self.dtype, width],
        size_out: SIMDLength = 1,
    ](self) -> SIMD[Self.dtype, size_out]:
        comptime if Self.length <= size_out:
            return rebind[SIMD[Self.dtype, size_out]](self)
        else:
            var low, high = self.split()
            return func(low, high).reduce[func, size_out]()

    @always_inline
    def reduce[
        F: def[width: SIMDLength](SIMD[Self.dtype, width], SIMD[Self.dtype, width]) -> SIMD[
            Self.dtype, width
        ],
        //,
        size_out: SIMDLength = 1,
    ](self, func: F) -> SIMD[Self.dtype, size_out]:
        comptime if Self.length <= size_out:
            return rebind[SIMD[Self.dtype, size_out]](self)
        else:
            var low, high = self.split()
            return func(low, high).reduce[size_out](func)

    @always_inline
    def reduce_add[size_out: SIMDLength = 1](self) -> SIMD[Self.dtype, size_out]:
        return _reduce[_Reduction.add, size_out](self)

    @always_inline
    def reduce_mul[size_out: SIMDLength = 1](self) -> SIMD[Self.dtype, size_out]:
        return _reduce[_Reduction.mul, size_out](self)

    @always_inline
    def reduce_min[size_out: SIMDLength = 1](self) -> SIMD[Self.dtype, size_out]:
        return _reduce[_Reduction.min, size_out](self)

    @always_inline
    def reduce_max[size_out: SIMDLength = 1](self) -> SIMD[Self.dtype, size_out]:
        return _reduce[_Reduction.max, size_out](self)

    @always_inline
    def reduce_and[size_out: SIMDLength = 1](self) -> SIMD[Self.dtype, size_out]:
        return _reduce[_Reduction.bit_and, size_out](self)

    @always_inline
    def reduce_or[size_out: SIMDLength = 1](self) -> SIMD[Self.dtype, size_out]:
        return _reduce[_Reduction.bit_or, size_out](self)

    def reduce_bit_count(self) -> Int:
        """Returns the number of bits that are set; for a mask, the number of true lanes."""
        comptime if Self.dtype == DType.bool:
            return self.cast[DType.int]().reduce_add()
        else:
            var counts = Self(mlir_value=__mlir_op.`pop.pop_count`(self._mlir_value))
            return counts.cast[DType.int]().reduce_add()

    @always_inline
    def _any(self) -> Bool:
        return Bool(mlir_value=self.cast[DType.bool]().reduce_or()._mlir_value)

    # Hashing and text

    @always_inline
    def __hash__(self, mut hasher: Some[Hasher]):
        comptime if Self.dtype.is_floating_point():
            # Both zeros are equal, so they must hash alike.
            hasher._update_with_simd(self.eq(0).select(Self(), self))
        else:
            hasher._update_with_simd(self)

    def write_to(self, mut writer: Some[Writer]):
        comptime if Self.length == 1:
            _write_scalar(self._lane(0), writer)
        else:
            writer.write_string("[")
            self._write_lanes(writer)
            writer.write_string("]")

    def write_repr_to(self, mut writer: Some[Writer]):
        _write_simd_type(Self.dtype, Self.length, writer)
        writer.write_string("(")
        self._write_lanes(writer)
        writer.write_string(")")

    def _write_lanes(self, mut writer: Some[Writer]):
        for i in range(Self.length):
            if i > 0:
                writer.write_string(", ")
            _write_scalar(self._lane(i), writer)
