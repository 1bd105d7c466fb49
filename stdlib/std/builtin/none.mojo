"""The types with one value and with none."""

comptime NoneType = __mlir_type.`!kgen.none`
"""The type of `None`."""

comptime Never = __mlir_type.`!kgen.never`
"""The result of a function that does not return, and the error of one that does not raise."""
