"""Shapes of arrays, and positions in them."""

from std.builtin._checks import _check, _check_index
from std.hash import Hasher
from .static_tuple import StaticTuple


struct IndexList[size: Int, *, element_type: DType = DType.int64](
    Defaultable, Equatable, Hashable, Sized, TrivialRegisterPassable, Writable
):
    """An integer for each dimension, which operators treat one by one."""

    comptime _Element = Scalar[Self.element_type]

    var data: StaticTuple[Self._Element, Self.size]

    @always_inline
    def __init__(out self):
        self.data = {fill=0}

    @always_inline
    def __init__(out self, *, fill: Int):
        self.data = {fill=Self._Element(fill)}

    @always_inline
    def __init__(out self, *elements: Int, __list_literal__: NoneType = None):
        """Takes a value for each dimension, or one for them all."""
        _check(len(elements) == Self.size or len(elements) == 1, "wrong number of dimensions")
        self = Self()
        for i in range(Self.size):
            self[i] = elements[min(i, len(elements) - 1)]

    @always_inline
    @implicit
    def __init__[*Ts: Intable](out self, elements: Tuple[*Ts]):
        comptime assert Ts.length == Self.size, "wrong number of dimensions"
        self = Self()
        comptime for i in range(Ts.length):
            self[i] = Int(elements[i])

    @always_inline
    def __len__(self) -> Int:
        return Self.size

    @always_inline
    def __getitem__(self, index: Int) -> Int:
        _check_index(index, Self.size)
        return Int(self.data[index])

    @always_inline
    def __setitem__(mut self, index: Int, value: Int):
        _check_index(index, Self.size)
        self.data[index] = Self._Element(value)

    @always_inline
    def get[index: Int](self) -> Int:
        """Returns the dimension at an index that is checked at compile time."""
        comptime assert 0 <= index < Self.size, "the index is out of bounds"
        return self[index]

    def flattened_length(self) -> Int:
        """Returns the product of the dimensions."""
        var product = 1
        for i in range(Self.size):
            product *= self[i]
        return product

    def reverse(self, out result: Self):
        """Returns the dimensions in the opposite order."""
        result = self
        for i in range(Self.size):
            result[i] = self[Self.size - 1 - i]

    def cast[dtype: DType](self, out result: IndexList[Self.size, element_type=dtype]):
        """Returns the same values, stored as another type."""
        result = {}
        for i in range(Self.size):
            result[i] = self[i]

    def __add__(self, rhs: Self, out result: Self):
        result = self
        for i in range(Self.size):
            result[i] += rhs[i]

    def __sub__(self, rhs: Self, out result: Self):
        result = self
        for i in range(Self.size):
            result[i] -= rhs[i]

    def __mul__(self, rhs: Self, out result: Self):
        result = self
        for i in range(Self.size):
            result[i] *= rhs[i]

    def __floordiv__(self, rhs: Self, out result: Self):
        result = self
        for i in range(Self.size):
            result[i] //= rhs[i]

    def __mod__(self, rhs: Self, out result: Self):
        result = self
        for i in range(Self.size):
            result[i] %= rhs[i]

    def __eq__(self, other: Self) -> Bool:
        for i in range(Self.size):
            if self[i] != other[i]:
                return False
        return True

    def __hash__(self, mut hasher: Some[Hasher]):
        for i in range(Self.size):
            self[i].__hash__(hasher)

    def write_to(self, mut writer: Some[Writer]):
        writer.write_string("(")
        for i in range(Self.size):
            writer.write(", " if i > 0 else "", self[i])
        writer.write(",)" if Self.size == 1 else ")")

    def write_repr_to(self, mut writer: Some[Writer]):
        writer.write("IndexList", self)


def Index[
    *Ts: Intable, dtype: DType = DType.int64
](*elements: *Ts, out result: IndexList[Ts.length, element_type=dtype]):
    """Makes an `IndexList` of its arguments."""
    result = {}
    comptime for i in range(Ts.length):
        result[i] = Int(elements[i])
