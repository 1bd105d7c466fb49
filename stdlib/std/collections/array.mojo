"""Arrays of a fixed length."""

from std.builtin._checks import _check, _check_index
from std.hash import Hasher
from std.iter.protocol import Reversible
from std.memory._elements import _copy_elements, _fill_elements, _move_elements
from std.memory.pointer import _Address, _address_of
from std.memory.span import _SpanIterator
from std.memory.values import forget_deinit


struct Array[T: AnyType, length: Int](
    Comparable where conforms_to(T, Comparable),
    Copyable where conforms_to(T, Copyable),
    Defaultable where conforms_to(T, Defaultable),
    Equatable where conforms_to(T, Equatable),
    Hashable where conforms_to(T, Hashable),
    Iterable where conforms_to(T, Copyable),
    Reversible where conforms_to(T, Copyable),
    Sized,
    Writable where conforms_to(T, Writable),
):
    """`length` elements, held in place. It is what `[a, b]` makes when nothing else is expected."""

    comptime IteratorType[mut: Bool, //, origin: Origin[mut=mut]] = _SpanIterator[Self.T, origin]
    comptime ReversedType[mut: Bool, //, origin: Origin[mut=mut]] = _SpanIterator[
        Self.T, origin, forward=False
    ]

    @deprecated("'size' is now 'length'")
    comptime size = Self.length

    var _mlir_value: __mlir_type[`!kgen.array<`, Self.length, `, `, Self.T, `>`]

    def __init__(out self) where conforms_to(Self.T, Defaultable):
        __mlir_op.`lit.ownership.mark_initialized`(__get_mvalue_as_litref(self))
        for i in range(Self.length):
            self._address().unsafe_offset(i)._put(Self.T())

    @always_inline
    def __init__(out self, *, uninitialized: Bool):
        """Leaves the elements unset. Each must be written before the array is used or dies."""
        __mlir_op.`lit.ownership.mark_initialized`(__get_mvalue_as_litref(self))

    def __init__(out self, *, fill: Self.T) where conforms_to(Self.T, Copyable):
        """Sets every element to a copy of `fill`."""
        __mlir_op.`lit.ownership.mark_initialized`(__get_mvalue_as_litref(self))
        _fill_elements(self._address(), fill, Self.length)

    def __init__[F: def(Int) -> Self.T, //](out self, *, fill_with: F):
        """Sets each element to the result of calling `fill_with` on its index."""
        __mlir_op.`lit.ownership.mark_initialized`(__get_mvalue_as_litref(self))
        for i in range(Self.length):
            self._address().unsafe_offset(i)._put(fill_with(i))

    @always_inline
    def __init__(out self, var *elements: Self.T, __list_literal__: NoneType):
        _check(len(elements) == Self.length, "an array needs one value for each element")
        __mlir_op.`lit.ownership.mark_initialized`(__get_mvalue_as_litref(self))
        elements^._move_into(self._address())

    @always_inline
    def _address(ref self) -> _Address[Self.T]:
        return _address_of[Self.T](self._mlir_value)

    @always_inline
    def unsafe_ptr(ref self) -> Pointer[Self.T, origin_of(self)]:
        """Returns the address of the first element."""
        return self._address().unsafe_origin_cast[origin_of(self)]()

    @always_inline
    def _span(ref self) -> Span[Self.T, origin_of(self)]:
        return Span[Self.T, origin_of(self)](ptr=self.unsafe_ptr(), length=Self.length)

    @always_inline
    def __len__(self) -> Int:
        return Self.length

    @always_inline
    def __getitem__(ref self, index: Int) -> ref[self] Self.T:
        _check_index(index, Self.length)
        return self.unsafe_ptr()[unsafe_offset=index]

    @always_inline
    def __getitem__[I: Indexer, //](ref self, index: I) -> ref[self] Self.T:
        var position = index.__index__()
        _check_index(position, Self.length)
        return self.unsafe_ptr()[unsafe_offset=position]

    @always_inline
    def __getitem__(ref self, slice: ContiguousSlice) -> Span[Self.T, origin_of(self)]:
        return self._span()[slice]

    @always_inline
    def unsafe_get[I: Indexer, //](ref self, index: I) -> ref[self] Self.T:
        """Returns an element, with no bounds check."""
        return self.unsafe_ptr()[unsafe_offset=index]

    @always_inline
    def __iter__(ref self) -> _SpanIterator[Self.T, origin_of(self)]:
        return _SpanIterator[Self.T, origin_of(self)](self.unsafe_ptr(), 0, Self.length)

    @always_inline
    def __reversed__(ref self) -> _SpanIterator[Self.T, origin_of(self), forward=False]:
        return {self.unsafe_ptr(), 0, Self.length}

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
        self._span()._write_repr_as("Array", writer)

    def concat[
        other_length: Int, //
    ](var self, var other: Array[Self.T, other_length]) -> Array[
        Self.T, Self.length + other_length
    ] where conforms_to(Self.T, Movable):
        """Moves the elements of both arrays into one."""
        var result = Array[Self.T, Self.length + other_length](uninitialized=True)
        _move_elements(result._address(), self._address(), Self.length)
        _move_elements(result._address().unsafe_offset(Self.length), other._address(), other_length)
        forget_deinit(self^)
        forget_deinit(other^)
        return result^

    def repeat[
        count: Int
    ](self) -> Array[Self.T, Self.length * count] where conforms_to(Self.T, Copyable):
        """Returns the elements `count` times over."""
        var result = Array[Self.T, Self.length * count](uninitialized=True)
        for i in range(count):
            var target = result._address().unsafe_offset(i * Self.length)
            _copy_elements(target, self._address(), Self.length)
        return result^
