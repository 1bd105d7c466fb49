"""The names of functions."""

from std.builtin.literals import _static_string


struct ReflectedFunction[F: AnyType, //, function: F]:
    """What is known of a function. Every member is static."""

    @always_inline("builtin")
    @staticmethod
    def display_name() -> StaticString:
        """Returns the name that the source gives it."""
        return _static_string[__mlir_op.`kgen.function_name`(Self.function)]

    @always_inline("builtin")
    @staticmethod
    def linkage_name() -> StaticString:
        """Returns a name that no other function has."""
        return reflect[Self.F].name()


comptime reflect_fn[F: AnyType, //, function: F] = ReflectedFunction[function]


@always_inline
def get_function_name[F: AnyType, //, function: F]() -> StaticString:
    """Returns the name that the source gives a function."""
    return reflect_fn[function].display_name()


@always_inline
def get_linkage_name[F: AnyType, //, function: F]() -> StaticString:
    """Returns a name that no other function has."""
    return reflect_fn[function].linkage_name()
