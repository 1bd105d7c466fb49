# Each pattern is sorted by both kinds of partition, and compared with the merge sort.
# RUN: %fervor run -D ASSERT=all %s
from std.testing import assert_equal, assert_true


def pattern(kind: Int, count: Int) -> List[Int]:
    var values = List[Int]()
    var state = UInt64(kind * 1000 + count)
    for i in range(count):
        state = state * 6364136223846793005 + 1442695040888963407
        var random = Int(state >> 33)
        var choices = [
            random,
            random % 2,
            random % 9,
            min(i, count - i),
            i % 17,
            i + random % 3,
            -i,
        ]
        values.append(choices[kind])
    return values^


def sorted_sum_of_positions(count: Int) -> Int:
    var values = pattern(2, count)
    sort(values)
    var total = 0
    for i in range(count):
        total += i * values[i]
    return total


def main() raises:
    for kind in range(7):
        for count in [0, 1, 2, 16, 17, 100, 129, 5000]:
            var expected = pattern(kind, count)
            var small = expected.copy()
            var large = [SIMD[DType.int, 8](value) for value in small]
            sort[stable=True](expected)
            var comparisons = 0

            def counted(a: Int, b: Int) {mut comparisons} -> Bool:
                comparisons += 1
                return a < b

            def by_first_lane(a: SIMD[DType.int, 8], b: SIMD[DType.int, 8]) -> Bool:
                return a[0] < b[0]

            sort(small, counted)
            sort(large, by_first_lane)
            assert_equal(small, expected)
            assert_equal([lanes[7] for lanes in large], expected)
            assert_true(comparisons <= 30 * count)
    comptime at_compile_time = sorted_sum_of_positions(300)
    assert_equal(at_compile_time, sorted_sum_of_positions(300))
