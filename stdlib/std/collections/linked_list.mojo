"""Lists whose elements never move."""

from std.builtin._checks import _check_index
from std.hash import Hasher
from std.iter.protocol import Reversible
from std.memory._elements import _allocate
from std.memory.pointer import _Address
from .list import _ListDrain


@fieldwise_init
struct _Node[T: Movable & Deinitable](Movable):
    var value: Self.T
    var previous: _Address[Self]
    var next: _Address[Self]

    def into_value(deinit self) -> Self.T:
        return self.value^


struct LinkedList[T: Movable & Deinitable](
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
    """Elements in a doubly linked ring. Reaching one by its index takes linear time."""

    comptime IteratorOwnedType = _ListDrain[Self.T]
    comptime IteratorType[mut: Bool, //, origin: Origin[mut=mut]] = _NodeIterator[Self.T, origin]
    comptime ReversedType[mut: Bool, //, origin: Origin[mut=mut]] = _NodeIterator[Self.T, origin]
    comptime _Link = _Address[_Node[Self.T]]

    var _first: Self._Link
    """Dangles while the list is empty."""
    var _length: Int

    def __init__(out self):
        self._first = Self._Link.unsafe_dangling()
        self._length = 0

    def __init__(out self, var *elements: Self.T, __list_literal__: NoneType = None):
        self = Self()
        var values = List[Self.T](unsafe_uninit_length=len(elements))
        elements^._move_into(values._data)
        for var value in values^:
            self.append(value^)

    def __init__(out self, *, copy: Self) where conforms_to(Self.T, Copyable):
        self = Self()
        for element in copy:
            self.append(element.copy())

    def __deinit__(deinit self):
        self.clear()

    def _node(self, index: Int) -> Self._Link:
        """Walks the shorter way round. The length stands for the first node."""
        var node = self._first
        if index <= self._length // 2:
            for _ in range(index):
                node = node[].next
        else:
            for _ in range(self._length - index):
                node = node[].previous
        return node

    def _insert(mut self, index: Int, var value: Self.T):
        var node = _allocate[_Node[Self.T]](1)
        node._put(_Node(value^, node, node))
        if self:
            var after = self._node(index)
            node[].next = after
            node[].previous = after[].previous
            after[].previous[].next = node
            after[].previous = node
        if index == 0:
            self._first = node
        self._length += 1

    def _remove(mut self, index: Int, out value: Self.T):
        var node = self._node(index)
        node[].previous[].next = node[].next
        node[].next[].previous = node[].previous
        if index == 0:
            self._first = node[].next
        self._length -= 1
        value = node._take().into_value()
        node.unsafe_free()

    def __len__(self) -> Int:
        return self._length

    def __bool__(self) -> Bool:
        return self._length > 0

    @always_inline
    def __getitem__(ref self, index: Int) -> ref[self] Self.T:
        _check_index(index, self._length)
        return Pointer(to=self._node(index)[].value).unsafe_origin_cast[origin_of(self)]()[]

    def __iter__(ref self) -> _NodeIterator[Self.T, origin_of(self)]:
        return {self._first, self._length, True}

    def __iter__(var self) -> _ListDrain[Self.T]:
        var elements = List[Self.T](capacity=len(self))
        while self:
            elements.append(self._remove(0))
        return elements^._drain()

    def __reversed__(ref self) -> _NodeIterator[Self.T, origin_of(self)]:
        return {self._first[].previous if self else self._first, self._length, False}

    def append(mut self, var value: Self.T):
        """Adds an element at the end."""
        self._insert(self._length, value^)

    def prepend(mut self, var value: Self.T):
        """Adds an element at the start."""
        self._insert(0, value^)

    @always_inline
    def insert(mut self, index: Int, var value: Self.T):
        """Adds an element before `index`, which may be the length."""
        if index != self._length:
            _check_index(index, self._length)
        self._insert(index, value^)

    def extend(mut self, var other: Self):
        """Moves the elements of `other` to the end."""
        while other:
            self.append(other._remove(0))

    def _require_index(self, index: Int) raises:
        if not 0 <= index < self._length:
            raise Error("IndexError: index ", index, " is out of bounds for length ", self._length)

    def pop(mut self) raises -> Self.T:
        """Removes and returns the last element."""
        if not self:
            raise Error("IndexError: the list is empty")
        return self._remove(self._length - 1)

    def pop(mut self, index: Int) raises -> Self.T:
        """Removes and returns an element."""
        self._require_index(index)
        return self._remove(index)

    def maybe_pop(mut self) -> Optional[Self.T]:
        """Removes and returns the last element, if there is one."""
        return self.maybe_pop(self._length - 1)

    def maybe_pop(mut self, index: Int) -> Optional[Self.T]:
        """Removes and returns an element, if there is one."""
        if 0 <= index < self._length:
            return self._remove(index)
        return None

    def clear(mut self):
        """Destroys every element."""
        while self:
            _ = self._remove(0)

    def reverse(mut self):
        """Puts the elements in the opposite order."""
        var node = self._first
        for _ in range(self._length):
            var following = node[].next
            node[].next = node[].previous
            node[].previous = following
            self._first = node
            node = following

    def index(self, value: Self.T) raises -> Int where conforms_to(Self.T, Equatable):
        """Returns the index of the first element that equals `value`."""
        var position = 0
        for element in self:
            if element == value:
                return position
            position += 1
        raise Error("ValueError: the value is not in the list")

    def __hash__(self, mut hasher: Some[Hasher]) where conforms_to(Self.T, Hashable):
        len(self).__hash__(hasher)
        for element in self:
            element.__hash__(hasher)

    def count(self, value: Self.T) -> Int where conforms_to(Self.T, Equatable):
        """Returns how many elements equal `value`."""
        var total = 0
        for element in self:
            total += Int(element == value)
        return total

    def __contains__(self, value: Self.T) -> Bool where conforms_to(Self.T, Equatable):
        return self.count(value) > 0

    def __eq__(self, other: Self) -> Bool where conforms_to(Self.T, Equatable):
        if len(self) != len(other):
            return False
        var node = other._first
        for element in self:
            if element != node[].value:
                return False
            node = node[].next
        return True

    def write_to(self, mut writer: Some[Writer]) where conforms_to(Self.T, Writable):
        var separator = StaticString()
        writer.write_string("[")
        for element in self:
            writer.write(separator, element)
            separator = ", "
        writer.write_string("]")

    def write_repr_to(self, mut writer: Some[Writer]) where conforms_to(Self.T, Writable):
        var separator = StaticString()
        writer.write_string("LinkedList([")
        for element in self:
            writer.write_string(separator)
            element.write_repr_to(writer)
            separator = ", "
        writer.write_string("])")


@fieldwise_init
struct _NodeIterator[mut: Bool, //, T: Movable & Deinitable, origin: Origin[mut=mut]](
    Iterable where conforms_to(T, Copyable),
    Iterator where conforms_to(T, Copyable),
    Sized,
    TrivialRegisterPassable,
):
    comptime Element = Self.T
    comptime IteratorType[mut: Bool, //, origin: Origin[mut=mut]] = Self

    var _node: _Address[_Node[Self.T]]
    var _remaining: Int
    var _forward: Bool

    def __iter__(ref self) -> Self:
        return self

    def __len__(self) -> Int:
        return self._remaining

    def __next__(mut self) raises StopIteration -> ref[Self.origin] Self.T:
        if self._remaining == 0:
            raise StopIteration()
        var node = self._node
        self._node = node[].next if self._forward else node[].previous
        self._remaining -= 1
        return Pointer(to=node[].value).unsafe_origin_cast[Self.origin]()[]
