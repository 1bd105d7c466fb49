"""Making, listing and removing files and directories."""

from std.ffi.calls import external_call
from std.ffi.cstring import CStringSpan
from std.ffi.errno import _system_error
from ._paths import _checked_path
from .path.names import basename, dirname
from .path.queries import exists, isdir
from .pathlike import PathLike

comptime sep = "/"

comptime _DIRENT_NAME_OFFSET = 19
comptime _PATH_MAX = 4096


def listdir() raises -> List[String]:
    """Returns the names in the working directory."""
    return listdir(".")


def listdir(path: Some[PathLike]) raises -> List[String]:
    """Returns the names in a directory, in no particular order, without `.` and `..`."""
    var text = _checked_path(path)
    var directory = external_call["opendir", Int](text.as_c_string_span())
    if directory == 0:
        raise _system_error("list", text)
    var names = List[String]()
    while True:
        var entry = external_call["readdir", OptionalPointer[Byte, ImmUntrackedOrigin]](directory)
        if not entry:
            break
        var name = String(
            CStringSpan(unsafe_from_ptr=entry.value().unsafe_offset(_DIRENT_NAME_OFFSET))
        )
        if name != "." and name != "..":
            names.append(name^)
    _ = external_call["closedir", Int32](directory)
    return names^


def mkdir(path: Some[PathLike], mode: Int = 0o777) raises:
    """Makes a directory, whose parent must exist."""
    var text = _checked_path(path)
    if external_call["mkdir", Int32](text.as_c_string_span(), UInt32(mode)) != 0:
        raise _system_error("make the directory", text)


def makedirs(path: Some[PathLike], mode: Int = 0o777, exist_ok: Bool = False) raises:
    """Makes a directory, and the missing ones above it."""
    var text = _checked_path(path)
    var parent = dirname(text.rstrip("/"))
    if parent and not exists(parent):
        makedirs(parent, exist_ok=True)
        if basename(text.rstrip("/")) == ".":
            return
    try:
        mkdir(text, mode)
    except error:
        if not (exist_ok and isdir(text)):
            raise error^


def rmdir(path: Some[PathLike]) raises:
    """Removes an empty directory."""
    var text = _checked_path(path)
    if external_call["rmdir", Int32](text.as_c_string_span()) != 0:
        raise _system_error("remove the directory", text)


def removedirs(path: Some[PathLike]) raises:
    """Removes an empty directory, and those above it that this leaves empty."""
    rmdir(path)
    var parent = dirname(path.__fspath__().rstrip("/"))
    while parent and external_call["rmdir", Int32](parent.as_c_string_span()) == 0:
        var above = dirname(parent)
        parent = above^


def remove(path: Some[PathLike]) raises:
    """Removes a file."""
    var text = _checked_path(path)
    if external_call["unlink", Int32](text.as_c_string_span()) != 0:
        raise _system_error("remove", text)


def unlink(path: Some[PathLike]) raises:
    """Removes a file."""
    remove(path)


def rename(src: Some[PathLike], dst: Some[PathLike]) raises:
    """Moves a file or a directory, over `dst` if that exists."""
    var old = _checked_path(src)
    var new = _checked_path(dst)
    if external_call["rename", Int32](old.as_c_string_span(), new.as_c_string_span()) != 0:
        raise _system_error("rename", old)


def link(oldpath: Some[PathLike], newpath: Some[PathLike]) raises:
    """Gives a file another name."""
    var old = _checked_path(oldpath)
    var new = _checked_path(newpath)
    if external_call["link", Int32](old.as_c_string_span(), new.as_c_string_span()) != 0:
        raise _system_error("make the link", new)


def symlink(target: Some[PathLike], linkpath: Some[PathLike]) raises:
    """Makes a symbolic link to `target`."""
    var old = _checked_path(target)
    var new = _checked_path(linkpath)
    if external_call["symlink", Int32](old.as_c_string_span(), new.as_c_string_span()) != 0:
        raise _system_error("make the link", new)


def chdir(path: Some[PathLike]) raises:
    """Changes the working directory."""
    var text = _checked_path(path)
    if external_call["chdir", Int32](text.as_c_string_span()) != 0:
        raise _system_error("enter", text)


def getcwd() raises -> String:
    """Returns the working directory."""
    var buffer = List[Byte](length=_PATH_MAX, fill=0)
    if external_call["getcwd", Int](buffer.unsafe_ptr(), len(buffer)) == 0:
        raise _system_error("find the directory", ".")
    return String(CStringSpan(unsafe_from_ptr=buffer.unsafe_ptr().as_imm()))
