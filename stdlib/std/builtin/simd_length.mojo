"""The length of a vector."""

from std.hash import Hasher
from ._raw import _RawIndex


struct SIMDLength(
    Boolable, Comparable, Floatable, Hashable, Indexer, Intable, TrivialRegisterPassable, Writable
):
    """An integer that converts freely to and from `Int`, which is itself a `SIMD`."""

    var _mlir_value: _RawIndex

    @always_inline("builtin")
    def __init__(out self, *, mlir_value: _RawIndex):
        self._mlir_value = mlir_value

    @always_inline("builtin")
    @implicit
    def __init__(out self, value: Int, /):
        self._mlir_value = value._mlir_value

    @always_inline("builtin")
    def __int__(self) -> Int:
        return Int(mlir_value=self._mlir_value)

    @always_inline
    def __mlir_index__(self) -> __mlir_type.index:
        return self.__index__()._mlir_value

    @always_inline("builtin")
    def __index__(self) -> Int:
        return Int(mlir_value=self._mlir_value)

    @always_inline("builtin")
    def __float__(self) -> Float64:
        return self.__int__().__float__()

    @always_inline("builtin")
    def __bool__(self) -> Bool:
        return self != 0

    @always_inline("builtin")
    def is_power_of_two(self) -> Bool:
        """Returns whether this is positive and has one bit set."""
        return (self > 0) & ((self & (self - 1)) == 0)

    @always_inline("builtin")
    def __eq__(self, rhs: Self) -> Bool:
        return Bool(mlir_value=__mlir_op.`pop.eq`(self._mlir_value, rhs._mlir_value))

    @always_inline("builtin")
    def __ne__(self, rhs: Self) -> Bool:
        return Bool(mlir_value=__mlir_op.`pop.ne`(self._mlir_value, rhs._mlir_value))

    @always_inline("builtin")
    def __lt__(self, rhs: Self) -> Bool:
        return Bool(mlir_value=__mlir_op.`pop.lt`(self._mlir_value, rhs._mlir_value))

    @always_inline("builtin")
    def __le__(self, rhs: Self) -> Bool:
        return Bool(mlir_value=__mlir_op.`pop.le`(self._mlir_value, rhs._mlir_value))

    @always_inline("builtin")
    def __gt__(self, rhs: Self) -> Bool:
        return Bool(mlir_value=__mlir_op.`pop.lt`(rhs._mlir_value, self._mlir_value))

    @always_inline("builtin")
    def __ge__(self, rhs: Self) -> Bool:
        return Bool(mlir_value=__mlir_op.`pop.le`(rhs._mlir_value, self._mlir_value))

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
        return Self(self.__int__() ** exponent.__int__())

    @always_inline
    def __hash__(self, mut hasher: Some[Hasher]):
        hasher._update_with_simd(self.__int__())

    def write_to(self, mut writer: Some[Writer]):
        self.__int__().write_to(writer)

    def write_repr_to(self, mut writer: Some[Writer]):
        writer.write("SIMDLength(", self.__int__(), ")")
