"""Text as C passes it."""

from std.builtin._raw import _RawBytes
from std.collections.string.string_span import _text_of_c_string
from std.memory.pointer import _address_from, _NeverZero
from std.sys.info import size_of
from .types import c_char


struct CStringSpan[origin: ImmOrigin](Sized, TrivialRegisterPassable, Writable, _NeverZero):
    """A `const char *`: bytes that end at a zero."""

    var _data: _RawBytes

    @always_inline
    def __init__[
        dtype: DType, //
    ](out self, *, unsafe_from_ptr: Pointer[Scalar[dtype], Self.origin]):
        comptime assert size_of[dtype]() == 1, "a C string is made of bytes"
        self._data = unsafe_from_ptr._bytes()

    def __init__(out self, bytes: Span[Byte, Self.origin], /) raises:
        """Views bytes, and raises unless the last, and no other, is zero."""
        if not bytes or bytes._find(0) != len(bytes) - 1:
            raise Error("a C string must have one zero byte, at its end")
        self._data = bytes.unsafe_ptr()._bytes()

    @always_inline
    def ptr(self) -> Pointer[c_char, Self.origin]:
        """Returns the address of the first byte."""
        return _address_from[c_char](self._data).unsafe_origin_cast[Self.origin]()

    @always_inline
    def unsafe_ptr(self) -> Pointer[c_char, Self.origin]:
        return self.ptr()

    @always_inline
    def __len__(self) -> Int:
        return _text_of_c_string(self._data).byte_length()

    @always_inline
    def as_bytes(self) -> Span[Byte, Self.origin]:
        """Returns the bytes before the zero."""
        return {ptr=self.ptr().unsafe_bitcast[Byte](), length=len(self)}

    @always_inline
    def as_bytes_with_nul(self) -> Span[Byte, Self.origin]:
        """Returns the bytes, and the zero."""
        return {ptr=self.ptr().unsafe_bitcast[Byte](), length=len(self) + 1}

    def write_to(self, mut writer: Some[Writer]):
        writer.write_string(String(from_utf8_lossy=self.as_bytes()))


@deprecated(use=CStringSpan)
comptime CStringSlice = CStringSpan
