"""Iterators of one element, or of none."""


@fieldwise_init
struct _AtMostOne[T: Movable & Deinitable](
    Copyable where conforms_to(T, Copyable),
    Iterable where conforms_to(T, Copyable),
    IterableOwned,
    Iterator,
    Sized,
):
    comptime Element = Self.T
    comptime IteratorType[mut: Bool, //, origin: Origin[mut=mut]] = Self
    comptime IteratorOwnedType = Self

    var _element: Optional[Self.T]

    def __iter__(ref self) -> Self where conforms_to(Self.T, Copyable):
        return self.copy()

    def __iter__(var self) -> Self:
        return self^

    def __len__(self) -> Int:
        return 1 if self._element else 0

    def __next__(mut self) raises StopIteration -> Self.T:
        if not self._element:
            raise StopIteration()
        return self._element.unsafe_take()


def once[T: Movable & Deinitable, //](var element: T, /) -> _AtMostOne[T]:
    """Yields one element."""
    return {Optional[T](element^)}


def empty[T: Movable & Deinitable]() -> _AtMostOne[T]:
    """Yields nothing."""
    return {Optional[T]()}
