# Running code at compile time and carrying its results to run time.
# RUN: %fervor -Werror %s
# RUN: %fervor -Werror -O0 %s

from std.builtin.globals import global_constant
from std.math import sqrt
from std.memory import Layout, dealloc
from std.testing import assert_equal, assert_false, assert_true
from std.utils import Variant


@fieldwise_init
struct Entry(Copyable):
    var name: String
    var tags: List[String]
    var extra: Optional[List[Int]]


def catalogue(n: Int) -> Dict[String, Entry]:
    var result = Dict[String, Entry]()
    for i in range(n):
        var name = String("a rather long name, number ", i)
        result[String(i)] = Entry(name, [name.upper(), "short"], List[Int](length=i, fill=i))
    return result^


comptime CATALOGUE = catalogue(20)


def test_nested_heap_values_are_fresh_each_time() raises:
    for _ in range(2):
        var c = materialize[CATALOGUE]()
        assert_equal(c["3"].tags[0], "A RATHER LONG NAME, NUMBER 3")
        assert_equal(len(c["19"].extra.value()), 19)
        c["3"].tags[0] += "!" * 100
        c["19"].extra.value().append(1)
        c["new"] = c["1"].copy()
        assert_equal(len(c), 21)
    assert_equal(comptime(len(CATALOGUE)), 20)


def parse_or(text: String) -> Int:
    try:
        return Int(text)
    except e:
        return -Int(String(e).byte_length() > 0)


def where_am_i() -> Bool:
    return __is_run_in_comptime_interpreter


def test_raising_inside_try() raises:
    assert_equal(comptime(parse_or("42") + parse_or("x")), 41)
    assert_true(comptime(where_am_i()))
    assert_false(where_am_i())


def primes(limit: Int) -> List[Int]:
    var found = List[Int]()
    for n in range(2, limit):
        for p in found:
            if n % p == 0:
                break
        else:
            found.append(n)
    return found^


def test_comptime_for() raises:
    var log = String()
    comptime for p in primes(20):
        comptime if p == 3:
            continue
        elif p > 11:
            break
        log += String(Array[Int, p](fill=0).length, " ")
    comptime for name in ["x", "y"]:
        log += name
    comptime for i in reversed(range(0, 6, 2)):
        if log.byte_length() > 12:
            break
        log += String(i)
    assert_equal(log, "2 5 7 11 xy42")


def test_comptime_destructuring() raises:
    var log = String()
    comptime for i, name in enumerate(["x", "y"]):
        log += String(i, name)
    assert_equal(log, "0x1y")


def squares() -> Array[Int32, 16]:
    var table = Array[Int32, 16](fill=0)
    for i in range(16):
        table[i] = Int32(i * i)
    return table^


def test_global_constant() raises:
    ref a = global_constant[squares()]()
    ref b = global_constant[squares()]()
    assert_equal(a[15], 225)
    assert_equal(Int(Pointer(to=a)), Int(Pointer(to=b)))


def mixture() -> String:
    var xs: List[Int] = [3, 1, 2]
    var sign = -1
    sort(xs, lambda (a: Int, b: Int) -> Bool: a * sign < b * sign)
    var v: Variant[Int, String] = String("v")
    var words = "a b  c".split()
    var lanes = SIMD[.float32, 4](1, 4, 9, 16)
    var set = {1, 1, 2}
    return String(t"{xs} {v[String]} {"-".join(words)} {sqrt(lanes)} {1.0 / 3} {len(set)} {hex(255)} {Int128(1) << 100}")


def test_same_result_as_at_run_time() raises:
    comptime early = mixture()
    assert_equal(early, mixture())


@fieldwise_init
struct Ring(Copyable):
    var value: Int
    var next: Optional[Pointer[Ring, MutUntrackedOrigin]]


def walk_ring(steps: Int) -> Int:
    var memory = alloc(Layout[Ring](count=2)).unsafe_leak()
    memory.unsafe_write(Ring(1, memory.unsafe_offset(1)))
    memory.unsafe_offset(1).unsafe_write(Ring(10, memory))
    var at = memory
    var sum = 0
    for _ in range(steps):
        sum += at[].value
        at = at[].next.value()
    memory.unsafe_free()
    return sum


def test_cyclic_structure() raises:
    assert_equal(comptime(walk_ring(5)), 23)


def countdown[n: Int]() -> Int:
    comptime assert n >= 0, t"went below zero: {n}"
    comptime if n == 0:
        return 0
    else:
        return n + countdown[n - 1]()


def test_recursive_instantiation() raises:
    assert_equal(countdown[countdown[4]()](), 55)


def increment(n: Int) -> Int:
    return n + 1


def steps() -> List[def(Int) thin -> Int]:
    return [increment, lambda (n: Int) -> Int: n * 5]


def test_function_pointers_materialise() raises:
    var fs = materialize[steps()]()
    assert_equal(fs[1](fs[0](1)), 10)
    comptime names: List[StaticString] = ["a", "bc"]
    assert_equal(materialize[names]()[1], "bc")
    comptime pair = (1, String("x") * 50)
    assert_equal(pair[1].byte_length(), 50)


def round_up(n: Int) -> Int:
    return (n + 3) // 4 * 4


struct Buffer[n: Int]:
    var data: Array[Int, round_up(Self.n)]

    def __init__(out self):
        self.data = {fill = 1}


def test_calls_in_types() raises:
    assert_equal(len(Buffer[5]().data), 8)


comptime LATER = EARLIER + 1
comptime EARLIER = 1


def test_use_before_declaration() raises:
    assert_equal(LATER, 2)
    comptime LATER2 = LATER * 2
    if LATER2 == 4:
        comptime LATER2 = 9
        assert_equal(LATER2, 9)


def main() raises:
    test_nested_heap_values_are_fresh_each_time()
    test_raising_inside_try()
    test_comptime_for()
    test_comptime_destructuring()
    test_global_constant()
    test_same_result_as_at_run_time()
    test_cyclic_structure()
    test_recursive_instantiation()
    test_function_pointers_materialise()
    test_calls_in_types()
    test_use_before_declaration()
