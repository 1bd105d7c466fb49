"""Ending and exchanging values."""

from std.traits.lifecycle import IsTriviallyCopyable, IsTriviallyDeinitable, IsTriviallyMovable


@always_inline
def deinit[T: Deinitable, //](var value: T):
    """Destroys a value on the spot."""
    __mlir_op.`lit.destroy`(__get_mvalue_as_litref(value))


@always_inline
def forget_deinit[T: AnyType, //](var value: T):
    """Ends a value without running its destructor."""
    __mlir_op.`lit.ownership.mark_destroyed`(__get_mvalue_as_litref(value))


@always_inline
def _discard[T: AnyType, //](var value: T):
    """Destroys a value if its type allows, and otherwise forgets it."""
    comptime if conforms_to(T, Deinitable):
        __mlir_op.`lit.destroy`(__get_mvalue_as_litref(value))
    else:
        __mlir_op.`lit.ownership.mark_destroyed`(__get_mvalue_as_litref(value))


@always_inline
def swap[T: Movable, //](mut first: T, mut second: T):
    """Exchanges two values."""
    var kept = first^
    first = second^
    second = kept^


@deprecated("'is_trivially_movable[T]()' is now 'IsTriviallyMovable[T]'")
def is_trivially_movable[T: AnyType]() -> Bool:
    return IsTriviallyMovable[T]


@deprecated("'is_trivially_copyable[T]()' is now 'IsTriviallyCopyable[T]'")
def is_trivially_copyable[T: AnyType]() -> Bool:
    return IsTriviallyCopyable[T]


@deprecated("'is_trivially_deletable[T]()' is now 'IsTriviallyDeinitable[T]'")
def is_trivially_deletable[T: AnyType]() -> Bool:
    return IsTriviallyDeinitable[T]
