"""Iterators that join others, or that can look ahead."""

from ._bounds import _Bounds, _exactly, _joined


@fieldwise_init
struct _Chain[A: Iterator, B: Iterator](
    Copyable where conforms_to(A, Copyable) and conforms_to(B, Copyable),
    Iterable where conforms_to(A, Copyable) and conforms_to(B, Copyable),
    IterableOwned,
    Iterator,
):
    comptime Element = Self.A.Element
    comptime IteratorType[mut: Bool, //, origin: Origin[mut=mut]] = Self
    comptime IteratorOwnedType = Self

    var _a: Self.A
    var _b: Self.B

    def __iter__(var self) -> Self:
        return self^

    def __iter__(
        ref self,
    ) -> Self where conforms_to(Self.A, Copyable) and conforms_to(Self.B, Copyable):
        return self.copy()

    @always_inline
    def __next__(mut self) raises StopIteration -> Self.Element:
        comptime assert Self.A.Element == Self.B.Element, "'chain' needs elements of one type"
        try:
            return self._a.__next__()
        except:
            return rebind_var[Self.Element](self._b.__next__())

    def bounds(self) -> _Bounds:
        return _joined(self._a.bounds(), self._b.bounds())


def chain[
    A: Iterable, B: Iterable, //
](ref a: A, ref b: B) -> _Chain[A.IteratorType[origin_of(a)], B.IteratorType[origin_of(b)]]:
    """Yields the elements of one, and then those of the other."""
    return {a.__iter__(), b.__iter__()}


@fieldwise_init
struct _Peekable[Inner: Iterator](IterableOwned, Iterator):
    comptime Element = Self.Inner.Element
    comptime IteratorOwnedType = Self
    comptime _Kept = downcast[Self.Inner.Element, Movable & Deinitable]

    var _inner: Self.Inner
    var _ahead: Optional[Self._Kept]

    def __iter__(var self) -> Self:
        return self^

    def __next__(mut self) raises StopIteration -> Self.Element:
        if self._ahead:
            return rebind_var[Self.Element](self._ahead.take())
        return self._inner.__next__()

    def bounds(self) -> _Bounds:
        return _joined(_exactly(1 if self._ahead else 0), self._inner.bounds())

    def peek(mut self) -> Optional[Pointer[Self._Kept, ImmOrigin(origin_of(self))]]:
        """Returns the address of the next element, if there is one, without passing it."""
        if not self._ahead:
            try:
                self._ahead = rebind_var[Self._Kept](self._inner.__next__())
            except:
                return None
        return Pointer(to=self._ahead.value()).unsafe_origin_cast[ImmOrigin(origin_of(self))]()


def peekable[T: Iterable, //](ref iterable: T) -> _Peekable[T.IteratorType[origin_of(iterable)]]:
    """Returns an iterator that has `peek`."""
    return {iterable.__iter__(), None}
