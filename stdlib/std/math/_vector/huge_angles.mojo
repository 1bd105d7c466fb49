"""Payne and Hanek's reduction of an angle of any size, for devices, which have no C library."""

from .pair import Pair

comptime _TWO_OVER_PI: Array[UInt64, 19] = [
    0xA2F9836E4E441529,
    0xFC2757D1F534DDC0,
    0xDB6295993C439041,
    0xFE5163ABDEBBC561,
    0xB7246E3A424DD2E0,
    0x06492EEA09D1921C,
    0xFE1DEB1CB129A73E,
    0xE88235F52EBB4484,
    0xE99C7026B45F7E41,
    0x3991D639835339F4,
    0x9C845F8BBDF9283B,
    0x1FF897FFDE05980F,
    0xEF2F118B5A0A6D1F,
    0x6D367ECF27CB09B7,
    0x4F463F669E5FEA2D,
    0x7527BAC7EBE5F17B,
    0x3D0739F78A5292EA,
    0x6BFB5FB11F8D5D08,
    0x56033046FC7B6BAB,
]


@always_inline
def _digits(start: Int) -> UInt64:
    """Returns 32 bits of `2 / pi`, from `start` places after the point, which may be negative."""
    var high = UInt64(0)
    var low = UInt64(0)
    # Choosing spares a table in the device's memory.
    comptime for i in range(len(_TWO_OVER_PI)):
        comptime word = _TWO_OVER_PI[i]
        high = word if start >> 6 == i else high
        low = word if start >> 6 == i - 1 else low
    var shift = UInt64(start & 63)
    return (high << shift | low >> 1 >> (63 - shift)) >> 32


def reduce_huge(size: Float64, mut quarter_turns: Int) -> Float64:
    """Returns what is left of a positive normal number after the nearest count of quarter turns."""
    var bits = size.to_bits()
    var exponent = Int(bits >> 52) - 1075
    var upper = (bits >> 32) & 0xFFFFF | 0x100000
    var lower = bits & 0xFFFFFFFF

    # The product of the mantissa and 192 bits, of which the top 128 stay. Earlier bits of `2 / pi`
    # would give only whole turns.
    var high = UInt64(0)
    var low = UInt64(0)
    var previous = UInt64(0)
    var lower_sum = UInt64(0)
    var upper_sum = UInt64(0)
    for limb in range(5, -1, -1):
        var digits = _digits(exponent - 2 + 32 * limb)
        lower_sum = (lower_sum >> 32) + lower * digits
        upper_sum = (upper_sum >> 32) + upper * previous + (lower_sum & 0xFFFFFFFF)
        low = low >> 32 | high << 32
        high = high >> 32 | upper_sum << 32
        previous = digits

    quarter_turns = Int((high + (1 << 61)) >> 62)
    var fraction = Int64(high << 2)
    var rest = Pair[1](Float64(fraction & ~0xFFF)) + Pair[1](Float64(fraction & 0xFFF))
    rest = rest + Pair[1](Float64(low >> 11) / (1 << 51))
    var quarter_turn = Pair[1](1.5707963267948966, 6.123233995736766e-17)
    return (rest.normalized() * quarter_turn).value() / 18446744073709551616.0
