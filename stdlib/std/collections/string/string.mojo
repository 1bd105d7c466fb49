"""Owned text."""

from std.builtin._checks import _check, _check_index
from std.builtin._device import _ON_DEVICE
from std.builtin._raw import _RawBytes, _RawString
from std.collections.list import _ListDrain
from std.ffi.cstring import CStringSpan
from std.hash import Hasher
from std.iter.protocol import Reversible
from std.memory._elements import (
    _allocate,
    _copy_bytes,
    _fill_bytes,
    _load_partial_word,
    _load_word,
)
from std.memory.pointer import _Address, _address_from, _address_of
from std.memory.span import _SpanIterator
from std.os.pathlike import PathLike
from std.python._values import _string_from
from std.python.conversions import ConvertibleFromPython, ConvertibleToPython
from std.python.python_object import PythonObject
from std.format.functions import ascii
from ._utf8 import _encode, _is_continuation, _scan_sequence, _sequence_length, _valid_length
from .codepoint import chr, ord
from .iterators import (
    _backwards,
    CodepointsIter,
    CodepointSliceIter,
    GraphemeIndicesIter,
    GraphemeIter,
)
from .parse import atof, atol
from .string_span import _text_of_c_string, _TO_THE_END

comptime _INLINE_CAPACITY = 23
comptime _INLINE_FLAG = -(1 << 63)


