"""Finding bytes in bytes, a vector at a time."""

from std.bit import bit_width, count_trailing_zeros
from std.memory._elements import _compare_bytes
from std.memory.bits import pack_bits
from std.memory.pointer import _Address
from .codepoint import _is_ascii_space

comptime _BLOCK = 32


@inline(.never)
def _find_bytes(text: _Address[Byte], length: Int, part: _Address[Byte], size: Int) -> Int:
    """Returns the offset of the first `part`, which is not empty, or -1."""
    var first = part[]
    var last = part[unsafe_offset=size - 1]
    var starts = length - size + 1
    var done = 0
    # Testing both ends leaves few candidates, even where the first byte is a common one.
    while done + _BLOCK <= starts:
        var heads = text.unsafe_load[_BLOCK](done).eq(first)
        var candidates = pack_bits(heads & text.unsafe_load[_BLOCK](done + size - 1).eq(last))
        while candidates != 0:
            var offset = done + Int(count_trailing_zeros(candidates))
            if _compare_bytes(text.unsafe_offset(offset), part, size) == 0:
                return offset
            candidates &= candidates - 1
        done += _BLOCK
    for offset in range(done, starts):
        if text[unsafe_offset=offset] == first:
            if _compare_bytes(text.unsafe_offset(offset), part, size) == 0:
                return offset
    return -1


@inline(.never)
def _find_last_bytes(text: _Address[Byte], length: Int, part: _Address[Byte], size: Int) -> Int:
    """Returns the offset of the last `part`, which is not empty, or -1."""
    var first = part[]
    var last = part[unsafe_offset=size - 1]
    var starts = length - size + 1
    while starts >= _BLOCK:
        starts -= _BLOCK
        var heads = text.unsafe_load[_BLOCK](starts).eq(first)
        var candidates = pack_bits(heads & text.unsafe_load[_BLOCK](starts + size - 1).eq(last))
        while candidates != 0:
            var highest = bit_width(candidates) - 1
            if _compare_bytes(text.unsafe_offset(starts + Int(highest)), part, size) == 0:
                return starts + Int(highest)
            candidates ^= 1 << highest
    for offset in range(starts - 1, -1, -1):
        if _compare_bytes(text.unsafe_offset(offset), part, size) == 0:
            return offset
    return -1


@always_inline
def _find_space(text: _Address[Byte], length: Int) -> Int:
    """Returns the offset of the first ASCII whitespace, or else `length`."""
    var offset = 0
    while offset + 16 <= length:
        var bytes = text.unsafe_load[16](offset)
        var spaces = pack_bits((bytes - 0x09).le(4) | (bytes - 0x1C).le(4))
        if spaces != 0:
            return offset + Int(count_trailing_zeros(spaces))
        offset += 16
    while offset < length and not _is_ascii_space(text[unsafe_offset=offset]):
        offset += 1
    return offset
