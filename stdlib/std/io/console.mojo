"""The standard streams."""

from std.builtin._device import _DeviceText, _ON_DEVICE
from std.ffi.calls import external_call
from std.ffi.errno import ErrNo, get_errno, set_errno
from std.os.process import abort
from ._streams import _flush_all, _write_descriptor, _write_output


struct RawFileDescriptor(TrivialRegisterPassable, Writer):
    """An open file of the process, which this does not own. Standard output is buffered."""

    var value: Int

    @always_inline("builtin")
    def __init__(out self, value: Int = 1):
        self.value = value

    @always_inline("builtin")
    def __init__[dtype: DType, //](out self, value: Scalar[dtype]):
        self.value = Int(value)

    def __init__(out self, file: FileHandle):
        """Borrows the descriptor of a file, which the caller must keep open."""
        self.value = file._get_raw_fd()

    def isatty(self) -> Bool:
        """Returns whether the file is a terminal."""
        return external_call["isatty", Int32](Int32(self.value)) == 1

    def fchdir(self) raises:
        """Makes this, which must be a directory, the working directory."""
        if external_call["fchdir", Int32](Int32(self.value)) != 0:
            var reason = get_errno()
            raise Error("cannot enter the file descriptor ", self.value, ": ", reason)

    def read_bytes(mut self, buffer: Span[mut=True, Byte, _]) raises -> Int:
        """Reads what is ready, at most a buffer full, and returns the number of bytes."""
        while True:
            var count = external_call["read", Int](
                Int32(self.value), buffer.unsafe_ptr(), len(buffer)
            )
            if count >= 0:
                return count
            var reason = get_errno()
            if reason != ErrNo.EINTR:
                raise Error("cannot read the file descriptor ", self.value, ": ", reason)

    def write_bytes(mut self, bytes: Span[Byte, _]):
        """Writes bytes, which need not be text."""
        self.write_string(StringSpan(unsafe_from_utf8=bytes.as_imm()))

    @always_inline
    def write_string(mut self, string: StringSpan):
        if self.value == 1:
            _write_output(string)
        else:
            _write_descriptor(self.value, string)


comptime FileDescriptor = RawFileDescriptor

comptime stdin = RawFileDescriptor(0)
comptime stdout = RawFileDescriptor(1)
comptime stderr = RawFileDescriptor(2)


@fieldwise_init
struct _StandardOutput(TrivialRegisterPassable, Writer):
    @always_inline
    def write_string(mut self, string: StringSpan):
        _write_output(string)


@always_inline
def _print_to[
    *Ts: Writable
](mut writer: Some[Writer], *values: *Ts, sep: StringSpan, end: StringSpan, flush: Bool):
    comptime for i in range(Ts.length):
        comptime if i > 0:
            writer.write_string(sep)
        values[i].write_to(writer)
    writer.write_string(end)
    comptime if not _ON_DEVICE:
        if flush:
            _flush_all()


def print[
    *Ts: Writable, sep_origin: ImmOrigin = ImmStaticOrigin, end_origin: ImmOrigin = ImmStaticOrigin
](
    *values: *Ts,
    sep: StringSpan[sep_origin] = " ",
    end: StringSpan[end_origin] = "\n",
    flush: Bool = False,
):
    """Writes values to standard output, with `sep` between them and `end` after them."""
    comptime if _ON_DEVICE:
        var text = _DeviceText[prints=True]()
        _print_to(text, *values, sep=sep, end=end, flush=flush)
        text.flush()
    else:
        var writer = _StandardOutput()
        _print_to(writer, *values, sep=sep, end=end, flush=flush)


def print[
    *Ts: Writable, sep_origin: ImmOrigin = ImmStaticOrigin, end_origin: ImmOrigin = ImmStaticOrigin
](
    *values: *Ts,
    sep: StringSpan[sep_origin] = " ",
    end: StringSpan[end_origin] = "\n",
    flush: Bool = False,
    var file: RawFileDescriptor,
):
    """Writes values to an open file."""
    _print_to(file, *values, sep=sep, end=end, flush=flush)


def print[
    *Ts: Writable, sep_origin: ImmOrigin = ImmStaticOrigin, end_origin: ImmOrigin = ImmStaticOrigin
](
    *values: *Ts,
    sep: StringSpan[sep_origin] = " ",
    end: StringSpan[end_origin] = "\n",
    flush: Bool = False,
    file: FileHandle,
):
    """Writes values to a file in one piece. A failure aborts, as one of `write` does."""
    var text = String()
    _print_to(text, *values, sep=sep, end=end, flush=False)
    # The file may be the one that standard output is buffered for.
    _flush_all()
    try:
        file.write_all(text.as_bytes())
    except error:
        abort(error)


def input(prompt: String = "") raises -> String:
    """Prints `prompt`, and returns a line of standard input without its line feed."""
    print(prompt, end="", flush=True)
    var line = List[Byte]()
    while True:
        set_errno(ErrNo.SUCCESS)
        var byte = external_call["getchar", Int32]()
        if byte < 0 and get_errno() == ErrNo.EINTR:
            continue
        if byte < 0 and not line:
            raise Error("EOF: standard input has ended")
        if byte < 0 or byte == 0x0A:
            return String(from_utf8=Span(line))
        line.append(Byte(byte))
