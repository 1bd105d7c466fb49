# Running code at compile time and carrying its results to run time.
# RUN: %fervor -Werror %s
# RUN: %fervor -Werror -O0 %s

from std.builtin.globals import global_constant
from std.math import exp, log, sin, sqrt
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


struct Registry[T: Copyable & Deinitable & Writable, items: List[T]]:
    comptime count = len(Self.items)

    @staticmethod
    def joined() -> String:
        var text = String()
        comptime for i in range(Self.count):
            text += String(materialize[Self.items[i]]())
        return text


def test_heap_values_as_struct_parameters() raises:
    assert_equal(Registry[String, ["a", "b"]].joined(), "ab")
    comptime assert Registry[Int, [1]] == Registry[Int, [1]]


@fieldwise_init
struct Tree(Copyable):
    var children: List[Tree]

    def size(self) -> Int:
        var n = 1
        for child in self.children:
            n += child.size()
        return n


def grow(depth: Int) -> Tree:
    return Tree([grow(depth - 1) for _ in range(depth)])


def test_recursive_heap_value() raises:
    var tree = materialize[grow(4)]()
    tree.children[0].children.append(grow(1))
    assert_equal(tree.size(), 67)


def keywords(var **named: Int) -> Int:
    return len(named)


def everything(*xs: Int) -> String:
    var log = String()
    try:
        var [a, *rest] = [x for x in xs]
        log += String(a, len(rest), keywords(p=1, q=2))
        raise Error("!", a)
    except e:
        log += String(e)
    finally:
        log += "."
    return log


def test_statements_at_compile_time() raises:
    assert_equal(comptime(everything(5, 6, 7)), "522!5.")


def test_library_maths() raises:
    comptime x = sin(Float64(1)) + exp(Float64(1)) + log(Float64(2)) + Float64(2) ** 0.5
    assert_true(abs(x - 5.667113556199982) < 1e-12)
    comptime narrow = Float16(1.5).cast[.bfloat16]() * 3
    assert_equal(narrow, 4.5)
    assert_equal(comptime(hash(String("abc"))), hash(String("abc")))


comptime TABLE: Array[Int, 3] = [1, 2, 3]
comptime LOOKUP = {"one": 1, "two": 2}
comptime GREETING = String("hello, ") + "world"
comptime VIEW: StaticString = "a,b"
comptime PARTS = VIEW.split(",")


def test_module_level_values() raises:
    var total = 0
    comptime for n in TABLE:
        total += n
    comptime for entry in LOOKUP.items():
        total += comptime(entry.value)
    assert_equal(total + comptime(LOOKUP.get("two", 0)), 11)
    assert_equal(GREETING[byte=0:5], "hello")
    assert_equal(String(comptime(PARTS[1])), "b")
    for word in materialize[PARTS]():
        total += word.byte_length()
    assert_equal(total, 11)


def test_comptime_for_with_else() raises:
    var log = String()
    for limit in [1, 5]:
        comptime for i in range(3):
            if i == limit:
                break
            log += String(i)
        else:
            log += "."
    assert_equal(log, "0012.")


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
    test_heap_values_as_struct_parameters()
    test_recursive_heap_value()
    test_statements_at_compile_time()
    test_library_maths()
    test_module_level_values()
    test_comptime_for_with_else()