struct String(
    Boolable,
    Comparable,
    ConvertibleFromPython,
    ConvertibleToPython,
    Defaultable,
    FloatableRaising,
    Hashable,
    ImplicitlyCopyable,
    IntableRaising,
    Iterable,
    PathLike,
    Reversible,
    Writable,
    Writer,
):
    """UTF-8 text that can grow. Offsets count bytes.

    A literal is not copied until it changes, and up to 23 bytes need no allocation.
    """

    comptime INLINE_CAPACITY = _INLINE_CAPACITY
    comptime IteratorType[mut: Bool, //, text: Origin[mut=mut]] = GraphemeIter[ImmOrigin(text)]
    comptime ReversedType[mut: Bool, //, text: Origin[mut=mut]] = _ListDrain[
        StringSpan[ImmOrigin(text)]
    ]

    var _data: _RawBytes
    var _length: Int
    var _capacity: Int
    """Zero for static text, and positive for text on the heap.

    If negative, the text lies over the fields, and the last byte holds its length.
    """

    @always_inline("builtin")
    def __init__(out self):
        self = Self(StaticString())

    @always_inline("builtin")
    @implicit
    def __init__[text: _RawString, //](out self, literal: StringLiteral[text], /):
        self = Self(StaticString(literal))

    @always_inline("builtin")
    @implicit
    def __init__(out self, text: StaticString, /):
        self._data = text._data
        self._length = text._length
        self._capacity = 0

    @inline(.never)
    def __init__[
        *Ts: Writable
    ](out self, *args: *Ts, sep: StaticString = "", end: StaticString = ""):
        """Joins the text of its arguments."""
        self = Self()
        comptime for i in range(Ts.length):
            comptime if i > 0:
                self += sep
            args[i].write_to(self)
        self += end

    def __init__(out self, *, capacity: Int):
        """Makes an empty string with room for `capacity` bytes."""
        self = Self()
        self.reserve(capacity)

    def __init__(out self, *, capacity_bytes: Int):
        """Makes an empty string with room for so many bytes."""
        self = Self(capacity=capacity_bytes)

    def __init__(out self, *, unsafe_from_utf8: CStringSpan):
        """Copies a C string that must be valid UTF-8."""
        self = Self(unsafe_from_utf8=unsafe_from_utf8.as_bytes())

    def __init__(out self, *, unsafe_uninit_length: Int):
        """Makes a string whose bytes must all be written before it is used."""
        self = Self()
        self.resize(unsafe_uninit_length=unsafe_uninit_length)

    def __init__(out self, *, unsafe_from_utf8: Span[Byte, _]):
        """Copies bytes that must be valid UTF-8."""
        self = Self()
        self._append(unsafe_from_utf8._data._bytes(), len(unsafe_from_utf8))

    def __init__[dtype: DType, //](out self, *, unsafe_from_utf8_ptr: Pointer[Scalar[dtype], _]):
        """Copies the bytes before a zero, which must be valid UTF-8."""
        self = Self()
        self += _text_of_c_string(unsafe_from_utf8_ptr._bytes())

    def __init__(out self, *, from_utf8: Span[Byte, _]) raises:
        """Copies bytes, and raises unless they are valid UTF-8."""
        var text = StringSpan(from_utf8=from_utf8.as_imm())
        self = Self()
        self += text

    def __init__(out self, *, from_utf8_lossy: Span[Byte, _]):
        """Copies bytes, with U+FFFD in place of each invalid sequence."""
        self = Self()
        var rest = from_utf8_lossy._data._untracked()
        var remaining = len(from_utf8_lossy)
        while remaining > 0:
            var taken = _valid_length(rest, remaining)
            self._append(rest._bytes(), taken)
            if taken < remaining:
                self += "\uFFFD"
                taken -= _scan_sequence(rest.unsafe_offset(taken), remaining - taken)
            rest = rest.unsafe_offset(taken)
            remaining -= taken

    def __init__(out self, *, py: PythonObject) raises:
        """Converts as Python's `str` does."""
        self = _string_from(py)

    def to_python_object(var self) raises -> PythonObject:
        return PythonObject(self)

    def __init__(out self, *, copy: Self):
        self._data = copy._data
        self._length = copy._length
        self._capacity = copy._capacity
        if copy._capacity > 0:
            self._relocate(copy._length, copy._data, 0, release=False)

    @always_inline
    def __deinit__(deinit self):
        # A GPU kernel cannot allocate, so there a string can only borrow a literal.
        comptime if not _ON_DEVICE:
            if self._capacity > 0:
                __mlir_op.`pop.free`(self._data)

    # Storage

    @always_inline
    def byte_length(self) -> Int:
        return self._capacity >> 56 & 0x7F if self._capacity < 0 else self._length

    @always_inline
    def __bool__(self) -> Bool:
        return self.byte_length() > 0

    @always_inline
    def capacity(self) -> Int:
        """Returns how many bytes fit before the string must allocate."""
        return _INLINE_CAPACITY if self._capacity < 0 else self._capacity

    @always_inline
    def _address(self) -> _Address[Byte]:
        return _address_of[Byte](self) if self._capacity < 0 else _address_from[Byte](self._data)

    @always_inline
    def _view(self) -> StringSpan[origin_of(self)]:
        return {_data=self._address()._bytes(), _length=self.byte_length()}

    comptime _Part[owner: ImmOrigin] = StringSpan[owner._get_owned_interior["bytes"]]
    """A view that a change to the string invalidates."""

    @always_inline
    def _interior(self) -> Self._Part[origin_of(self)]:
        return {_data=self._address()._bytes(), _length=self.byte_length()}

    @always_inline
    def _set_length(mut self, length: Int):
        if self._capacity < 0:
            _address_of[Byte](self)[unsafe_offset=_INLINE_CAPACITY] = Byte(0x80 | length)
        else:
            self._length = length

    @inline(.never)
    def _relocate(mut self, capacity: Int, extra: _RawBytes, count: Int, *, release: Bool = True):
        """Moves to new storage and appends `count` bytes, which may lie in the old storage."""
        var length = self.byte_length()
        var moved = Self()
        # The interpreter must be able to tell pointers from text, so it keeps none inline.
        if capacity <= _INLINE_CAPACITY and not __is_run_in_comptime_interpreter:
            moved._capacity = _INLINE_FLAG
        else:
            moved._capacity = max(capacity, 1)
            moved._data = _allocate[Byte](moved._capacity)._bytes()
        _copy_bytes(moved._address(), self._address(), length)
        if count > 0:
            _copy_bytes(moved._address().unsafe_offset(length), _address_from[Byte](extra), count)
        moved._set_length(length + count)
        if release and self._capacity > 0:
            __mlir_op.`pop.free`(self._data)
        _address_of[Self](self)._put(moved^)

    def reserve(mut self, capacity: Int):
        """Makes room for `capacity` bytes in all."""
        if capacity > self.capacity():
            self._relocate(max(capacity, self.byte_length()), self._data, 0)

    @always_inline
    def reserve_bytes(mut self, new_capacity_bytes: Int, /):
        """Makes room for so many bytes in all."""
        self.reserve(new_capacity_bytes)

    @always_inline
    def capacity_bytes(self) -> Int:
        return self.capacity()

    def _make_room(mut self, length: Int):
        """Like `reserve`, but at least doubles, so that repeated growth takes linear time."""
        if length > self.capacity():
            self.reserve(max(length, 2 * self.capacity()))

    @always_inline
    def _become_short(mut self, bytes: _Address[Byte], count: Int):
        """Takes 1 to 15 bytes. It writes whole words, since reading a mix of writes stalls."""
        var words = _address_of[UInt64](self)
        words[] = _load_word(bytes) if count >= 8 else _load_partial_word(bytes, count)
        if count > 8:
            var tail = _load_word(bytes.unsafe_offset(count - 8))
            words[unsafe_offset=1] = tail >> UInt64(8 * (16 - count))
        self._capacity = _INLINE_FLAG | count << 56

    @inline(.never)
    def _append(mut self, bytes: _RawBytes, count: Int):
        if count == 0:
            return
        var length = self.byte_length()
        if self._capacity == 0 and length == 0 and count < 16:
            if not __is_run_in_comptime_interpreter:
                self._become_short(_address_from[Byte](bytes), count)
                return
        if length + count > self.capacity():
            self._relocate(max(length + count, 2 * self.capacity()), bytes, count)
        else:
            _copy_bytes(self._address().unsafe_offset(length), _address_from[Byte](bytes), count)
            self._set_length(length + count)

    @always_inline
    def __iadd__(mut self, other: StringSpan):
        self._append(other._data, other._length)

    @always_inline
    def write_string(mut self, string: StringSpan):
        self._append(string._data, string._length)

    def write[*Ts: Writable](mut self, *args: *Ts):
        """Appends the text of each argument."""
        comptime for i in range(Ts.length):
            args[i].write_to(self)

    @deprecated("'String.write(value)' is now 'String(value)'")
    @staticmethod
    def write[*Ts: Writable](*args: *Ts) -> Self:
        # As variadic as the method above, which must not lose a call on an instance to this.
        return Self(*args)

    def __imul__(mut self, count: Int):
        var repeated = self * count
        self = repeated^

    def append(mut self, codepoint: Codepoint):
        """Adds a code point at the end."""
        var length = self.byte_length()
        self._make_room(length + codepoint.utf8_byte_length())
        _encode(Int(codepoint), self._address().unsafe_offset(length))
        self._set_length(length + codepoint.utf8_byte_length())

    def resize(mut self, *, unsafe_uninit_length: Int):
        """Shrinks, or grows with bytes that must be written before they are used."""
        _check(unsafe_uninit_length >= 0, "the length of a string cannot be negative")
        if unsafe_uninit_length > self.byte_length():
            self._make_room(unsafe_uninit_length)
        self._set_length(unsafe_uninit_length)

    def resize(mut self, length: Int, fill_byte: Byte = 0):
        """Shrinks to `length` bytes, or grows to it with an ASCII character."""
        var old = self.byte_length()
        _check(fill_byte < 0x80, "the fill byte must be ASCII")
        _check(
            length >= old or self.is_codepoint_boundary(length), "the length is inside a code point"
        )
        self.resize(unsafe_uninit_length=length)
        if length > old:
            _fill_bytes(self._address().unsafe_offset(old), fill_byte, length - old)

    @always_inline
    def unsafe_ptr(self) -> Pointer[Byte, origin_of(self)]:
        """Returns the address of the first byte. No zero need follow the last."""
        return self._address().unsafe_origin_cast[origin_of(self)]()

    def unsafe_ptr_mut(mut self) -> Pointer[Byte, origin_of(self)]:
        """Returns an address at which the bytes can be changed."""
        self.reserve(self.byte_length())
        return self._address().unsafe_origin_cast[origin_of(self)]()

    def unsafe_as_bytes_mut(mut self) -> Span[Byte, origin_of(self)]:
        """Returns bytes that can be changed, and that must stay valid UTF-8."""
        var length = self.byte_length()
        return {ptr=self.unsafe_ptr_mut(), length=length}

    def as_c_string_span(mut self) -> CStringSpan[ImmOrigin(origin_of(self))]:
        """Puts a zero after the text, and returns it as C reads it."""
        var length = self.byte_length()
        self.reserve(length + 1)
        self._address()[unsafe_offset=length] = 0
        return {unsafe_from_ptr=self.unsafe_ptr()}

    @deprecated("'as_c_string_slice' is now 'as_c_string_span'")
    @always_inline
    def as_c_string_slice(mut self) -> CStringSpan[ImmOrigin(origin_of(self))]:
        return self.as_c_string_span()

    @deprecated("'as_string_slice()' is now 'StringSpan(string)'")
    @always_inline
    def as_string_slice(self) -> StringSpan[origin_of(self)]:
        return self._view()

    # Subscripts repeat the checks of `StringSpan`, so that a failure names the user's line.

    @always_inline
    def __getitem__(self, *, byte: Int) -> Self._Part[origin_of(self)]:
        """Returns the code point that starts at an offset."""
        var text = self._interior()
        _check_index(byte, text._length)
        _check(not _is_continuation(text._byte(byte)), "the offset is inside a code point")
        return text._part(byte, byte + _sequence_length(text._byte(byte)))

    @always_inline
    def __getitem__(self, *, byte: ContiguousSlice) -> Self._Part[origin_of(self)]:
        var text = self._interior()
        var start, end = byte.indices(text._length)
        _check(text._are_boundaries(start, end), "a bound of the slice is inside a code point")
        return text._part(start, end)

    @always_inline
    def __getitem__(self, *, codepoint: Int) -> Self._Part[origin_of(self)]:
        var text = self._interior()
        _check_index(codepoint, text.count_codepoints())
        return text[byte=text._offset_of_codepoint(codepoint)]

    @always_inline
    def __getitem__(self, *, codepoint: ContiguousSlice) -> Self._Part[origin_of(self)]:
        return self._interior()[codepoint=codepoint]

    @always_inline
    def __getitem__(self, *, grapheme: Int) -> Self._Part[origin_of(self)]:
        _check_index(grapheme, self.count_graphemes())
        return self._interior()[grapheme = grapheme : grapheme + 1]

    @always_inline
    def __getitem__(self, *, grapheme: ContiguousSlice) -> Self._Part[origin_of(self)]:
        return self._interior()[grapheme=grapheme]

    # The rest is that of `StringSpan`.

    @always_inline
    def as_bytes(self) -> Span[Byte, origin_of(self)]:
        return self._view().as_bytes()

    @always_inline
    def count_codepoints(self) -> Int:
        return self._view().count_codepoints()

    @always_inline
    def count_graphemes(self) -> Int:
        return self._view().count_graphemes()

    @always_inline
    def bytes(self) -> _SpanIterator[Byte, origin_of(self)]:
        return self._view().bytes()

    @always_inline
    def codepoints(self) -> CodepointsIter[origin_of(self)]:
        return self._view().codepoints()

    @always_inline
    def codepoint_slices(self) -> CodepointSliceIter[origin_of(self)]:
        return self._view().codepoint_slices()

    @always_inline
    def graphemes(self) -> GraphemeIter[origin_of(self)]:
        return self._view().graphemes()

    @always_inline
    def __iter__(ref self) -> Self.IteratorType[origin_of(self)]:
        return self._view().graphemes()

    def __reversed__(ref self) -> Self.ReversedType[origin_of(self)]:
        return _backwards(self._view().graphemes())

    def graphemes_reversed(self) -> _ListDrain[StringSpan[origin_of(self)]]:
        return self._view().graphemes_reversed()

    def grapheme_indices(self) -> GraphemeIndicesIter[origin_of(self)]:
        return self._view().grapheme_indices()

    def split_at_grapheme(
        self, n: Int
    ) -> Tuple[StringSpan[origin_of(self)], StringSpan[origin_of(self)]]:
        return self._view().split_at_grapheme(n)

    def nth_grapheme(self, n: Int) -> Optional[StringSpan[origin_of(self)]]:
        return self._view().nth_grapheme(n)

    def codepoint_slices_reversed(self) -> _ListDrain[StringSpan[origin_of(self)]]:
        return _backwards(self._view().codepoint_slices())

    @always_inline
    def is_codepoint_boundary(self, index: Int) -> Bool:
        return self._view().is_codepoint_boundary(index)

    @always_inline
    def __contains__(self, substr: StringSpan) -> Bool:
        return self._view().__contains__(substr)

    @always_inline
    def find(self, substr: StringSpan, start: Int = 0) -> Int:
        return self._view().find(substr, start)

    @always_inline
    def rfind(self, substr: StringSpan, start: Int = 0) -> Int:
        return self._view().rfind(substr, start)

    def find(
        self, substr: StringSpan, start: Int = 0, *, __case_pattern__: NoneType
    ) -> Optional[Int]:
        return self._view().find(substr, start, __case_pattern__=None)

    def rfind(
        self, substr: StringSpan, start: Int = 0, *, __case_pattern__: NoneType
    ) -> Optional[Int]:
        return self._view().rfind(substr, start, __case_pattern__=None)

    @always_inline
    def count(self, substr: StringSpan) -> Int:
        return self._view().count(substr)

    @always_inline
    def startswith(self, prefix: StringSpan, start: Int = 0, end: Int = _TO_THE_END) -> Bool:
        return self._view().startswith(prefix, start, end)

    @always_inline
    def endswith(self, suffix: StringSpan, start: Int = 0, end: Int = _TO_THE_END) -> Bool:
        return self._view().endswith(suffix, start, end)

    @always_inline
    def removeprefix(self, prefix: StringSpan) -> Self._Part[origin_of(self)]:
        return self._interior().removeprefix(prefix)

    @always_inline
    def removesuffix(self, suffix: StringSpan) -> Self._Part[origin_of(self)]:
        return self._interior().removesuffix(suffix)

    @always_inline
    def strip(self) -> Self._Part[origin_of(self)]:
        return self._interior().strip()

    @always_inline
    def strip(self, chars: StringSpan) -> Self._Part[origin_of(self)]:
        return self._interior().strip(chars)

    @always_inline
    def lstrip(self) -> Self._Part[origin_of(self)]:
        return self._interior().lstrip()

    @always_inline
    def lstrip(self, chars: StringSpan) -> Self._Part[origin_of(self)]:
        return self._interior().lstrip(chars)

    @always_inline
    def rstrip(self) -> Self._Part[origin_of(self)]:
        return self._interior().rstrip()

    @always_inline
    def rstrip(self, chars: StringSpan) -> Self._Part[origin_of(self)]:
        return self._interior().rstrip(chars)

    @always_inline
    def split(self, sep: StringSpan, maxsplit: Int = -1) -> List[StringSpan[origin_of(self)]]:
        return self._view().split(sep, maxsplit)

    @always_inline
    def split(self, sep: NoneType = None, maxsplit: Int = -1) -> List[StringSpan[origin_of(self)]]:
        return self._view().split(None, maxsplit)

    @always_inline
    def splitlines(self, keepends: Bool = False) -> List[StringSpan[origin_of(self)]]:
        return self._view().splitlines(keepends)

    @always_inline
    def join[T: Writable, //](self, elements: Span[T, _]) -> String:
        return self._view().join(elements)

    @always_inline
    def replace(self, old: StringSpan, new: StringSpan) -> String:
        return self._view().replace(old, new)

    @always_inline
    def format[*Ts: Writable](self, *args: *Ts) raises -> String:
        return self._view().format(*args)

    @always_inline
    def lower(self) -> String:
        return self._view().lower()

    @always_inline
    def upper(self) -> String:
        return self._view().upper()

    @always_inline
    def islower(self) -> Bool:
        return self._view().islower()

    @always_inline
    def isupper(self) -> Bool:
        return self._view().isupper()

    @always_inline
    def isspace(self) -> Bool:
        return self._view().isspace()

    @always_inline
    def is_ascii_digit(self) -> Bool:
        return self._view().is_ascii_digit()

    @always_inline
    def is_ascii_whitespace(self) -> Bool:
        return self._view().is_ascii_whitespace()

    @always_inline
    def is_ascii_printable(self) -> Bool:
        return self._view().is_ascii_printable()

    @always_inline
    def ascii_rjust(self, width: Int, fillchar: StaticString = " ") -> String:
        return self._view().ascii_rjust(width, fillchar)

    @always_inline
    def ascii_ljust(self, width: Int, fillchar: StaticString = " ") -> String:
        return self._view().ascii_ljust(width, fillchar)

    @always_inline
    def ascii_center(self, width: Int, fillchar: StaticString = " ") -> String:
        return self._view().ascii_center(width, fillchar)

    @always_inline
    def __add__(self, other: StringSpan) -> String:
        return self._view().__add__(other)

    @always_inline
    def __radd__(self, other: StringSpan) -> String:
        return self._view().__radd__(other)

    @always_inline
    def __mul__(self, count: Int) -> String:
        return self._view().__mul__(count)

    @always_inline
    def __fspath__(self) -> String:
        return self

    @always_inline
    def __int__(self) raises -> Int:
        return self._view().__int__()

    @always_inline
    def __float__(self) raises -> Float64:
        return self._view().__float__()

    @always_inline
    def __eq__(self, other: Self) -> Bool:
        return self._view()._equals(other._view())

    @always_inline
    def __eq__(self, other: StringSpan) -> Bool:
        return self._view()._equals(other)

    @always_inline
    def __ne__(self, other: Self) -> Bool:
        return not self._view()._equals(other._view())

    @always_inline
    def __ne__(self, other: StringSpan) -> Bool:
        return not self._view()._equals(other)

    @always_inline
    def __lt__(self, rhs: Self) -> Bool:
        return self._view()._precedes(rhs._view())

    @always_inline
    def __lt__(self, rhs: StringSpan) -> Bool:
        return self._view()._precedes(rhs)

    @always_inline
    def __le__(self, rhs: StringSpan) -> Bool:
        return not rhs._precedes(self._view())

    @always_inline
    def __gt__(self, rhs: StringSpan) -> Bool:
        return rhs._precedes(self._view())

    @always_inline
    def __ge__(self, rhs: StringSpan) -> Bool:
        return not self._view()._precedes(rhs)

    @always_inline
    def __hash__(self, mut hasher: Some[Hasher]):
        self._view().__hash__(hasher)

    @always_inline
    def write_to(self, mut writer: Some[Writer]):
        writer.write_string(self._view())

    @always_inline
    def write_repr_to(self, mut writer: Some[Writer]):
        self._view().write_repr_to(writer)

    @deprecated("'as_bytes_mut' is now 'unsafe_as_bytes_mut'")
    @always_inline
    def as_bytes_mut(mut self) -> Span[Byte, origin_of(self)]:
        return self.unsafe_as_bytes_mut()

    @deprecated("'isdigit' is now 'is_ascii_digit'")
    @always_inline
    def isdigit(self) -> Bool:
        return self.is_ascii_digit()

    @deprecated("'rjust' is now 'ascii_rjust'")
    @always_inline
    def rjust(self, width: Int, fillchar: StaticString = " ") -> String:
        return self.ascii_rjust(width, fillchar)

    @deprecated("'ljust' is now 'ascii_ljust'")
    @always_inline
    def ljust(self, width: Int, fillchar: StaticString = " ") -> String:
        return self.ascii_ljust(width, fillchar)

    @deprecated("'center' is now 'ascii_center'")
    @always_inline
    def center(self, width: Int, fillchar: StaticString = " ") -> String:
        return self.ascii_center(width, fillchar)

    @deprecated("'String(bytes=)' is now 'String(unsafe_from_utf8=)'")
    def __init__(out self, *, bytes: Span[Byte, _]):
        self = Self(unsafe_from_utf8=bytes)
