"""Reading numbers from text, with Python's syntax."""

from std.bit import bit_width, count_leading_zeros
from std.format._natural import _Natural
from std.utils.numerics import inf, nan

comptime _MAX_SIGNIFICANT_DIGITS = 768
"""No boundary between the roundings of two doubles has more."""


@always_inline
def _digit_value(byte: Byte) -> Int:
    """Returns 36 for a byte that is a digit in no base."""
    var code = Int(byte)
    if 0x30 <= code <= 0x39:
        return code - 0x30
    return (code | 0x20) - 0x57 if 0x61 <= code | 0x20 <= 0x7A else 36


def _take_sign(mut text: StringSpan) -> Bool:
    """Drops any sign, and returns whether it was a minus."""
    var negative = text.startswith("-")
    if negative or text.startswith("+"):
        _ = text._take_front(1)
    return negative


def _take_digits[
    origin: ImmOrigin, //
](mut text: StringSpan[origin], base: Int) -> StringSpan[origin]:
    """Takes the leading digits, with single underscores between them."""
    var length = 0
    while length < text._length:
        var next = length + Int(length > 0 and text._byte(length) == 0x5F)
        if next == text._length or _digit_value(text._byte(next)) >= base:
            break
        length = next + 1
    return text._take_front(length)


def _prefixed_base(text: StringSpan) -> Int:
    if text._length < 2 or text._byte(0) != 0x30:
        return 0
    var letter = Int(text._byte(1) | 0x20)
    return 16 if letter == ord("x") else 8 if letter == ord("o") else 2 if letter == ord("b") else 0


@always_inline
def _accumulate_digits(text: StringSpan, var offset: Int, mut value: UInt64) -> Int:
    """Appends the decimal digits from an offset on to `value`, and returns where they end."""
    while offset < text._length and text._byte(offset) - 0x30 < 10:
        value = value * 10 + UInt64(text._byte(offset) - 0x30)
        offset += 1
    return offset


@inline(.never)
def atol(text: StringSpan, base: Int = 10) raises -> Int:
    """Reads an integer in a base from 2 to 36; with base 0, a prefix such as `0x` decides."""
    if base == 10 and 0 < text._length <= 18:
        var start = Int(text._byte(0) == 0x2D and text._length > 1)
        var plain: UInt64 = 0
        if _accumulate_digits(text, start, plain) == text._length:
            return -Int(plain) if start else Int(plain)
    if base != 0 and not 2 <= base <= 36:
        raise Error("the base must be 0, or from 2 to 36")
    var rest = text.strip()
    var negative = _take_sign(rest)
    var radix = base if base != 0 else 10
    var prefixed = _prefixed_base(rest)
    if prefixed != 0 and (base == 0 or base == prefixed):
        radix = prefixed
        rest = rest._part(2, rest._length).removeprefix("_")
    var digits = _take_digits(rest, radix)
    if rest or not digits:
        raise Error("String is not convertible to integer with base ", base, ": '", text, "'")

    var limit = UInt128((1 << 63) - 1) + UInt128(negative)
    var magnitude: UInt = 0
    for byte in digits.bytes():
        if byte != 0x5F:
            var grown = UInt128(magnitude) * UInt128(radix) + UInt128(_digit_value(byte))
            if grown > limit:
                raise Error("the integer '", text, "' is too large for Int")
            magnitude = UInt(grown)
    return -Int(magnitude) if negative else Int(magnitude)


