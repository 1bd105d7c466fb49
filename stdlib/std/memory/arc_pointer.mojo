"""A value on the heap with several owners."""

from std.atomic import Atomic, Ordering
from std.hash import Hasher
from ._elements import _allocate
from .pointer import _Address


struct _Shared[T: Movable & Deinitable]:
    var count: Int
    var weak_count: Int
    """One more while there is any owner. The memory goes when this falls to zero."""
    var value: Self.T


@always_inline
def _weak_counter[T: Movable & Deinitable, //](shared: _Address[_Shared[T]]) -> _Address[Int]:
    return Pointer(to=shared[].weak_count)._untracked()


def _release_memory[T: Movable & Deinitable, //](shared: _Address[_Shared[T]]):
    if Atomic[Int].fetch_add[ordering=Ordering.ACQUIRE_RELEASE](_weak_counter(shared), -1) == 1:
        shared.unsafe_free()


struct ArcPointer[T: Movable & Deinitable](
    Equatable where conforms_to(T, Equatable),
    Hashable where conforms_to(T, Hashable),
    Identifiable,
    ImplicitlyCopyable,
    RegisterPassable,
    Writable where conforms_to(T, Writable),
):
    """One of the owners of a value, which dies with the last. The count is atomic."""

    var _shared: _Address[_Shared[Self.T]]

    def __init__(out self, var value: Self.T):
        self._shared = _allocate[_Shared[Self.T]](1)
        self._counter()._put(1)
        _weak_counter(self._shared)._put(1)
        Pointer(to=self._shared[].value)._put(value^)

    def __init__(out self, *, _counted: _Address[_Shared[Self.T]]):
        self._shared = _counted

    def __init__(out self, *, copy: Self):
        self._shared = copy._shared
        _ = Atomic[Int].fetch_add[ordering=Ordering.RELAXED](self._counter(), 1)

    def __deinit__(deinit self):
        if Atomic[Int].fetch_add[ordering=Ordering.ACQUIRE_RELEASE](self._counter(), -1) == 1:
            Pointer(to=self._shared[].value)._destroy()
            _release_memory(self._shared)

    @always_inline
    def _counter(self) -> _Address[Int]:
        return Pointer(to=self._shared[].count)._untracked()

    @always_inline
    def ptr(self) -> Pointer[Self.T, Origin[mut=True](origin_of(self))]:
        """Returns the address of the value."""
        var address = Pointer(to=self._shared[].value)
        return address.unsafe_origin_cast[Origin[mut=True](origin_of(self))]()

    @always_inline
    def __getitem__(self) -> ref[Origin[mut=True](origin_of(self))] Self.T:
        """Returns the value, which any owner may change."""
        return self.ptr()[]

    def count(self) -> UInt64:
        """Returns the number of owners."""
        return UInt64(Atomic[Int].load[ordering=Ordering.RELAXED](self._counter()))

    def weak_count(self) -> UInt64:
        """Returns the number of `WeakPointer`s to the value."""
        return UInt64(Atomic[Int].load(_weak_counter(self._shared)) - 1)

    def __eq__(self, other: Self) -> Bool where conforms_to(Self.T, Equatable):
        """Compares the values; `is` compares the addresses."""
        return self[] == other[]

    def __hash__(self, mut hasher: Some[Hasher]) where conforms_to(Self.T, Hashable):
        self[].__hash__(hasher)

    def write_to(self, mut writer: Some[Writer]) where conforms_to(Self.T, Writable):
        self[].write_to(writer)

    def write_repr_to(self, mut writer: Some[Writer]) where conforms_to(Self.T, Writable):
        writer.write("ArcPointer(", repr(self[]), ")")

    def __is__(self, rhs: Self) -> Bool:
        return self._shared == rhs._shared

    @deprecated("'unsafe_ptr' is now 'ptr'")
    @always_inline
    def unsafe_ptr(self) -> Pointer[Self.T, Origin[mut=True](origin_of(self))]:
        return self.ptr()


struct WeakPointer[T: Movable & Deinitable](Defaultable, ImplicitlyCopyable, RegisterPassable):
    """Refers to the value of an `ArcPointer` without keeping it alive, as a link in a cycle may."""

    var _shared: Optional[_Address[_Shared[Self.T]]]

    def __init__(out self):
        """Refers to nothing."""
        self._shared = None

    def __init__(out self, *, downgrade: ArcPointer[Self.T]):
        self._shared = downgrade._shared
        self._retain()

    def __init__(out self, *, copy: Self):
        self._shared = copy._shared
        self._retain()

    def __deinit__(deinit self):
        if self._shared:
            _release_memory(self._shared.value())

    def _retain(self):
        if self._shared:
            var counter = _weak_counter(self._shared.value())
            _ = Atomic[Int].fetch_add[ordering=Ordering.RELAXED](counter, 1)

    def _owner_counter(self) -> _Address[Int]:
        return Pointer(to=self._shared.value()[].count)._untracked()

    def strong_count(self) -> UInt64:
        """Returns the number of owners, which is zero once the value has died."""
        return UInt64(Atomic[Int].load(self._owner_counter()) if self._shared else 0)

    def try_upgrade(self) -> Optional[ArcPointer[Self.T]]:
        """Returns a new owner of the value, unless that has died."""
        var owners = Int(self.strong_count())
        while owners > 0:
            if Atomic[Int].compare_exchange(self._owner_counter(), owners, owners + 1):
                return ArcPointer[Self.T](_counted=self._shared.value())
        return None
