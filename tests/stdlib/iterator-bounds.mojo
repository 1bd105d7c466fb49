# RUN: %fervor -Werror %s

from std.collections import LinkedList
from std.iter import chain, peekable
from std.itertools import count, cycle, drop, repeat, take
from std.testing import TestSuite, assert_equal


@fieldwise_init
struct Silent(Iterator):
    comptime Element = Int

    def __next__(mut self) raises StopIteration -> Int:
        raise StopIteration()


def bounds_of(iterator: Some[Iterator]) -> String:
    var lower, upper = iterator.bounds()
    return String(lower, "..", String(upper.value()) if upper else String())


def test_bounds_of_containers() raises:
    var xs: List[Int] = [1, 2, 3]
    var rest = iter(xs)
    _ = next(rest)
    assert_equal(bounds_of(rest), "2..2")
    assert_equal(bounds_of(range(0, 10, 3)), "4..4")
    var linked: LinkedList[Int] = [1, 2]
    assert_equal(bounds_of(iter(linked)), "2..2")
    assert_equal(bounds_of(Silent()), "0..")


def test_bounds_of_adapters() raises:
    var xs: List[Int] = [1, 2, 3]
    var endless = String(Int.MAX, "..")
    assert_equal(bounds_of(enumerate(xs)), "3..3")
    assert_equal(bounds_of(zip(count(), xs)), "3..3")
    assert_equal(bounds_of(zip(xs, range(9), range(2))), "2..2")
    assert_equal(bounds_of(chain(range(2), range(3))), "5..5")
    assert_equal(bounds_of(chain(range(2), count())), endless)
    assert_equal(bounds_of(cycle(xs)), endless)
    assert_equal(bounds_of(cycle(range(0))), "0..0")
    assert_equal(bounds_of(repeat(1, times=-1)), "0..0")
    assert_equal(bounds_of(take(count(), 4)), "4..4")
    assert_equal(bounds_of(drop(xs, 1)), "2..2")
    assert_equal(bounds_of(drop(xs, 5)), "0..0")
    var ahead = peekable(xs)
    _ = ahead.peek()
    assert_equal(bounds_of(ahead), "3..3")


def test_reversed_dict_skips_removed_entries() raises:
    var squares = {n: n * n for n in range(6)}
    for key in [0, 3, 5]:
        _ = squares.pop(key)
    assert_equal([key for key in reversed(squares)], [4, 2, 1])
    assert_equal([entry.key for entry in reversed(squares.items())], [4, 2, 1])
    for ref value in reversed(squares.values()):
        value += 1
    assert_equal([value for value in reversed(reversed(squares.values()))], [2, 5, 17])
    assert_equal(len(reversed(Dict[Int, Int]())), 0)


def main() raises:
    TestSuite.discover_tests[__functions_in_module()]().run()
