"""Asking the file system about a path."""

from std.ffi.calls import external_call
from std.ffi.cstring import CStringSpan
from std.ffi.errno import _system_error
from std.os._paths import _checked_path
from std.os.files import getcwd
from std.os.fstat import lstat, stat
from std.os.pathlike import PathLike
from std.stat import S_ISDIR, S_ISLNK, S_ISREG
from .names import is_absolute, join, normpath


def _mode(path: Some[PathLike], *, follow_links: Bool = True) -> Int:
    """Returns zero for a file that cannot be reached."""
    try:
        return stat(path).st_mode if follow_links else lstat(path).st_mode
    except:
        return 0


def exists(path: Some[PathLike]) -> Bool:
    """Returns whether there is such a file. A broken link does not count."""
    return _mode(path) != 0


def lexists(path: Some[PathLike]) -> Bool:
    """Returns whether there is such a file or link."""
    return _mode(path, follow_links=False) != 0


def isdir(path: Some[PathLike]) -> Bool:
    """Returns whether a path leads to a directory."""
    return S_ISDIR(_mode(path))


def isfile(path: Some[PathLike]) -> Bool:
    """Returns whether a path leads to a regular file."""
    return S_ISREG(_mode(path))


def islink(path: Some[PathLike]) -> Bool:
    """Returns whether a path is a symbolic link."""
    return S_ISLNK(_mode(path, follow_links=False))


def getsize(path: Some[PathLike]) raises -> Int:
    """Returns the number of bytes in a file."""
    return stat(path).st_size


def _from_root(path: String) raises -> String:
    """Needs a working directory only for a relative path, since that directory may be gone."""
    return path if is_absolute(path) else join(getcwd(), path)


def abspath(path: Some[PathLike]) raises -> String:
    """Returns a path from the root, without following links."""
    return normpath(_from_root(path.__fspath__()))


def realpath(path: Some[PathLike]) raises -> String:
    """Returns the path from the root to an existing file, with no links in it."""
    var text = _checked_path(path)
    var resolved = external_call["realpath", Optional[CStringSpan[ImmUntrackedOrigin]]](
        text.as_c_string_span(), 0
    )
    if not resolved:
        raise _system_error("resolve", text)
    var result = String(resolved.value())
    external_call["free", NoneType](resolved.value())
    return result^
