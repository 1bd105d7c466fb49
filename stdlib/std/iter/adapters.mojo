"""Iterators that are made from others, and functions that run through one."""

from ._bounds import _Bounds, _shorter
from .protocol import Reversible


@fieldwise_init
struct _Enumerate[Inner: Iterator](
    Copyable where conforms_to(Inner, Copyable),
    Iterable where conforms_to(Inner, Copyable),
    IterableOwned,
    Iterator,
):
    comptime Element = Tuple[Int, Self.Inner.Element]
    comptime IteratorType[mut: Bool, //, origin: Origin[mut=mut]] = Self
    comptime IteratorOwnedType = Self

    var _inner: Self.Inner
    var _count: Int

    @always_inline
    def __iter__(ref self) -> Self where conforms_to(Self.Inner, Copyable):
        return self.copy()

    @always_inline
    def __iter__(var self) -> Self:
        return self^

    @always_inline
    def __next__(mut self) raises StopIteration -> Self.Element:
        var element = self._inner.__next__()
        self._count += 1
        return (self._count - 1, element^)

    def bounds(self) -> _Bounds:
        return self._inner.bounds()


@always_inline
def enumerate[
    T: Iterable, //
](ref iterable: T, *, start: Int = 0) -> _Enumerate[T.IteratorType[origin_of(iterable)]]:
    """Yields each element after its number."""
    return {iterable.__iter__(), start}


@fieldwise_init
struct _Zip[A: Iterator, B: Iterator](
    Copyable where conforms_to(A, Copyable) and conforms_to(B, Copyable),
    Iterable where conforms_to(A, Copyable) and conforms_to(B, Copyable),
    IterableOwned,
    Iterator,
):
    comptime Element = Tuple[Self.A.Element, Self.B.Element]
    comptime IteratorType[mut: Bool, //, origin: Origin[mut=mut]] = Self
    comptime IteratorOwnedType = Self

    var _a: Self.A
    var _b: Self.B

    @always_inline
    def __iter__(
        ref self,
    ) -> Self where conforms_to(Self.A, Copyable) and conforms_to(Self.B, Copyable):
        return self.copy()

    @always_inline
    def __iter__(var self) -> Self:
        return self^

    @always_inline
    def __next__(mut self) raises StopIteration -> Self.Element:
        comptime assert conforms_to(Self.A.Element, Deinitable), "'zip' may drop an element"
        var a = self._a.__next__()
        var b = self._b.__next__()
        return (a^, b^)

    def bounds(self) -> _Bounds:
        return _shorter(self._a.bounds(), self._b.bounds())


@fieldwise_init
struct _Zip3[A: Iterator, B: Iterator, C: Iterator](
    Copyable where conforms_to(A, Copyable)
    and conforms_to(B, Copyable)
    and conforms_to(C, Copyable),
    Iterable where conforms_to(A, Copyable)
    and conforms_to(B, Copyable)
    and conforms_to(C, Copyable),
    IterableOwned,
    Iterator,
):
    comptime Element = Tuple[Self.A.Element, Self.B.Element, Self.C.Element]
    comptime IteratorType[mut: Bool, //, origin: Origin[mut=mut]] = Self
    comptime IteratorOwnedType = Self

    var _a: Self.A
    var _b: Self.B
    var _c: Self.C

    @always_inline
    def __iter__(var self) -> Self:
        return self^

    @always_inline
    def __iter__(
        ref self,
    ) -> Self where (
        conforms_to(Self.A, Copyable)
        and conforms_to(Self.B, Copyable)
        and conforms_to(Self.C, Copyable)
    ):
        return self.copy()

    @always_inline
    def __next__(mut self) raises StopIteration -> Self.Element:
        comptime assert conforms_to(Self.A.Element, Deinitable), "'zip' may drop an element"
        comptime assert conforms_to(Self.B.Element, Deinitable), "'zip' may drop an element"
        var a = self._a.__next__()
        var b = self._b.__next__()
        var c = self._c.__next__()
        return (a^, b^, c^)

    def bounds(self) -> _Bounds:
        return _shorter(_shorter(self._a.bounds(), self._b.bounds()), self._c.bounds())


@always_inline
def zip[
    A: Iterable, B: Iterable, //
](ref a: A, ref b: B) -> _Zip[A.IteratorType[origin_of(a)], B.IteratorType[origin_of(b)]]:
    """Yields an element of each, until one runs out."""
    return {a.__iter__(), b.__iter__()}


@always_inline
def zip[
    A: Iterable, B: Iterable, C: Iterable, //
](ref a: A, ref b: B, ref c: C) -> _Zip3[
    A.IteratorType[origin_of(a)], B.IteratorType[origin_of(b)], C.IteratorType[origin_of(c)]
]:
    return {a.__iter__(), b.__iter__(), c.__iter__()}


@fieldwise_init
struct _Map[Inner: Iterator, Result: Movable, function: def(var Inner.Element) thin -> Result](
    Copyable where conforms_to(Inner, Copyable),
    Iterable where conforms_to(Inner, Copyable),
    IterableOwned,
    Iterator,
):
    comptime Element = Self.Result
    comptime IteratorType[mut: Bool, //, origin: Origin[mut=mut]] = Self
    comptime IteratorOwnedType = Self

    var _inner: Self.Inner

    @always_inline
    def __iter__(ref self) -> Self where conforms_to(Self.Inner, Copyable):
        return self.copy()

    @always_inline
    def __iter__(var self) -> Self:
        return self^

    @always_inline
    def __next__(mut self) raises StopIteration -> Self.Result:
        return Self.function(self._inner.__next__())

    def bounds(self) -> _Bounds:
        return self._inner.bounds()


@always_inline
def map[
    T: Iterable,
    origin: ImmOrigin,
    Result: Movable,
    //,
    function: def(var T.IteratorType[origin].Element) thin -> Result,
](ref[origin] iterable: T) -> _Map[T.IteratorType[origin], Result, function]:
    """Yields the result of `function` on each element."""
    return {iterable.__iter__()}


@always_inline
def reversed[T: Reversible, //](ref sequence: T) -> T.ReversedType[origin_of(sequence)]:
    """Yields the elements, last first."""
    return sequence.__reversed__()


def _has_element[T: Iterator, //](var iterator: T, truth: Bool) -> Bool:
    comptime assert conforms_to(T.Element, Boolable & Deinitable), "the elements must be Boolable"
    while True:
        try:
            if iterator.__next__().__bool__() == truth:
                return True
        except:
            return False


def any[T: Iterable, //](iterable: T) -> Bool:
    """Returns whether any element is true."""
    return _has_element(iterable.__iter__(), True)


def all[T: Iterable, //](iterable: T) -> Bool:
    """Returns whether every element is true."""
    return not _has_element(iterable.__iter__(), False)


@always_inline
def any(vector: SIMD) -> Bool:
    """Returns whether any lane is not zero."""
    return vector._any()


@always_inline
def all(vector: SIMD) -> Bool:
    """Returns whether no lane is zero."""
    return not (~vector.cast[DType.bool]())._any()
