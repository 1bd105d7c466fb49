"""Writers that gather text. Published libraries import them by these private names."""

from std.memory._elements import _copy_bytes


struct _WriteBufferStack[origin: MutOrigin, W: Writer, //, stack_buffer_bytes: Int = 4096](Writer):
    """Hands text on to another writer in large pieces. The last piece needs a `flush`."""

    var _bytes: Array[Byte, Self.stack_buffer_bytes]
    var _length: Int
    var _writer: Pointer[Self.W, Self.origin]

    def __init__(out self, ref[Self.origin] writer: Self.W):
        self._bytes = {uninitialized=True}
        self._length = 0
        self._writer = Pointer(to=writer)

    def flush(mut self):
        """Hands on what has been gathered."""
        self._writer[].write_string(StringSpan(ptr=self._bytes.unsafe_ptr(), length=self._length))
        self._length = 0

    def write_string(mut self, string: StringSpan):
        var count = string.byte_length()
        if self._length + count > Self.stack_buffer_bytes:
            self.flush()
        if count > Self.stack_buffer_bytes:
            self._writer[].write_string(string)
        elif count > 0:
            var end = self._bytes.unsafe_ptr().unsafe_offset(self._length)
            _copy_bytes(end, string.unsafe_ptr(), count)
            self._length += count


struct _TotalWritableBytes(Defaultable, Writer):
    """Counts the bytes that are written to it."""

    var size: Int

    def write_string(mut self, string: StringSpan):
        self.size += string.byte_length()
