"""LLVM's intrinsics."""


@always_inline
def llvm_intrinsic[
    name: StaticString, return_type: RegisterPassable, *Ts: AnyType, has_side_effect: Bool = True
](*args: *Ts) -> return_type:
    """Calls an intrinsic. LLVM knows its effects, whatever `has_side_effect` says."""
    return __mlir_op.`pop.llvm_intrinsic`[name=name, pack=Ts, _type=return_type](args._data)


@always_inline
def _expect(condition: Bool, expected: Bool) -> Bool:
    if __is_run_in_comptime_interpreter:
        return condition
    return llvm_intrinsic["llvm.expect", Int](Int(condition), Int(expected)) != 0


@always_inline
def likely(condition: Bool) -> Bool:
    """Returns `condition`, and hints that it is usually true."""
    return _expect(condition, True)


@always_inline
def unlikely(condition: Bool) -> Bool:
    """Returns `condition`, and hints that it is usually false."""
    return _expect(condition, False)


@always_inline("builtin")
def _type_is_eq[A: AnyType, B: AnyType]() -> Bool:
    return A == B
