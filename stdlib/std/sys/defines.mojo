"""The values given with `-D KEY=value`."""

from std.builtin.literals import _static_string


@always_inline("builtin")
def is_defined[name: StaticString]() -> Bool:
    """Returns whether `name` was given."""
    return Bool(mlir_value=__mlir_op.`kgen.is_defined`(name))


@always_inline
def get_defined_string[name: StaticString]() -> StaticString:
    """Returns the value of `name`, which must be given."""
    comptime assert is_defined[name](), t"this needs '-D {name}=...'"
    return _static_string[__mlir_op.`kgen.define`(name)]


@always_inline
def get_defined_string[name: StaticString, default: StaticString]() -> StaticString:
    """Returns the value of `name`, or else `default`."""
    comptime if is_defined[name]():
        return get_defined_string[name]()
    else:
        return default


def _parse_integer(text: StaticString) -> Optional[Int]:
    try:
        return atol(text, 0)
    except:
        return None


@always_inline
def get_defined_int[name: StaticString]() -> Int:
    """Returns the integer value of `name`, which must be given."""
    comptime value = _parse_integer(get_defined_string[name]())
    comptime assert Bool(value), t"'-D {name}' needs an integer"
    return comptime (value.or_else(0))


@always_inline
def get_defined_int[name: StaticString, default: Int]() -> Int:
    """Returns the integer value of `name`, or else `default`."""
    comptime if is_defined[name]():
        return get_defined_int[name]()
    else:
        return default


@always_inline
def get_defined_bool[name: StaticString, default: Bool = False]() -> Bool:
    """Returns the truth value of `name`, or else `default`. A name with no value is true."""
    comptime if is_defined[name]():
        comptime word = " " + get_defined_string[name]().lower() + " "
        comptime is_true = word in "  1 true on "
        comptime assert is_true or word in " 0 false off ", t"'-D {name}' needs true or false"
        return is_true
    else:
        return default
