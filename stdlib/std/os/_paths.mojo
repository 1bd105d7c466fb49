"""Handing paths to C."""

from .pathlike import PathLike


def _checked_path(path: Some[PathLike]) raises -> String:
    """Returns the text of a path, which C would cut short at a zero byte."""
    var text = path.__fspath__()
    if "\0" in text:
        raise Error("the path ", repr(text), " holds a zero byte")
    return text^
