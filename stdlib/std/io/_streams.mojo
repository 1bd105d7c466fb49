"""Output through C's streams, so that it keeps its order with what C code prints."""

from std.builtin._raw import _RawBytes
from std.ffi.calls import _c_variable, external_call
from std.ffi.errno import ErrNo, get_errno


@inline(.never)
def _write_output(text: StringSpan):
    var stream = _c_variable["stdout", _RawBytes]()[]
    _ = external_call["fwrite", Int](text._data, 1, text._length, stream)


@inline(.never)
def _write_descriptor(descriptor: Int, text: StringSpan):
    _flush_all()
    var rest = text
    while rest:
        var written = external_call["write", Int](Int32(descriptor), rest._data, rest._length)
        if written > 0:
            _ = rest._take_front(written)
        elif written == 0 or get_errno() != ErrNo.EINTR:
            return


@always_inline
def _write_error(text: StringSpan):
    _write_descriptor(2, text)


@always_inline
def _flush_all():
    _ = external_call["fflush", Int32](0)
