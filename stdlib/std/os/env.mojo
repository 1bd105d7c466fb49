"""Environment variables."""

from std.ffi import CStringSpan, external_call


def getenv(var name: String, default: String = "") -> String:
    """Returns the value of a variable, or else `default`."""
    if "\0" in name:
        return default
    comptime Value = Optional[CStringSpan[ImmUntrackedOrigin]]
    var value = external_call["getenv", Value](name.as_c_string_span())
    return String(value.value()) if value else default


def setenv(var name: String, var value: String, overwrite: Bool = True) -> Bool:
    """Sets a variable, and returns whether that succeeded."""
    if "\0" in name or "\0" in value:
        return False
    var status = external_call["setenv", Int32](
        name.as_c_string_span(), value.as_c_string_span(), Int32(overwrite)
    )
    return status == 0


def unsetenv(var name: String) -> Bool:
    """Removes a variable, and returns whether that succeeded."""
    return "\0" not in name and external_call["unsetenv", Int32](name.as_c_string_span()) == 0
