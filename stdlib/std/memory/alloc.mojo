"""Allocating uninitialised memory. Running out of it ends the program."""

from std.builtin._checks import _check
from std.sys.info import align_of, size_of
from ._elements import _allocate_bytes
from .pointer import _Address, _address_from


struct Layout[T: AnyType](TrivialRegisterPassable):
    """The number and the alignment of the elements of an allocation."""

    var _count: Int
    var _alignment: Int

    @always_inline
    def __init__(out self, *, count: Int, alignment: Int = align_of[Self.T]()):
        _check(
            alignment.is_power_of_two() and alignment >= align_of[Self.T](),
            "the alignment must be a power of two, and at least that of the type",
        )
        self._count = count
        self._alignment = alignment

    @always_inline
    def __init__(out self, *, length: Int, alignment: Int = align_of[Self.T]()):
        self = Self(count=length, alignment=alignment)

    @always_inline
    @staticmethod
    def single() -> Self:
        """Returns the layout of one element."""
        return Self(count=1)

    @always_inline
    def count(self) -> Int:
        return self._count

    @always_inline
    def length(self) -> Int:
        return self._count

    @always_inline
    def alignment(self) -> Int:
        return self._alignment


struct ThinAllocation[T: AnyType](
    RegisterPassable,
    not Deinitable else "pass 'unsafe_with_layout(layout)' to 'dealloc', or call 'unsafe_leak()'",
):
    """Heap memory whose layout is kept elsewhere."""

    var _data: _Address[Self.T]

    @always_inline
    def __init__(out self, *, unsafe_owned_ptr: Pointer[Self.T, MutUntrackedOrigin]):
        """Takes over memory that an allocation leaked."""
        self._data = unsafe_owned_ptr

    @always_inline
    def unsafe_ptr(ref self) -> Pointer[Self.T, origin_of(self)]:
        """Returns the address of the first element."""
        return self._data.unsafe_origin_cast[origin_of(self)]()

    @always_inline
    def unsafe_with_layout(deinit self, layout: Layout[Self.T]) -> Allocation[Self.T]:
        """Returns the allocation, given the layout that it was made with."""
        return Allocation[Self.T](self._data, layout)

    @always_inline
    def unsafe_leak(deinit self) -> Pointer[Self.T, MutUntrackedOrigin]:
        """Gives the memory up to the caller."""
        return self._data


@fieldwise_init
struct Allocation[T: AnyType](
    RegisterPassable, not Deinitable else "pass it to 'dealloc', or call 'unsafe_leak()'"
):
    """Heap memory, which must be handed to `dealloc` on every path."""

    var _data: _Address[Self.T]
    var _layout: Layout[Self.T]

    @always_inline
    def layout(self) -> Layout[Self.T]:
        return self._layout

    @always_inline
    def unsafe_ptr(ref self) -> Pointer[Self.T, origin_of(self)]:
        """Returns the address of the first element."""
        return self._data.unsafe_origin_cast[origin_of(self)]()

    @always_inline
    def unsafe_span(ref self) -> Span[Self.T, origin_of(self)]:
        """Returns a view of the elements, initialised or not."""
        return Span[Self.T, origin_of(self)](ptr=self.unsafe_ptr(), length=self._layout._count)

    @always_inline
    def into_thin(deinit self) -> ThinAllocation[Self.T]:
        """Drops the layout."""
        return ThinAllocation[Self.T](unsafe_owned_ptr=self._data)

    @always_inline
    def unsafe_leak(deinit self) -> Pointer[Self.T, MutUntrackedOrigin]:
        """Gives the memory up to the caller."""
        return self._data


@always_inline
def alloc[T: AnyType](layout: Layout[T]) -> Allocation[T]:
    """Allocates uninitialised elements."""
    return Allocation[T](unsafe_alloc[T](layout._count, alignment=layout._alignment), layout)


@deprecated("'alloc[T](count)' is now 'unsafe_alloc[T](count)'")
@always_inline
def alloc[
    T: AnyType
](count: Int, /, *, alignment: Int = align_of[T]()) -> Pointer[T, MutUntrackedOrigin]:
    return unsafe_alloc[T](count, alignment=alignment)


@always_inline
def dealloc[T: AnyType, //](var allocation: Allocation[T]):
    """Releases an allocation, without destroying what it holds."""
    allocation^.unsafe_leak().unsafe_free()


@always_inline
def unsafe_alloc[
    T: AnyType
](count: Int, *, alignment: Int = align_of[T]()) -> Pointer[T, MutUntrackedOrigin]:
    """Allocates uninitialised elements, which `Pointer.unsafe_free` releases."""
    return _address_from[T](_allocate_bytes(count, size_of[T](), alignment))


@always_inline
def stack_allocation[
    count: Int,
    T: AnyType,
    /,
    alignment: Int = align_of[T](),
    address_space: AddressSpace = AddressSpace.GENERIC,
]() -> Pointer[T, MutUntrackedOrigin, address_space=address_space]:
    """Returns uninitialised elements that last until the calling function returns."""
    comptime Result = Pointer[T, MutUntrackedOrigin, address_space=address_space]
    return Result(
        mlir_value=__mlir_op.`pop.stack_allocation`[
            count=count, alignment=alignment, escapes=1, _type = Result._mlir_type
        ]()
    )


@always_inline
def stack_allocation[
    count: Int,
    dtype: DType,
    /,
    alignment: Int = align_of[Scalar[dtype]](),
    address_space: AddressSpace = AddressSpace.GENERIC,
]() -> Pointer[Scalar[dtype], MutUntrackedOrigin, address_space=address_space]:
    return stack_allocation[count, Scalar[dtype], alignment, address_space]()
