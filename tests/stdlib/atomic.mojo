# RUN: %fervor -Werror %s

from std.atomic import Atomic, Ordering, fence
from std.ffi import external_call
from std.memory import ArcPointer
from std.testing import TestSuite, assert_equal, assert_false, assert_true

comptime Shared = ArcPointer[Int]


def test_operations() raises:
    var value = Atomic[Int32](5)
    assert_equal(value.fetch_sub[ordering=Ordering.RELAXED](2), 5)
    value += 1
    value.max(9)
    value.min(7)
    var expected: Int32 = 0
    assert_false(value.compare_exchange(expected, 1))
    assert_equal(expected, 7)
    assert_true(value.compare_exchange(expected, 1))
    fence()
    assert_equal(value.load(), 1)


def exercise[dtype: DType]() -> Scalar[dtype]:
    var value = Atomic[Scalar[dtype]](5)
    var sum = value.fetch_add[ordering=Ordering.RELEASE](4)
    sum += value.fetch_sub[ordering=Ordering.ACQUIRE](2)
    value.max(8)
    value.min(20)
    var expected = Scalar[dtype](1)
    for _ in range(2):
        if value.compare_exchange[failure_ordering=Ordering.RELEASE](expected, 30):
            sum += 50
    fence[Ordering.RELAXED]()
    fence[Ordering.ACQUIRE]()
    value.store[ordering=Ordering.ACQUIRE](value.load[ordering=Ordering.RELEASE]() + 1)
    return sum + expected + value.load[ordering=Ordering.NOT_ATOMIC]()


def test_each_width_at_both_times() raises:
    comptime for dtype in [DType.int8, DType.uint16, DType.float32, DType.float16, DType.int128]:
        comptime early = exercise[dtype]()
        assert_equal(early, 103)
        assert_equal(exercise[dtype](), 103)


def test_values_that_are_not_numbers() raises:
    var flag = Atomic[Bool](False)
    var expected = False
    assert_true(flag.compare_exchange(expected, True))
    assert_true(flag.load())
    var signed = Atomic[Int8](-1)
    signed.max(1)
    assert_equal(signed.load(), 1)
    var unsigned = Atomic[UInt8](255)
    unsigned.max(1)
    assert_equal(unsigned.load(), 255)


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
