"""Carrying compile-time values into run time."""

from ._raw import _RawReference


@always_inline
def materialize[T: AnyType, //, value: T]() -> T:
    """Returns a fresh copy of a compile-time value, with heap memory of its own."""
    return __materialize(value)


@always_inline
def global_constant[T: AnyType, //, value: T]() -> ref[ImmStaticOrigin] T:
    """Returns static data that holds a compile-time value, which must have no pointers."""
    return __get_litref_as_mvalue(
        __mlir_op.`kgen.global_constant`[value=value, _type=_RawReference[T, ImmStaticOrigin]]()
    )
