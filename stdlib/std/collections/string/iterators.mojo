"""The ways to step through text."""

from std.collections.list import _ListDrain
from std.memory.span import _SpanIterator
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

    def peek_next(self) -> Optional[StringSpan[Self.origin]]:
        """Returns the next code point, if any, without passing it."""
        return self.nth(0)

    def next(mut self) -> Optional[StringSpan[Self.origin]]:
        """Passes and returns the next code point, if any."""
        return _advance(self)

    def peek_back(self) -> Optional[StringSpan[Self.origin]]:
        """Returns the last code point, if any."""
        if not self._rest:
            return None
        var end = self._rest._length
        return self._rest._part(self._rest._codepoint_before(end), end)

    def next_back(mut self) -> Optional[StringSpan[Self.origin]]:
        """Removes and returns the last code point, if any."""
        var last = self.peek_back()
        if last:
            self._rest = self._rest._part(0, self._rest._length - last.value()._length)
        return last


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

    def peek_next(self) -> Optional[Codepoint]:
        """Returns the next code point, if any, without passing it."""
        return self.nth(0)

    def next(mut self) -> Optional[Codepoint]:
        """Passes and returns the next code point, if any."""
        return _advance(self)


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

    def remaining_byte_length(self) -> Int:
        return self._rest._length

    def peek_next(self) -> Optional[StringSpan[Self.origin]]:
        """Returns the next cluster, if any, without passing it."""
        return self.nth(0)

    def next(mut self) -> Optional[StringSpan[Self.origin]]:
        """Passes and returns the next cluster, if any."""
        return _advance(self)

    def peek_back(self) -> Optional[StringSpan[Self.origin]]:
        """Returns the last cluster, if any."""
        # A cluster always starts between two printable ASCII characters, so the scan starts there.
        var start = max(self._rest._length - 1, 0)
        while start > 0 and not self._rest._part(start - 1, start + 1).is_ascii_printable():
            start -= 1
        var last = Optional[StringSpan[Self.origin]]()
        for cluster in Self(self._rest._part(start, self._rest._length)):
            last = cluster
        return last

    def next_back(mut self) -> Optional[StringSpan[Self.origin]]:
        """Removes and returns the last cluster, if any."""
        var last = self.peek_back()
        if last:
            self._rest = self._rest._part(0, self._rest._length - last.value()._length)
        return last


@fieldwise_init
struct GraphemeIndicesIter[origin: ImmOrigin](Iterable, Iterator, TrivialRegisterPassable):
    """Yields the offset and a view of each grapheme cluster."""

    comptime Element = Tuple[Int, StringSpan[Self.origin]]
    comptime IteratorType[self_mut: Bool, //, self_origin: Origin[mut=self_mut]] = Self

    var _clusters: GraphemeIter[Self.origin]
    var _offset: Int

    def __iter__(ref self) -> Self:
        return self

    def __next__(mut self) raises StopIteration -> Self.Element:
        var cluster = self._clusters.__next__()
        self._offset += cluster._length
        return (self._offset - cluster._length, cluster)


comptime GraphemeSliceIter = GraphemeIter
comptime BytesIter[origin: ImmOrigin] = _SpanIterator[Byte, origin]


def _advance[T: Iterator, //](mut parts: T) -> Optional[T.Element]:
    try:
        return parts.__next__()
    except:
        return None


def _backwards[T: Iterator, //](var parts: T) -> _ListDrain[T.Element]:
    """Where a cluster starts can depend on all the text before it, so this goes forwards first."""
    var collected = List[T.Element]()
    while True:
        try:
            collected.append(parts.__next__())
        except:
            collected.reverse()
            return collected^._drain()
