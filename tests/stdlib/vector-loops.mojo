# RUN: %fervor -Werror %s
# RUN: %fervor -Werror -O0 %s

from std import algorithm
from std.algorithm import cumsum, map_reduce, mean, reduce_boolean, variance, vectorize
from std.math import gcd, iota, lcm
from std.math.polynomial import polynomial_evaluate
from std.math.uutils import ualign_up, udivmod
from std.sys import compressed_store, expect, gather, masked_load, masked_store, scatter
from std.sys import strided_load, strided_store
from std.testing import TestSuite, assert_equal, assert_false, assert_true

comptime Lanes = SIMD[DType.int32, 4]
comptime Mask = SIMD[DType.bool, 4]


def masked_traffic() -> List[Int32]:
    var data = [Int32(i) for i in range(12)]
    var mask = Mask(True, False, True, False)
    masked_store(masked_load(data.unsafe_ptr(), mask, Lanes(-1)) + 100, data.unsafe_ptr(), ~mask)
    compressed_store(Lanes(20, 21, 22, 23), data[4:].unsafe_ptr(), mask)
    strided_store(strided_load[4](data.unsafe_ptr(), 2) + 1, data[6:].unsafe_ptr(), 2, mask)
    return data^


def test_masked_memory() raises:
    var expected: List[Int32] = [0, 99, 2, 99, 20, 22, 1, 7, 8, 9, 21, 11]
    assert_equal(masked_traffic(), expected)
    comptime folded = masked_traffic()
    assert_equal(materialize[folded](), expected)


def test_gather_skips_masked_addresses() raises:
    var data: List[Int32] = [5, 6, 7]
    var base = Int(data.unsafe_ptr())
    var addresses = SIMD[DType.int, 4](base + 8, 0, base, 0)
    var mask = addresses.ne(0)
    assert_equal(gather(addresses, mask, Lanes(-1)), Lanes(7, -1, 5, -1))
    scatter(Lanes(1, 2, 3, 4), addresses, mask)
    assert_equal(data, [3, 6, 1])


def test_reductions_agree_with_loops() raises:
    for length in [1, 2, 63, 64, 65, 300]:
        var values = [i * 7 % 23 - 9 for i in range(length)]
        var total, least, greatest = 0, Int.MAX, Int.MIN
        for value in values:
            total, least, greatest = total + value, min(least, value), max(greatest, value)
        assert_equal(algorithm.sum(values), total)
        assert_equal(algorithm.min(values), least)
        assert_equal(algorithm.max(values), greatest)
        assert_equal(mean(values), total // length)
        var sums = List(length=length, fill=0)
        cumsum(sums, values)
        assert_equal(sums[length - 1], total)
    assert_equal(algorithm.product([2, 3, 7]), 42)
    assert_equal(variance([1.0, 2.0, 3.0, 6.0], correction=0), 3.5)
    assert_equal(mean(List[UInt8](length=256, fill=0)), 0)


def test_reductions_with_closures() raises:
    def index[w: SIMDLength](start: Int) -> SIMD[DType.int, w]:
        return iota[DType.int, w](start)

    def add[w: SIMDLength](a: SIMD[DType.int, w], b: SIMD[DType.int, w]) -> SIMD[DType.int, w]:
        return a + b

    def has_seventy[w: SIMDLength](lanes: SIMD[DType.int, w]) -> Bool:
        return 70 in lanes

    def goes_on(found: Bool) -> Bool:
        return not found

    var values = List(length=100, fill=0)
    assert_equal(map_reduce(Span(values), 1, index, add), 4951)
    assert_equal(values[99], 99)
    assert_true(reduce_boolean(Span(values), False, has_seventy, goes_on))
    assert_false(reduce_boolean(values[:70], False, has_seventy, goes_on))


def test_span_apply() raises:
    def negate[w: SIMDLength](lanes: SIMD[DType.int, w]) -> SIMD[DType.int, w]:
        return -lanes

    def is_odd[w: SIMDLength](lanes: SIMD[DType.int, w]) -> SIMD[DType.bool, w]:
        return (lanes & 1).ne(0)

    var values = [i for i in range(21)]
    Span(values).apply(negate)
    Span(values).apply(negate, cond=is_odd)
    assert_equal(values, [i if i % 2 else -i for i in range(21)])
    assert_equal(Span(values).count(is_odd), 10)


def test_loops() raises:
    var log = String()

    def visit(i: Int) {mut log}:
        log.write(i)

    def partial[width: Int](start: Int, count: Int) {mut log}:
        log.write(" ", width, ":", start, "+", count)

    def piece[width: Int, is_whole: Bool](start: Int, end: Int) {mut log}:
        log.write(" ", width, "@", start, "" if is_whole else "?")

    algorithm.map(3, visit)
    vectorize[4](6, partial)
    algorithm.tile_and_unswitch[[4, 2]](0, 7, piece)
    assert_equal(log, "012 4:0+4 4:4+2 4@0 2@4 2@6?")


def vector_of[width: Int](bytes: Array[Byte, width]) -> SIMD[DType.uint8, width]:
    return SIMD[DType.uint8, width].from_bytes(bytes)


def test_bytes_of_a_generic_length() raises:
    assert_equal(vector_of[2]([7, 9]), SIMD[DType.uint8, 2](7, 9))


def test_arithmetic_helpers() raises:
    assert_equal(polynomial_evaluate[[1.0, 2.0, 3.0]](Float64(2)), 17)
    assert_equal(udivmod(17, 5), (3, 2))
    assert_equal(ualign_up(17, 8), 24)
    assert_equal(gcd(12, 18, 27), 3)
    assert_equal(lcm([2, 3, 4]), 12)
    assert_equal(expect[0](Int(5)), 5)


def test_statistics_whose_sums_outgrow_the_type() raises:
    for length in [2, 300]:
        assert_equal(mean(List[UInt8](length=length, fill=200)), 200)
        assert_equal(mean(List[Int32](length=length, fill=Int32.MIN)), Int32.MIN)
        assert_equal(mean(List[Float16](length=length, fill=60000)), 60000)
        assert_equal(variance([UInt8(i % 2 * 24) for i in range(length)], correction=0), 144)
        assert_equal(variance([Float16(i % 2 * 400) for i in range(length)], correction=0), 40000)


def main() raises:
    TestSuite.discover_tests[__functions_in_module()]().run()
