# RUN: %fervor -Werror %s

from std.collections import BitSet, Counter, Deque, LinkedList
from std.random import random_ui64, seed
from std.testing import TestSuite, assert_equal, assert_false, assert_raises, assert_true
from std.utils import Index, IndexList, StaticTuple


def test_deque_and_linked_list_agree_with_list() raises:
    seed(1)
    var model = List[String]()
    var deque = Deque[String]()
    var linked = LinkedList[String]()
    for step in range(600):
        var text = String(step, " is long enough to live on the heap")
        var index = Int(random_ui64(0, UInt64(len(model))))
        match Int(random_ui64(0, 6)) if model else 0:
        case 0 | 1:
            model.append(text)
            deque.append(text)
            linked.append(text)
        case 2:
            model.insert(0, text)
            deque.appendleft(text)
            linked.prepend(text)
        case 3:
            model.insert(index, text)
            deque.insert(index, text)
            linked.insert(index, text)
        case 4:
            assert_equal(deque.popleft(), model.pop(0))
            _ = linked.pop(0)
        case 5:
            deque.remove(linked.pop(index // 2))
            _ = model.pop(index // 2)
        case _:
            model.reverse()
            deque.reverse()
            linked.reverse()
        assert_true(List(deque) == model and List(linked) == model)
    model.reverse()
    assert_true(List(reversed(deque)) == model and List(reversed(linked)) == model)
    assert_true(deque.copy() == deque and linked.copy() == linked)


def test_deque_limits() raises:
    var last = Deque[Int](elements=[1, 2, 3, 4], maxlen=3)
    last.rotate(-1)
    assert_equal(String(last), "[3, 4, 2]")
    last.appendleft(9)
    assert_equal(last, Deque[Int](9, 3, 4))
    with assert_raises(contains="maximum length"):
        last.insert(0, 1)
    last.clear()
    with assert_raises(contains="empty"):
        _ = last.pop()
    var pair: LinkedList[Int] = [1, 2]
    assert_false(pair.maybe_pop(2))


def test_counter() raises:
    var seen = Counter[String]("a", "b", "b", "c")
    assert_equal(seen["b"] + seen["z"], 2)
    assert_equal([top.value for top in seen.most_common(2)], ["b", "a"])
    assert_equal((seen - Counter[String]("a", "a", "b")).elements(), ["b", "c"])
    assert_equal((seen + seen).total(), 8)
    assert_equal(Counter("aaab".bytes())[97], 3)
    assert_true(seen & seen == seen | seen)


def test_bit_set() raises:
    var bits = BitSet[70]()
    bits.set(3)
    bits.toggle(69)
    assert_equal(String(bits), "{3, 69}")
    var others = bits.copy()
    others.toggle_all()
    assert_equal(len(others), 68)
    assert_equal(len(bits.union(others)), 70)
    assert_false(bits.intersection(others))


def test_small_tuples() raises:
    var values = StaticTuple[Int, 3](1, 2, 3)
    values[1] = 5
    assert_equal(values[0] + values[1] + values[2], 9)
    var shape: IndexList[2] = (2, 3)
    assert_equal(String(shape * Index(4, 5)), "(8, 15)")
    assert_equal(shape.flattened_length(), 6)


def keys_seen_while_removing(key: Int, *, backwards: Bool) -> String:
    var names = {1: "a", 2: "b", 3: "c"}
    var seen = String()
    if backwards:
        for each in reversed(names):
            seen.write(each)
            _ = names.pop(key, "")
    else:
        for each in names:
            seen.write(each)
            _ = names.pop(key, "")
    return seen


def test_iteration_skips_keys_removed_meanwhile() raises:
    assert_equal(keys_seen_while_removing(3, backwards=False), "12")
    assert_equal(keys_seen_while_removing(2, backwards=False), "13")
    assert_equal(keys_seen_while_removing(1, backwards=True), "32")
    assert_equal(comptime (keys_seen_while_removing(3, backwards=False)), "12")


def test_repr_shows_the_repr_of_each_element() raises:
    assert_equal(repr(Deque[String]("a, b", "")), "Deque(['a, b', ''])")
    assert_equal(repr(LinkedList[String]("a, b", "")), "LinkedList(['a, b', ''])")
    assert_equal(repr(Counter[String]("a", "a")), "Counter({'a': Int(2)})")
    assert_equal(repr({"a": 2}), "Dict({'a': Int(2)})")


def main() raises:
    TestSuite.discover_tests[__functions_in_module()]().run()
