"""A value on the heap with several owners."""

from std.atomic import Atomic, Ordering
from ._elements import _allocate
from .pointer import _Address


struct _Shared[T: Movable & Deinitable]:
    var count: Int
    var value: Self.T


struct ArcPointer[T: Movable & Deinitable](Identifiable, ImplicitlyCopyable, RegisterPassable):
    """One of the owners of a value, which dies with the last. The count is atomic."""

    var _shared: _Address[_Shared[Self.T]]

    def __init__(out self, var value: Self.T):
        self._shared = _allocate[_Shared[Self.T]](1)
        self._counter()._put(1)
        Pointer(to=self._shared[].value)._put(value^)

    def __init__(out self, *, copy: Self):
        self._shared = copy._shared
        _ = Atomic[Int].fetch_add[ordering = Ordering.RELAXED](self._counter(), 1)

    def __deinit__(deinit self):
        if Atomic[Int].fetch_add[ordering = Ordering.ACQUIRE_RELEASE](self._counter(), -1) == 1:
            Pointer(to=self._shared[].value)._destroy()
            self._shared.unsafe_free()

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
        return UInt64(Atomic[Int].load[ordering = Ordering.RELAXED](self._counter()))

    def __is__(self, rhs: Self) -> Bool:
        return self._shared == rhs._shared

    @deprecated("'unsafe_ptr' is now 'ptr'")
    @always_inline
    def unsafe_ptr(self) -> Pointer[Self.T, Origin[mut=True](origin_of(self))]:
        return self.ptr()
