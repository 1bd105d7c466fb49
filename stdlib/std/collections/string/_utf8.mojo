"""Encoding, decoding and validating UTF-8."""

from std.bit import count_leading_zeros
from std.bit import count_trailing_zeros
from std.memory.bits import pack_bits
from std.memory.pointer import _Address


@always_inline
def _is_continuation(byte: Byte) -> Bool:
    return byte & 0xC0 == 0x80


@always_inline
def _sequence_length(first: Byte) -> Int:
    return max(Int(count_leading_zeros(~first)), 1)


@always_inline
def _encoded_length(point: Int) -> Int:
    return 1 + Int(point >= 0x80) + Int(point >= 0x800) + Int(point >= 0x10000)


@always_inline
def _is_scalar_value(point: Int) -> Bool:
    return UInt(point) <= 0x10FFFF and point & ~0x7FF != 0xD800


def _decode(bytes: _Address[Byte]) -> Int:
    """Returns the code point of a valid sequence."""
    var point = Int(bytes[])
    if point < 0x80:
        return point
    var length = _sequence_length(bytes[])
    point &= 0x7F >> length
    for i in range(1, length):
        point = point << 6 | Int(bytes[unsafe_offset=i] & 0x3F)
    return point


def _encode(var point: Int, target: _Address[Byte]):
    """Writes `_encoded_length(point)` bytes."""
    var length = _encoded_length(point)
    for i in range(length - 1, 0, -1):
        target[unsafe_offset=i] = Byte(0x80 | point & 0x3F)
        point >>= 6
    target[] = Byte(point if length == 1 else 0xFF00 >> length | point)


def _scan_sequence(bytes: _Address[Byte], available: Int) -> Int:
    """Returns the length of a valid sequence, or minus the length of its valid start."""
    var first = bytes[]
    if first < 0x80:
        return 1
    if first < 0xC2 or first > 0xF4:
        return -1
    # The range of the second byte rules out overlong forms, surrogates and values too large.
    var lowest = 0xA0 if first == 0xE0 else 0x90 if first == 0xF0 else 0x80
    var highest = 0x9F if first == 0xED else 0x8F if first == 0xF4 else 0xBF
    var length = _sequence_length(first)
    for i in range(1, length):
        if i >= available or not lowest <= Int(bytes[unsafe_offset=i]) <= highest:
            return -i
        lowest = 0x80
        highest = 0xBF
    return length


@inline(.never)
def _valid_length(bytes: _Address[Byte], length: Int) -> Int:
    """Returns the offset of the first invalid sequence, or else `length`."""
    var offset = 0
    while offset < length:
        var rest = bytes.unsafe_offset(offset)
        if rest[] < 0x80 and offset + 32 <= length:
            var high_bits = pack_bits(rest.unsafe_load[32]().ge(0x80))
            offset += Int(count_trailing_zeros(high_bits))
            continue
        var scanned = _scan_sequence(rest, length - offset)
        if scanned < 0:
            break
        offset += scanned
    return offset


@inline(.never)
def _require_valid(bytes: _Address[Byte], length: Int) raises:
    var valid = _valid_length(bytes, length)
    if valid < length:
        raise Error("invalid UTF-8 at byte ", valid)
