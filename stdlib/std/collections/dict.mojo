"""Dictionaries that keep the order of insertion."""

from std.bit import next_power_of_two
from std.hash import DefaultHasher, Hasher
from std.hash.hash import _fold, _MULTIPLIER
from std.iter.protocol import Reversible
from std.memory._elements import _allocate
from std.memory.pointer import _Address
from ._hash_index import _HashIndex
from .list import _ListDrain

comptime KeyElement = Equatable & Hashable & Movable
"""What a key of a `Dict`, or an element of a `Set`, must be."""

comptime StringDict[V: Movable] = Dict[String, V]
"""The arguments of `var **kwargs: V`."""


@deprecated(use=StringDict)
comptime OwnedKwargsDict = StringDict

comptime _SMALLEST_CAPACITY = 8


@fieldwise_init
struct DictKeyError[K: KeyElement](TrivialRegisterPassable, Writable):
    """Raised when a key is missing."""

    def write_to(self, mut writer: Some[Writer]):
        writer.write_string("DictKeyError: the key is not in the dictionary")


@fieldwise_init
struct DictEntry[K: KeyElement, V: Movable](
    Copyable where conforms_to(K, Copyable) and conforms_to(V, Copyable), Movable
):
    """A key and its value."""

    var _hash: UInt64
    """Zero once the entry has been removed."""
    var key: Self.K
    var value: Self.V

    @always_inline
    def _into_value(deinit self) -> Self.V where conforms_to(Self.K, Deinitable):
        return self.value^

    @always_inline
    def _into_key(deinit self) -> Self.K where conforms_to(Self.V, Deinitable):
        return self.key^


