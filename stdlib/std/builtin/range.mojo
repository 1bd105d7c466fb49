"""Ranges of integers."""

from std.iter.protocol import Reversible
from ._checks import _check_index


@fieldwise_init
struct _Range[dtype: DType](Iterable, Iterator, Reversible, Sized, TrivialRegisterPassable):
    """The integers from a start up to an end, which is left out."""

    comptime Element = Scalar[Self.dtype]
    comptime IteratorType[mut: Bool, //, origin: Origin[mut=mut]] = Self
    comptime ReversedType[mut: Bool, //, origin: Origin[mut=mut]] = _StridedRange[Self.dtype]

    var _next: Scalar[Self.dtype]
    var _end: Scalar[Self.dtype]

    @always_inline
    def __iter__(ref self) -> Self:
        return self

    @always_inline
    def __next__(mut self) raises StopIteration -> Scalar[Self.dtype]:
        var value = self._next
        if value >= self._end:
            raise StopIteration()
        self._next = value + 1
        return value

    @always_inline
    def __len__(self) -> Int:
        return self._end.__int__() - self._next.__int__() if self._next < self._end else 0

    @always_inline
    def __getitem__(self, index: Int) -> Scalar[Self.dtype]:
        _check_index(index, len(self))
        return self._next + index.cast[Self.dtype]()

    @always_inline
    def __contains__(self, value: Scalar[Self.dtype]) -> Bool:
        return self._next <= value and value < self._end

    @always_inline
    def __reversed__(ref self) -> _StridedRange[Self.dtype]:
        return _StridedRange[Self.dtype](self._end - 1, -Scalar[Self.dtype](1), len(self))


@fieldwise_init
struct _StridedRange[dtype: DType](Iterable, Iterator, Reversible, Sized, TrivialRegisterPassable):
    """Integers a step apart. Counting them first keeps the loop's test free of the step's sign."""

    comptime Element = Scalar[Self.dtype]
    comptime IteratorType[mut: Bool, //, origin: Origin[mut=mut]] = Self
    comptime ReversedType[mut: Bool, //, origin: Origin[mut=mut]] = Self

    var _next: Scalar[Self.dtype]
    var _step: Scalar[Self.dtype]
    var _remaining: Int

    @always_inline
    def __iter__(ref self) -> Self:
        return self

    @always_inline
    def __next__(mut self) raises StopIteration -> Scalar[Self.dtype]:
        if self._remaining == 0:
            raise StopIteration()
        var value = self._next
        self._next = value + self._step
        self._remaining -= 1
        return value

    @always_inline
    def __len__(self) -> Int:
        return self._remaining

    @always_inline
    def __getitem__(self, index: Int) -> Scalar[Self.dtype]:
        _check_index(index, self._remaining)
        return self._next + index.cast[Self.dtype]() * self._step

    def __contains__(self, value: Scalar[Self.dtype]) -> Bool:
        if self._remaining == 0:
            return False
        # The sign of the step does not tell: reversing an unsigned range makes it wrap.
        var falls = self._next + self._step < self._next
        # Unsigned, so that a value on the wrong side is further off than any in the range.
        var distance = (self._next - value if falls else value - self._next).to_bits()
        var stride = (-self._step if falls else self._step).to_bits()
        return distance % stride == 0 and UInt256(distance / stride) < UInt256(self._remaining)

    @always_inline
    def __reversed__(ref self) -> Self:
        var last = self._next + (self._remaining - 1).cast[Self.dtype]() * self._step
        return Self(last, -self._step, self._remaining)


@always_inline
def _count_steps[
    dtype: DType, //
](low: Scalar[dtype], high: Scalar[dtype], stride: Scalar[dtype]) -> Int:
    # Unsigned, since the distance may not fit the signed type.
    return ((high - low - 1).to_bits() / stride.to_bits()).__int__() + 1 if low < high else 0


@always_inline
def _strided_range[
    dtype: DType, //
](start: Scalar[dtype], end: Scalar[dtype], step: Scalar[dtype]) -> _StridedRange[dtype]:
    var count = 0
    if step > 0:
        count = _count_steps(start, end, step)
    elif step < 0:
        count = _count_steps(end, start, -step)
    return _StridedRange[dtype](start, step, count)


@always_inline
def range(end: Int) -> _Range[DType.int]:
    """Returns the integers from 0 up to `end`, which is left out."""
    return _Range[DType.int](0, end)


@always_inline
def range(start: Int, end: Int) -> _Range[DType.int]:
    """Returns the integers from `start` up to `end`, which is left out."""
    return _Range[DType.int](start, end)


@always_inline
def range(start: Int, end: Int, step: Int) -> _StridedRange[DType.int]:
    """Returns `start`, `start + step` and so on, short of `end`; none if `step` is zero."""
    return _strided_range(start, end, step)


@always_inline
def range[dtype: DType, //](end: Scalar[dtype]) -> _Range[dtype]:
    comptime assert dtype.is_integral(), "a range holds integers"
    return _Range[dtype](0, end)


@always_inline
def range[dtype: DType, //](start: Scalar[dtype], end: Scalar[dtype]) -> _Range[dtype]:
    comptime assert dtype.is_integral(), "a range holds integers"
    return _Range[dtype](start, end)


@always_inline
def range[
    dtype: DType, //
](start: Scalar[dtype], end: Scalar[dtype], step: Scalar[dtype]) -> _StridedRange[dtype]:
    comptime assert dtype.is_integral(), "a range holds integers"
    return _strided_range(start, end, step)


@fieldwise_init
struct _FloatRange[dtype: DType](Iterable, Iterator, Reversible, Sized, TrivialRegisterPassable):
    comptime Element = Scalar[Self.dtype]
    comptime IteratorType[mut: Bool, //, origin: Origin[mut=mut]] = Self
    comptime ReversedType[mut: Bool, //, origin: Origin[mut=mut]] = Self

    var _start: Self.Element
    var _step: Self.Element
    var _indices: _StridedRange[DType.int]
    """Each element is computed from its index, so that rounding errors do not add up."""

    def __iter__(ref self) -> Self:
        return self

    def __reversed__(ref self) -> Self:
        return {self._start, self._step, self._indices.__reversed__()}

    def __len__(self) -> Int:
        return len(self._indices)

    def __next__(mut self) raises StopIteration -> Self.Element:
        return self._step.fma(Self.Element(self._indices.__next__()), self._start)


def range(start: Float32, end: Float32, step: Float32) -> _FloatRange[Float32.dtype]:
    return _float_range(start, end, step)


def range(start: Float64, end: Float64, step: Float64) -> _FloatRange[Float64.dtype]:
    return _float_range(start, end, step)


def _float_range[
    dtype: DType, //
](start: Scalar[dtype], end: Scalar[dtype], step: Scalar[dtype]) -> _FloatRange[dtype]:
    var count = ((end - start) / step).__ceil__()
    return {start, step, range(0, Int(min(count, 2.0**62)) if step != 0 and count > 0 else 0, 1)}
