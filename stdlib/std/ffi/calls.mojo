"""Reaching functions and variables by their symbol."""

from std.memory.pointer import _Address


@always_inline
def external_call[
    callee: StaticString, return_type: RegisterPassable, *Ts: AnyType, num_fixed_args: Int = -1
](*args: *Ts) -> return_type:
    """Calls a linked C function; a variadic one if `num_fixed_args` is given."""
    return __mlir_op.`pop.external_call`[
        name=callee, pack=Ts, fixed_arguments=num_fixed_args, _type=return_type
    ](args._data)


@always_inline
def _global_variable[name: StaticString, T: AnyType]() -> _Address[T]:
    """Returns storage that starts as zeros, one for each name in the program."""
    return _Address[T](
        mlir_value=__mlir_op.`kgen.global_variable`[name=name, _type=_Address[T]._mlir_type]()
    )


@always_inline
def _c_variable[name: StaticString, T: AnyType]() -> _Address[T]:
    return _Address[T](
        mlir_value=__mlir_op.`kgen.global_variable`[
            name=name, external=1, _type=_Address[T]._mlir_type
        ]()
    )
