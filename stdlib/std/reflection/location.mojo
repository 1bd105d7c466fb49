"""Positions in source files."""

from std.builtin._raw import _RawBytes
from std.collections.string.string_span import _text_of_c_string


@fieldwise_init
struct SourceLocation(TrivialRegisterPassable, Writable):
    """A file, a line and a column."""

    var _text: _RawBytes
    """`file:line:column`, up to a zero."""

    def _part(self, from_end: Int) -> StaticString:
        var text = _text_of_c_string(self._text)
        for _ in range(from_end):
            text = text._part(0, max(text.rfind(":"), 0))
        return text

    def _number(self, from_end: Int) -> Int:
        var text = self._part(from_end)
        var number = 0
        for byte in text._part(text.rfind(":") + 1, text._length).bytes():
            number = number * 10 + Int(byte) - 0x30
        return number

    def file_name(self) -> StaticString:
        return self._part(2)

    def line(self) -> Int:
        return self._number(1)

    def column(self) -> Int:
        return self._number(0)

    def prefix[T: Writable, //](self, message: T) -> String:
        """Returns a message with this position before it."""
        return String("At ", self, ": ", message)

    def write_to(self, mut writer: Some[Writer]):
        writer.write_string(self._part(0))


@always_inline
def source_location() -> SourceLocation:
    """Returns where this is called."""
    return SourceLocation(__mlir_op.`kgen.source_location`[depth=1, _type=_RawBytes]())


@always_inline
def call_location[*, inline_count: Int = 1]() -> SourceLocation:
    """Returns where the calling function was called, which must always be inlined."""
    return SourceLocation(
        __mlir_op.`kgen.source_location`[depth=inline_count + 1, _type=_RawBytes]()
    )
