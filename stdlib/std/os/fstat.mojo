"""What the file system records of a file."""

from std.ffi.calls import external_call
from std.ffi.errno import _system_error
from ._paths import _checked_path
from .pathlike import PathLike

comptime _AT_FDCWD: Int32 = -100
comptime _AT_SYMLINK_NOFOLLOW: Int32 = 0x100
comptime _STATX_BASIC_AND_BIRTH: UInt32 = 0xFFF


@fieldwise_init
struct FileTime(TrivialRegisterPassable, Writable):
    """A moment, counted from the start of 1970."""

    var tv_sec: Int
    var tv_subsec: Int

    def as_nanoseconds(self) -> Int:
        return self.tv_sec * 1_000_000_000 + self.tv_subsec


@fieldwise_init
struct stat_result(ImplicitlyCopyable, Writable):
    """The fields of C's `struct stat`."""

    var st_mode: Int
    var st_ino: Int
    var st_dev: Int
    var st_nlink: Int
    var st_uid: Int
    var st_gid: Int
    var st_size: Int
    var st_atimespec: FileTime
    var st_mtimespec: FileTime
    var st_ctimespec: FileTime
    var st_birthtimespec: FileTime
    var st_blocks: Int
    var st_blksize: Int
    var st_rdev: Int


struct _Statx:
    """Linux's `struct statx`, which unlike `struct stat` is the same on every processor."""

    var _words: Array[UInt64, 32]

    def __init__(out self):
        self._words = Array[UInt64, 32](fill=0)

    def at[dtype: DType](self, offset: Int) -> Int:
        var bytes = self._words.unsafe_ptr().unsafe_bitcast[Byte]()
        return Int(bytes.unsafe_offset(offset).unsafe_bitcast[Scalar[dtype]]()[])

    def time(self, offset: Int) -> FileTime:
        return FileTime(self.at[.int64](offset), self.at[.uint32](offset + 8))

    def device(self, offset: Int) -> Int:
        var major = self.at[.uint32](offset)
        var minor = self.at[.uint32](offset + 4)
        return (major >> 12) << 44 | (minor >> 8) << 20 | (major & 0xFFF) << 8 | minor & 0xFF


def _stat(var path: String, flags: Int32) raises -> stat_result:
    var raw = _Statx()
    var status = external_call["statx", Int32](
        _AT_FDCWD, path.as_c_string_span(), flags, _STATX_BASIC_AND_BIRTH, raw._words.unsafe_ptr()
    )
    if status != 0:
        raise _system_error("examine", path)
    return stat_result(
        st_mode=raw.at[.uint16](28),
        st_ino=raw.at[.uint64](32),
        st_dev=raw.device(136),
        st_nlink=raw.at[.uint32](16),
        st_uid=raw.at[.uint32](20),
        st_gid=raw.at[.uint32](24),
        st_size=raw.at[.uint64](40),
        st_atimespec=raw.time(64),
        st_mtimespec=raw.time(112),
        st_ctimespec=raw.time(96),
        st_birthtimespec=raw.time(80),
        st_blocks=raw.at[.uint64](48),
        st_blksize=raw.at[.uint32](4),
        st_rdev=raw.device(128),
    )


def stat(path: Some[PathLike]) raises -> stat_result:
    """Describes a file, following links."""
    return _stat(_checked_path(path), 0)


def lstat(path: Some[PathLike]) raises -> stat_result:
    """Describes a file, or the link itself."""
    return _stat(_checked_path(path), _AT_SYMLINK_NOFOLLOW)
