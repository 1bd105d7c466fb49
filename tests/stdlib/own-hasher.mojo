# RUN: %fervor -Werror %s
from std.collections import Set
from std.hash import Hasher
from std.memory import ArcPointer
from std.testing import assert_equal, assert_false, assert_true


struct Counting(Hasher):
    """Gives many keys the same hash."""

    var total: UInt64

    def __init__(out self):
        self.total = 0

    def _update_with_bytes(mut self, data: Span[Byte, _]):
        self.total += UInt64(len(data))

    def _update_with_simd(mut self, value: SIMD):
        self.total += 1

    def finish(var self) -> UInt64:
        return self.total


@fieldwise_init
struct Key(Equatable, Hashable, Movable):
    var number: Int
    var comparisons: ArcPointer[Int]

    def __eq__(self, other: Self) -> Bool:
        self.comparisons[] += 1
        return self.number == other.number

    def __hash__(self, mut hasher: Some[Hasher]):
        self.number.__hash__(hasher)


struct Identity(Hasher):
    """Leaves the top half of a small number's hash zero, as a hash of 32 bits does."""

    var last: UInt64

    def __init__(out self):
        self.last = 0

    def _update_with_bytes(mut self, data: Span[Byte, _]):
        pass

    def _update_with_simd(mut self, value: SIMD):
        self.last = value[0].cast[DType.uint64]()

    def finish(var self) -> UInt64:
        return self.last


def check_narrow_hashes_do_not_collide() raises:
    var comparisons = ArcPointer(0)
    var keys = Set[Key, Identity]()
    for number in range(1000):
        keys.add(Key(number, comparisons))
    assert_true(comparisons[] < 1000)
    assert_equal(keys.pop().number, 999)
    keys.remove(Key(7, comparisons))
    for number in range(1000):
        assert_equal(Key(number, comparisons) in keys, number != 7 and number != 999)


def main() raises:
    check_narrow_hashes_do_not_collide()

    var lengths: Dict[String, Int, Counting] = {"one": 1, "two": 2, "three": 3}
    assert_equal(lengths["two"], 2)
    assert_false("six" in lengths)
    assert_equal(lengths._code("one"), lengths._code("six"))

    var numbers = Set[Int, Counting]()
    for number in range(100):
        numbers.add(number)
    assert_equal(len(numbers), 100)
    assert_true(99 in numbers)
