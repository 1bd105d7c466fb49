"""The types with one value and with none."""

comptime NoneType = __mlir_type.`!kgen.none`
"""The type of `None`."""

comptime Never = __mlir_type.`!kgen.never`
"""The result of a function that does not return, and the error of one that does not raise."""


struct NoneMembers(Boolable, Defaultable, Equatable, TrivialRegisterPassable, Writable):
    """The traits of `NoneType`, which is a raw type and so cannot list any itself."""

    @always_inline
    def __init__(out self):
        pass

    @always_inline
    def __bool__(self) -> Bool:
        return False

    @always_inline
    def __eq__(self, other: Self) -> Bool:
        return True

    def write_to(self, mut writer: Some[Writer]):
        writer.write_string("None")

    def write_repr_to(self, mut writer: Some[Writer]):
        self.write_to(writer)