struct Dict[K: KeyElement, V: Movable, H: Hasher = DefaultHasher](
    Boolable,
    Copyable where conforms_to(K, Copyable) and conforms_to(V, Copyable),
    Defaultable,
    Deinitable where conforms_to(K, Deinitable) and conforms_to(V, Deinitable),
    Equatable where conforms_to(V, Equatable),
    Hashable where conforms_to(V, Hashable),
    Iterable where conforms_to(K, Copyable),
    IterableOwned where conforms_to(K, Deinitable) and conforms_to(V, Deinitable),
    Movable,
    Reversible where conforms_to(K, Copyable),
    Sized,
    Writable where conforms_to(K, Writable) and conforms_to(V, Writable),
):
    """A hash table, whose entries lie side by side in the order that their keys were added."""

    comptime _Entry = DictEntry[Self.K, Self.V]
    comptime IteratorOwnedType = _ListDrain[Self.K]
    comptime IteratorType[mut: Bool, //, origin: Origin[mut=mut]] = _KeyIterator[
        Self.K, Self.V, ImmOrigin(origin)
    ]
    comptime ReversedType[mut: Bool, //, origin: Origin[mut=mut]] = _KeyIterator[
        Self.K, Self.V, ImmOrigin(origin), False
    ]

    var _entries: _Address[DictEntry[Self.K, Self.V]]
    var _index: _HashIndex
    var _length: Int
    var _used: Int
    """The number of entries, counting removed ones."""
    var _capacity: Int

    @always_inline
    def __init__(out self):
        self._entries = _Address[Self._Entry].unsafe_dangling()
        self._index = _HashIndex()
        self._length = 0
        self._used = 0
        self._capacity = 0

    def __init__(out self, *, capacity: Int):
        """Makes an empty dictionary with room for `capacity` entries."""
        self = Self()
        if capacity > 0:
            self._rebuild(next_power_of_two(max(capacity, _SMALLEST_CAPACITY)))

    @deprecated("'power_of_two_initial_capacity=' is now 'capacity='")
    def __init__(out self, *, power_of_two_initial_capacity: Int):
        self = Self(capacity=power_of_two_initial_capacity)

    def __init__(
        out self, var keys: List[Self.K], var values: List[Self.V], __dict_literal__: NoneType
    ) where conforms_to(Self.K, Deinitable) and conforms_to(Self.V, Deinitable):
        self = Self(capacity=len(keys))
        for i in range(len(keys)):
            self.__setitem__(
                keys._data.unsafe_offset(i)._take(), values._data.unsafe_offset(i)._take()
            )
        keys^._free()
        values^._free()

    def __init__(
        out self, *, copy: Self
    ) where conforms_to(Self.K, Copyable) and conforms_to(Self.V, Copyable):
        self = Self(capacity=copy._length)
        for entry in copy.items():
            self._add(entry._hash, entry.key.copy(), entry.value.copy())

    def __deinit__(
        deinit self,
    ) where conforms_to(Self.K, Deinitable) and conforms_to(Self.V, Deinitable):
        self._destroy_entries()
        self._free_storage()

    def deinit_with[F: def(var Self._Entry) -> None, //](deinit self, consume: F):
        """Ends the dictionary by handing each entry to `consume`."""
        for i in range(self._used):
            if self._is_live(i):
                consume(self._entries.unsafe_offset(i)._take())
        self._free_storage()

    # The table

    @always_inline
    def _is_live(self, entry: Int) -> Bool:
        return self._entries[unsafe_offset=entry]._hash != 0

    def _destroy_entries(self):
        for i in range(self._used):
            if self._is_live(i):
                self._entries.unsafe_offset(i)._destroy()

    def _forget_entries(mut self):
        if self._capacity > 0:
            self._index.clear()
        self._length = 0
        self._used = 0

    @always_inline
    def _free_storage(self):
        if self._capacity > 0:
            self._entries.unsafe_free()
            self._index.free()

    @inline(.never)
    def _rebuild(mut self, capacity: Int):
        var entries = _allocate[Self._Entry](capacity)
        var index = _HashIndex(capacity=capacity)
        var count = 0
        for i in range(self._used):
            if self._is_live(i):
                index.add(Self._spread(self._entries[unsafe_offset=i]._hash), count)
                entries.unsafe_offset(count)._move_from(self._entries.unsafe_offset(i))
                count += 1
        self._free_storage()
        self._entries = entries
        self._index = index
        self._used = count
        self._capacity = capacity

    @always_inline
    @staticmethod
    def _code(key: Self.K) -> UInt64:
        return hash[Self.H](key) | 1

    @always_inline
    @staticmethod
    def _spread(code: UInt64) -> UInt64:
        """The index reads only the top half, which another hasher may leave the same."""
        comptime if Self.H == DefaultHasher:
            return code
        else:
            return _fold(code, _MULTIPLIER)

    def _find(self, key: Self.K, code: UInt64) -> Int:
        """Returns the key's position in the index, or -1."""
        if self._length == 0:
            return -1
        var spread = Self._spread(code)
        var position = self._index.home(spread)
        while self._index.is_used(position):
            if self._index.may_match(position, spread) and self._at(position)[].key == key:
                return position
            position = self._index.after(position)
        return -1

    @always_inline
    def _at(self, position: Int) -> _Address[Self._Entry]:
        return self._entries.unsafe_offset(self._index.entry(position))

    @always_inline
    def _value_of(
        ref self, entry: _Address[Self._Entry]
    ) -> ref[origin_of(self)._get_owned_interior["value"]] Self.V:
        var value = Pointer(to=entry[].value)
        return value.unsafe_origin_cast[origin_of(self)._get_owned_interior["value"]]()[]

    def _add(mut self, code: UInt64, var key: Self.K, var value: Self.V):
        """Appends an entry whose key is not yet there."""
        if self._used == self._capacity:
            # If most entries have been removed, closing the gaps makes room enough.
            var crowded = 2 * self._length >= self._capacity
            self._rebuild(max(self._capacity << Int(crowded), _SMALLEST_CAPACITY))
        self._entries.unsafe_offset(self._used)._put(Self._Entry(code, key^, value^))
        self._index.add(Self._spread(code), self._used)
        self._used += 1
        self._length += 1

    def _remove(mut self, position: Int, out entry: Self._Entry):
        var place = self._at(position)
        entry = place._take()
        place[]._hash = 0
        self._index.remove(position)
        self._length -= 1

    # Lookup

    @always_inline
    def __len__(self) -> Int:
        return self._length

    @always_inline
    def __bool__(self) -> Bool:
        return self._length > 0

    @always_inline
    def __contains__(self, key: Self.K) -> Bool:
        return self._find(key, Self._code(key)) >= 0

    def __getitem__(
        ref self, key: Self.K
    ) raises DictKeyError[Self.K] -> ref[origin_of(self)._get_owned_interior["value"]] Self.V:
        var position = self._find(key, Self._code(key))
        if position < 0:
            raise DictKeyError[Self.K]()
        return self._value_of(self._at(position))

    def __getitem__[
        text: ImmOrigin, //
    ](ref self, key: StringSpan[text]) raises DictKeyError[Self.K] -> ref[
        origin_of(self)._get_owned_interior["value"]
    ] Self.V where Self.K == String:
        """Looks text up without making a copy of it."""
        # A string with no capacity borrows its bytes, and frees nothing.
        var borrowed = String(StaticString(_data=key._data, _length=key._length))
        return self[rebind[Self.K](borrowed)]

    def find(self, key: Self.K) -> Optional[Self.V] where conforms_to(Self.V, Copyable):
        """Returns a copy of the key's value, if it has one."""
        var position = self._find(key, Self._code(key))
        if position < 0:
            return None
        return self._at(position)[].value.copy()

    @always_inline
    def get(self, key: Self.K) -> Optional[Self.V] where conforms_to(Self.V, Copyable):
        """Returns a copy of the key's value, if it has one."""
        return self.find(key)

    def get(
        self, key: Self.K, var default: Self.V
    ) -> Self.V where conforms_to(Self.V, Copyable & Deinitable):
        """Returns a copy of the key's value, or else `default`."""
        var position = self._find(key, Self._code(key))
        if position < 0:
            return default^
        return self._at(position)[].value.copy()

    # Changes

    def __setitem__(
        mut self, var key: Self.K, var value: Self.V
    ) where conforms_to(Self.K, Deinitable) and conforms_to(Self.V, Deinitable):
        var code = Self._code(key)
        var position = self._find(key, code)
        if position < 0:
            self._add(code, key^, value^)
        else:
            self._at(position)[].value = value^

    def insert(mut self, var key: Self.K, var value: Self.V) -> Optional[Self._Entry]:
        """Adds an entry, and returns the one that had its key, if any."""
        var code = Self._code(key)
        var position = self._find(key, code)
        if position < 0:
            self._add(code, key^, value^)
            return None
        var displaced = self._at(position)._take()
        self._at(position)._put(Self._Entry(code, key^, value^))
        return displaced^

    @staticmethod
    def fromkeys(
        keys: Span[Self.K, _], value: Self.V
    ) -> Self where (
        conforms_to(Self.K, Copyable & Deinitable) and conforms_to(Self.V, Copyable & Deinitable)
    ):
        """Gives each key a copy of one value."""
        var result = Self(capacity=len(keys))
        for key in keys:
            result[key.copy()] = value.copy()
        return result^

    def setdefault(
        mut self, var key: Self.K, var default: Self.V
    ) -> ref[origin_of(self)._get_owned_interior["value"]] Self.V where (
        conforms_to(Self.K, Deinitable) and conforms_to(Self.V, Deinitable)
    ):
        """Returns the key's value, which becomes `default` if it had none."""
        var code = Self._code(key)
        var position = self._find(key, code)
        if position >= 0:
            return self._value_of(self._at(position))
        self._add(code, key^, default^)
        return self._value_of(self._entries.unsafe_offset(self._used - 1))

    def pop(
        mut self, key: Self.K
    ) raises DictKeyError[Self.K] -> Self.V where conforms_to(Self.K, Deinitable):
        """Removes a key, and returns its value."""
        var position = self._find(key, Self._code(key))
        if position < 0:
            raise DictKeyError[Self.K]()
        return self._remove(position)._into_value()

    def pop(
        mut self, key: Self.K, var default: Self.V
    ) -> Self.V where conforms_to(Self.K, Deinitable) and conforms_to(Self.V, Deinitable):
        """Removes a key, and returns its value, or else `default`."""
        var position = self._find(key, Self._code(key))
        if position < 0:
            return default^
        return self._remove(position)._into_value()

    def popitem(mut self) raises -> Self._Entry:
        """Removes and returns the newest entry."""
        if self._length == 0:
            raise Error("cannot pop from an empty dictionary")
        self._used -= 1
        while not self._is_live(self._used):
            self._used -= 1
        var spread = Self._spread(self._entries[unsafe_offset=self._used]._hash)
        return self._remove(self._index.position_of(spread, self._used))

    def update(
        mut self, other: Self
    ) where (
        conforms_to(Self.K, Copyable & Deinitable) and conforms_to(Self.V, Copyable & Deinitable)
    ):
        """Copies every entry of `other` in."""
        for entry in other.items():
            self.__setitem__(entry.key.copy(), entry.value.copy())

    def __or__(
        self, other: Self
    ) -> Self where (
        conforms_to(Self.K, Copyable & Deinitable) and conforms_to(Self.V, Copyable & Deinitable)
    ):
        var result = self.copy()
        result.update(other)
        return result^

    @always_inline
    def __ior__(
        mut self, other: Self
    ) where (
        conforms_to(Self.K, Copyable & Deinitable) and conforms_to(Self.V, Copyable & Deinitable)
    ):
        self.update(other)

    def clear(mut self) where conforms_to(Self.K, Deinitable) and conforms_to(Self.V, Deinitable):
        """Destroys every entry, and keeps the capacity."""
        self._destroy_entries()
        self._forget_entries()

    def clear_with[F: def(var Self._Entry) -> None, //](mut self, consume: F):
        """Hands each entry to `consume`, and keeps the capacity."""
        for i in range(self._used):
            if self._is_live(i):
                consume(self._entries.unsafe_offset(i)._take())
        self._forget_entries()

    # Iteration

    def take_items(
        mut self,
    ) -> _ListDrain[Self._Entry] where (
        conforms_to(Self.K, Deinitable) and conforms_to(Self.V, Deinitable)
    ):
        """Empties the dictionary, and yields its entries."""
        var entries = List[Self._Entry](capacity=self._length)

        def collect(var entry: Self._Entry) {mut entries}:
            entries.append(entry^)

        self.clear_with(collect)
        return entries^._drain()

    @always_inline
    def items(ref self) -> _EntryIterator[Self.K, Self.V, origin_of(self)]:
        """Yields a reference to each entry."""
        return {self._entries, self._entries.unsafe_offset(self._used), self._length}

    @always_inline
    def keys(self) -> _KeyIterator[Self.K, Self.V, origin_of(self)]:
        """Yields a reference to each key."""
        return {self.items()}

    @always_inline
    def values(ref self) -> _ValueIterator[Self.K, Self.V, origin_of(self)]:
        """Yields a reference to each value."""
        return {self.items()}

    @always_inline
    def __iter__(ref self) -> _KeyIterator[Self.K, Self.V, ImmOrigin(origin_of(self))]:
        return self.keys()

    @always_inline
    def __reversed__(ref self) -> _KeyIterator[Self.K, Self.V, ImmOrigin(origin_of(self)), False]:
        return self.keys().__reversed__()

    def __iter__(
        var self,
    ) -> _ListDrain[Self.K] where (
        conforms_to(Self.K, Deinitable) and conforms_to(Self.V, Deinitable)
    ):
        var keys = List[Self.K](capacity=self._length)

        def collect(var entry: Self._Entry) {mut keys}:
            keys.append(entry^._into_key())

        self^.deinit_with(collect)
        return keys^._drain()

    def __hash__(self, mut hasher: Some[Hasher]) where conforms_to(Self.V, Hashable):
        # A sum, since equal dictionaries may differ in order.
        var total: UInt64 = 0
        for entry in self.items():
            total += hash((entry._hash, hash(entry.value)))
        hasher._update_with_simd(total)

    def __eq__(self, other: Self) -> Bool where conforms_to(Self.V, Equatable):
        if self._length != other._length:
            return False
        for entry in self.items():
            var position = other._find(entry.key, entry._hash)
            if position < 0 or other._at(position)[].value != entry.value:
                return False
        return True

    def write_to(
        self, mut writer: Some[Writer]
    ) where conforms_to(Self.K, Writable) and conforms_to(Self.V, Writable):
        writer.write_string("{")
        var separator = StaticString("")
        for entry in self.items():
            writer.write(separator, entry.key, ": ", entry.value)
            separator = ", "
        writer.write_string("}")

    def write_repr_to(
        self, mut writer: Some[Writer]
    ) where conforms_to(Self.K, Writable) and conforms_to(Self.V, Writable):
        self._write_repr_as("Dict", writer)

    def _write_repr_as(
        self, name: StaticString, mut writer: Some[Writer]
    ) where conforms_to(Self.K, Writable) and conforms_to(Self.V, Writable):
        writer.write(name, "({")
        var separator = StaticString("")
        for entry in self.items():
            writer.write_string(separator)
            entry.key.write_repr_to(writer)
            writer.write_string(": ")
            entry.value.write_repr_to(writer)
            separator = ", "
        writer.write_string("})")


@fieldwise_init
struct _EntryIterator[
    mut: Bool, //, K: KeyElement, V: Movable, origin: Origin[mut=mut], forward: Bool = True
](
    Iterable where conforms_to(K, Copyable) and conforms_to(V, Copyable),
    Iterator where conforms_to(K, Copyable) and conforms_to(V, Copyable),
    Reversible where conforms_to(K, Copyable) and conforms_to(V, Copyable),
    Sized,
    TrivialRegisterPassable,
):
    comptime Element = DictEntry[Self.K, Self.V]
    comptime IteratorType[self_mut: Bool, //, self_origin: Origin[mut=self_mut]] = Self
    comptime _Reversed = _EntryIterator[Self.K, Self.V, Self.origin, not Self.forward]
    comptime ReversedType[self_mut: Bool, //, self_origin: Origin[mut=self_mut]] = Self._Reversed

    var _start: _Address[DictEntry[Self.K, Self.V]]
    var _end: _Address[DictEntry[Self.K, Self.V]]
    var _remaining: Int

    @always_inline
    def __iter__(ref self) -> Self:
        return self

    @always_inline
    def __reversed__(ref self) -> Self._Reversed:
        return {self._start, self._end, self._remaining}

    @always_inline
    def __len__(self) -> Int:
        return self._remaining

    @always_inline
    def _advance(mut self) raises StopIteration -> _Address[DictEntry[Self.K, Self.V]]:
        # The count cannot end the loop, since entries may have been removed since it was taken.
        while self._start != self._end:
            var entry = self._start if Self.forward else self._end.unsafe_offset(-1)
            comptime if Self.forward:
                self._start = entry.unsafe_offset(1)
            else:
                self._end = entry
            if entry[]._hash != 0:
                self._remaining -= 1
                return entry
        raise StopIteration()

    @always_inline
    def __next__(mut self) raises StopIteration -> ref[Self.origin] DictEntry[Self.K, Self.V]:
        return self._advance().unsafe_origin_cast[Self.origin]()[]


@fieldwise_init
struct _KeyIterator[K: KeyElement, V: Movable, origin: ImmOrigin, forward: Bool = True](
    Iterable where conforms_to(K, Copyable),
    Iterator where conforms_to(K, Copyable),
    Reversible where conforms_to(K, Copyable),
    Sized,
    TrivialRegisterPassable,
):
    comptime Element = Self.K
    comptime IteratorType[self_mut: Bool, //, self_origin: Origin[mut=self_mut]] = Self
    comptime _Reversed = _KeyIterator[Self.K, Self.V, Self.origin, not Self.forward]
    comptime ReversedType[self_mut: Bool, //, self_origin: Origin[mut=self_mut]] = Self._Reversed

    var _entries: _EntryIterator[Self.K, Self.V, Self.origin, Self.forward]

    @always_inline
    def __iter__(ref self) -> Self:
        return self

    @always_inline
    def __reversed__(ref self) -> Self._Reversed:
        return {self._entries.__reversed__()}

    @always_inline
    def __len__(self) -> Int:
        return self._entries._remaining

    @always_inline
    def __next__(mut self) raises StopIteration -> ref[Self.origin] Self.K:
        return Pointer(to=self._entries._advance()[].key).unsafe_origin_cast[Self.origin]()[]


@fieldwise_init
struct _ValueIterator[
    mut: Bool, //, K: KeyElement, V: Movable, origin: Origin[mut=mut], forward: Bool = True
](
    Iterable where conforms_to(V, Copyable),
    Iterator where conforms_to(V, Copyable),
    Reversible where conforms_to(V, Copyable),
    Sized,
    TrivialRegisterPassable,
):
    comptime Element = Self.V
    comptime IteratorType[self_mut: Bool, //, self_origin: Origin[mut=self_mut]] = Self
    comptime _Reversed = _ValueIterator[Self.K, Self.V, Self.origin, not Self.forward]
    comptime ReversedType[self_mut: Bool, //, self_origin: Origin[mut=self_mut]] = Self._Reversed

    var _entries: _EntryIterator[Self.K, Self.V, Self.origin, Self.forward]

    @always_inline
    def __iter__(ref self) -> Self:
        return self

    @always_inline
    def __reversed__(ref self) -> Self._Reversed:
        return {self._entries.__reversed__()}

    @always_inline
    def __len__(self) -> Int:
        return self._entries._remaining

    @always_inline
    def __next__(mut self) raises StopIteration -> ref[Self.origin] Self.V:
        return Pointer(to=self._entries._advance()[].value).unsafe_origin_cast[Self.origin]()[]
