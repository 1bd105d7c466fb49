# RUN: %fervor -Werror %s

from std.complex import ComplexFloat64
from std.math import comb, frexp, ldexp, modf, mulhi, mulwide, perm, ulp
from std.random import Random, rand, random_float64, random_si64, randn_float64, seed, shuffle
from std.testing import TestSuite, assert_almost_equal, assert_equal, assert_true
from std.utils import FPUtils


def test_parts_of_floats() raises:
    assert_equal(frexp(Float64(-12)), (-0.75, 4.0))
    assert_equal(ldexp(Float32(0.75), 4), 12)
    assert_equal(modf(Float64(-2.5)), (-2.0, -0.5))
    assert_equal(ulp(Float64(1)), 2.220446049250313e-16)
    assert_equal(FPUtils[DType.float32].get_exponent(8), 3)
    assert_equal(FPUtils[DType.float64].pack(True, 1024, 0), -2)
    assert_equal(String(Float64(FloatLiteral.nan), Float32(FloatLiteral.infinity)), "naninf")


def test_integers() raises:
    assert_equal(Int(mlir_value=UInt8(7).__mlir_index__()), 7)
    assert_equal(comb(62, 31), 465428353255261088)
    assert_equal(comb(3, 4) + perm(5, 2), 20)
    assert_equal(mulwide(UInt8(255), 255), 65025)
    assert_equal(mulhi(Int64.MIN, 4), -2)


def test_vectors() raises:
    var bytes = UInt32(0x01020304).as_bytes[endian=.big]()
    assert_equal(String(bytes), "[1, 2, 3, 4]")
    assert_equal(UInt32.from_bytes(bytes), 0x04030201)
    var down = SIMD[DType.uint8, 16](15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
    assert_equal(down._dynamic_shuffle(down.join(down)), down.join(down).reversed())

    def times[width: SIMDLength](a: SIMD[.int, width], b: SIMD[.int, width]) -> SIMD[.int, width]:
        return a * b

    assert_equal(SIMD[.int, 4](2, 3, 4, 5).reduce[times](), 120)
    assert_equal(SIMD[.int, 4](2, 3, 4, 5).reduce[2](times), SIMD[.int, 2](8, 15))


def test_complex() raises:
    var z = ComplexFloat64(3, -4)
    assert_equal(String(z, "; ", z * z.conj(), "; ", z.norm()), "3.0 - 4.0i; 25.0; 5.0")
    assert_equal(z.squared_add(z), z * z + z)
    assert_equal(z * 1e200 / ComplexFloat64(0, 1e200), ComplexFloat64(-4, -3))


def test_philox_gives_its_published_first_block() raises:
    var generator = Random()
    assert_equal(generator.step(), SIMD[.uint32, 4](0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8))


def test_distributions() raises:
    seed(7)
    var first = random_float64()
    seed(7)
    assert_equal(random_float64(), first)
    var counts = List[Int](length=3, fill=0)
    var squares = 0.0
    for _ in range(9000):
        counts[random_si64(-1, 1) + 1] += 1
        squares += randn_float64() ** 2
    assert_true(all([2800 < count < 3200 for count in counts]))
    assert_almost_equal(squares / 9000, 1, atol=0.06)
    var cards = List(range(20))
    shuffle(cards)
    assert_true(cards != List(range(20)))
    sort(cards)
    assert_equal(cards, List(range(20)))


def test_exponent_that_the_base_cannot_hold() raises:
    assert_equal(Float32(-1) ** Int(16777217), -1)
    assert_equal(pow(SIMD[.bfloat16, 2](-1, 1), Int(257)), SIMD[.bfloat16, 2](-1, 1))
    assert_equal(Float16(-1) ** Int(70001), -1)
    assert_equal(Float64(-2) ** Int(-3), -0.125)
    assert_equal(Int8(2) ** Int(256), 0)
    assert_equal(pow(Int8(3), Int(200)), -95)
    assert_equal(UInt8(3) ** Int(-1), 0)
    assert_equal(SIMD[.int8, 4](-1, 0, 1, 2) ** Int(-3), SIMD[.int8, 4](-1, 0, 1, 0))
    assert_equal(Int128(2) ** (Int128(1) << 64), 0)


def test_rounding_to_more_digits_than_the_type_has() raises:
    assert_equal(round(Int8(100), -3), 0)
    assert_equal(round(Int8(-51), -2), -100)
    assert_equal(round(Int(5), -64), 0)
    assert_equal(round(Int(5), Int.MIN), 0)
    assert_equal(String(round(Float64(-1.5), -400)), "-0.0")
    assert_equal(round(Float64.MAX, -400), Float64.MAX)
    assert_equal(round(Float64(1.5), 400), 1.5)
    assert_equal(round(Float16(123), -5), 0)
    assert_equal(round(Float16(0.001234), 5), 0.00123)
    for i in range(30):
        var coarse = 1e15 + Float64(i) / 8
        assert_equal(round(coarse, 2), coarse)


def test_exponential_of_a_real_number_is_real() raises:
    assert_equal(ComplexFloat64(1000, 0).exp(), ComplexFloat64(Float64.MAX, 0))


def test_lining_up_too_many() raises:
    assert_equal(perm(3, Int.MAX), 0)


def test_ranges_of_random_numbers() raises:
    seed(7)
    for _ in range(50):
        assert_equal(random_float64(1e16, 1e16 + 2), 1e16)
        assert_true(abs(random_float64(-1e308, 1e308)) < 1e308)
    var wide = List[UInt256](length=4, fill=0)
    rand(Span(wide))
    assert_true(all([number >> 192 != 0 for number in wide]))


def main() raises:
    TestSuite.discover_tests[__functions_in_module()]().run()
