# RUN: %fervor -Werror %s

from std.atomic import Atomic, Ordering, fence
from std.ffi import external_call
from std.memory import ArcPointer
from std.testing import TestSuite, assert_equal, assert_false, assert_true

comptime Shared = ArcPointer[Int]


def test_operations() raises:
    var value = Atomic[Int32](5)
    assert_equal(value.fetch_sub[ordering = Ordering.RELAXED](2), 5)
    value += 1
    value.max(9)
    value.min(7)
    var expected: Int32 = 0
    assert_false(value.compare_exchange(expected, 1))
    assert_equal(expected, 7)
    assert_true(value.compare_exchange(expected, 1))
    fence()
    assert_equal(value.load(), 1)


def count_up(total: Pointer[Shared, MutUntrackedOrigin]) abi("C") -> Int:
    for _ in range(50_000):
        var owner = total[]
        _ = Atomic[Int].fetch_add(owner.ptr(), 1)
    return 0


def test_threads_lose_no_update() raises:
    var total = Shared(0)
    var threads = [0, 0, 0]
    for ref thread in threads:
        var status = external_call["pthread_create", Int32](
            Pointer(to=thread), 0, count_up, Pointer(to=total)
        )
        assert_equal(status, 0)
    for thread in threads:
        _ = external_call["pthread_join", Int32](thread, 0)
    assert_equal(total[], 150_000)
    assert_equal(total.count(), 1)


def main() raises:
    TestSuite.discover_tests[__functions_in_module()]().run()
