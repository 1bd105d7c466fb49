"""C's unions."""

from std.memory.pointer import _address_of


struct UnsafeUnion[*Ts: AnyType](ImplicitlyCopyable, RegisterPassable):
    """Room for any one of `Ts`, with no record of which. It copies bits and destroys nothing."""

    var _mlir_value: __mlir_type[`!kgen.union<`, Self.Ts, `>`]

    @always_inline
    def __init__(out self, *, unsafe_uninitialized: NoneType):
        __mlir_op.`lit.ownership.mark_initialized`(__get_mvalue_as_litref(self))

    @always_inline
    def __init__[T: Movable, //](out self, var value: T) where Self.Ts.contains[T]():
        __mlir_op.`lit.ownership.mark_initialized`(__get_mvalue_as_litref(self))
        self.unsafe_set(value^)

    @always_inline
    def unsafe_ptr[T: AnyType](ref self) -> Pointer[T, origin_of(self)] where Self.Ts.contains[T]():
        """Returns the address of the storage, as that of a `T`."""
        return _address_of[T](self._mlir_value).unsafe_origin_cast[origin_of(self)]()

    @always_inline
    def unsafe_get_ref[T: AnyType](ref self) -> ref[self] T where Self.Ts.contains[T]():
        """Returns the storage as a `T`."""
        return self.unsafe_ptr[T]()[]

    @always_inline
    def unsafe_get[T: Copyable](self) -> T where Self.Ts.contains[T]():
        """Returns a copy of the storage as a `T`."""
        return self.unsafe_ptr[T]()[].copy()

    @always_inline
    def unsafe_set[T: Movable](mut self, var value: T) where Self.Ts.contains[T]():
        """Overwrites the storage."""
        self.unsafe_ptr[T]()._put(value^)
