"""Nested tuples of integers."""

from std.builtin._checks import _check, _check_index
from std.utils.static_tuple import StaticTuple

comptime UNKNOWN_VALUE = -1
"""A size or a stride that is known only at run time."""

comptime _MAX_LEAVES = 12


struct IntTuple(Equatable, Sized, TrivialRegisterPassable, Writable):
    """An integer, or a tuple of `IntTuple`s. It holds at most 12 integers, and needs no heap."""

    var _leaves: StaticTuple[Int, _MAX_LEAVES]
    var _opens: StaticTuple[UInt8, _MAX_LEAVES]
    """How many parentheses open before each leaf."""
    var _closes: StaticTuple[UInt8, _MAX_LEAVES]
    var _count: Int

    def __init__(out self):
        """Makes the empty tuple, which vanishes inside another."""
        self._leaves = {fill=0}
        self._opens = {fill=0}
        self._closes = {fill=0}
        self._count = 0

    @implicit
    def __init__(out self, value: Int):
        self = Self()
        self._push(value, 0, 0)

    def __init__(out self, first: Self, second: Self, *others: Self):
        self = Self()
        self.append(first)
        self.append(second)
        for other in others:
            self.append(other)

    def _push(mut self, value: Int, opens: UInt8, closes: UInt8):
        _check(self._count < _MAX_LEAVES, "an IntTuple holds at most 12 integers")
        self._leaves[self._count] = value
        self._opens[self._count] = opens
        self._closes[self._count] = closes
        self._count += 1

    def append(mut self, element: Self):
        """Adds an element. An integer becomes a tuple first."""
        if element._count == 0:
            return
        if self.is_tuple() and self._count > 0:
            self._closes[self._count - 1] -= 1
        var was_open = self._opens[0] > 0
        for i in range(element._count):
            self._push(element._leaves[i], element._opens[i], element._closes[i])
        if not was_open:
            self._opens[0] += 1
        self._closes[self._count - 1] += 1

    def is_tuple(self) -> Bool:
        return self._count != 1 or self._opens[0] > 0

    def value(self) -> Int:
        """Returns the integer that this is."""
        _check(self._count == 1, "this IntTuple is not one integer")
        return self._leaves[0]

    def _end_of(self, start: Int) -> Int:
        """Returns the leaf after the element that begins at leaf `start`."""
        var depth = 0 if start == 0 else 1
        for i in range(start, self._count):
            depth += Int(self._opens[i]) - Int(self._closes[i])
            if depth <= 1:
                return i + 1
        return self._count

    def _start_of(self, element: Int) -> Int:
        """Returns the first leaf of an element."""
        var start = 0
        for _ in range(element):
            start = self._end_of(start)
        return start

    def __len__(self) -> Int:
        """Returns the number of elements, which for an integer is 1."""
        var length = 0
        var start = 0
        while start < self._count:
            start = self._end_of(start)
            length += 1
        return length

    def __getitem__(self, index: Int, out element: Self):
        _check_index(index, len(self))
        element = Self()
        var start = self._start_of(index)
        var end = self._end_of(start)
        for i in range(start, end):
            element._push(self._leaves[i], self._opens[i], self._closes[i])
        if self.is_tuple():
            element._opens[0] -= UInt8(Int(start == 0))
            element._closes[end - start - 1] -= UInt8(Int(end == self._count))

    def flatten(self, out flat: Self):
        """Returns a tuple of the integers."""
        flat = Self()
        for i in range(self._count):
            flat.append(self._leaves[i])

    def product(self) -> Int:
        """Returns the product of the integers, or `UNKNOWN_VALUE` if one of them is."""
        var result = 1
        for i in range(self._count):
            result = _times(result, self._leaves[i])
        return result

    def is_congruent(self, other: Self) -> Bool:
        """Returns whether both are nested alike."""
        for i in range(_MAX_LEAVES):
            if self._opens[i] != other._opens[i] or self._closes[i] != other._closes[i]:
                return False
        return self._count == other._count

    def __eq__(self, other: Self) -> Bool:
        for i in range(self._count):
            if self._leaves[i] != other._leaves[i]:
                return False
        return self.is_congruent(other)

    def write_to(self, mut writer: Some[Writer]):
        if self._count == 0:
            writer.write_string("()")
        for i in range(self._count):
            if i > 0:
                writer.write_string(", ")
            for _ in range(Int(self._opens[i])):
                writer.write_string("(")
            if self._leaves[i] == UNKNOWN_VALUE:
                writer.write_string("?")
            else:
                writer.write(self._leaves[i])
            for _ in range(Int(self._closes[i])):
                writer.write_string(")")


def _times(a: Int, b: Int) -> Int:
    return UNKNOWN_VALUE if a == UNKNOWN_VALUE or b == UNKNOWN_VALUE else a * b


def _tuple_of[*values: Int](out result: IntTuple):
    result = IntTuple()
    comptime for i in range(values.length):
        result.append(values[i])
