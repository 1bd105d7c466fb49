"""Changing between types that turn out equal only when parameters are known."""

from ._raw import _RawReference


@always_inline
def rebind[Source: AnyType, //, Target: AnyType](ref value: Source) -> ref[value] Target:
    """Returns `value` as a `Target`, which must be its type in each instance."""
    return __get_litref_as_mvalue(
        __mlir_op.`kgen.rebind`[_type=_RawReference[Target, origin_of(value)]](
            __get_mvalue_as_litref(value)
        )
    )


@always_inline
def rebind_var[Source: AnyType, //, Target: AnyType](var value: Source, out result: Target):
    """Moves `value` into a `Target`, which must be its type in each instance."""
    __mlir_op.`lit.move`(
        __mlir_op.`kgen.rebind`[_type=_RawReference[Target, origin_of(value)]](
            __get_mvalue_as_litref(value)
        ),
        __get_mvalue_as_litref(result),
    )
