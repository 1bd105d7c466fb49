"""Choosing without a branch."""


@always_inline
def _select_register_value[
    T: TrivialRegisterPassable, //
](condition: Bool, true_case: T, false_case: T) -> T:
    """Returns one of two values, which are both evaluated, so that LLVM needs no branch."""
    return true_case if condition else false_case
