"""Queues that are open at both ends."""

from std.bit import next_power_of_two
from std.builtin._checks import _check, _check_index
from std.hash import Hasher
from std.iter.protocol import Reversible
from std.memory._elements import _allocate
from std.memory.pointer import _Address
from .list import _ListDrain

comptime _SMALLEST_CAPACITY = 8


struct Deque[T: Movable & Deinitable](
    Boolable,
    Copyable where conforms_to(T, Copyable),
    Defaultable,
    Equatable where conforms_to(T, Equatable),
    Hashable where conforms_to(T, Hashable),
    Iterable where conforms_to(T, Copyable),
    IterableOwned,
    Movable,
    Reversible where conforms_to(T, Copyable),
    Sized,
    Writable where conforms_to(T, Writable),
):
    """A ring of elements. One with a `maxlen` drops an element at the far end when it is full."""

    comptime IteratorOwnedType = _ListDrain[Self.T]
    comptime IteratorType[mut: Bool, //, origin: Origin[mut=mut]] = _DequeIterator[Self.T, origin]
    comptime ReversedType[mut: Bool, //, origin: Origin[mut=mut]] = _DequeIterator[Self.T, origin]

    var _data: _Address[Self.T]
    var _capacity: Int
    """Zero or a power of two."""
    var _head: Int
    var _length: Int
    var _maxlen: Int

    def __init__(out self):
        self._data = _Address[Self.T].unsafe_dangling()
        self._capacity = 0
        self._head = 0
        self._length = 0
        self._maxlen = Int.MAX

    def __init__(out self, *, capacity: Int, maxlen: Int = -1):
        self = Self(maxlen=maxlen)
        self._reserve(capacity)

    def __init__(out self, *, maxlen: Int):
        """Makes an empty deque; one with no limit if `maxlen` is negative."""
        self = Self()
        if maxlen >= 0:
            self._maxlen = maxlen

    def __init__(out self, *, var elements: List[Self.T], maxlen: Int = -1):
        self = Self(maxlen=maxlen)
        self.extend(elements^)

    def __init__(out self, var *elements: Self.T, __list_literal__: NoneType = None):
        self = Self()
        self._reserve(len(elements))
        self._length = len(elements)
        elements^._move_into(self._data)

    def __init__(out self, *, copy: Self) where conforms_to(Self.T, Copyable):
        self = Self()
        self._maxlen = copy._maxlen
        self._reserve(len(copy))
        for element in copy:
            self.append(element.copy())

    def __deinit__(deinit self):
        self.clear()
        if self._capacity > 0:
            self._data.unsafe_free()

    @always_inline
    def _slot(self, index: Int) -> _Address[Self.T]:
        return self._data.unsafe_offset((self._head + index) & (self._capacity - 1))

    def _reserve(mut self, wanted: Int):
        if wanted <= self._capacity:
            return
        var capacity = next_power_of_two(max(wanted, _SMALLEST_CAPACITY))
        var data = _allocate[Self.T](capacity)
        for i in range(self._length):
            data.unsafe_offset(i)._move_from(self._slot(i))
        if self._capacity > 0:
            self._data.unsafe_free()
        self._data = data
        self._capacity = capacity
        self._head = 0

    @always_inline
    def __len__(self) -> Int:
        return self._length

    @always_inline
    def __bool__(self) -> Bool:
        return self._length > 0

    @always_inline
    def __getitem__(
        ref self, index: Int
    ) -> ref[origin_of(self)._get_owned_interior["element"]] Self.T:
        _check_index(index, self._length)
        var slot = self._slot(index)
        return slot.unsafe_origin_cast[origin_of(self)._get_owned_interior["element"]]()[]

    def __iter__(ref self) -> _DequeIterator[Self.T, origin_of(self)]:
        return {Pointer(to=self), 0, 1, self._length}

    def __iter__(var self) -> _ListDrain[Self.T]:
        var elements = List[Self.T](capacity=len(self))
        while self:
            elements.append(self._take_first())
        return elements^._drain()

    def __reversed__(ref self) -> _DequeIterator[Self.T, origin_of(self)]:
        return {Pointer(to=self), self._length - 1, -1, self._length}

    def _take_first(mut self, out element: Self.T):
        element = self._slot(0)._take()
        self._head += 1
        self._length -= 1

    def _take_last(mut self) -> Self.T:
        self._length -= 1
        return self._slot(self._length)._take()

    def append(mut self, var value: Self.T):
        """Adds an element at the right."""
        if self._length == self._capacity:
            self._reserve(self._length + 1)
        self._slot(self._length)._put(value^)
        self._length += 1
        if self._length > self._maxlen:
            _ = self._take_first()

    def appendleft(mut self, var value: Self.T):
        """Adds an element at the left."""
        if self._length == self._capacity:
            self._reserve(self._length + 1)
        self._head -= 1
        self._slot(0)._put(value^)
        self._length += 1
        if self._length > self._maxlen:
            _ = self._take_last()

    def extend(mut self, var values: List[Self.T]):
        """Adds elements at the right."""
        for var value in values^:
            self.append(value^)

    def extendleft(mut self, var values: List[Self.T]):
        """Adds elements at the left one by one, which reverses them."""
        for var value in values^:
            self.appendleft(value^)

    def insert(mut self, index: Int, var value: Self.T) raises:
        """Adds an element before `index`, which may be the length."""
        if self._length == self._maxlen:
            raise Error("IndexError: the deque is at its maximum length")
        if not 0 <= index <= self._length:
            raise Error("IndexError: index ", index, " is out of bounds for length ", self._length)
        self._reserve(self._length + 1)
        for i in range(self._length, index, -1):
            self._slot(i)._move_from(self._slot(i - 1))
        self._slot(index)._put(value^)
        self._length += 1

    def _require_elements(self) raises:
        if not self:
            raise Error("IndexError: the deque is empty")

    def pop(mut self) raises -> Self.T:
        """Removes and returns the rightmost element."""
        self._require_elements()
        return self._take_last()

    def popleft(mut self) raises -> Self.T:
        """Removes and returns the leftmost element."""
        self._require_elements()
        return self._take_first()

    def peek(self) raises -> Self.T where conforms_to(Self.T, Copyable):
        """Returns the rightmost element."""
        self._require_elements()
        return self[self._length - 1].copy()

    def peekleft(self) raises -> Self.T where conforms_to(Self.T, Copyable):
        """Returns the leftmost element."""
        self._require_elements()
        return self[0].copy()

    def remove(mut self, value: Self.T) raises where conforms_to(Self.T, Equatable):
        """Removes the first element that equals `value`."""
        var index = self.index(value)
        self._slot(index)._destroy()
        self._length -= 1
        for i in range(index, self._length):
            self._slot(i)._move_from(self._slot(i + 1))

    def clear(mut self):
        """Destroys every element."""
        for i in range(self._length):
            self._slot(i)._destroy()
        self._length = 0

    def reverse(mut self):
        """Puts the elements in the opposite order."""
        for i in range(self._length // 2):
            self._slot(i)._swap(self._slot(self._length - 1 - i))

    def rotate(mut self, n: Int = 1):
        """Moves each element `n` places to the right, and round to the left end."""
        if not self:
            return
        var steps = n % self._length
        if steps <= self._length // 2:
            for _ in range(steps):
                var last = self._take_last()
                self.appendleft(last^)
        else:
            for _ in range(self._length - steps):
                var first = self._take_first()
                self.append(first^)

    def index(
        self, value: Self.T, start: Int = 0, stop: Optional[Int] = None
    ) raises -> Int where conforms_to(Self.T, Equatable):
        """Returns the index of the first element in `start:stop` that equals `value`."""
        var first, end = ContiguousSlice(start, stop).indices(self._length)
        for i in range(first, end):
            if self[i] == value:
                return i
        raise Error("ValueError: the value is not in the deque")

    def count(self, value: Self.T) -> Int where conforms_to(Self.T, Equatable):
        """Returns how many elements equal `value`."""
        var total = 0
        for element in self:
            total += Int(element == value)
        return total

    def __contains__(self, value: Self.T) -> Bool where conforms_to(Self.T, Equatable):
        for element in self:
            if element == value:
                return True
        return False

    def __iadd__(mut self, other: Self) where conforms_to(Self.T, Copyable):
        for element in other:
            self.append(element.copy())

    def __add__(self, other: Self) -> Self where conforms_to(Self.T, Copyable):
        var result = self.copy()
        result += other
        return result^

    def __mul__(self, count: Int) -> Self where conforms_to(Self.T, Copyable):
        var result = Self(maxlen=self._maxlen)
        for _ in range(count if self else 0):
            result += self
        return result^

    def __imul__(mut self, count: Int) where conforms_to(Self.T, Copyable):
        var repeated = self * count
        self = repeated^

    def __eq__(self, other: Self) -> Bool where conforms_to(Self.T, Equatable):
        if len(self) != len(other):
            return False
        for i in range(self._length):
            if self[i] != other[i]:
                return False
        return True

    def __hash__(self, mut hasher: Some[Hasher]) where conforms_to(Self.T, Hashable):
        for element in self:
            element.__hash__(hasher)
        self._length.__hash__(hasher)

    def write_to(self, mut writer: Some[Writer]) where conforms_to(Self.T, Writable):
        writer.write_string("[")
        for i in range(self._length):
            writer.write(", " if i > 0 else "", self[i])
        writer.write_string("]")

    def write_repr_to(self, mut writer: Some[Writer]) where conforms_to(Self.T, Writable):
        writer.write_string("Deque([")
        for i in range(self._length):
            writer.write(", " if i > 0 else "")
            self[i].write_repr_to(writer)
        writer.write_string("])")


@fieldwise_init
struct _DequeIterator[mut: Bool, //, T: Movable & Deinitable, origin: Origin[mut=mut]](
    Iterable where conforms_to(T, Copyable),
    Iterator where conforms_to(T, Copyable),
    Sized,
    TrivialRegisterPassable,
):
    comptime Element = Self.T
    comptime IteratorType[mut: Bool, //, origin: Origin[mut=mut]] = Self

    var _deque: Pointer[Deque[Self.T], Self.origin]
    var _index: Int
    var _step: Int
    var _remaining: Int

    @always_inline
    def __iter__(ref self) -> Self:
        return self

    @always_inline
    def __len__(self) -> Int:
        return self._remaining

    @always_inline
    def __next__(mut self) raises StopIteration -> ref[Self.origin] Self.T:
        if self._remaining == 0:
            raise StopIteration()
        _check(self._index < len(self._deque[]), "the deque shrank during the iteration")
        var slot = self._deque[]._slot(self._index)
        self._index += self._step
        self._remaining -= 1
        return slot.unsafe_origin_cast[Self.origin]()[]
