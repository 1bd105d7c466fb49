"""The ways to step through text."""

from std.collections.list import _ListDrain
from ._unicode import _grapheme_length
from ._utf8 import _decode, _sequence_length


@fieldwise_init
struct CodepointSliceIter[origin: ImmOrigin](Iterable, Iterator, Sized, TrivialRegisterPassable):
    """Yields a view of each code point."""

    comptime Element = StringSpan[Self.origin]
    comptime IteratorType[self_mut: Bool, //, self_origin: Origin[mut=self_mut]] = Self

    var _rest: StringSpan[Self.origin]

    @always_inline
    def __iter__(ref self) -> Self:
        return self

    @always_inline
    def __len__(self) -> Int:
        return self._rest.count_codepoints()

    @always_inline
    def __next__(mut self) raises StopIteration -> StringSpan[Self.origin]:
        if not self._rest:
            raise StopIteration()
        return self._rest._take_front(_sequence_length(self._rest._byte(0)))


@fieldwise_init
struct CodepointsIter[origin: ImmOrigin](Iterable, Iterator, Sized, TrivialRegisterPassable):
    """Yields each code point."""

    comptime Element = Codepoint
    comptime IteratorType[self_mut: Bool, //, self_origin: Origin[mut=self_mut]] = Self

    var _slices: CodepointSliceIter[Self.origin]

    @always_inline
    def __iter__(ref self) -> Self:
        return self

    @always_inline
    def __len__(self) -> Int:
        return len(self._slices)

    @always_inline
    def __next__(mut self) raises StopIteration -> Codepoint:
        var slice = self._slices.__next__()
        return Codepoint(unsafe_unchecked_codepoint=UInt32(_decode(slice._address())))


@fieldwise_init
struct GraphemeIter[origin: ImmOrigin](Iterable, Iterator, Sized, TrivialRegisterPassable):
    """Yields a view of each grapheme cluster."""

    comptime Element = StringSpan[Self.origin]
    comptime IteratorType[self_mut: Bool, //, self_origin: Origin[mut=self_mut]] = Self

    var _rest: StringSpan[Self.origin]

    @always_inline
    def __iter__(ref self) -> Self:
        return self

    @always_inline
    def __len__(self) -> Int:
        return self._rest.count_graphemes()

    @always_inline
    def __next__(mut self) raises StopIteration -> StringSpan[Self.origin]:
        if not self._rest:
            raise StopIteration()
        return self._rest._take_front(_grapheme_length(self._rest))


comptime GraphemeSliceIter = GraphemeIter


def _backwards[T: Iterator, //](var parts: T) -> _ListDrain[T.Element]:
    """Where a cluster starts can depend on all the text before it, so this goes forwards first."""
    var collected = List[T.Element]()
    while True:
        try:
            collected.append(parts.__next__())
        except:
            collected.reverse()
            return collected^._drain()
