"""Views of text."""

from std.builtin._checks import _check, _check_index
from std.builtin._raw import _RawBytes, _RawString
from std.ffi.cstring import CStringSpan
from std.format._fields import _FieldScanner
from std.format.functions import _quoted
from std.collections.list import _ListDrain
from std.hash import Hasher
from std.iter.protocol import Reversible
from std.memory._elements import _compare_bytes, _equal_bytes
from std.memory.pointer import _Address, _address_from
from std.memory.span import _SpanIterator
from std.os.pathlike import PathLike
from std.python.conversions import ConvertibleToPython
from std.python.python_object import PythonObject
from ._search import _find_bytes, _find_last_bytes, _find_space
from ._unicode import _append_lower, _append_upper, _grapheme_length
from ._utf8 import _is_continuation, _require_valid, _sequence_length
from .codepoint import _is_ascii_space
from .iterators import (
    _backwards,
    CodepointsIter,
    CodepointSliceIter,
    GraphemeIndicesIter,
    GraphemeIter,
)

comptime _TO_THE_END = (1 << 63) - 1


struct StringSpan[origin: ImmOrigin = ImmStaticOrigin](
    Boolable,
    Comparable,
    ConvertibleToPython,
    Defaultable,
    FloatableRaising,
    Hashable,
    IntableRaising,
    Iterable,
    PathLike,
    Reversible,
    TrivialRegisterPassable,
    Writable,
):
    """Read-only UTF-8 text that something else owns. Offsets count bytes."""

    comptime IteratorType[mut: Bool, //, text: Origin[mut=mut]] = GraphemeIter[Self.origin]
    comptime ReversedType[mut: Bool, //, text: Origin[mut=mut]] = _ListDrain[
        StringSpan[Self.origin]
    ]

    @deprecated("a 'StringSpan' is now always immutable")
    comptime Immutable = Self

    var _data: _RawBytes
    var _length: Int

    @always_inline("builtin")
    def __init__(out self, *, _data: _RawBytes, _length: Int):
        self._data = _data
        self._length = _length

    @always_inline("builtin")
    def __init__(out self):
        self = Self("")

    @always_inline("builtin")
    @implicit
    def __init__[text: _RawString, //](out self, literal: StringLiteral[text], /):
        self._data = __mlir_op.`kgen.string.address`(text)
        self._length = Int(mlir_value=__mlir_op.`kgen.string.size`(text))

    @always_inline
    @implicit
    def __init__(out self, ref[Self.origin] string: String, /):
        self._data = string._address()._bytes()
        self._length = string.byte_length()

    @always_inline
    def __init__(out self, *, unsafe_from_utf8: Span[Byte, Self.origin]):
        """Views bytes that must be valid UTF-8."""
        self._data = unsafe_from_utf8._data._bytes()
        self._length = unsafe_from_utf8._length

    @always_inline
    def __init__(out self, *, from_utf8: Span[Byte, Self.origin]) raises:
        """Views bytes, and raises unless they are valid UTF-8."""
        _require_valid(from_utf8._data._untracked(), from_utf8._length)
        self = Self(unsafe_from_utf8=from_utf8)

    @always_inline
    def __init__(out self, *, ptr: Pointer[Byte, Self.origin], length: Int):
        """Views bytes that must be valid UTF-8."""
        self._data = ptr._bytes()
        self._length = length

    @always_inline
    def __init__[
        dtype: DType, //
    ](out self, *, unsafe_from_utf8_ptr: Pointer[Scalar[dtype], Self.origin]):
        """Views the bytes before a zero, which must be valid UTF-8."""
        self._data = unsafe_from_utf8_ptr._bytes()
        self._length = _text_of_c_string(self._data)._length

    @always_inline
    def __init__(out self, *, unsafe_from_utf8: CStringSpan[Self.origin]):
        """Views a C string that must be valid UTF-8."""
        self = Self(unsafe_from_utf8=unsafe_from_utf8.as_bytes())

    # Bytes

    @always_inline
    def _address(self) -> _Address[Byte]:
        return _address_from[Byte](self._data)

    @always_inline
    def _byte(self, index: Int) -> Byte:
        return self._address()[unsafe_offset=index]

    @always_inline
    def _part(self, start: Int, end: Int) -> Self:
        return Self(_data=self._address().unsafe_offset(start)._bytes(), _length=end - start)

    @always_inline
    def _take_front(mut self, length: Int) -> Self:
        var front = self._part(0, length)
        self = self._part(length, self._length)
        return front

    @always_inline("builtin")
    def byte_length(self) -> Int:
        return self._length

    @always_inline("builtin")
    def __bool__(self) -> Bool:
        return self._length > 0

    @always_inline
    def unsafe_ptr(self) -> Pointer[Byte, Self.origin]:
        """Returns the address of the first byte. No zero need follow the last."""
        return self._address().unsafe_origin_cast[Self.origin]()

    @always_inline
    def as_imm(self) -> Self:
        """Returns this view, which never allows writing."""
        return self

    @deprecated("'get_immutable' is now 'as_imm'")
    @always_inline
    def get_immutable(self) -> Self:
        return self

    @always_inline
    def as_bytes(self) -> Span[Byte, Self.origin]:
        return Span[Byte, Self.origin](ptr=self.unsafe_ptr(), length=self._length)

    @always_inline
    def is_codepoint_boundary(self, index: Int) -> Bool:
        """Returns whether a code point starts at `index`, or the text ends there."""
        if UInt(index) >= UInt(self._length):
            return index == self._length
        return not _is_continuation(self._byte(index))

    @always_inline
    def __getitem__(self, *, byte: Int) -> Self:
        """Returns the code point that starts at an offset."""
        _check_index(byte, self._length)
        _check(not _is_continuation(self._byte(byte)), "the offset is inside a code point")
        return self._part(byte, byte + _sequence_length(self._byte(byte)))

    @always_inline
    def __getitem__(self, *, byte: ContiguousSlice) -> Self:
        var start, end = byte.indices(self._length)
        _check(self._are_boundaries(start, end), "a bound of the slice is inside a code point")
        return self._part(start, end)

    def _are_boundaries(self, start: Int, end: Int) -> Bool:
        return self.is_codepoint_boundary(start) and self.is_codepoint_boundary(end)

    # Code points and graphemes

    @always_inline
    def _codepoint_before(self, end: Int) -> Int:
        """Returns the offset of the code point that ends at `end`, which is not zero."""
        var start = end - 1
        while _is_continuation(self._byte(start)):
            start -= 1
        return start

    def _offset_of_codepoint(self, index: Int) -> Int:
        var offset = 0
        for _ in range(index):
            offset += _sequence_length(self._byte(offset))
        return offset

    @always_inline
    def __getitem__(self, *, codepoint: Int) -> Self:
        _check_index(codepoint, self.count_codepoints())
        return self[byte=self._offset_of_codepoint(codepoint)]

    def __getitem__(self, *, codepoint: ContiguousSlice) -> Self:
        var start, end = codepoint.indices(self.count_codepoints())
        return self._part(self._offset_of_codepoint(start), self._offset_of_codepoint(end))

    def _offset_of_grapheme(self, index: Int) -> Int:
        var rest = self
        for _ in range(index):
            if not rest:
                break
            _ = rest._take_front(_grapheme_length(rest))
        return self._length - rest._length

    @always_inline
    def __getitem__(self, *, grapheme: Int) -> Self:
        _check_index(grapheme, self.count_graphemes())
        return self[grapheme = grapheme : grapheme + 1]

    def __getitem__(self, *, grapheme: ContiguousSlice) -> Self:
        var start, end = grapheme.indices(self.count_graphemes())
        return self._part(self._offset_of_grapheme(start), self._offset_of_grapheme(end))

    def count_codepoints(self) -> Int:
        var count = 0
        for i in range(self._length):
            count += Int(not _is_continuation(self._byte(i)))
        return count

    def count_graphemes(self) -> Int:
        var count = 0
        for _ in self.graphemes():
            count += 1
        return count

    @always_inline
    def bytes(self) -> _SpanIterator[Byte, Self.origin]:
        return {self.unsafe_ptr(), 0, self._length}

    @always_inline
    def codepoints(self) -> CodepointsIter[Self.origin]:
        return {self.codepoint_slices()}

    @always_inline
    def codepoint_slices(self) -> CodepointSliceIter[Self.origin]:
        return {self}

    @always_inline
    def graphemes(self) -> GraphemeIter[Self.origin]:
        return {self}

    @always_inline
    def __iter__(ref self) -> GraphemeIter[Self.origin]:
        return self.graphemes()

    def __reversed__(ref self) -> _ListDrain[StringSpan[Self.origin]]:
        return _backwards(self.graphemes())

    def graphemes_reversed(self) -> _ListDrain[StringSpan[Self.origin]]:
        return _backwards(self.graphemes())

    def grapheme_indices(self) -> GraphemeIndicesIter[Self.origin]:
        """Yields each grapheme cluster after its offset."""
        return {self.graphemes(), 0}

    def split_at_grapheme(self, n: Int) -> Tuple[Self, Self]:
        """Returns the first `n` grapheme clusters, or as many as there are, and the rest."""
        _check(n >= 0, "a number of graphemes cannot be negative")
        var offset = self._offset_of_grapheme(n)
        return (self._part(0, offset), self._part(offset, self._length))

    def nth_grapheme(self, n: Int) -> Optional[Self]:
        """Returns a grapheme cluster, counted from zero, if there are so many."""
        return self.graphemes().nth(n)

    def codepoint_slices_reversed(self) -> _ListDrain[StringSpan[Self.origin]]:
        return _backwards(self.codepoint_slices())

    # Comparison, which is by bytes

    @always_inline
    def _has_at(self, offset: Int, part: StringSpan) -> Bool:
        var here = self._address().unsafe_offset(offset)
        return _equal_bytes(here, part._address(), part._length)

    def _equals(self, other: StringSpan) -> Bool:
        return self._length == other._length and self._has_at(0, other)

    def _precedes(self, other: StringSpan) -> Bool:
        var shared = min(self._length, other._length)
        var order = _compare_bytes(self._address(), other._address(), shared)
        return order < 0 or (order == 0 and self._length < other._length)

    @always_inline
    def __eq__(self, other: Self) -> Bool:
        return self._equals(other)

    @always_inline
    def __eq__(self, other: StringSpan) -> Bool:
        return self._equals(other)

    @always_inline
    def __ne__(self, other: Self) -> Bool:
        return not self._equals(other)

    @always_inline
    def __ne__(self, other: StringSpan) -> Bool:
        return not self._equals(other)

    @always_inline
    def __lt__(self, rhs: Self) -> Bool:
        return self._precedes(rhs)

    @always_inline
    def __lt__(self, rhs: StringSpan) -> Bool:
        return self._precedes(rhs)

    @always_inline
    def __le__(self, rhs: StringSpan) -> Bool:
        return not rhs._precedes(self)

    @always_inline
    def __gt__(self, rhs: StringSpan) -> Bool:
        return rhs._precedes(self)

    @always_inline
    def __ge__(self, rhs: StringSpan) -> Bool:
        return not self._precedes(rhs)

    @always_inline
    def __hash__(self, mut hasher: Some[Hasher]):
        hasher._update_with_bytes(self.as_bytes())

    # Searching

    def find(self, substr: StringSpan, start: Int = 0) -> Int:
        """Returns the offset of the first `substr` from `start` on, or -1."""
        var first = max(start + self._length, 0) if start < 0 else start
        if not substr:
            return first if first <= self._length else -1
        if first >= self._length:
            return -1
        var rest = self._part(first, self._length)
        var found = _find_bytes(rest._address(), rest._length, substr._address(), substr._length)
        return first + found if found >= 0 else -1

    def rfind(self, substr: StringSpan, start: Int = 0) -> Int:
        """Returns the offset of the last `substr` from `start` on, or -1."""
        var first = max(start + self._length, 0) if start < 0 else start
        if first > self._length or not substr:
            return self._length if first <= self._length else -1
        var rest = self._part(first, self._length)
        var found = _find_last_bytes(
            rest._address(), rest._length, substr._address(), substr._length
        )
        return first + found if found >= 0 else -1

    @always_inline
    def __contains__(self, substr: StringSpan) -> Bool:
        return self.find(substr) >= 0

    def find(
        self, substr: StringSpan, start: Int = 0, *, __case_pattern__: NoneType
    ) -> Optional[Int]:
        """What `find` gives when it is matched against `.Some` or `.None`."""
        var offset = self.find(substr, start)
        return offset if offset >= 0 else None

    def rfind(
        self, substr: StringSpan, start: Int = 0, *, __case_pattern__: NoneType
    ) -> Optional[Int]:
        """What `rfind` gives when it is matched against `.Some` or `.None`."""
        var offset = self.rfind(substr, start)
        return offset if offset >= 0 else None

    def count(self, substr: StringSpan) -> Int:
        """Returns how often `substr` occurs without overlapping."""
        if not substr:
            return self.count_codepoints() + 1
        var count = 0
        var offset = self.find(substr)
        while offset >= 0:
            count += 1
            offset = self.find(substr, offset + substr._length)
        return count

    @always_inline
    def _window(self, start: Int, end: Int) -> Self:
        """A negative offset counts from the end. The length is negative if they cross."""
        var first = max(start + self._length, 0) if start < 0 else min(start, self._length + 1)
        var stop = max(end + self._length, 0) if end < 0 else min(end, self._length)
        return self._part(first, stop)

    def startswith(self, prefix: StringSpan, start: Int = 0, end: Int = _TO_THE_END) -> Bool:
        """Returns whether the text between two offsets starts with `prefix`."""
        var window = self._window(start, end)
        return prefix._length <= window._length and window._has_at(0, prefix)

    def endswith(self, suffix: StringSpan, start: Int = 0, end: Int = _TO_THE_END) -> Bool:
        """Returns whether the text between two offsets ends with `suffix`."""
        var window = self._window(start, end)
        var offset = window._length - suffix._length
        return offset >= 0 and window._has_at(offset, suffix)

    # Parts

    def removeprefix(self, prefix: StringSpan) -> Self:
        return self._part(prefix._length, self._length) if self.startswith(prefix) else self

    def removesuffix(self, suffix: StringSpan) -> Self:
        return self._part(0, self._length - suffix._length) if self.endswith(suffix) else self

    def lstrip(self) -> Self:
        """Leaves out the ASCII whitespace at the start."""
        var start = 0
        while start < self._length and _is_ascii_space(self._byte(start)):
            start += 1
        return self._part(start, self._length)

    def rstrip(self) -> Self:
        """Leaves out the ASCII whitespace at the end."""
        var end = self._length
        while end > 0 and _is_ascii_space(self._byte(end - 1)):
            end -= 1
        return self._part(0, end)

    def strip(self) -> Self:
        """Leaves out the ASCII whitespace at both ends."""
        return self.lstrip().rstrip()

    def lstrip(self, chars: StringSpan) -> Self:
        """Leaves out any code points of `chars` at the start."""
        var start = 0
        for point in self.codepoint_slices():
            if point not in chars:
                break
            start += point._length
        return self._part(start, self._length)

    def rstrip(self, chars: StringSpan) -> Self:
        """Leaves out any code points of `chars` at the end."""
        var end = self._length
        while end > 0:
            var start = self._codepoint_before(end)
            if self._part(start, end) not in chars:
                break
            end = start
        return self._part(0, end)

    def strip(self, chars: StringSpan) -> Self:
        """Leaves out any code points of `chars` at both ends."""
        return self.lstrip(chars).rstrip(chars)

    def split(self, sep: StringSpan, maxsplit: Int = -1) -> List[Self]:
        """Returns the parts between separators. An empty one lies around each code point."""
        var parts = List[Self]()
        var start = 0
        var found = self.find(sep)
        while found >= 0 and len(parts) != maxsplit:
            parts.append(self._part(start, found))
            start = found + sep._length
            if sep:
                found = self.find(sep, start)
            else:
                found = start + _sequence_length(self._byte(start)) if start < self._length else -1
        parts.append(self._part(start, self._length))
        return parts^

    def split(self, sep: NoneType = None, maxsplit: Int = -1) -> List[Self]:
        """Returns the parts between runs of ASCII whitespace."""
        var parts = List[Self]()
        var rest = self.lstrip()
        while rest:
            var length = rest._length
            if len(parts) != maxsplit:
                length = _find_space(rest._address(), rest._length)
            parts.append(rest._take_front(length))
            rest = rest.lstrip()
        return parts^

    def _line_break_length(self, offset: Int) -> Int:
        var byte = self._byte(offset)
        if byte == 0x0D:
            return 2 if self.startswith("\r\n", offset) else 1
        if byte < 0x80:
            return Int((byte >= 0x0A and byte <= 0x0C) or (byte >= 0x1C and byte <= 0x1E))
        if self.startswith("\u2028", offset) or self.startswith("\u2029", offset):
            return 3
        return 2 if self.startswith("\x85", offset) else 0

    @inline(.never)
    def splitlines(self, keepends: Bool = False) -> List[Self]:
        """Returns the lines, which end where Python's do."""
        var lines = List[Self]()
        var start = 0
        var offset = 0
        while offset < self._length:
            var ending = self._line_break_length(offset)
            if ending > 0:
                lines.append(self._part(start, offset + ending if keepends else offset))
                start = offset + ending
            offset += max(ending, 1)
        if start < self._length:
            lines.append(self._part(start, self._length))
        return lines^

    # New strings

    @inline(.never)
    def __add__(self, other: StringSpan) -> String:
        var result = String(capacity=self._length + other._length)
        result += self
        result += other
        return result^

    @always_inline
    def __radd__(self, other: StringSpan) -> String:
        return other + self

    @inline(.never)
    def __mul__(self, count: Int) -> String:
        var result = String()
        for _ in range(count if self else 0):
            result += self
        return result^

    @inline(.never)
    def join[T: Writable, //](self, elements: Span[T, _]) -> String:
        """Returns the text of the elements, with this between them."""
        var result = String()
        for i in range(len(elements)):
            if i > 0:
                result += self
            elements.unsafe_get(i).write_to(result)
        return result^

    @inline(.never)
    def replace(self, old: StringSpan, new: StringSpan) -> String:
        """Returns a copy with each `old` replaced."""
        var parts = self.split(old)
        return new.join(parts._span())

    @inline(.never)
    def format[*Ts: Writable](self, *args: *Ts) raises -> String:
        """Fills in the fields `{}`, `{0}` and `{!r}`; `{{` and `}}` are braces."""
        var result = String()
        var fields = _FieldScanner(self, Ts.length)
        while fields.advance(result):
            comptime for i in range(Ts.length):
                if fields.index == i and fields.wants_repr:
                    args[i].write_repr_to(result)
                elif fields.index == i:
                    args[i].write_to(result)
        return result^

    @inline(.never)
    def _with_case[append: def(mut String, Int) thin -> None](self) -> String:
        var result = String(capacity=self._length)
        for point in self.codepoints():
            append(result, Int(point))
        return result^

    def lower(self) -> String:
        """Returns a copy in lower case, code point by code point."""
        return self._with_case[_append_lower]()

    def upper(self) -> String:
        """Returns a copy in upper case, code point by code point. `ß` becomes `SS`."""
        return self._with_case[_append_upper]()

    @inline(.never)
    def _padded(self, before: Int, after: Int, fillchar: StaticString) -> String:
        _check(fillchar._length == 1, "the fill character must be one byte")
        return fillchar * before + self + fillchar * after

    def ascii_rjust(self, width: Int, fillchar: StaticString = " ") -> String:
        """Pads the start, to `width` bytes."""
        return self._padded(width - self._length, 0, fillchar)

    def ascii_ljust(self, width: Int, fillchar: StaticString = " ") -> String:
        """Pads the end, to `width` bytes."""
        return self._padded(0, width - self._length, fillchar)

    def ascii_center(self, width: Int, fillchar: StaticString = " ") -> String:
        """Pads both ends, to `width` bytes."""
        var padding = width - self._length
        return self._padded(padding // 2, padding - padding // 2, fillchar)

    # Classes of text

    def islower(self) -> Bool:
        """Returns whether there is a letter in lower case, and none in upper case."""
        return self.lower() == self and self.upper() != self

    def isupper(self) -> Bool:
        """Returns whether there is a letter in upper case, and none in lower case."""
        return self.upper() == self and self.lower() != self

    def isspace(self) -> Bool:
        """Returns whether the text is whitespace, and not empty."""
        for point in self.codepoints():
            if not point.is_python_space():
                return False
        return self._length > 0

    def is_ascii_whitespace(self) -> Bool:
        """Returns whether the text is ASCII whitespace, and not empty."""
        return self._length > 0 and self.lstrip()._length == 0

    def is_ascii_digit(self) -> Bool:
        """Returns whether the text is decimal digits, and not empty."""
        for i in range(self._length):
            if not Codepoint(self._byte(i)).is_ascii_digit():
                return False
        return self._length > 0

    def is_ascii_printable(self) -> Bool:
        for i in range(self._length):
            if not Codepoint(self._byte(i)).is_ascii_printable():
                return False
        return True

    # Conversions

    @always_inline
    def __fspath__(self) -> String:
        return String(self)

    @always_inline
    def __int__(self) raises -> Int:
        return atol(self)

    @always_inline
    def __float__(self) raises -> Float64:
        return atof(self)

    @always_inline
    def to_python_object(var self) raises -> PythonObject:
        return PythonObject(self)

    def write_to(self, mut writer: Some[Writer]):
        writer.write_string(self)

    def write_repr_to(self, mut writer: Some[Writer]):
        writer.write_string(_quoted(self, escape_unicode=False))


comptime StaticString = StringSpan[ImmStaticOrigin]
"""Text that lasts for the whole program."""

comptime ImmStringSpan = StringSpan
comptime StringSlice = StringSpan
comptime ImmStringSlice = StringSpan


def _text_of_c_string(data: _RawBytes) -> StaticString:
    var length = 0
    while _address_from[Byte](data)[unsafe_offset=length] != 0:
        length += 1
    return StaticString(_data=data, _length=length)
