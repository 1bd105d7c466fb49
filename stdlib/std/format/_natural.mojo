"""The little arithmetic on large integers that decimal conversion needs."""

from std.bit import bit_width
from std.memory.pointer import _Address, _address_of

comptime _MOST_FIVES_IN_A_LIMB = 13


struct _Natural:
    """An unsigned integer of up to 3072 bits, in limbs of 32, lowest first."""

    var _limbs: __mlir_type.`!kgen.array<96, ui32>`
    var _count: Int
    """The number of limbs in use; the highest of them is not zero."""

    @always_inline
    def __init__(out self, value: UInt32):
        __mlir_op.`lit.ownership.mark_initialized`(__get_mvalue_as_litref(self))
        self._limb(0)[] = value
        self._count = Int(value != 0)

    @always_inline
    def _limb(self, index: Int) -> _Address[UInt32]:
        return _address_of[UInt32](self._limbs).unsafe_offset(index)

    @always_inline
    def is_zero(self) -> Bool:
        return self._count == 0

    def bit_width(self) -> Int:
        if self._count == 0:
            return 0
        return 32 * (self._count - 1) + Int(bit_width(self._limb(self._count - 1)[]))

    @inline(.never)
    def bits_from(self, lowest: Int) -> UInt64:
        """Returns the 64 bits from a position upwards."""
        var window: UInt128 = 0
        var index = min((lowest >> 5) + 3, self._count)
        while index > lowest >> 5:
            index -= 1
            window = window << 32 | UInt128(self._limb(index)[])
        return UInt64(window >> UInt128(lowest & 31))

    def has_bits_below(self, position: Int) -> Bool:
        for i in range(min(position >> 5, self._count)):
            if self._limb(i)[] != 0:
                return True
        return self.bits_from(position & ~31) & ((1 << UInt64(position & 31)) - 1) != 0

    @inline(.never)
    def multiply_add(mut self, factor: UInt64, var carry: UInt64):
        """Multiplies by at most `2 ** 32`, and adds less than that."""
        for i in range(self._count):
            carry += UInt64(self._limb(i)[]) * factor
            self._limb(i)[] = UInt32(carry)
            carry >>= 32
        if carry != 0:
            self._limb(self._count)[] = UInt32(carry)
            self._count += 1

    @inline(.never)
    def divide(mut self, divisor: UInt64) -> UInt64:
        """Divides by less than `2 ** 32`, and returns the remainder."""
        var remainder: UInt64 = 0
        var index = self._count
        while index > 0:
            index -= 1
            var dividend = remainder << 32 | UInt64(self._limb(index)[])
            self._limb(index)[] = UInt32(dividend / divisor)
            remainder = dividend % divisor
        if self._count > 0 and self._limb(self._count - 1)[] == 0:
            self._count -= 1
        return remainder

    def shift_left(mut self, var amount: Int):
        while amount > 0:
            self.multiply_add(1 << UInt64(min(amount, 32)), 0)
            amount -= 32

    @inline(.never)
    def scale_by_power_of_five(mut self, exponent: Int) -> Bool:
        """Multiplies by `5 ** exponent`, rounding down, and returns whether that was inexact."""
        var inexact = False
        var remaining = abs(exponent)
        while remaining > 0:
            var factor: UInt64 = 1
            while remaining > 0 and factor < 5**_MOST_FIVES_IN_A_LIMB:
                factor *= 5
                remaining -= 1
            if exponent > 0:
                self.multiply_add(factor, 0)
            else:
                inexact |= self.divide(factor) != 0
        return inexact
