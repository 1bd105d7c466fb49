"""Allocating uninitialised memory. Running out of it ends the program."""

from std.builtin._device import _shared_memory
from std.sys.info import align_of, size_of
from ._elements import _allocate_bytes
from .pointer import _Address, _address_from


struct Alignment(Equatable, Intable, TrivialRegisterPassable):
    """A power of two that an address is a multiple of."""

    var _bytes: Int

    @always_inline("builtin")
    def __init__(out self, _bytes: Int):
        self._bytes = _bytes

    @always_inline("builtin")
    @staticmethod
    def of[T: AnyType]() -> Self:
        """Returns the alignment that a type needs."""
        return Self(align_of[T]())

    @always_inline("builtin")
    @staticmethod
    def of_bytes[count: Int]() -> Self:
        comptime assert count.is_power_of_two(), "an alignment must be a power of two"
        return Self(count)

    @always_inline("builtin")
    def __int__(self) -> Int:
        return self._bytes


struct Layout[T: AnyType, *, alignment: Alignment = Alignment.of[T]()](TrivialRegisterPassable):
    """The number and the alignment of the elements of an allocation."""

    var _count: Int

    @always_inline
    def __init__(out self, *, count: Int):
        comptime assert Self.alignment._bytes >= align_of[Self.T](), "the type needs more alignment"
        self._count = count

    @always_inline
    def __init__(out self, *, length: Int):
        self = Self(count=length)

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
    def unsafe_with_layout[
        alignment: Alignment = Alignment.of[Self.T](), //
    ](deinit self, layout: Layout[Self.T, alignment=alignment]) -> Allocation[
        Self.T, alignment=alignment
    ]:
        """Returns the allocation, given the layout that it was made with."""
        return {self._data, layout}

    @always_inline
    def unsafe_leak(deinit self) -> Pointer[Self.T, MutUntrackedOrigin]:
        """Gives the memory up to the caller."""
        return self._data


struct Allocation[T: AnyType, *, alignment: Alignment = Alignment.of[T]()](
    RegisterPassable, not Deinitable else "pass it to 'dealloc', or call 'unsafe_leak()'"
):
    """Heap memory, which must be handed to `dealloc` on every path."""

    var _data: _Address[Self.T]
    var _layout: Layout[Self.T, alignment=Self.alignment]

    @always_inline
    def __init__(
        out self,
        unsafe_owned_ptr: Pointer[Self.T, MutUntrackedOrigin],
        layout: Layout[Self.T, alignment=Self.alignment],
    ):
        """Takes over memory that an allocation with this layout leaked."""
        self._data = unsafe_owned_ptr
        self._layout = layout

    @always_inline
    def layout(self) -> Layout[Self.T, alignment=Self.alignment]:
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
    def into_managed(var self) -> ManagedAllocation[Self.T, alignment=Self.alignment]:
        """Returns an owner that releases the memory by itself."""
        return {self^}

    @always_inline
    def into_thin(deinit self) -> ThinAllocation[Self.T]:
        """Drops the layout."""
        return ThinAllocation[Self.T](unsafe_owned_ptr=self._data)

    @always_inline
    def unsafe_leak(deinit self) -> Pointer[Self.T, MutUntrackedOrigin]:
        """Gives the memory up to the caller."""
        return self._data


struct ManagedAllocation[T: AnyType, *, alignment: Alignment = Alignment.of[T]()](
    Deinitable, RegisterPassable
):
    """Heap memory that is released when this dies, without destroying what it holds."""

    var _allocation: Allocation[Self.T, alignment=Self.alignment]

    @always_inline
    def __init__(out self, var allocation: Allocation[Self.T, alignment=Self.alignment], /):
        self._allocation = allocation^

    @always_inline
    def __deinit__(deinit self):
        dealloc(self._allocation^)

    @always_inline
    def layout(self) -> Layout[Self.T, alignment=Self.alignment]:
        return self._allocation.layout()

    @always_inline
    def unsafe_ptr(ref self) -> Pointer[Self.T, origin_of(self)]:
        """Returns the address of the first element."""
        return self._allocation._data.unsafe_origin_cast[origin_of(self)]()

    @always_inline
    def unsafe_span(ref self) -> Span[Self.T, origin_of(self)]:
        """Returns a view of the elements, initialised or not."""
        return {ptr=self.unsafe_ptr(), length=self.layout().count()}

    @always_inline
    def into_allocation(deinit self) -> Allocation[Self.T, alignment=Self.alignment]:
        """Returns the allocation, which must then be handed to `dealloc`."""
        return self._allocation^


@always_inline
def alloc[
    T: AnyType, *, alignment: Alignment = Alignment.of[T]()
](layout: Layout[T, alignment=alignment]) -> Allocation[T, alignment=alignment]:
    """Allocates uninitialised elements."""
    return {unsafe_alloc[T](layout._count, alignment=alignment._bytes), layout}


@deprecated("'alloc[T](count)' is now 'unsafe_alloc[T](count)'")
@always_inline
def alloc[
    T: AnyType
](count: Int, /, *, alignment: Int = align_of[T]()) -> Pointer[T, MutUntrackedOrigin]:
    return unsafe_alloc[T](count, alignment=alignment)


@always_inline
def dealloc[T: AnyType, //](var allocation: Allocation[T, alignment=_]):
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
    """Returns uninitialised elements that last until the calling function returns.

    In a GPU kernel, `AddressSpace.SHARED` gives every thread of the block the same elements.
    """
    comptime Result = Pointer[T, MutUntrackedOrigin, address_space=address_space]
    comptime if address_space == AddressSpace.SHARED:
        var start = _shared_memory[count * size_of[T](), alignment]()
        return start.unsafe_bitcast[T]().unsafe_address_space_cast[address_space]()
    else:
        return Result(
            mlir_value=__mlir_op.`pop.stack_allocation`[
                count=count, alignment=alignment, escapes=1, _type=Result._mlir_type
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
