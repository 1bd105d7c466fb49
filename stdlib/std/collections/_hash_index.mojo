"""The part of a dictionary that does not depend on its types."""

from std.builtin._checks import _abort
from std.memory._elements import _allocate, _fill_bytes
from std.memory.pointer import _Address

comptime _ENTRY_BITS = 32
comptime _ENTRY_MASK: UInt64 = (1 << _ENTRY_BITS) - 1


struct _HashIndex(TrivialRegisterPassable):
    """Finds entries by their hash, with linear probing.

    A slot is zero if free. Otherwise it holds the top half of a hash, above one more than the
    number of an entry.
    """

    var _slots: _Address[UInt64]
    var _mask: Int

    @always_inline
    def __init__(out self):
        self._slots = _Address[UInt64].unsafe_dangling()
        self._mask = 0

    @inline(.never)
    def __init__(out self, *, capacity: Int):
        """Makes an index for a power of two of entries, which leave it half empty."""
        if capacity >= 1 << _ENTRY_BITS:
            _abort("", "a dictionary cannot hold more than 2 ** 31 entries")
        self._slots = _allocate[UInt64](2 * capacity)
        self._mask = 2 * capacity - 1
        self.clear()

    @always_inline
    def clear(self):
        _fill_bytes(self._slots, 0, 8 * (self._mask + 1))

    @always_inline
    def free(self):
        self._slots.unsafe_free()

    @always_inline
    def home(self, code: UInt64) -> Int:
        return Int(code >> _ENTRY_BITS) & self._mask

    @always_inline
    def after(self, position: Int) -> Int:
        return (position + 1) & self._mask

    @always_inline
    def is_used(self, position: Int) -> Bool:
        return self._slots[unsafe_offset=position] != 0

    @always_inline
    def may_match(self, position: Int, code: UInt64) -> Bool:
        return (self._slots[unsafe_offset=position] ^ code) >> _ENTRY_BITS == 0

    @always_inline
    def entry(self, position: Int) -> Int:
        return Int(self._slots[unsafe_offset=position] & _ENTRY_MASK) - 1

    def add(self, code: UInt64, entry: Int):
        var position = self.home(code)
        while self.is_used(position):
            position = self.after(position)
        self._slots[unsafe_offset=position] = (code & ~_ENTRY_MASK) | UInt64(entry + 1)

    def position_of(self, code: UInt64, entry: Int) -> Int:
        var position = self.home(code)
        while self.entry(position) != entry:
            position = self.after(position)
        return position

    @inline(.never)
    def remove(self, var gap: Int):
        """Frees a slot, and moves later ones back, so that no search stops short at it."""
        var position = self.after(gap)
        while self.is_used(position):
            var slot = self._slots[unsafe_offset=position]
            if (position - self.home(slot)) & self._mask >= (position - gap) & self._mask:
                self._slots[unsafe_offset=gap] = slot
                gap = position
            position = self.after(position)
        self._slots[unsafe_offset=gap] = 0
