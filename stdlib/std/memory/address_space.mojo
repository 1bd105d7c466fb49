"""The kinds of memory that a pointer can point into."""

from std.builtin._raw import _RawIndex


struct AddressSpace(Equatable, Intable, TrivialRegisterPassable):
    """A kind of memory. A CPU has only `GENERIC`."""

    var _mlir_value: _RawIndex

    comptime GENERIC = AddressSpace(mlir_value=__mlir_attr.`0 : index`)
    comptime GLOBAL = AddressSpace(mlir_value=__mlir_attr.`1 : index`)
    comptime SHARED = AddressSpace(mlir_value=__mlir_attr.`3 : index`)
    comptime CONSTANT = AddressSpace(mlir_value=__mlir_attr.`4 : index`)
    comptime LOCAL = AddressSpace(mlir_value=__mlir_attr.`5 : index`)

    @always_inline("builtin")
    def __init__(out self, *, mlir_value: _RawIndex):
        self._mlir_value = mlir_value

    @always_inline("builtin")
    def __int__(self) -> Int:
        return Int(mlir_value=self._mlir_value)

    @always_inline("builtin")
    def __eq__(self, rhs: Self) -> Bool:
        return Bool(mlir_value=__mlir_op.`pop.eq`(self._mlir_value, rhs._mlir_value))

    @always_inline("builtin")
    def __ne__(self, rhs: Self) -> Bool:
        return Bool(mlir_value=__mlir_op.`pop.ne`(self._mlir_value, rhs._mlir_value))
