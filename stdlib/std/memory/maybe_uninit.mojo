"""Room for a value that may not be there yet."""

from std.ffi.unsafe_union import UnsafeUnion
from .blocks import unsafe_memset_zero


struct MaybeUninit[T: AnyType](Defaultable, ImplicitlyCopyable):
    """Room for a `T`. Only its user knows if it holds one: it copies bits and destroys nothing."""

    var _storage: UnsafeUnion[Self.T]

    @always_inline
    def __init__(out self):
        self._storage = {unsafe_uninitialized=None}

    @always_inline
    def __init__(out self, var value: Self.T) where conforms_to(Self.T, Movable):
        self = Self()
        self.unsafe_write(value^)

    @always_inline
    @staticmethod
    def zeroed(out result: Self):
        """Returns room whose bytes are all zero."""
        result = Self()
        unsafe_memset_zero(result.unsafe_ptr(), 1)

    @always_inline
    def unsafe_ptr(ref self) -> Pointer[Self.T, origin_of(self)]:
        """Returns the address of the room."""
        return Pointer(to=self).unsafe_bitcast[Self.T]()

    @always_inline
    def unsafe_write(mut self, var value: Self.T) where conforms_to(Self.T, Movable):
        """Moves a value in, without destroying any that was there."""
        self.unsafe_ptr()._put(value^)

    @always_inline
    def write(mut self, var value: Self.T) where conforms_to(Self.T, Movable):
        """Moves in a value of a type that needs no destruction."""
        self.unsafe_ptr().write(value^)

    @always_inline
    def unsafe_assume_init(ref self) -> ref[self] Self.T:
        """Returns the value, which must be there."""
        return self.unsafe_ptr()[]

    @always_inline
    def unsafe_take(mut self) -> Self.T where conforms_to(Self.T, Movable):
        """Moves the value out."""
        return self.unsafe_ptr()._take()

    @always_inline
    def unsafe_deinit(mut self) where conforms_to(Self.T, Deinitable):
        """Destroys the value."""
        self.unsafe_ptr()._destroy()


@deprecated(use=MaybeUninit)
comptime UnsafeMaybeUninit = MaybeUninit
