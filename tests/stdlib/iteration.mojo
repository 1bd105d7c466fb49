# RUN: %fervor -Werror %s

from std.algorithm import tile, unswitch
from std.iter import chain, empty, once, peekable
from std.itertools import drop_while, take_while
from std.testing import TestSuite, assert_equal, assert_false, assert_true


def test_text_is_iterated_by_grapheme() raises:
    var text = String("ae\u0301🇳🇴")
    assert_equal([part.byte_length() for part in text], [1, 3, 8])
    assert_equal("".join([part for part in reversed(text)]), "🇳🇴e\u0301a")
    assert_equal(text[grapheme=1], "e\u0301")
    assert_equal(text[grapheme=1:], "e\u0301🇳🇴")
    assert_equal([i for i, _ in enumerate(text)], [0, 1, 2])


def test_indic_conjuncts_are_one_grapheme() raises:
    assert_equal([part.count_codepoints() for part in "स्त्री का"], [6, 1, 2])
    assert_equal("क्\u200dष".count_graphemes(), 1)
    assert_equal("क्\u200cष".count_graphemes(), 2)
    assert_equal("a\u094dष".count_graphemes(), 2)
    assert_equal("க்க".count_graphemes(), 2)


def test_optional() raises:
    var some = Optional(2)
    assert_equal([value for value in some], [2])
    assert_equal(some.map(lambda (var n: Int) -> String: "x" * n).value(), "xx")
    assert_false(some.and_then(lambda (var n: Int) -> Optional[Int]: None))


def test_dict_hands_out_its_entries() raises:
    var table = Dict[String, Int].fromkeys([String("a"), "b"], 1)
    assert_equal(table.insert("a", 2).value().value, 1)
    assert_false(table.insert("c", 3))
    assert_equal([String(item.key, item.value) for item in table.take_items()], ["a2", "b1", "c3"])
    assert_equal(len(table), 0)


def test_float_ranges_do_not_drift() raises:
    var steps = range(0.0, 1.0, 0.1)
    assert_equal(len(List(steps)), 10)
    assert_equal(List(reversed(steps))[0], 0.9)
    assert_equal(List(range(4, 0, -2)), [4, 2])


def test_partition_and_search() raises:
    var values = [i * 37 % 101 for i in range(101)]
    partition(values, 10)
    assert_true(all([value < 10 for value in values[:10]]))
    sort(values)
    assert_equal(Span(values).binary_search_by(lambda (value: Int) -> Int: value - 64), 64)
    assert_false(values.try_index(101))
    assert_equal(Pointer(to=values[7]) - values.unsafe_ptr(), 7)


def test_lists_grow_from_arrays_and_vectors() raises:
    var values: List[Int32] = [1]
    var more = [Int32(2), 3]
    values.extend(more)
    values.extend([4])
    values.extend(SIMD[.int32, 2](5, 6))
    assert_equal(String(values), "[1, 2, 3, 4, 5, 6]")


def test_chain_and_peek() raises:
    var more = [7, 8]
    assert_equal([value for value in chain(range(2), more)], [0, 1, 7, 8])
    var rest = peekable(more)
    assert_equal(rest.peek().value()[], 7)
    assert_equal(next(rest) + next(rest), 15)
    assert_false(rest.peek())


def test_sorting_a_single_run_takes_linear_time() raises:
    var comparisons = 0

    def less(a: Int, b: Int) {mut comparisons} -> Bool:
        comparisons += 1
        return a < b

    var values = List(range(999, -1, -1))
    sort(values, less)
    sort(values, less)
    assert_equal(values, List(range(1000)))
    assert_true(comparisons < 2000)


def test_searching_text_at_compile_time() raises:
    assert_equal(comptime (("ab" * 40 + "abc").find("bc")), 81)


def test_tile_and_unswitch() raises:
    var log = String()

    def visit[width: Int](start: Int) {mut log}:
        log.write(start, "+", width, " ")

    def branch[switch: Bool]() {mut log}:
        log.write(switch)

    tile[[4, 1]](1, 11, visit)
    unswitch(log.byte_length() > 0, branch)
    assert_equal(log, "1+4 5+4 9+1 10+1 True")


def is_short(word: String) -> Bool:
    return word.byte_length() < 2


def test_take_while_and_drop_while() raises:
    var words: List[String] = ["a", "b", "cc", "d"]
    assert_equal("".join([word for word in take_while[is_short](words)]), "ab")
    assert_equal("".join([word for word in drop_while[is_short](words)]), "ccd")
    var head = take_while[is_short](words)
    assert_equal(head.bounds()[1].value(), 4)
    assert_equal([n for n in drop_while[lambda (n: Int) -> Bool: n < 9](range(3))], [])


def test_once_and_empty() raises:
    assert_equal([n for n in chain(once(7), range(2))], [7, 0, 1])
    assert_equal([word for word in empty[String]()], [])


def test_dict_hash_ignores_order() raises:
    var first = {"a": 1, "b": 2}
    var second = {"b": 2, "a": 1}
    var swapped = {"a": 2, "b": 1}
    assert_equal(hash(first), hash(second))
    assert_true(hash(first) != hash(swapped))


def test_reversed_range_holds_the_same_values() raises:
    var bytes = reversed(range(UInt8(5)))
    assert_equal([i for i in range(256) if UInt8(i) in bytes], [0, 1, 2, 3, 4])
    var strided = reversed(range(UInt8(10), UInt8(255), UInt8(100)))
    assert_equal([i for i in range(256) if UInt8(i) in strided], [10, 110, 210])
    var widest = reversed(range(Int8.MAX, Int8.MIN, Int8.MIN))
    assert_equal([i for i in range(-128, 128) if Int8(i) in widest], [-1, 127])
    var single = range(Int8(120), Int8.MAX, Int8(100))
    assert_equal([i for i in range(-128, 128) if Int8(i) in single], [120])


def test_adapters_take_chains_triples_and_reversed_text() raises:
    var numbers: List[Int] = [1, 2]
    assert_equal(List(chain(numbers, range(3, 5))), [1, 2, 3, 4])
    assert_equal(List(chain(chain(range(1), range(2)), range(3))), [0, 0, 1, 0, 1, 2])
    var triples = zip(numbers, range(10, 20), range(100, 200))
    assert_equal([i + t[0] + t[1] + t[2] for i, t in enumerate(triples)], [111, 115])
    var text = String("aéc")
    assert_equal("".join([String(i, part) for i, part in enumerate(reversed(text))]), "0c1é2a")


def main() raises:
    TestSuite.discover_tests[__functions_in_module()]().run()
