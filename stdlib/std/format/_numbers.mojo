"""Numbers as decimal text. The work is in functions that no type parameter duplicates."""

from std.builtin.dtype import _exponent_width, _mantissa_width
from std.memory._elements import _copy_bytes
from std.memory.pointer import _Address, _address_of
from std.sys.info import size_of
from ._natural import _Natural
from ._shortest import _shortest_decimal


struct _NumberText:
    """Up to 96 bytes of text on the stack."""

    var _bytes: __mlir_type.`!kgen.array<96, ui8>`
    var _length: Int

    @always_inline
    def __init__(out self):
        __mlir_op.`lit.ownership.mark_initialized`(__get_mvalue_as_litref(self))
        self._length = 0

    @always_inline
    def _at(self, offset: Int) -> _Address[Byte]:
        return _address_of[Byte](self._bytes).unsafe_offset(offset)

    @always_inline
    def view(self) -> StringSpan[origin_of(self)]:
        return {_data=self._at(0)._bytes(), _length=self._length}

    @inline(.never)
    def append(mut self, text: StringSpan):
        _copy_bytes(self._at(self._length), text._address(), text._length)
        self._length += text._length

    @inline(.never)
    def append_unsigned(mut self, var value: UInt64, min_digits: Int = 1):
        var count = Int(value != 0)
        var power: UInt64 = 10
        while value >= power and count < 20:
            power *= 10
            count += 1
        count = max(count, min_digits)
        var start = self._length
        self._length += count
        while count > 0:
            count -= 1
            self._at(start + count)[] = 0x30 + Byte(value % 10)
            value /= 10

    @inline(.never)
    def append_integer(mut self, value: Int):
        if value < 0:
            self.append("-")
        self.append_unsigned(UInt64(abs(value)))

    @inline(.never)
    def append_wide(mut self, magnitude: UInt256):
        var number = _Natural(0)
        for shift in range(224, -1, -32):
            number.multiply_add(1 << 32, UInt64(UInt32(magnitude >> UInt256(shift))))
        var groups = Array[UInt64, 9](fill=0)
        var count = 0
        while count == 0 or not number.is_zero():
            groups[count] = number.divide(1_000_000_000)
            count += 1
        for i in range(count - 1, -1, -1):
            self.append_unsigned(groups[i], 1 if i == count - 1 else 9)

    @inline(.never)
    def append_float(mut self, bits: UInt64, mantissa_width: Int, exponent_width: Int):
        """Appends what Python's `repr` gives."""
        var hidden_bit = 1 << UInt64(mantissa_width)
        var fraction = bits & (hidden_bit - 1)
        var largest_field = (1 << exponent_width) - 1
        var field = Int(bits >> UInt64(mantissa_width)) & largest_field
        if field == largest_field and fraction != 0:
            self.append("nan")
            return
        if bits >> UInt64(mantissa_width + exponent_width) != 0:
            self.append("-")
        if field == largest_field:
            self.append("inf")
        elif field == 0 and fraction == 0:
            self.append("0.0")
        else:
            var decimal = _shortest_decimal(
                fraction if field == 0 else fraction | hidden_bit,
                max(field, 1) - (largest_field >> 1) - mantissa_width,
                fraction == 0 and field > 1,
            )
            self._append_decimal(decimal.digits, decimal.exponent)

    def _append_decimal(mut self, var value: UInt64, var exponent: Int):
        while value % 10_000 == 0:
            value /= 10_000
            exponent += 4
        while value % 10 == 0:
            value /= 10
            exponent += 1
        var buffer = Self()
        buffer.append_unsigned(value)
        var digits = buffer.view()
        var point = digits._length + exponent
        if point > 16 or point < -3:
            self.append(digits._take_front(1))
            if digits:
                self.append(".")
                self.append(digits)
            self.append(StaticString("e+") if point > 0 else StaticString("e-"))
            self.append_unsigned(UInt64(abs(point - 1)), 2)
        elif point <= 0:
            self.append("0.")
            self.append_unsigned(value, -exponent)
        elif exponent >= 0:
            self.append(digits)
            self.append_unsigned(0, exponent)
            self.append(".0")
        else:
            self.append(digits._take_front(point))
            self.append(".")
            self.append(digits)


@always_inline
def _write_scalar[dtype: DType, //](value: Scalar[dtype], mut writer: Some[Writer]):
    comptime if dtype == DType.bool:
        value.__bool__().write_to(writer)
    else:
        var text = _NumberText()
        comptime if dtype.is_floating_point():
            var bits = value.to_bits[DType.uint64]()
            text.append_float(bits, _mantissa_width[dtype], _exponent_width[dtype])
        elif size_of[dtype]() > 8:
            if value < 0:
                text.append("-")
            text.append_wide(abs(value).to_bits[DType.uint256]())
        elif dtype.is_unsigned():
            text.append_unsigned(value.cast[DType.uint64]())
        else:
            text.append_integer(value.__int__())
        writer.write_string(text.view())


def _write_simd_type(dtype: DType, length: Int, mut writer: Some[Writer]):
    writer.write_string(_simd_type_name(dtype, length))


@inline(.never)
def _simd_type_name(dtype: DType, length: Int) -> String:
    var name = dtype._name()
    if length > 1 or dtype == DType.bool:
        return String("SIMD[DType.", name, ", ", length, "]")
    var capitals = 2 if name.startswith("u") or name.startswith("b") else 1
    var result = String()
    for byte in name._take_front(capitals).bytes():
        result.append(Codepoint(byte - 32))
    return result + name
