# RUN: %fervor -Werror %s

from std.base64 import b16decode, b16encode, b64decode, b64encode
from std.itertools import count, cycle, drop, product, repeat, take
from std.logger import Level, Logger
from std.memory import MaybeUninit, unsafe_uninit_move_n
from std.sys import assume, is_gpu, num_logical_cores, num_physical_cores, prefetch
from std.tempfile import NamedTemporaryFile
from std.testing import TestSuite, assert_equal, assert_raises, assert_true


def test_base64() raises:
    for plain, coded in [("", ""), ("f", "Zg=="), ("fo", "Zm8="), ("foobar", "Zm9vYmFy")]:
        assert_equal(b64encode(plain), coded)
        assert_equal(String(from_utf8=b64decode(coded + "\n")), plain)
    assert_equal(b16encode("é"), "C3A9")
    assert_equal(b16decode("00FF"), [0, 255])
    with assert_raises(contains="multiple of 4"):
        _ = b64decode("Zg=")
    with assert_raises(contains="'é' is not a base-64 digit"):
        _ = b64decode("Zgé")


def test_itertools() raises:
    assert_equal(List(take(drop(count(1, 2), 1), 3)), [3, 5, 7])
    assert_equal(List(take(cycle(range(2)), 5)), [0, 1, 0, 1, 0])
    assert_equal("".join(List(repeat(String("ab"), times=2))), "abab")
    assert_equal([10 * a + b for a, b in product(range(1, 3), range(2))], [10, 11, 20, 21])
    assert_equal(len(List(product(range(3), range(0)))), 0)


def test_logger_drops_low_levels() raises:
    var file = NamedTemporaryFile("rw")
    var log = Logger[Level.INFO](FileDescriptor(file._file))
    log.debug("hidden")
    log.warning("shown", 1)
    _ = file.seek(0)
    assert_equal(file.read(), "WARNING::: shown 1\n")


def test_uninitialised_memory() raises:
    var first = MaybeUninit(String("a") * 40)
    var second = MaybeUninit[String]()
    unsafe_uninit_move_n(dest=second.unsafe_ptr(), src=first.unsafe_ptr(), count=1)
    prefetch(second.unsafe_ptr())
    assert_equal(second.unsafe_take().byte_length(), 40)
    assert_equal(MaybeUninit[Int].zeroed().unsafe_assume_init(), 0)


def test_the_machine() raises:
    assume(num_logical_cores() > 0)
    assert_true(not is_gpu())
    assert_true(1 <= num_physical_cores() <= num_logical_cores())


def test_index() raises:
    assert_equal(index(UInt8(200)) + index(True), 201)


def test_errors_have_no_stack_trace() raises:
    assert_true(Error("lost").get_stack_trace() is None)


def test_list_pattern_reports_both_lengths() raises:
    var values: List[Int] = [1, 2, 3]
    with assert_raises(contains="length 2 does not match value length 3"):
        var [a, b] = values
        _ = a + b


def main() raises:
    TestSuite.discover_tests[__functions_in_module()]().run()
