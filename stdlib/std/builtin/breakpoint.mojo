"""Stopping in a debugger."""

from std.ffi.calls import external_call
from std.io._streams import _flush_all

comptime _SIGTRAP: Int32 = 5


def breakpoint():
    """Stops in the debugger. If there is none, the process dies of `SIGTRAP`."""
    _flush_all()
    _ = external_call["raise", Int32](_SIGTRAP)
