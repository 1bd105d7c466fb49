"""Lists that grow."""

from std.builtin._checks import _check, _check_index
from std.hash import Hasher
from std.iter.protocol import Reversible
from std.memory._elements import (
    _allocate,
    _copy_elements,
    _destroy_elements,
    _fill_elements,
    _move_elements,
    _move_elements_up,
    _reallocate,
)
from std.memory.alloc import Allocation, Layout
from std.memory.pointer import _Address
from std.memory.span import _SpanIterator
from std.sys.info import size_of

comptime _SMALLEST_CAPACITY = 4


struct List[T: AnyType](
    Boolable,
    Comparable where conforms_to(T, Comparable),
    Copyable where conforms_to(T, Copyable),
    Defaultable,
    Deinitable where conforms_to(T, Deinitable),
    Equatable where conforms_to(T, Equatable),
    Hashable where conforms_to(T, Hashable),
    Iterable where conforms_to(T, Copyable),
    IterableOwned where conforms_to(T, Movable & Deinitable),
    Movable,
    Reversible where conforms_to(T, Copyable),
    Sized,
    Writable where conforms_to(T, Writable),
):
    """Consecutive elements on the heap."""

    comptime IteratorType[mut: Bool, //, origin: Origin[mut=mut]] = _SpanIterator[
        Self.T, origin._get_owned_interior["element"]
    ]
    comptime ReversedType[mut: Bool, //, origin: Origin[mut=mut]] = _SpanIterator[
        Self.T, origin._get_owned_interior["element"], forward=False
    ]
    comptime IteratorOwnedType = _ListDrain[Self.T]

    var _data: _Address[Self.T]
    """An allocation only if there is any capacity."""
    var _length: Int
    var _capacity: Int

    @always_inline
    def __init__(out self):
        self._data = _Address[Self.T].unsafe_dangling()
        self._length = 0
        self._capacity = 0

    def __init__(out self, *, capacity: Int):
        """Makes an empty list with room for `capacity` elements."""
        self = Self()
        if capacity > 0:
            self._data = _allocate[Self.T](capacity)
            self._capacity = capacity

    @always_inline
    def __init__(out self, *, unsafe_uninit_length: Int):
        """Makes a list whose elements must all be written before it is used or dies."""
        _check(unsafe_uninit_length >= 0, "the length of a list cannot be negative")
        self = Self(capacity=unsafe_uninit_length)
        self._length = unsafe_uninit_length

    def __init__(out self, *, length: Int, fill: Self.T) where conforms_to(Self.T, Copyable):
        """Makes a list of `length` copies of `fill`."""
        self = Self(unsafe_uninit_length=length)
        _fill_elements(self._data, fill, length)

    def __init__[F: def(Int) -> Self.T, //](out self, *, length: Int, fill_with: F):
        """Sets each element to the result of calling `fill_with` on its index."""
        self = Self(unsafe_uninit_length=length)
        for i in range(length):
            self._data.unsafe_offset(i)._put(fill_with(i))

    def __init__(out self, var *elements: Self.T, __list_literal__: NoneType):
        self = Self(capacity=len(elements))
        self._length = len(elements)
        elements^._move_into(self._data)

    def __init__[
        Source: Iterable, origin: ImmOrigin, //
    ](out self: List[Source.IteratorType[origin].Element], ref[origin] iterable: Source, /):
        """Collects what an iterable yields."""
        self = List[Source.IteratorType[origin].Element]()
        for var element in iterable:
            self.append(element^)

    @implicit(deprecated=True)
    def __init__[
        length: Int, //
    ](out self, array: Array[Self.T, length], /) where conforms_to(Self.T, Copyable):
        """Copies an array. It is implicit for code from when `[a, b]` made a list."""
        self = Self(capacity=length)
        self.extend(array._span())

    def __init__(out self, *, copy: Self) where conforms_to(Self.T, Copyable):
        self = Self(capacity=copy._length)
        _copy_elements(self._data, copy._data, copy._length)
        self._length = copy._length

    def __deinit__(deinit self) where conforms_to(Self.T, Deinitable):
        _destroy_elements(self._data, self._length)
        if self._capacity > 0:
            self._data.unsafe_free()

    def deinit_with[F: def(var Self.T) -> None, //](deinit self, consume: F):
        """Ends the list by handing each element to `consume`."""
        for i in range(self._length):
            consume(self._data.unsafe_offset(i)._take())
        if self._capacity > 0:
            self._data.unsafe_free()

    @deprecated("'destroy_with' is now 'deinit_with'")
    def destroy_with[F: def(var Self.T) -> None, //](var self, consume: F):
        self^.deinit_with(consume)

    @always_inline
    def _free(deinit self):
        """Ends the list once its elements have been moved out."""
        if self._capacity > 0:
            self._data.unsafe_free()

    # Access

    @always_inline
    def __len__(self) -> Int:
        return self._length

    @always_inline
    def __bool__(self) -> Bool:
        return self._length > 0

    @always_inline
    def capacity(self) -> Int:
        """Returns how many elements fit before the list must grow."""
        return self._capacity

    @always_inline
    def byte_length(self) -> Int:
        """Returns the size of the elements."""
        return self._length * size_of[Self.T]()

    @always_inline
    def unsafe_ptr(ref self) -> Pointer[Self.T, origin_of(self)]:
        """Returns the address of the first element, which changes when the list grows."""
        return self._data.unsafe_origin_cast[origin_of(self)]()

    @always_inline
    def _span(ref self) -> Span[Self.T, origin_of(self)]:
        return Span[Self.T, origin_of(self)](ptr=self.unsafe_ptr(), length=self._length)

    @always_inline
    def unsafe_get[
        I: Indexer, //
    ](ref self, index: I) -> ref[origin_of(self)._get_owned_interior["element"]] Self.T:
        """Returns an element, with no bounds check."""
        var element = self._data.unsafe_offset(index)
        return element.unsafe_origin_cast[origin_of(self)._get_owned_interior["element"]]()[]

    @always_inline
    def unsafe_set(
        mut self, index: Int, var value: Self.T
    ) where conforms_to(Self.T, Movable & Deinitable):
        """Replaces an element, with no bounds check."""
        self._data.unsafe_offset(index)._destroy()
        self._data.unsafe_offset(index)._put(value^)

    @always_inline
    def __getitem__(
        ref self, index: Int
    ) -> ref[origin_of(self)._get_owned_interior["element"]] Self.T:
        _check_index(index, self._length)
        return self.unsafe_get(index)

    @always_inline
    def __getitem__[
        I: Indexer, //
    ](ref self, index: I) -> ref[origin_of(self)._get_owned_interior["element"]] Self.T:
        var position = index.__index__()
        _check_index(position, self._length)
        return self.unsafe_get(position)

    @always_inline
    def __getitem__(
        ref self, slice: ContiguousSlice
    ) -> Span[Self.T, origin_of(self)._get_owned_interior["element"]]:
        var first = self._data.unsafe_origin_cast[origin_of(self)._get_owned_interior["element"]]()
        return Span(ptr=first, length=self._length)[slice]

    def __getitem__(self, slice: Slice) -> Self where conforms_to(Self.T, Copyable):
        var start, end, step = slice.indices(self._length)
        var picked = range(start, end, step)
        var result = Self(capacity=len(picked))
        for i in picked:
            result.append(self.unsafe_get(i).copy())
        return result^

    @always_inline
    def __iter__(ref self) -> Self.IteratorType[origin_of(self)]:
        var first = self._data.unsafe_origin_cast[origin_of(self)._get_owned_interior["element"]]()
        return {first, 0, self._length}

    @always_inline
    def __iter__(var self) -> _ListDrain[Self.T] where conforms_to(Self.T, Movable & Deinitable):
        return self^._drain()

    @always_inline
    def _drain(deinit self) -> _ListDrain[Self.T]:
        return _ListDrain[Self.T](self._data, 0, self._length, self._capacity)

    @always_inline
    def __reversed__(ref self) -> Self.ReversedType[origin_of(self)]:
        var first = self._data.unsafe_origin_cast[origin_of(self)._get_owned_interior["element"]]()
        return {first, 0, self._length}

    # Growing and shrinking

    @always_inline
    def reserve(mut self, capacity: Int) where conforms_to(Self.T, Movable):
        """Makes room for `capacity` elements in all."""
        if capacity > self._capacity:
            self._data = _reallocate(self._data, self._length, self._capacity, capacity)
            self._capacity = capacity

    @always_inline
    def _make_room(mut self, length: Int) where conforms_to(Self.T, Movable):
        """Like `reserve`, but at least doubles, so that repeated growth takes linear time."""
        if length > self._capacity:
            var capacity = max(length, max(2 * self._capacity, _SMALLEST_CAPACITY))
            self._data = _reallocate(self._data, self._length, self._capacity, capacity)
            self._capacity = capacity

    def append(mut self, var value: Self.T) where conforms_to(Self.T, Movable):
        """Adds an element at the end."""
        var length = self._length
        self._make_room(length + 1)
        self._data.unsafe_offset(length)._put(value^)
        self._length = length + 1

    @always_inline
    def insert(mut self, index: Int, var value: Self.T) where conforms_to(Self.T, Movable):
        """Adds an element before `index`, which may be the length."""
        if index != self._length:
            _check_index(index, self._length)
        self._insert(index, value^)

    def _insert(mut self, index: Int, var value: Self.T) where conforms_to(Self.T, Movable):
        self._make_room(self._length + 1)
        var place = self._data.unsafe_offset(index)
        _move_elements_up(place.unsafe_offset(1), place, self._length - index)
        place._put(value^)
        self._length += 1

    def extend(mut self, var other: Self) where conforms_to(Self.T, Movable):
        """Moves the elements of `other` to the end."""
        self._make_room(self._length + other._length)
        _move_elements(self._data.unsafe_offset(self._length), other._data, other._length)
        self._length += other._length
        other^._free()

    def extend(mut self, elements: Span[Self.T, _]) where conforms_to(Self.T, Copyable):
        """Adds copies of `elements` at the end."""
        var source = elements._data._untracked()
        var length = self._length + len(elements)
        if length <= self._capacity:
            _copy_elements(self._data.unsafe_offset(self._length), source, len(elements))
        else:
            # The elements may be this list's own, so they are copied before it moves.
            var capacity = max(length, 2 * self._capacity)
            var data = _allocate[Self.T](capacity)
            _copy_elements(data.unsafe_offset(self._length), source, len(elements))
            _move_elements(data, self._data, self._length)
            if self._capacity > 0:
                self._data.unsafe_free()
            self._data = data
            self._capacity = capacity
        self._length = length

    @always_inline
    def extend[
        length: Int, //
    ](mut self, elements: Array[Self.T, length]) where conforms_to(Self.T, Copyable):
        self.extend(elements._span())

    @always_inline
    @__allow_legacy_custom_self_type
    def extend[dtype: DType, //](mut self: List[Scalar[dtype]], lanes: SIMD[dtype, _]):
        """Adds the lanes of a vector at the end."""
        self._make_room(self._length + len(lanes))
        self._data.unsafe_store(self._length, lanes)
        self._length += len(lanes)

    @always_inline
    @__allow_legacy_custom_self_type
    def extend[
        dtype: DType, //
    ](mut self: List[Scalar[dtype]], lanes: SIMD[dtype, _], *, count: Int):
        """Adds the first `count` lanes of a vector at the end."""
        _check(0 <= count <= len(lanes), "the count must be at most the number of lanes")
        self.extend(lanes)
        self._length -= len(lanes) - count

    @always_inline
    def pop(mut self) -> Self.T where conforms_to(Self.T, Movable):
        """Removes and returns the last element."""
        _check(self._length > 0, "cannot pop from an empty list")
        self._length -= 1
        return self._data.unsafe_offset(self._length)._take()

    @always_inline
    def pop(mut self, index: Int) -> Self.T where conforms_to(Self.T, Movable):
        """Removes and returns an element."""
        _check_index(index, self._length)
        return self._remove(index)

    def _remove(mut self, index: Int, out element: Self.T) where conforms_to(Self.T, Movable):
        var place = self._data.unsafe_offset(index)
        element = place._take()
        self._length -= 1
        _move_elements(place, place.unsafe_offset(1), self._length - index)

    def shrink(mut self, new_length: Int) where conforms_to(Self.T, Deinitable):
        """Destroys the elements from `new_length` on."""
        _check(0 <= new_length <= self._length, "a list can shrink only within its length")
        _destroy_elements(self._data.unsafe_offset(new_length), self._length - new_length)
        self._length = new_length

    def clear(mut self) where conforms_to(Self.T, Deinitable):
        """Destroys every element, and keeps the capacity."""
        _destroy_elements(self._data, self._length)
        self._length = 0

    def resize(
        mut self, new_length: Int, fill: Self.T
    ) where conforms_to(Self.T, Copyable & Deinitable):
        """Shrinks to `new_length`, or grows to it with copies of `fill`."""
        if new_length <= self._length:
            self.shrink(new_length)
            return
        var kept = fill.copy()
        self._make_room(new_length)
        _fill_elements(self._data.unsafe_offset(self._length), kept, new_length - self._length)
        self._length = new_length

    def resize(
        mut self, *, unsafe_uninit_length: Int
    ) where conforms_to(Self.T, Movable & Deinitable):
        """Shrinks, or grows with elements that must be written before they are used."""
        if unsafe_uninit_length <= self._length:
            self.shrink(unsafe_uninit_length)
            return
        self._make_room(unsafe_uninit_length)
        self._length = unsafe_uninit_length

    @deprecated("'new_size=' and 'value=' are now 'new_length=' and 'fill='")
    def resize(
        mut self, *, new_size: Int, value: Self.T
    ) where conforms_to(Self.T, Copyable & Deinitable):
        self.resize(new_size, value)

    @deprecated("'new_size=' is now 'new_length='")
    def shrink(mut self, *, new_size: Int) where conforms_to(Self.T, Deinitable):
        self.shrink(new_size)

    def __add__(self, var other: Self) -> Self where conforms_to(Self.T, Copyable):
        var result = Self(capacity=self._length + other._length)
        result.extend(self._span())
        result.extend(other^)
        return result^

    @always_inline
    def __iadd__(mut self, var other: Self) where conforms_to(Self.T, Movable):
        self.extend(other^)

    def __mul__(self, count: Int) -> Self where conforms_to(Self.T, Copyable):
        var result = Self()
        for _ in range(count if self else 0):
            result.extend(self._span())
        return result^

    def __imul__(mut self, count: Int) where conforms_to(Self.T, Copyable & Deinitable):
        var repeated = self * count
        self = repeated^

    def unsafe_take_allocation(mut self) -> Allocation[Self.T] where conforms_to(Self.T, Movable):
        """Gives up the memory, with the elements still in it, and leaves the list empty."""
        self.reserve(1)
        var allocation = Allocation[Self.T](self._data, Layout[Self.T](count=self._capacity))
        self._data = _Address[Self.T].unsafe_dangling()
        self._length = 0
        self._capacity = 0
        return allocation^

    @deprecated("'steal_data' is now 'unsafe_take_allocation'")
    @always_inline
    def steal_data(mut self) -> _Address[Self.T] where conforms_to(Self.T, Movable):
        return self.unsafe_take_allocation().unsafe_leak()

    # Reordering and searching

    @always_inline
    def reverse(mut self) where conforms_to(Self.T, Movable):
        """Puts the elements in the opposite order."""
        self._span().reverse()

    @always_inline
    def swap_elements(mut self, a: Int, b: Int) where conforms_to(Self.T, Movable):
        """Exchanges two elements."""
        _check_index(a, self._length)
        _check_index(b, self._length)
        if a != b:
            self._data.unsafe_offset(a)._swap(self._data.unsafe_offset(b))

    def index(
        self, value: Self.T, start: Int = 0, stop: Optional[Int] = None
    ) raises -> Int where conforms_to(Self.T, Equatable):
        """Returns the index of the first element in `start:stop` that equals `value`."""
        var first, end = ContiguousSlice(start, stop).indices(self._length)
        var found = self._span().unsafe_subspan(offset=first, length=end - first)._find(value)
        if found < 0:
            raise Error("ValueError: the value is not in the list")
        return first + found

    def try_index(self, value: Self.T) -> Optional[Int] where conforms_to(Self.T, Equatable):
        """Returns the index of the first element that equals `value`, if one does."""
        var found = self._span()._find(value)
        return found if found >= 0 else None

    @always_inline
    def count(self, value: Self.T) -> Int where conforms_to(Self.T, Equatable):
        """Returns how many elements equal `value`."""
        return self._span().count(value)

    @always_inline
    def __contains__(self, value: Self.T) -> Bool where conforms_to(Self.T, Equatable):
        return value in self._span()

    @always_inline
    def __eq__(self, other: Self) -> Bool where conforms_to(Self.T, Equatable):
        return self._span()._equals(other._span())

    @always_inline
    def __lt__(self, rhs: Self) -> Bool where conforms_to(Self.T, Comparable):
        return self._span()._precedes(rhs._span())

    @always_inline
    def __hash__(self, mut hasher: Some[Hasher]) where conforms_to(Self.T, Hashable):
        self._span().__hash__(hasher)

    @always_inline
    def write_to(self, mut writer: Some[Writer]) where conforms_to(Self.T, Writable):
        self._span().write_to(writer)

    @always_inline
    def write_repr_to(self, mut writer: Some[Writer]) where conforms_to(Self.T, Writable):
        self._span()._write_repr_as("List", writer)


@fieldwise_init
struct _ListDrain[T: AnyType](
    Iterable where conforms_to(T, Copyable),
    IterableOwned where conforms_to(T, Movable),
    Iterator where conforms_to(T, Movable),
    Sized,
):
    """Yields the elements of a consumed list, and destroys those that are left."""

    comptime Element = Self.T
    comptime IteratorType[mut: Bool, //, origin: Origin[mut=mut]] = _SpanIterator[Self.T, origin]
    comptime IteratorOwnedType = Self

    var _data: _Address[Self.T]
    var _start: Int
    var _end: Int
    var _capacity: Int

    def __deinit__(deinit self):
        _destroy_elements(self._data.unsafe_offset(self._start), self._end - self._start)
        if self._capacity > 0:
            self._data.unsafe_free()

    @always_inline
    def __iter__(var self) -> Self:
        return self^

    @always_inline
    def __iter__(
        ref self,
    ) -> _SpanIterator[Self.T, origin_of(self)] where conforms_to(Self.T, Copyable):
        return {self._data.unsafe_origin_cast[origin_of(self)](), self._start, self._end}

    @always_inline
    def __len__(self) -> Int:
        return self._end - self._start

    @always_inline
    def __next__(mut self) raises StopIteration -> Self.T:
        if self._start >= self._end:
            raise StopIteration()
        self._start += 1
        return self._data.unsafe_offset(self._start - 1)._take()
