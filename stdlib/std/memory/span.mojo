"""Views of consecutive elements."""

from std.builtin._checks import _check, _check_index
from std.hash import Hasher
from std.iter.protocol import Reversible
from std.simd._lanes import _PlainLanes
from std.sys.info import simd_width_of
from ._elements import _copy_elements, _destroy_elements, _move_elements
from .maybe_uninit import MaybeUninit


struct Span[mut: Bool, //, T: AnyType, origin: Origin[mut=mut]](
    Boolable,
    Defaultable,
    Equatable where conforms_to(T, Equatable),
    Hashable where conforms_to(T, Hashable),
    Iterable where conforms_to(T, Copyable),
    Reversible where conforms_to(T, Copyable),
    Sized,
    TrivialRegisterPassable,
    Writable where conforms_to(T, Writable),
):
    """Consecutive elements that something else owns."""

    comptime IteratorType[span_mut: Bool, //, span_origin: Origin[mut=span_mut]] = _SpanIterator[
        Self.T, Self.origin
    ]
    comptime ReversedType[span_mut: Bool, //, span_origin: Origin[mut=span_mut]] = _SpanIterator[
        Self.T, Self.origin, forward=False
    ]

    var _data: Pointer[Self.T, Self.origin]
    var _length: Int

    @always_inline
    def __init__(out self):
        self._data = Pointer[Self.T, Self.origin].unsafe_dangling()
        self._length = 0

    @always_inline
    def __init__(out self, *, ptr: Pointer[Self.T, Self.origin], length: Int):
        self._data = ptr
        self._length = length

    @always_inline
    def __init__(out self, *, unsafe_ptr: Pointer[Self.T, Self.origin], length: Int):
        self._data = unsafe_ptr
        self._length = length

    @always_inline
    def __init__(out self, other: Self, /):
        """Views the same elements, so that `Span(x)` takes a span as it does a list."""
        self = other

    @always_inline
    @implicit
    def __init__(out self, ref[Self.origin] list: List[Self.T]):
        self._data = list._data.unsafe_origin_cast[Self.origin]()
        self._length = list._length

    @always_inline
    @implicit
    def __init__[length: Int, //](out self, ref[Self.origin] array: Array[Self.T, length]):
        self._data = array.unsafe_ptr().unsafe_origin_cast[Self.origin]()
        self._length = length

    @always_inline
    def __len__(self) -> Int:
        return self._length

    @always_inline
    def __bool__(self) -> Bool:
        return self._length > 0

    @always_inline
    def __getitem__(self, index: Int) -> ref[Self.origin] Self.T:
        _check_index(index, self._length)
        return self._data[unsafe_offset=index]

    @always_inline
    def __getitem__[I: Indexer, //](self, index: I) -> ref[Self.origin] Self.T:
        var position = index.__index__()
        _check_index(position, self._length)
        return self._data[unsafe_offset=position]

    @always_inline
    def __getitem__(self, slice: ContiguousSlice) -> Self:
        var start, end = slice.indices(self._length)
        return self.unsafe_subspan(offset=start, length=end - start)

    @always_inline
    def unsafe_get[I: Indexer, //](self, index: I) -> ref[Self.origin] Self.T:
        """Returns an element, with no bounds check."""
        return self._data[unsafe_offset=index]

    @always_inline
    def unsafe_subspan(self, *, offset: Int, length: Int) -> Self:
        """Returns a part, with no bounds check."""
        return Self(ptr=self._data.unsafe_offset(offset), length=length)

    @always_inline
    def unsafe_ptr(self) -> Pointer[Self.T, Self.origin]:
        """Returns the address of the first element."""
        return self._data

    @always_inline
    def as_imm(self) -> Span[Self.T, ImmOrigin(Self.origin)]:
        """Returns the same elements without write access."""
        return Span[Self.T, ImmOrigin(Self.origin)](ptr=self._data.as_imm(), length=self._length)

    @deprecated("'get_immutable' is now 'as_imm'")
    @always_inline
    def get_immutable(self) -> Span[Self.T, ImmOrigin(Self.origin)]:
        return self.as_imm()

    @always_inline
    def __iter__(ref self) -> _SpanIterator[Self.T, Self.origin]:
        return _SpanIterator[Self.T, Self.origin](self._data, 0, self._length)

    @always_inline
    def __reversed__(ref self) -> _SpanIterator[Self.T, Self.origin, forward=False]:
        return _SpanIterator[Self.T, Self.origin, forward=False](self._data, 0, self._length)

    def fill(self, value: Self.T) where Self.mut and conforms_to(Self.T, Copyable & Deinitable):
        """Sets every element to a copy of `value`."""
        var kept = value.copy()
        for i in range(self._length):
            self._data.unsafe_offset(i)._destroy()
            self._data.unsafe_offset(i)._put_copy(kept)

    @always_inline
    def copy_from(
        self, other: Span[Self.T, _]
    ) where Self.mut and conforms_to(Self.T, Copyable & Deinitable):
        """Sets each element to a copy of that of `other`, which must be as long and may overlap."""
        _check(self._length == other._length, "'copy_from' needs spans of the same length")
        if other._data < self._data and self._data < other._data.unsafe_offset(self._length):
            for i in reversed(range(self._length)):
                self._replace(i, other.unsafe_get(i).copy())
        else:
            for i in range(self._length):
                self._replace(i, other.unsafe_get(i).copy())

    @always_inline
    def _replace(self, index: Int, var value: Self.T):
        self._data.unsafe_offset(index)._destroy()
        self._data.unsafe_offset(index)._put(value^)

    @always_inline
    def swap_elements(self, a: Int, b: Int) where Self.mut and conforms_to(Self.T, Movable):
        """Exchanges two elements."""
        _check_index(a, self._length)
        _check_index(b, self._length)
        if a != b:
            self._data.unsafe_offset(a)._swap(self._data.unsafe_offset(b))

    def reverse(self) where Self.mut and conforms_to(Self.T, Movable):
        """Puts the elements in the opposite order."""
        for i in range(self._length // 2):
            self._data.unsafe_offset(i)._swap(self._data.unsafe_offset(self._length - 1 - i))

    def count(self, value: Self.T) -> Int where conforms_to(Self.T, Equatable):
        """Returns how many elements equal `value`."""
        var count = 0
        for i in range(self._length):
            if self.unsafe_get(i) == value:
                count += 1
        return count

    def _find(self, value: Self.T) -> Int where conforms_to(Self.T, Equatable):
        var start = 0
        comptime if conforms_to(Self.T, _PlainLanes):
            # A block with no early exit becomes a few vector comparisons.
            while start + 32 <= self._length:
                var matches: UInt8 = 0
                for i in range(start, start + 32):
                    matches |= UInt8(self.unsafe_get(i) == value)
                if matches != 0:
                    break
                start += 32
        for i in range(start, self._length):
            if self.unsafe_get(i) == value:
                return i
        return -1

    @always_inline
    def __contains__(self, value: Self.T) -> Bool where conforms_to(Self.T, Equatable):
        return self._find(value) >= 0

    def _equals(self, other: Span[Self.T, _]) -> Bool where conforms_to(Self.T, Equatable):
        if self._length != other._length:
            return False
        for i in range(self._length):
            if self.unsafe_get(i) != other.unsafe_get(i):
                return False
        return True

    def _precedes(self, other: Span[Self.T, _]) -> Bool where conforms_to(Self.T, Comparable):
        for i in range(min(self._length, other._length)):
            if self.unsafe_get(i) != other.unsafe_get(i):
                return self.unsafe_get(i) < other.unsafe_get(i)
        return self._length < other._length

    @always_inline
    def __eq__(self, other: Self) -> Bool where conforms_to(Self.T, Equatable):
        return self._equals(other)

    @always_inline
    def __eq__(self, other: Span[Self.T, _]) -> Bool where conforms_to(Self.T, Equatable):
        return self._equals(other)

    @always_inline
    def __ne__(self, other: Self) -> Bool where conforms_to(Self.T, Equatable):
        return not self._equals(other)

    @always_inline
    def __ne__(self, other: Span[Self.T, _]) -> Bool where conforms_to(Self.T, Equatable):
        return not self._equals(other)

    def __hash__(self, mut hasher: Some[Hasher]) where conforms_to(Self.T, Hashable):
        hasher._update_with_simd(self._length)
        for i in range(self._length):
            self.unsafe_get(i).__hash__(hasher)

    def write_to(self, mut writer: Some[Writer]) where conforms_to(Self.T, Writable):
        writer.write_string("[")
        for i in range(self._length):
            if i > 0:
                writer.write_string(", ")
            self.unsafe_get(i).write_to(writer)
        writer.write_string("]")

    def _write_repr_as(
        self, name: StaticString, mut writer: Some[Writer]
    ) where conforms_to(Self.T, Writable):
        writer.write_string(name)
        writer.write_string("([")
        for i in range(self._length):
            if i > 0:
                writer.write_string(", ")
            self.unsafe_get(i).write_repr_to(writer)
        writer.write_string("])")

    def write_repr_to(self, mut writer: Some[Writer]) where conforms_to(Self.T, Writable):
        self._write_repr_as("Span", writer)

    @always_inline
    def unsafe_swap_elements(self, a: Int, b: Int) where Self.mut and conforms_to(Self.T, Movable):
        """Exchanges two distinct elements, with no bounds check."""
        self._data.unsafe_offset(a)._swap(self._data.unsafe_offset(b))

    def binary_search_by[F: def(Self.T) -> Int, //](self, compare: F) -> Optional[Int]:
        """Finds, in sorted elements, one that `compare` gives zero for; less before, more after."""
        var low = 0
        var high = self._length
        while low < high:
            var middle = low + (high - low) // 2
            var order = compare(self.unsafe_get(middle))
            if order == 0:
                return middle
            if order < 0:
                low = middle + 1
            else:
                high = middle
        return None

    @always_inline
    def as_ref(self) -> Pointer[Self.T, Self.origin]:
        """Returns the address of the first element, and aborts if there is none."""
        _check_index(0, self._length)
        return self._data

    # Spans of scalars, a vector at a time

    @__allow_legacy_custom_self_type
    def apply[
        dtype: DType, F: def[w: SIMDLength](SIMD[dtype, w]) -> SIMD[dtype, w], //
    ](self: Span[Scalar[dtype], Self.origin], func: F) where Self.mut:
        """Replaces the elements with what `func` makes of them."""
        comptime width = simd_width_of[dtype]()
        var vector_end = self._length // width * width
        for i in range(0, vector_end, width):
            self._data.unsafe_store(i, func[width](self._data.unsafe_load[width](i)))
        for i in range(vector_end, self._length):
            self._data.unsafe_store(i, func[1](self._data.unsafe_load(i)))

    @__allow_legacy_custom_self_type
    def apply[
        dtype: DType,
        F: def[w: SIMDLength](SIMD[dtype, w]) -> SIMD[dtype, w],
        Condition: def[w: SIMDLength](SIMD[dtype, w]) -> SIMD[DType.bool, w],
        //,
    ](self: Span[Scalar[dtype], Self.origin], func: F, *, cond: Condition) where Self.mut:
        """Does the same to the elements that `cond` selects."""

        @always_inline
        def chosen[w: SIMDLength](lanes: SIMD[dtype, w]) {imm func, imm cond} -> SIMD[dtype, w]:
            return cond[w](lanes).select(func[w](lanes), lanes)

        self.apply(chosen)

    @__allow_legacy_custom_self_type
    def apply[
        dtype: DType, //, func: def[w: SIMDLength](SIMD[dtype, w]) capturing -> SIMD[dtype, w]
    ](self: Span[Scalar[dtype], Self.origin]) where Self.mut:
        """Does the same with a legacy closure."""

        @always_inline
        def forward[w: SIMDLength](lanes: SIMD[dtype, w]) -> SIMD[dtype, w]:
            return func[w](lanes)

        self.apply(forward)

    @__allow_legacy_custom_self_type
    def count[
        dtype: DType, F: def[w: SIMDLength](SIMD[dtype, w]) -> SIMD[DType.bool, w], //
    ](self: Span[Scalar[dtype], Self.origin], func: F) -> Int:
        """Returns how many elements `func` selects."""
        comptime width = simd_width_of[dtype]()
        var vector_end = self._length // width * width
        var total = 0
        for i in range(0, vector_end, width):
            total += func[width](self._data.unsafe_load[width](i)).reduce_bit_count()
        for i in range(vector_end, self._length):
            total += func[1](self._data.unsafe_load(i)).reduce_bit_count()
        return total

    # Spans of uninitialised elements

    def unsafe_deinit_elements(self) where Self.mut and conforms_to(Self.T, Deinitable):
        """Destroys the elements, which leaves the memory uninitialised."""
        _destroy_elements(self._data._untracked(), self._length)

    @__allow_legacy_custom_self_type
    def unsafe_assume_init[
        U: AnyType, //
    ](self: Span[MaybeUninit[U], Self.origin]) -> Span[U, Self.origin]:
        """Returns the elements, which must have been initialised."""
        return {ptr=self._data.unsafe_bitcast[U](), length=self._length}

    @__allow_legacy_custom_self_type
    def unsafe_init_with[
        U: AnyType, F: def(Int) -> U, //
    ](self: Span[MaybeUninit[U], Self.origin], make: F) -> Span[U, Self.origin] where Self.mut:
        """Sets each element to the result of calling `make` on its index."""
        for i in range(self._length):
            self._data.unsafe_bitcast[U]().unsafe_offset(i)._put(make(i))
        return self.unsafe_assume_init()

    @__allow_legacy_custom_self_type
    def unsafe_init_copy_from[
        U: Copyable, //
    ](self: Span[MaybeUninit[U], Self.origin], source: Span[U, _]) -> Span[
        U, Self.origin
    ] where Self.mut:
        """Copies the elements of a span of the same length."""
        _check(len(source) == self._length, "the spans differ in length")
        var target = self.unsafe_assume_init()
        _copy_elements(target._data._untracked(), source._data._untracked(), self._length)
        return target

    @__allow_legacy_custom_self_type
    def unsafe_init_move_from[
        U: Movable, //
    ](self: Span[MaybeUninit[U], Self.origin], source: Span[mut=True, U, _]) -> Span[
        U, Self.origin
    ] where Self.mut:
        """Moves the elements of a span of the same length."""
        _check(len(source) == self._length, "the spans differ in length")
        var target = self.unsafe_assume_init()
        _move_elements(target._data._untracked(), source._data._untracked(), self._length)
        return target


comptime MutSpan[T: AnyType, origin: MutOrigin] = Span[T, origin]
comptime ImmSpan[T: AnyType, origin: ImmOrigin] = Span[T, origin]


@fieldwise_init
struct _SpanIterator[mut: Bool, //, T: AnyType, origin: Origin[mut=mut], forward: Bool = True](
    Iterable where conforms_to(T, Copyable),
    Iterator where conforms_to(T, Copyable),
    Sized,
    TrivialRegisterPassable,
):
    """Yields references to consecutive elements."""

    comptime Element = Self.T
    comptime IteratorType[self_mut: Bool, //, self_origin: Origin[mut=self_mut]] = Self

    var _data: Pointer[Self.T, Self.origin]
    var _start: Int
    var _end: Int

    @always_inline
    def __iter__(ref self) -> Self:
        return self

    @always_inline
    def __len__(self) -> Int:
        return self._end - self._start

    @always_inline
    def __next__(mut self) raises StopIteration -> ref[Self.origin] Self.T:
        if self._start >= self._end:
            raise StopIteration()
        comptime if Self.forward:
            self._start += 1
            return self._data[unsafe_offset=self._start - 1]
        else:
            self._end -= 1
            return self._data[unsafe_offset=self._end]
