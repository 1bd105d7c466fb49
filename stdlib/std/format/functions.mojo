"""Functions that return the text of a value."""

from std.sys.info import bit_width_of


def repr[T: Writable, //](value: T) -> String:
    """Returns the text of a value for a programmer to read."""
    var text = String()
    value.write_repr_to(text)
    return text^


def ascii(value: StringSpan) -> String:
    """Returns a string in quotes, with escapes for all that is not printable ASCII."""
    return _quoted(value, escape_unicode=True)


@inline(.never)
def _quoted(text: StringSpan, *, escape_unicode: Bool) -> String:
    var quote = StaticString('"') if "'" in text and '"' not in text else StaticString("'")
    var result = String(quote)
    for slice in text.codepoint_slices():
        var point = ord(slice)
        var named = StaticString("\t\n\r").find(slice)
        if slice == quote or slice == "\\":
            result += "\\"
            result += slice
        elif named >= 0:
            result += "\\"
            result += StaticString("tnr")[byte=named]
        elif point < 0x20 or 0x7F <= point <= 0xA0 or (escape_unicode and point > 0x7F):
            var size = Int(point > 0xFF) + Int(point > 0xFFFF)
            result += "\\"
            result += StaticString("xuU")[byte=size]
            result += hex(point, prefix="").ascii_rjust(2 << size, "0")
        else:
            result += slice
    result += quote
    return result^


def _radix_text[
    dtype: DType, //
](value: Scalar[dtype], digit_bits: Int, prefix: StaticString) -> String:
    comptime assert dtype.is_integral(), "only an integer can be written in another base"
    var magnitude = abs(value).to_bits()
    comptime Unsigned = type_of(magnitude)
    var text = String(StaticString("-") if value < 0 else StaticString(""))
    text += prefix
    var started = False
    for shift in range((bit_width_of[dtype]() - 1) // digit_bits * digit_bits, -1, -digit_bits):
        var digit = (magnitude >> Unsigned(shift)).__int__() & ((1 << digit_bits) - 1)
        started |= digit != 0 or shift == 0
        if started:
            text += StaticString("0123456789abcdef")._part(digit, digit + 1)
    return text^


def hex[dtype: DType, //](value: Scalar[dtype], /, *, prefix: StaticString = "0x") -> String:
    """Returns an integer in base 16."""
    return _radix_text(value, 4, prefix)


def oct[dtype: DType, //](value: Scalar[dtype], /, *, prefix: StaticString = "0o") -> String:
    """Returns an integer in base 8."""
    return _radix_text(value, 3, prefix)


def bin[dtype: DType, //](value: Scalar[dtype], /, *, prefix: StaticString = "0b") -> String:
    """Returns an integer in base 2."""
    return _radix_text(value, 1, prefix)
