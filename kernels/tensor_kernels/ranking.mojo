"""Stable sorts of unsigned keys. This is compiled ahead, in `precompiled/`."""

from std.algorithm import parallelize
from std.math import iota
from std.sys import simd_width_of, size_of
from .launch import Address, Launch
from .matmul.view import Extent
from .room import Room, clear, copy, threads_for

comptime _COUNTED = 128
"""Up to this many keys are sorted by counting those before each, and more by their bytes."""
comptime _INSERTED = 48
"""Up to this many of the least keys are kept in order as they are found."""
comptime _SKIPPED = 16
"""The keys that are compared with a bound at once."""


struct _Entries[dtype: DType](TrivialRegisterPassable):
    var keys: Address[Self.dtype]
    var places: Address[DType.int64]

    @always_inline
    def __init__(out self, mut room: Room, capacity: Int):
        self.keys = room.take[Self.dtype](capacity)
        self.places = room.take[DType.int64](capacity)

    @always_inline
    def set(self, index: Int, key: Scalar[Self.dtype], place: Int64):
        self.keys[unsafe_offset=index] = key
        self.places[unsafe_offset=index] = place

    @always_inline
    def insert(self, var index: Int, key: Scalar[Self.dtype], place: Int64):
        """Adds to the sorted entries before `index`."""
        while index > 0 and self.keys[unsafe_offset=index - 1] > key:
            index -= 1
            self.set(index + 1, self.keys[unsafe_offset=index], self.places[unsafe_offset=index])
        self.set(index, key, place)

    @always_inline
    def sort_by_counting(self, count: Int, target: Self):
        """It compares every pair, but in vectors and with no branch to mispredict."""
        comptime lanes = simd_width_of[Self.dtype]()
        comptime Ranks = SIMD[Self.dtype, lanes]
        for first in range(0, count, lanes):
            var keys = self.keys.unsafe_load[lanes](first)
            var end = min(first + lanes, count)
            var ranks = Ranks(Scalar[Self.dtype](first))
            for i in range(first):
                ranks -= keys.lt(self.keys[unsafe_offset=i]).cast[Self.dtype]()
            for i in range(first, end):
                var key = self.keys[unsafe_offset=i]
                var is_earlier = iota[Self.dtype, lanes]().gt(Scalar[Self.dtype](i - first))
                ranks += (keys.gt(key) | (keys.eq(key) & is_earlier)).cast[Self.dtype]()
            for i in range(end, count):
                ranks += keys.gt(self.keys[unsafe_offset=i]).cast[Self.dtype]()
            for i in range(first, end):
                var rank = Int(ranks[i - first])
                target.set(rank, self.keys[unsafe_offset=i], self.places[unsafe_offset=i])


struct _Sorter[dtype: DType]:
    var entries: _Entries[Self.dtype]
    var _spare: _Entries[Self.dtype]
    var _counts: Address[DType.int]

    @always_inline
    def __init__(out self, mut room: Room, capacity: Int):
        self.entries = _Entries[Self.dtype](room, capacity)
        self._spare = _Entries[Self.dtype](room, capacity)
        self._counts = room.take[DType.int](256 * size_of[Self.dtype]())

    @no_inline
    def sort(mut self, count: Int):
        comptime digits = size_of[Self.dtype]()
        var source, target = self.entries, self._spare
        if count <= _COUNTED:
            source.sort_by_counting(count, target)
            self.entries, self._spare = target, source
            return
        var counts = self._counts
        clear(counts, 256 * digits)
        for i in range(count):
            var key = Int(source.keys[unsafe_offset=i])
            comptime for digit in range(digits):
                counts[unsafe_offset=256 * digit + (key >> (8 * digit) & 255)] += 1
        for digit in range(digits):
            var starts = counts.unsafe_offset(256 * digit)
            if starts[unsafe_offset=Int(source.keys[]) >> (8 * digit) & 255] == count:
                continue
            var total = 0
            for byte in range(256):
                var own = starts[unsafe_offset=byte]
                starts[unsafe_offset=byte] = total
                total += own
            for i in range(count):
                var key = source.keys[unsafe_offset=i]
                var start = starts.unsafe_offset(Int(key) >> (8 * digit) & 255)
                var index = start[]
                start[] = index + 1
                target.set(index, key, source.places[unsafe_offset=i])
            swap(source, target)
        self.entries, self._spare = source, target

    @always_inline
    def select(mut self, keys: Address[Self.dtype], size: Int, wanted: Int, capacity: Int):
        """Leaves the least keys first. Only one that beats those so far becomes an entry."""
        var count = wanted if wanted <= _INSERTED and capacity < size else capacity
        for i in range(count):
            self.entries.set(i, keys[unsafe_offset=i], Int64(i))
        self.sort(count)
        var first = count
        count = wanted
        var bound = self.entries.keys[unsafe_offset=wanted - 1]
        for start in range(first, size, _SKIPPED):
            var is_whole = start + _SKIPPED <= size
            if is_whole and not keys.unsafe_load[_SKIPPED](start).lt(bound).reduce_or():
                continue
            for i in range(start, min(start + _SKIPPED, size)):
                var key = keys[unsafe_offset=i]
                if key >= bound:
                    continue
                if wanted <= _INSERTED:
                    self.entries.insert(wanted - 1, key, Int64(i))
                else:
                    self.entries.set(count, key, Int64(i))
                    count += 1
                    if count < capacity:
                        continue
                    self.sort(count)
                    count = wanted
                bound = self.entries.keys[unsafe_offset=wanted - 1]
        if count > wanted:
            self.sort(count)


def rank[
    dtype: DType, //
](
    launch: Launch,
    keys: Address[dtype],
    rows: Int,
    size: Int,
    places: Address[DType.int64],
    wanted: Int,
):
    if rows == 0 or wanted == 0:
        return
    var capacity = size if size <= min(16 * wanted, _COUNTED) else min(size, 3 * wanted)
    var threads = threads_for(rows * (size + 32 * capacity))
    var tasks = min(4 * threads, rows)

    def run(task: Int) {imm}:
        var room = Room(launch)
        _ = _Sorter[dtype](room, capacity)
        if not room.allocate():
            return
        var sorter = _Sorter[dtype](room, capacity)
        var own = Extent(0, rows).share(task, tasks, 1)
        for row in range(own.start, own.end()):
            sorter.select(keys.unsafe_offset(row * size), size, wanted, capacity)
            copy(places.unsafe_offset(row * wanted), sorter.entries.places, wanted)

    parallelize(run, tasks, threads)
