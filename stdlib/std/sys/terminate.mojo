"""Ending the program."""

from std.ffi.calls import external_call


def exit[T: Intable, //](code: T) -> Never:
    """Ends the program with a status, after writing any pending output."""
    while True:
        external_call["exit", NoneType](Int32(code.__int__()))


def exit() -> Never:
    """Ends the program successfully."""
    exit(0)
