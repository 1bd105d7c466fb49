"""The type of a path."""

from std.hash import Hasher
from std.os import files, fstat
from std.os.env import getenv
from std.os.path import names, queries
from std.os.pathlike import PathLike

comptime DIR_SEPARATOR = "/"


struct Path(Boolable, Comparable, Hashable, ImplicitlyCopyable, PathLike, Writable):
    """The name of a file or a directory."""

    var path: String

    def __init__(out self) raises:
        """Names the working directory."""
        self.path = files.getcwd()

    @implicit
    def __init__(out self, var path: String):
        self.path = path^

    def __init__(out self, path: StringSpan):
        self.path = String(path)

    @implicit
    def __init__(out self, path: StringLiteral):
        self.path = String(path)

    @staticmethod
    def home() raises -> Self:
        """Returns the user's home directory."""
        var home = getenv("HOME")
        if not home:
            raise Error("cannot find the home directory: HOME is not set")
        return Self(home^)

    def __fspath__(self) -> String:
        return self.path

    def __truediv__(self, suffix: Some[PathLike]) -> Self:
        return Self(names.join(self.path, suffix.__fspath__()))

    def __itruediv__(mut self, suffix: Some[PathLike]):
        self.path = names.join(self.path, suffix.__fspath__())

    def joinpath(self, *pathsegments: String) -> Self:
        """Returns this path with more names after it."""
        var result = self
        for segment in pathsegments:
            result /= segment
        return result^

    def name(self) -> String:
        """Returns the last name."""
        return names.basename(self.path.rstrip("/"))

    def suffix(self) -> String:
        """Returns the last name from its last dot on, or else nothing."""
        return names.split_extension(self.name())[1]

    def stem(self) -> String:
        """Returns the last name without its suffix."""
        return names.split_extension(self.name())[0]

    def parent(self) -> Self:
        """Returns the path without its last name."""
        var directory = names.dirname(self.path.rstrip("/"))
        if directory:
            return Self(directory^)
        return Self("/") if self.path.startswith("/") else Self(".")

    def parts(self) -> List[String]:
        """Returns the text between the slashes."""
        return [String(part) for part in self.path.split("/")]

    def expanduser(self) raises -> Self:
        """Replaces a leading `~` with the home directory."""
        return Self(names.expanduser(self.path))

    def exists(self) -> Bool:
        return queries.exists(self.path)

    def is_dir(self) -> Bool:
        return queries.isdir(self.path)

    def is_file(self) -> Bool:
        return queries.isfile(self.path)

    def stat(self) raises -> fstat.stat_result:
        return fstat.stat(self.path)

    def lstat(self) raises -> fstat.stat_result:
        return fstat.lstat(self.path)

    def listdir(self) raises -> List[Self]:
        """Returns the names in this directory."""
        return [Self(name) for name in files.listdir(self.path)]

    def read_text(self) raises -> String:
        """Returns the whole file, which must be UTF-8."""
        return open(self.path, "r").read()

    def read_bytes(self) raises -> List[Byte]:
        """Returns the whole file."""
        return open(self.path, "r").read_bytes()

    def write_text(self, value: Some[Writable]) raises:
        """Replaces the file with the text of a value."""
        self.write_bytes(String(value).as_bytes())

    def write_bytes(self, bytes: Span[Byte, _]) raises:
        """Replaces the file."""
        var file = open(self.path, "w")
        file.write_all(bytes)
        file.close()

    def __bool__(self) -> Bool:
        return Bool(self.path)

    def __eq__(self, other: Self) -> Bool:
        return self.path == other.path

    def __lt__(self, rhs: Self) -> Bool:
        return self.path < rhs.path

    def __hash__(self, mut hasher: Some[Hasher]):
        self.path.__hash__(hasher)

    def write_to(self, mut writer: Some[Writer]):
        writer.write_string(self.path)

    def write_repr_to(self, mut writer: Some[Writer]):
        writer.write("Path(", repr(self.path), ")")


def cwd() raises -> Path:
    """Returns the working directory."""
    return Path()
