"""Messages that a build keeps or drops by their level."""

from std.os.process import abort
from std.reflection.location import SourceLocation, call_location
from std.sys.defines import get_defined_string


@fieldwise_init
struct Level(Comparable, TrivialRegisterPassable, Writable):
    """How much a message matters. A logger at `NOTSET` writes nothing."""

    var _value: Int

    comptime NOTSET = Self(0)
    comptime TRACE = Self(1)
    comptime DEBUG = Self(2)
    comptime INFO = Self(3)
    comptime WARNING = Self(4)
    comptime ERROR = Self(5)
    comptime CRITICAL = Self(6)

    @staticmethod
    def _named(name: StringSpan) -> Self:
        for value in range(Self.CRITICAL._value + 1):
            if name.upper() == String(Self(value)):
                return Self(value)
        abort("'", name, "' is not a logging level")

    def __lt__(self, rhs: Self) -> Bool:
        return self._value < rhs._value

    def write_to(self, mut writer: Some[Writer]):
        var names: Array[StaticString, 7] = [
            "NOTSET",
            "TRACE",
            "DEBUG",
            "INFO",
            "WARNING",
            "ERROR",
            "CRITICAL",
        ]
        writer.write_string(names[self._value])


comptime DEFAULT_LEVEL = Level._named(get_defined_string["LOGGING_LEVEL", "NOTSET"]())
"""The level that `-D LOGGING_LEVEL=name` gives."""


struct Logger[level: Level = DEFAULT_LEVEL](ImplicitlyCopyable):
    """Writes the messages of `level` and above. The others cost nothing."""

    var _file: FileDescriptor
    var _prefix: StaticString
    var _source_location: Bool

    def __init__(
        out self,
        fd: FileDescriptor = FileDescriptor(1),
        *,
        prefix: StaticString = "",
        source_location: Bool = False,
    ):
        """A `prefix` is written in place of the level."""
        self._file = fd
        self._prefix = prefix
        self._source_location = source_location

    @always_inline
    def _log[
        *Ts: Writable, severity: Level
    ](self, *values: *Ts, sep: StaticString, end: StaticString, location: SourceLocation):
        comptime if Level.NOTSET < Self.level <= severity:
            var head = String(self._prefix) if self._prefix else String(severity, "::: ")
            if self._source_location:
                head.write("[", location, "] ")
            print(head + String(*values, sep=sep), end=end, file=self._file)

    @always_inline
    def trace[*Ts: Writable](self, *values: *Ts, sep: StaticString = " ", end: StaticString = "\n"):
        self._log[severity=Level.TRACE](*values, sep=sep, end=end, location=call_location())

    @always_inline
    def debug[*Ts: Writable](self, *values: *Ts, sep: StaticString = " ", end: StaticString = "\n"):
        self._log[severity=Level.DEBUG](*values, sep=sep, end=end, location=call_location())

    @always_inline
    def info[*Ts: Writable](self, *values: *Ts, sep: StaticString = " ", end: StaticString = "\n"):
        self._log[severity=Level.INFO](*values, sep=sep, end=end, location=call_location())

    @always_inline
    def warning[
        *Ts: Writable
    ](self, *values: *Ts, sep: StaticString = " ", end: StaticString = "\n"):
        self._log[severity=Level.WARNING](*values, sep=sep, end=end, location=call_location())

    @always_inline
    def error[*Ts: Writable](self, *values: *Ts, sep: StaticString = " ", end: StaticString = "\n"):
        self._log[severity=Level.ERROR](*values, sep=sep, end=end, location=call_location())

    @always_inline
    def critical[
        *Ts: Writable
    ](self, *values: *Ts, sep: StaticString = " ", end: StaticString = "\n"):
        """Writes the message, and aborts."""
        self._log[severity=Level.CRITICAL](*values, sep=sep, end=end, location=call_location())
        abort("a critical error was logged")
