"""Ending the process."""

from std.builtin._checks import _abort_at, _user_location


@always_inline
def abort() -> Never:
    """Ends the program abnormally, and names the calling line."""
    _abort_at(_user_location(), "'abort' was called")


@always_inline
def abort[*Ts: Writable](*message: *Ts) -> Never:
    """Ends the program abnormally, with a message that names the calling line."""
    _abort_at(_user_location(), String(*message))