struct _Decimal:
    """The number `digits * 10 ** exponent`, plus a little if it is `inexact`."""

    var digits: _Natural
    var digit_count: Int
    var exponent: Int
    var inexact: Bool

    def __init__(out self):
        self.digits = _Natural(0)
        self.digit_count = 0
        self.exponent = 0
        self.inexact = False

    def append(mut self, text: StringSpan, *, is_fraction: Bool):
        for byte in text.bytes():
            if byte == 0x5F:
                continue
            self.exponent -= Int(is_fraction)
            if self.digit_count == _MAX_SIGNIFICANT_DIGITS:
                self.exponent += 1
                self.inexact |= byte != 0x30
            elif self.digit_count > 0 or byte != 0x30:
                self.digits.multiply_add(10, UInt64(byte - 0x30))
                self.digit_count += 1

    def round(mut self) -> Float64:
        """Returns the nearest double; a tie goes to the even one."""
        if self.digit_count == 0 or self.digit_count + self.exponent < -324:
            return 0
        if self.digit_count + self.exponent > 309:
            return inf[DType.float64]()
        if self.digit_count <= 19 and abs(self.exponent) <= 27:
            return _scale_exactly(self.digits.bits_from(0), self.exponent)

        # Scale to an integer of at least 64 bits, times a power of two.
        var shift = max(65 + max(-self.exponent, 0) * 7 // 3 - self.digits.bit_width(), 0)
        self.digits.shift_left(shift)
        self.inexact |= self.digits.scale_by_power_of_five(self.exponent)
        var power = self.exponent - shift
        var dropped = max(self.digits.bit_width() - 53, -1074 - power)
        var significand = self.digits.bits_from(dropped)
        var reaches_half = self.digits.bits_from(dropped - 1) & 1 != 0
        var passes_half = self.inexact or self.digits.has_bits_below(dropped - 1)
        significand += UInt64(reaches_half and (passes_half or significand & 1 != 0))
        # The leading bit of the significand carries into the exponent field.
        var bits = (UInt64(power + dropped + 1074) << 52) + significand
        return Float64(from_bits=min(bits, inf[DType.float64]().to_bits[DType.uint64]()))


def _scale_exactly(digits: UInt64, exponent: Int) -> Float64:
    """Returns `digits * 10 ** exponent`, correctly rounded. Needs `abs(exponent) <= 27`."""
    var fives = UInt64(5) ** UInt64(abs(exponent))
    var twos = exponent
    var rounded: Float64
    if (digits | fives) >> 53 == 0:
        var whole = Float64(Int(digits))
        rounded = whole / Float64(Int(fives)) if exponent < 0 else whole * Float64(Int(fives))
    elif digits == 0:
        return 0
    else:
        var wide = UInt128(digits) * UInt128(fives)
        var inexact = False
        if exponent < 0:
            var shift = count_leading_zeros(UInt128(digits))
            var dividend = UInt128(digits) << shift
            wide = dividend / UInt128(fives)
            inexact = wide * UInt128(fives) != dividend
            twos -= Int(shift)
        # Of the bits beyond 64, it matters only whether any is set.
        var dropped = max(Int(bit_width(wide)) - 64, 0)
        var kept = wide >> UInt128(dropped)
        rounded = Float64(UInt64(kept) | UInt64(inexact or kept << UInt128(dropped) != wide))
        twos += dropped
    return rounded * Float64(from_bits=Int64(1023 + twos) << 52)


@always_inline
def _read_short_float(text: StringSpan) -> Optional[Float64]:
    """Reads the usual forms, of up to 19 digits and a modest exponent, and declines the rest."""
    var start = Int(text._length > 0 and text._byte(0) == 0x2D)
    var digits: UInt64 = 0
    var end = _accumulate_digits(text, start, digits)
    var count = end - start
    var exponent = 0
    if end < text._length and text._byte(end) == 0x2E:
        var point = end
        end = _accumulate_digits(text, point + 1, digits)
        exponent = point + 1 - end
        count -= exponent
    if end + 2 <= text._length <= end + 4 and text._byte(end) | 0x20 == 0x65:
        var sign = text._byte(end + 1)
        var first = end + 1 + Int(sign == 0x2B or sign == 0x2D)
        var written: UInt64 = 0
        if first < text._length:
            end = _accumulate_digits(text, first, written)
        exponent += -Int(written) if sign == 0x2D else Int(written)
    if end != text._length or not 0 < count <= 19 or abs(exponent) > 27:
        return None
    var magnitude = _scale_exactly(digits, exponent)
    return -magnitude if start else magnitude


@inline(.never)
def atof(text: StringSpan) raises -> Float64:
    """Reads a float, correctly rounded however many digits it has."""
    var short = _read_short_float(text)
    if short:
        return short.unsafe_value()
    var rest = text.strip()
    var sign = -1.0 if _take_sign(rest) else 1.0
    if _spells(rest, "inf") or _spells(rest, "infinity"):
        return sign * inf[DType.float64]()
    if _spells(rest, "nan"):
        return nan[DType.float64]()

    var number = _Decimal()
    var digits = _take_digits(rest, 10)
    var is_valid = Bool(digits)
    number.append(digits, is_fraction=False)
    if rest.startswith("."):
        _ = rest._take_front(1)
        digits = _take_digits(rest, 10)
        is_valid |= Bool(digits)
        number.append(digits, is_fraction=True)
    if rest.startswith("e") or rest.startswith("E"):
        _ = rest._take_front(1)
        var negative = _take_sign(rest)
        digits = _take_digits(rest, 10)
        is_valid &= Bool(digits)
        var exponent = 0
        for byte in digits.bytes():
            if byte != 0x5F:
                exponent = min(exponent * 10 + _digit_value(byte), 1 << 50)
        number.exponent += -exponent if negative else exponent
    if rest or not is_valid:
        raise Error("String is not convertible to float: '", text, "'")
    return sign * number.round()


def _spells(text: StringSpan, lower_case: StaticString) -> Bool:
    if text._length != lower_case._length:
        return False
    for i in range(text._length):
        if text._byte(i) | 0x20 != lower_case._byte(i):
            return False
    return True
