"""The operand of `@inline`."""

from ._raw import _RawIndex


struct InlineLevel(Equatable, TrivialRegisterPassable):
    """Whether calls of a function are replaced by its body."""

    var _mlir_value: _RawIndex

    comptime automatic = InlineLevel(mlir_value=__mlir_attr.`0 : index`)
    comptime always = InlineLevel(mlir_value=__mlir_attr.`1 : index`)
    comptime nodebug = InlineLevel(mlir_value=__mlir_attr.`2 : index`)
    comptime never = InlineLevel(mlir_value=__mlir_attr.`3 : index`)

    @always_inline("builtin")
    def __init__(out self, *, mlir_value: _RawIndex):
        self._mlir_value = mlir_value

    @always_inline("builtin")
    def __eq__(self, rhs: Self) -> Bool:
        return Bool(mlir_value=__mlir_op.`pop.eq`(self._mlir_value, rhs._mlir_value))

    @always_inline("builtin")
    def __ne__(self, rhs: Self) -> Bool:
        return Bool(mlir_value=__mlir_op.`pop.ne`(self._mlir_value, rhs._mlir_value))
