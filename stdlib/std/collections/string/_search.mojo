"""Finding bytes in bytes, a vector at a time."""

from std.bit import count_trailing_zeros
from std.memory._elements import _compare_bytes
from std.memory.bits import pack_bits
from std.memory.pointer import _Address

comptime _BLOCK = 32


@inline(.never)
def _find_bytes(text: _Address[Byte], length: Int, part: _Address[Byte], size: Int) -> Int:
    """Returns the offset of the first `part`, which is not empty, or -1."""
    var first = part[]
    var last = part[unsafe_offset = size - 1]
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
