"""Files and directories for passing use."""

from std.ffi.calls import external_call
from std.ffi.errno import _system_error
from std.io.file import _flags_of_mode, _O_CREAT, _O_EXCL, SEEK_SET
from std.os import getenv, mkdir
from std.os._paths import _checked_path
from std.os.path import abspath, isdir, join
from std.os.path.queries import _from_root

comptime _W_OK: Int32 = 2
comptime _FTW_PHYS: Int32 = 1
comptime _FTW_DEPTH: Int32 = 8
comptime _MOST_OPEN_DIRECTORIES: Int32 = 16


def gettempdir() -> Optional[String]:
    """Returns the first writable one of `$TMPDIR`, `$TEMP`, `$TMP`, `/tmp` and `/var/tmp`."""
    var candidates: List[String] = [
        getenv("TMPDIR"),
        getenv("TEMP"),
        getenv("TMP"),
        "/tmp",
        "/var/tmp",
    ]
    for var path in candidates:
        if isdir(path) and external_call["access", Int32](path.as_c_string_span(), _W_OK) == 0:
            return path^
    return None


def _fresh_path(dir: Optional[String], prefix: String, suffix: String) raises -> String:
    """Returns a path that nobody can guess, and that is too random ever to be taken."""
    var directory = dir if dir else gettempdir()
    if not directory:
        raise Error("there is no writable temporary directory: set TMPDIR")
    var bits: UInt128 = 0
    if external_call["getentropy", Int32](Pointer(to=bits), 12) != 0:
        raise _system_error("name a file in", directory.value())
    return abspath(join(directory.value(), prefix + hex(bits).removeprefix("0x") + suffix))


def mkdtemp(
    suffix: String = "", prefix: String = "tmp", dir: Optional[String] = None
) raises -> String:
    """Makes a directory that only this user can enter. The caller removes it."""
    var path = _fresh_path(dir, prefix, suffix)
    mkdir(path, 0o700)
    return path^


def _remove_entry(path: Int, status: Int, kind: Int32, place: Int) abi("C") -> Int32:
    return external_call["remove", Int32](path)


def _remove_tree(path: String) raises:
    """Follows no link. C does the walk, because a `String` cannot hold a name that is not UTF-8."""
    var text = _checked_path(path)
    var visit: def(Int, Int, Int32, Int) thin abi("C") -> Int32 = _remove_entry
    var status = external_call["nftw", Int32](
        text.as_c_string_span(), visit, _MOST_OPEN_DIRECTORIES, _FTW_PHYS | _FTW_DEPTH
    )
    if status != 0:
        raise _system_error("remove the directory", text)


struct TemporaryDirectory:
    """A directory that is removed, with all it holds, at the end of a `with`."""

    var name: String
    var _ignore_cleanup_errors: Bool

    def __init__(
        out self,
        suffix: String = "",
        prefix: String = "tmp",
        dir: Optional[String] = None,
        ignore_cleanup_errors: Bool = False,
    ) raises:
        self.name = mkdtemp(suffix, prefix, dir)
        self._ignore_cleanup_errors = ignore_cleanup_errors

    def __enter__(self) -> String:
        return self.name

    def __exit__(self) raises:
        try:
            _remove_tree(self.name)
        except error:
            if not self._ignore_cleanup_errors:
                raise error^

    def __exit__(self, error: Error) -> Bool:
        # The error on its way out matters more than one from cleaning up.
        try:
            _remove_tree(self.name)
        except:
            pass
        return False


struct NamedTemporaryFile(Movable, Writer):
    """An open file that is removed when it closes, unless `delete` is false."""

    var name: String
    var _file: FileHandle
    var _delete: Bool

    def __init__(
        out self,
        mode: String = "w",
        name: Optional[String] = None,
        suffix: String = "",
        prefix: String = "tmp",
        dir: Optional[String] = None,
        delete: Bool = True,
    ) raises:
        var flags = _flags_of_mode(mode) | _O_CREAT | (Int32(0) if name else _O_EXCL)
        self.name = name.value() if name else _fresh_path(dir, prefix, suffix)
        # The working directory may have changed by the time that the file is removed.
        var path = _from_root(_checked_path(self.name))
        self._file = FileHandle(path^, flags=flags, permissions=0o600)
        self._delete = delete

    def __deinit__(deinit self):
        if self._delete:
            _ = external_call["unlink", Int32](self._file._path.as_c_string_span())

    def __enter__(var self) -> Self:
        return self^

    def close(var self) raises:
        """Closes the file."""
        self._file.close()

    def read(self, size: Int = -1) raises -> String:
        return self._file.read(size)

    def read_bytes(self, size: Int = -1) raises -> List[Byte]:
        return self._file.read_bytes(size)

    def seek[
        dtype: DType = DType.int, //
    ](self, offset: Scalar[dtype], whence: UInt8 = SEEK_SET) raises -> UInt64:
        return self._file.seek(offset, whence)

    def write_bytes(mut self, bytes: Span[Byte, _]):
        self._file.write_bytes(bytes)

    def write_string(mut self, string: StringSpan):
        self._file.write_string(string)
