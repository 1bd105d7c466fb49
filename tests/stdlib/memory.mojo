# RUN: %fervor -Werror %s

from std.memory import Allocation, ArcPointer, Layout, MaybeUninit, OwnedPointer, dealloc
from std.testing import TestSuite, assert_equal, assert_true
from std.utils import Variant


@fieldwise_init
struct Counted(Copyable):
    var deaths: ArcPointer[Int]

    def __deinit__(deinit self):
        self.deaths[] += 1


def test_shared_value_dies_with_its_last_owner() raises:
    var deaths = ArcPointer(0)
    var first = ArcPointer(Counted(deaths))
    var second = first
    assert_equal(first.count(), 2)
    assert_true(first is second)
    assert_equal(deaths[], 0)
    assert_equal(second.count(), 1)
    assert_equal(deaths[], 1)


def deaths_seen_by_list(var *values: Counted) -> Int:
    return values[0].deaths[]


def deaths_seen_by_loop(var *values: Counted) -> Int:
    var seen = 0
    for value in values:
        seen += value.deaths[]
    return seen


def deaths_seen_by_pack[*Ts: Movable & Deinitable](var *values: *Ts) -> Int:
    return rebind[Counted](values[0]).deaths[]


def test_owned_variadics_outlive_references_to_their_elements() raises:
    var deaths = ArcPointer(0)
    assert_equal(deaths_seen_by_list(Counted(deaths)), 0)
    assert_equal(deaths_seen_by_loop(Counted(deaths)), 1)
    assert_equal(deaths_seen_by_pack(Counted(deaths)), 2)
    assert_equal(deaths[], 3)


def test_moving_elements_destroys_each_once() raises:
    var deaths = ArcPointer(0)
    var one = [Counted(deaths)]
    var all = one.repeat[2]().concat([Counted(deaths)].repeat[1]())
    assert_equal(len(all), 3)
    assert_equal(deaths[], 5)
    var pair = (Counted(deaths), String("kept"))
    pair.first_of[String]() += "!"
    assert_equal(pair[1], "kept!")
    var visited = 0

    def visit[idx: Int](var element: pair.Ts[idx]) {mut visited}:
        comptime assert conforms_to(pair.Ts[idx], Deinitable)
        visited += idx + 1

    pair^.consume_elements(visit)
    assert_equal((visited, deaths[]), (3, 6))


def test_owners_give_up_their_values() raises:
    assert_equal(OwnedPointer(String("a")).into_inner(), "a")
    var either = Variant[Int, String](1)
    assert_equal(either.replace[String, Int]("b"), 1)
    assert_equal(either^.unwrap[String](), "b")


def test_aligned_allocation() raises:
    var block = alloc(Layout[MaybeUninit[Int], alignment=.of_bytes[4096]()](count=3))
    var address = Int(block.unsafe_ptr())
    var text = String(block.unsafe_span().unsafe_init_with(lambda (i: Int) -> Int: i * i))
    dealloc(block^)
    assert_equal(address % 4096, 0)
    assert_equal(text, "[0, 1, 4]")


def test_leaked_memory_can_be_taken_back() raises:
    var layout = Layout[Int](length=3)
    var address = alloc(layout).unsafe_leak()
    var memory = Allocation(unsafe_owned_ptr=address, layout=layout)
    var length = memory.layout().length()
    dealloc(memory^)
    assert_equal(length, 3)


def shifted(*, target: Int, source: Int) -> String:
    var words: List[String] = ["a" * 30, "b", "c", "d"]
    var span = Span(words)
    span[target : target + 3].copy_from(span[source : source + 3])
    return "".join([word[byte=0] for word in words])


def test_copy_from_an_overlapping_span() raises:
    assert_equal(shifted(target=1, source=0), "aabc")
    assert_equal(shifted(target=0, source=1), "bcdd")
    assert_equal(shifted(target=0, source=0), "abcd")
    assert_equal(comptime (shifted(target=1, source=0)), "aabc")


def main() raises:
    TestSuite.discover_tests[__functions_in_module()]().run()
