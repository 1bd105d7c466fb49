"""Single Unicode scalar values."""

from std.builtin._checks import _check
from ._utf8 import _decode, _encode, _encoded_length, _is_scalar_value, _sequence_length


struct Codepoint(Comparable, Hashable, Intable, TrivialRegisterPassable, Writable):
    """A code point that is not a surrogate."""

    var _value: UInt32

    @always_inline
    def __init__(out self, *, unsafe_unchecked_codepoint: UInt32):
        self._value = unsafe_unchecked_codepoint

    @always_inline
    def __init__(out self, codepoint: UInt8):
        self._value = UInt32(codepoint)

    @staticmethod
    def from_u32(codepoint: UInt32) -> Optional[Self]:
        """Returns the code point with a number, unless that is a surrogate or too large."""
        if not _is_scalar_value(Int(codepoint)):
            return None
        return Self(unsafe_unchecked_codepoint=codepoint)

    @always_inline
    @staticmethod
    def ord(text: StringSpan) -> Self:
        """Returns the only code point of `text`."""
        return Self(unsafe_unchecked_codepoint=UInt32(ord(text)))

    @always_inline
    def to_u32(self) -> UInt32:
        return self._value

    @always_inline
    def __int__(self) -> Int:
        return Int(self._value)

    @always_inline
    def __eq__(self, other: Self) -> Bool:
        return self._value == other._value

    @always_inline
    def __lt__(self, rhs: Self) -> Bool:
        return self._value < rhs._value

    @always_inline
    def utf8_byte_length(self) -> Int:
        return _encoded_length(Int(self._value))

    @always_inline
    def unsafe_write_utf8(self, ptr: Pointer[mut=True, Byte, _]) -> Int:
        """Writes the UTF-8 of this code point, and returns the number of bytes."""
        _encode(Int(self), ptr._untracked())
        return self.utf8_byte_length()

    @staticmethod
    def unsafe_decode_utf8_codepoint(bytes: Span[Byte, _]) -> Tuple[Self, Int]:
        """Returns the first code point of valid UTF-8, and its number of bytes."""
        var first = Self(unsafe_unchecked_codepoint=UInt32(_decode(bytes._data._untracked())))
        return (first, first.utf8_byte_length())

    def _is_within(self, first: StaticString, last: StaticString) -> Bool:
        return ord(first) <= Int(self._value) <= ord(last)

    def is_ascii(self) -> Bool:
        return self._value < 0x80

    def is_ascii_digit(self) -> Bool:
        return self._is_within("0", "9")

    def is_ascii_upper(self) -> Bool:
        return self._is_within("A", "Z")

    def is_ascii_lower(self) -> Bool:
        return self._is_within("a", "z")

    def is_ascii_printable(self) -> Bool:
        return self._is_within(" ", "~")

    def is_posix_space(self) -> Bool:
        return self._value < 0x80 and _is_ascii_space(Byte(self._value))

    def is_python_space(self) -> Bool:
        """Returns whether this is whitespace, in any script."""
        var point = self._value
        if point < 0x80:
            return _is_ascii_space(Byte(point))
        comptime others = SIMD[DType.uint32, 8](
            0x85, 0xA0, 0x1680, 0x2028, 0x2029, 0x202F, 0x205F, 0x3000
        )
        return point in others or (point >= 0x2000 and point <= 0x200A)

    def write_to(self, mut writer: Some[Writer]):
        writer.write_string(chr(Int(self._value)))


@always_inline
def _is_ascii_space(byte: Byte) -> Bool:
    return (byte >= 0x09 and byte <= 0x0D) or (byte >= 0x1C and byte <= 0x20)


def ord(text: StringSpan) -> Int:
    """Returns the number of the only code point of `text`."""
    _check(
        text._length > 0 and text._length == _sequence_length(text._byte(0)),
        "'ord' needs a string of one code point",
    )
    return _decode(text._address())


def chr(codepoint: Int) -> String:
    """Returns the string of one code point."""
    _check(_is_scalar_value(codepoint), "'chr' needs a code point that is not a surrogate")
    var text = String()
    text.append(Codepoint(unsafe_unchecked_codepoint=UInt32(codepoint)))
    return text^
