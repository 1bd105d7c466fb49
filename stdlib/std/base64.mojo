"""Bytes as ASCII text, as RFC 4648 lays down."""

comptime _BASE64: StaticString = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
comptime _BASE16: StaticString = "0123456789ABCDEF"


def _encode[digit_bits: Int](bytes: Span[Byte, _], digits: StaticString) -> String:
    comptime mask = (1 << digit_bits) - 1
    var text = List[Byte](capacity=len(bytes) * 8 // digit_bits + 1)
    var pending = 0
    var count = 0
    for byte in bytes:
        pending = pending << 8 | Int(byte)
        count += 8
        while count >= digit_bits:
            count -= digit_bits
            text.append(digits._byte(pending >> count & mask))
    if count > 0:
        text.append(digits._byte(pending << (digit_bits - count) & mask))
    return String(unsafe_from_utf8=text)


def _decode[digit_bits: Int](text: StringSpan, digits: StaticString) raises -> List[Byte]:
    var values = Array[Int8, 256](fill=-1)
    for i in range(digits.byte_length()):
        values[digits._byte(i)] = Int8(i)
    var bytes = List[Byte](capacity=text.byte_length() * digit_bits // 8)
    var pending = 0
    var count = 0
    for i in range(text.byte_length()):
        var value = Int(values[text._byte(i)])
        if value < 0:
            raise Error(t"ValueError: {repr(text[byte=i])} is not a base-{1 << digit_bits} digit")
        pending = pending << digit_bits | value
        count += digit_bits
        if count >= 8:
            count -= 8
            bytes.append(Byte(pending >> count & 0xFF))
    return bytes^


def b64encode(input_bytes: Span[Byte, _]) -> String:
    """Encodes bytes in base 64, with padding."""
    var text = _encode[6](input_bytes, _BASE64)
    return text + "=" * (-text.byte_length() % 4)


def b64encode(input_string: StringSpan) -> String:
    """Encodes the bytes of a text in base 64, with padding."""
    return b64encode(input_string.as_bytes())


def b64decode(str: StringSpan) raises -> List[Byte]:
    """Decodes padded base 64. White space is skipped."""
    var text = "".join(str.split())
    var digits = text.removesuffix("=").removesuffix("=")
    if text.byte_length() % 4 != 0:
        raise Error("ValueError: the length of base-64 text must be a multiple of 4")
    return _decode[6](digits, _BASE64)


def b16encode(input_bytes: Span[Byte, _]) -> String:
    """Encodes bytes in upper-case hexadecimal."""
    return _encode[4](input_bytes, _BASE16)


def b16encode(str: StringSpan) -> String:
    """Encodes the bytes of a text in upper-case hexadecimal."""
    return b16encode(str.as_bytes())


def b16decode(str: StringSpan) raises -> List[Byte]:
    """Decodes upper-case hexadecimal."""
    if str.byte_length() % 2 != 0:
        raise Error("ValueError: the length of base-16 text must be even")
    return _decode[4](str, _BASE16)
