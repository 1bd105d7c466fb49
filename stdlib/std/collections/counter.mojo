"""Tallies of values."""

from .dict import _EntryIterator, _KeyIterator, _ValueIterator

comptime _Countable = KeyElement & Copyable & Deinitable


@fieldwise_init
struct CountTuple[V: _Countable](Copyable):
    """A value, and how often it was seen."""

    var value: Self.V
    var count: Int


struct Counter[V: _Countable](
    Boolable, Copyable, Defaultable, Equatable, Sized, Writable where conforms_to(V, Writable)
):
    """A count for each value. That of a value never seen is zero."""

    var _counts: Dict[Self.V, Int]

    def __init__(out self):
        self._counts = {}

    def __init__[
        Source: Iterable, origin: ImmOrigin, //
    ](
        out self: Counter[downcast[Source.IteratorType[origin].Element, _Countable]],
        ref[origin] iterable: Source,
        /,
    ):
        """Counts what an iterable yields."""
        self = {}
        comptime Value = downcast[Source.IteratorType[origin].Element, _Countable]
        for var item in iterable:
            var value = rebind_var[Value](item^)
            self[value] += 1

    def __init__(out self, *values: Self.V, __list_literal__: NoneType = None):
        """Counts the arguments."""
        self = Self()
        for value in values:
            self[value] += 1

    def __getitem__(self, key: Self.V) -> Int:
        return self._counts.get(key, 0)

    def __setitem__(mut self, key: Self.V, count: Int):
        self._counts[key.copy()] = count

    def __contains__(self, key: Self.V) -> Bool:
        return key in self._counts

    def __len__(self) -> Int:
        return len(self._counts)

    def __bool__(self) -> Bool:
        return Bool(self._counts)

    def __iter__(self) -> _KeyIterator[Self.V, Int, origin_of(self._counts)]:
        return self._counts.keys()

    def keys(self) -> _KeyIterator[Self.V, Int, origin_of(self._counts)]:
        return self._counts.keys()

    def values(self) -> _ValueIterator[Self.V, Int, origin_of(self._counts)]:
        return self._counts.values()

    def items(self) -> _EntryIterator[Self.V, Int, origin_of(self._counts)]:
        return self._counts.items()

    def get(self, key: Self.V) -> Optional[Int]:
        return self._counts.get(key)

    def get(self, key: Self.V, default: Int) -> Int:
        return self._counts.get(key, default)

    def pop(mut self, key: Self.V) raises -> Int:
        """Forgets a value, and returns its count."""
        return self._counts.pop(key)

    def pop(mut self, key: Self.V, default: Int) -> Int:
        return self._counts.pop(key, default)

    def popitem(mut self) raises -> CountTuple[Self.V]:
        """Forgets the newest value, and returns it with its count."""
        var entry = self._counts.popitem()
        return {entry.key.copy(), entry.value}

    @staticmethod
    def fromkeys(keys: Span[Self.V, _], value: Int, out result: Self):
        """Gives each key the same count."""
        result = Self()
        for key in keys:
            result[key] = value

    def clear(mut self):
        self._counts.clear()

    def total(self) -> Int:
        """Returns the sum of the counts."""
        var sum = 0
        for count in self.values():
            sum += count
        return sum

    def most_common(self, n: Int = Int.MAX) -> List[CountTuple[Self.V]]:
        """Returns the `n` highest counts; equal ones in the order first seen."""
        var ranked = [CountTuple(item.key.copy(), item.value) for item in self.items()]

        def is_commoner(a: CountTuple[Self.V], b: CountTuple[Self.V]) -> Bool:
            return a.count > b.count

        sort[stable=True](ranked, is_commoner)
        ranked.shrink(n.clamp(0, len(ranked)))
        return ranked^

    def elements(self) -> List[Self.V]:
        """Returns each value as many times as it was counted."""
        return [item.key.copy() for item in self.items() for _ in range(item.value)]

    def update(mut self, other: Self):
        """Adds the counts of `other`."""
        for item in other.items():
            self[item.key] += item.value

    def subtract(mut self, other: Self):
        """Takes away the counts of `other`, which may leave negative ones."""
        for item in other.items():
            self[item.key] -= item.value

    def _combined[combine: def(Int, Int) thin -> Int](self, other: Self) -> Self:
        """The operators keep only the counts that come out positive."""
        var result = Self()
        for key in self._counts | other._counts:
            var count = combine(self[key], other[key])
            if count > 0:
                result[key] = count
        return result^

    def __add__(self, other: Self) -> Self:
        return self._combined[lambda (a: Int, b: Int) -> Int: a + b](other)

    def __sub__(self, other: Self) -> Self:
        return self._combined[lambda (a: Int, b: Int) -> Int: a - b](other)

    def __and__(self, other: Self) -> Self:
        return self._combined[lambda (a: Int, b: Int) -> Int: min(a, b)](other)

    def __or__(self, other: Self) -> Self:
        return self._combined[lambda (a: Int, b: Int) -> Int: max(a, b)](other)

    def __iadd__(mut self, other: Self):
        self = self + other

    def __isub__(mut self, other: Self):
        self = self - other

    def __iand__(mut self, other: Self):
        self = self & other

    def __ior__(mut self, other: Self):
        self = self | other

    def __pos__(self) -> Self:
        return self + Self()

    def __neg__(self) -> Self:
        return Self() - self

    def le(self, other: Self) -> Bool:
        """Returns whether no count is above that of `other`."""
        return not self - other

    def ge(self, other: Self) -> Bool:
        """Returns whether no count is below that of `other`."""
        return other.le(self)

    def __eq__(self, other: Self) -> Bool:
        return not self - other and not other - self

    def write_to(self, mut writer: Some[Writer]) where conforms_to(Self.V, Writable):
        self._counts.write_to(writer)

    def write_repr_to(self, mut writer: Some[Writer]) where conforms_to(Self.V, Writable):
        self._counts._write_repr_as("Counter", writer)
