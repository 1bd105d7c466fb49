"""Running other programs."""

from std.ffi.calls import external_call
from std.ffi.errno import _system_error
from std.io._streams import _flush_all

comptime _CHUNK = 4096


def run(var cmd: String) raises -> String:
    """Runs a shell command, and returns its output without the white space at the end."""
    if "\0" in cmd:
        raise Error("the command ", repr(cmd), " holds a zero byte")
    _flush_all()
    var pipe = external_call["popen", Int](cmd.as_c_string_span(), "re".as_c_string_span())
    if pipe == 0:
        raise _system_error("run", cmd)
    var source = FileDescriptor(external_call["fileno", Int32](pipe))
    var output = List[Byte]()
    var count = _CHUNK
    try:
        while count > 0:
            var done = len(output)
            output.resize(unsafe_uninit_length=done + _CHUNK)
            count = source.read_bytes(output[done:])
            output.shrink(done + count)
    finally:
        _ = external_call["pclose", Int32](pipe)
    return String(String(from_utf8=output).rstrip())
