# Operators, subscripts, evaluation order and literals.
# RUN: %fervor -Werror %s
# RUN: %fervor -Werror -O0 %s

from std.collections import Set
from std.testing import assert_equal, assert_false, assert_true


def note(mut log: String, n: Int) -> Int:
    log += String(n)
    return n


def test_precedence() raises:
    var two = 2
    assert_equal(two ** 3 ** two, 512)
    assert_equal(-two ** 2, -4)
    assert_equal(1 + two << 2 & 14 ^ 1 | 32, 45)
    assert_equal(two^-1, -3)
    assert_equal(~two * 2, -6)
    assert_true(not two == 3 and two > 1 or False)
    assert_equal(1 if two == 0 else 2 if two == 1 else 3, 3)


def test_chained_comparisons() raises:
    var log = String()
    assert_true(note(log, 1) < note(log, 2) <= note(log, 3))
    assert_false(note(log, 5) < note(log, 4) < note(log, 9))
    assert_equal(log, "12354")
    var xs: List[Int] = [1, 2]
    assert_true(0 < 1 in xs)
    assert_true(3 not in xs)


def test_and_or_values() raises:
    var empty = String()
    var full = String("x")
    assert_equal(empty or full, "x")
    assert_equal(full and empty, "")
    var zero = 0
    assert_equal(zero or 5, 5)
    var nothing: Optional[Int] = None
    assert_true(not nothing and full)
    if nothing or zero or full:
        zero = 1
    assert_equal(zero, 1)


@fieldwise_init
struct Metres(ImplicitlyCopyable):
    var n: Int

    def __rmul__(self, k: Int) -> Self:
        return Self(self.n * k)

    def __rsub__(self, k: Int) -> Self:
        return {k - self.n}

    def __matmul__(self, other: Self) -> Int:
        return self.n * other.n

    def __imatmul__(mut self, other: Self):
        self.n *= other.n

    def __pos__(self) -> Int:
        return 1

    def __invert__(self) -> Int:
        return 2

    def __is__(self, other: NoneType) -> Bool:
        return self.n == 0

    def __isnot__(self, other: NoneType) -> Bool:
        return self.n != 0


def test_operator_methods() raises:
    var m = Metres(3)
    var k = 4
    assert_equal((2 * m).n + (k * m).n + (k - m).n, 19)
    m @= Metres(2)
    assert_equal(m @ m, 36)
    assert_equal(+m + ~m, 3)
    assert_true(m is not None)
    assert_true(Metres(0) is None)


struct Board:
    var cells: List[Int]
    var writes: Int

    def __init__(out self):
        self.cells = [0, 0, 0, 0]
        self.writes = 0

    def __getitem__(self, row: Int, column: Int) -> Int:
        return self.cells[row * 2 + column]

    def __getitem__(self, *, flat: Int) -> Int:
        return self.cells[flat]

    def __setitem__(mut self, row: Int, column: Int, value: Int):
        self.writes += 1
        self.cells[row * 2 + column] = value

    def __setitem__(mut self, value: Int, *, flat: Int):
        self.cells[flat] = value


def increment(mut n: Int):
    n += 1


def test_getters_and_setters() raises:
    var log = String()
    var b = Board()
    b[note(log, 1), note(log, 0)] = note(log, 7)
    b[note(log, 1), 0] += note(log, 2)
    assert_equal(log, "10712")
    increment(b[1, 0])
    assert_equal(b[flat=2], 10)
    assert_equal(b.writes, 3)
    b[flat=0] = 4
    b[0, 0], b[0, 1] = b[0, 1], b[0, 0]
    assert_equal(b[0, 1], 4)
    assert_equal((b[1, 1] := 6) + 1, 7)
    assert_equal(b[flat=3], 6)


struct Bag:
    var items: Dict[String, Int]

    def __init__(out self):
        self.items = {}

    def __getattr__(self, name: String) raises -> Int:
        return self.items[name]

    def __setattr__(mut self, name: String, value: Int):
        self.items[name] = value


def test_computed_attributes() raises:
    var bag = Bag()
    bag.apples = 2
    bag.apples += 3
    assert_equal(bag.apples, 5)


@fieldwise_init
struct Powers:
    def __getitem_param__[i: Int](self) -> SIMD[.int32, 1 << i]:
        return SIMD[.int32, 1 << i](1)


def test_parameter_subscript() raises:
    assert_equal(Powers()[3].reduce_add(), 8)


def digits(a: Int, b: Int, c: Int) -> Int:
    return a * 100 + b * 10 + c


def test_order_of_operands() raises:
    var log = String()
    assert_equal(digits(note(log, 1), c=note(log, 2), b=note(log, 3)), 132)
    assert_equal(note(log, 4) + note(log, 5) * note(log, 6), 34)
    assert_equal(log, "123456")


def test_walrus() raises:
    var n = 0
    var f: Float64 = 0
    var sum = 0
    while (n := n + 1) < 4:
        sum += n
    assert_equal(sum, 6)
    assert_equal((f := 3) / 2, 1.5)
    var s = String()
    if (s := "abc").byte_length() > 2:
        s += "d"
    assert_equal(s, "abcd")


@fieldwise_init
struct Turn(ImplicitlyCopyable):
    var degrees: Int
    comptime left = Self(-90)
    comptime right = Self(90)

    @staticmethod
    def by(degrees: Int) -> Self:
        return Self(degrees)

    def back(self) -> Self:
        return Self(-self.degrees)

    def __eq__(self, other: Self) -> Bool:
        return self.degrees == other.degrees


def degrees(turn: Turn = .right) -> Int:
    return turn.degrees


def choose(flag: Bool) -> Turn:
    return .left if flag else .right


def test_inferred_members() raises:
    assert_equal(degrees(.left) + degrees(.by(5).back()) + degrees(), -5)
    var turns: List[Turn] = [.left, .by(1)]
    turns.append(.right)
    turns[0] = .by(2)
    assert_equal(turns[0].degrees + turns[1].degrees + turns[2].degrees, 93)
    assert_true(choose(True) == .left)


def test_conditional_arms() raises:
    var no = False
    var byte: UInt8 = 200
    var a = 0 if no else byte
    comptime assert type_of(a) == UInt8
    var b: Optional[Int] = None if no else 3
    var c = "long" if no else "s"
    c += "!"
    var some = Optional(4)
    var d = some if no else None
    var e = 1 if no else 2.5
    assert_equal(String(a, b.value(), c, Bool(d), e), "2003s!False2.5")


@fieldwise_init
struct Whole(ImplicitlyCopyable):
    var n: Int

    def __merge_with__[Other: AnyType](self) -> Float64:
        return Float64(self.n)


@fieldwise_init
struct Halves(ImplicitlyCopyable):
    var n: Int

    def __merge_with__[Other: AnyType](self) -> Float64:
        return Float64(self.n) / 2


def test_merge_with() raises:
    var no = False
    var merged = Whole(1) if no else Halves(3)
    assert_equal(merged, 1.5)


@fieldwise_init
struct Size(Copyable):
    var width: Int
    var height: Int


def area(size: Size) -> Int:
    return size.width * size.height


def test_initializer_lists() raises:
    assert_equal(area({2, height=3}) + area({4, 5}), 26)
    var sizes: List[Size] = [{1, 2}, {width=3, height=4}]
    assert_equal(area(sizes[1]), 12)
    var text: String = {}
    assert_equal(text, "")
    var set: Set[Int] = {1, 1, 2}
    assert_equal(len(set), 2)


def positive[n: Int]() -> Int:
    comptime assert n > 0
    return n


def test_comptime_conditional() raises:
    comptime n = 0
    assert_equal(positive[n]() if comptime(n > 0) else -1, -1)
    var log = String()
    var x: type_of(note(log, 1)) = 2
    assert_equal(log, "")
    assert_equal(x, 2)
    assert_true(Int != UInt)
    assert_true(List[Int] == List[Scalar[.int]])


def test_integer_arithmetic() raises:
    var a = -7
    assert_equal(String(a / 2, a // 2, a % 2, 7 % (a + 5), sep=" "), "-3 -4 1 -1")
    assert_equal(Int.MAX + 1, Int.MIN)
    assert_equal(Int(Float64(a) / 2), -3)
    var narrow: Int8 = 300
    assert_equal(narrow, 44)


def test_exact_literals() raises:
    assert_equal((1 << 90) >> 88, 4)
    assert_equal(9 / 2, 4.5)
    assert_equal(-7 // 2, -4)
    assert_equal(2 ** 100 % 7, 2)
    assert_true(0.1 + 0.2 == 0.3)
    comptime huge = 1 << 100
    assert_equal(UInt128(huge) >> 99, 2)
    assert_equal(String(-0.0), "-0.0")
    assert_equal(7.5 // 2, 3.0)


def test_special_float_literals() raises:
    assert_equal(String(Float64(FloatLiteral.nan)), "nan")
    assert_equal(String(Float32(FloatLiteral.negative_infinity)), "-inf")
    assert_equal(String(5.0 % (1.0 / 0.0), -5.0 % (1.0 / 0.0), 5.0 % 0.0, sep=" "), "5.0 inf nan")


def test_default_types() raises:
    var array = [1.5, 2]
    comptime assert type_of(array) == Array[Float64, 2]
    var dict = {"a": [1, 2]}
    comptime assert type_of(dict) == Dict[String, Array[Int, 2]]
    var set = {"a", "b", "a"}
    var bare: List = [1, 2]
    var open: List[_] = ["x"]
    var pair = (1, "s")
    comptime assert type_of(pair) == Tuple[Int, String]
    var nested: Dict[String, List[Int]] = {"k": [], "l": [1]}
    bare.append(len(set) + len(()) + len((1,)) + len(nested["l"]))
    open[0] += "y"
    assert_equal(String(bare[2], open[0], array[1], dict["a"][1], pair[1]), "4xy2.02s")


struct Summary:
    var text: String

    def __init__(out self, a: Int, b: String, __list_literal__: NoneType):
        self.text = String("list", a, b)

    def __init__(out self, *items: Int, __set_literal__: NoneType):
        self.text = String("set", len(items))

    def __init__(out self, var keys: List[String], var values: List[Int], __dict_literal__: NoneType):
        self.text = String("dict", keys[0], values[0])


def test_literals_of_own_types() raises:
    var a: Summary = [1, "b"]
    var b: Summary = {1, 2, 3}
    var c: Summary = {"k": 4}
    assert_equal(a.text + b.text + c.text, "list1bset3dictk4")


def test_comprehensions() raises:
    var pairs = [(i, j) for i in range(4) if i > 0 for j in range(i) if j != 1 if i != 2]
    assert_equal(String([a * 10 + b for a, b in pairs]), "[10, 30, 32]")
    var table = {String(i): [j for j in range(i)] for i in range(3)}
    assert_equal(len(table["2"]), 2)
    assert_equal(len({i % 2 for i in range(9)}), 2)
    var floats: List[Float32] = [1 for _ in range(2)]
    assert_equal(floats[1], 1.0)


@fieldwise_init
struct Slicer:
    def __getitem__(self, s: ContiguousSlice) -> String:
        return "contiguous"

    def __getitem__(self, s: Slice) -> String:
        return "strided"

    def __getitem__(self, s: Slice, i: Int) -> String:
        return "mixed"


def test_slices() raises:
    var s = Slicer()
    assert_equal(String(s[1:], s[::2], s[:, 1], sep=" "), "contiguous strided mixed")


def bump(mut n: Int) -> Int:
    n += 1
    return n


def test_operands_are_read_in_order() raises:
    var n = 1
    assert_equal(n + bump(n), 3)
    var pair = (n, bump(n), n)
    assert_equal(String(pair[0], pair[1], pair[2]), "233")
    var xs: List[Int] = [n, bump(n)]
    assert_equal(String(xs), "[3, 4]")
    assert_true(0 < n < bump(n))


def test_dict_updates() raises:
    var counts = Dict[String, Int]()
    for word in ["a", "b", "a"]:
        counts[word] = counts.get(word, 0) + 1
    counts["b"] += counts["a"]
    counts["c"] = len(counts)
    assert_equal(String(counts["a"], counts["b"], counts["c"]), "232")


def test_literals_adopt_the_other_type() raises:
    var f: Float32 = 2
    var b: UInt8 = 3
    var v = SIMD[.int16, 2](1, 2)
    assert_equal(String(1 / f, 2 ** b, 1 - b, 1 << b, 10 - v, f ** 2, sep=" "), "0.5 8 254 8 [9, 8] 4.0")
    assert_true(1 < f <= 2 and 0.5 < f)
    assert_equal(String(max(1, b), min(f, 1), abs(-3), Int16(2) * v), "31.03[2, 4]")
    var c = -1 if b > 0 else 1
    var d: Float32 = 2 if b > 0 else 3
    assert_equal(String(c, d), "-12.0")


def test_string_literal_operations() raises:
    comptime joined = "a" + "b"
    var s = joined + "c" * 2
    s += "x" if s else "y"
    var view: StaticString = "one" if s == "" else "three"
    assert_equal(s + view, "abccxthree")
    assert_true("a" < "b" and "abccx" == s and "a" != view)
    assert_equal("{} {}".format(1, "z"), "1 z")


@fieldwise_init
struct Thermostat:
    var raw: List[String]

    def __getitem__(self, i: Int) -> List[String]:
        return [self.raw[i]]

    def __setitem__(mut self, i: Int, var value: List[String]):
        self.raw[i] = String("+").join(value)


def test_write_back_through_a_setter() raises:
    var t = Thermostat(["a"])
    t[0].append("b")
    t[0][0] += "c"
    assert_equal(t.raw[0], "a+bc")


@fieldwise_init
struct Swizzle:
    var x: Int

    def __getattr_param__[name: StringLiteral](self) -> Int:
        return self.x * StaticString(name).byte_length()


def test_compile_time_attribute() raises:
    assert_equal(Swizzle(2).xxx, 6)


@fieldwise_init
struct Tensor:
    var base: Int

    def __getitem__(self, *indices: Int) -> Int:
        return self.base + len(indices)

    def __setitem__(mut self, *indices: Int, value: Int):
        self.base = value + indices[0]

    def __call__[scale: Int = 1](self, x: Int) -> Int:
        return x * scale


def test_variadic_subscripts() raises:
    var t = Tensor(0)
    t[1, 2, 3] = 10
    assert_equal(t[0, 0] + t(1) + t.__call__[2](1), 16)


def test_tuple_as_one_index() raises:
    var d = Dict[Tuple[Int, Int], String]()
    d[(1, 2)] = "a"
    assert_equal(d[(1, 2)], "a")
    assert_true((1, "a") < (1, "b") and (1, 2) in d)


def test_long_literal_of_strings() raises:
    for _ in range(2):
        var names: List[String] = [
            "a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l", "m", "n", "o", "p", ""
        ]
        names[1] += " grows past what the table holds"
        assert_equal("".join(names), "ab grows past what the table holdscdefghijklmnop")


def main() raises:
    test_long_literal_of_strings()
    test_precedence()
    test_chained_comparisons()
    test_and_or_values()
    test_operator_methods()
    test_getters_and_setters()
    test_computed_attributes()
    test_parameter_subscript()
    test_order_of_operands()
    test_walrus()
    test_inferred_members()
    test_conditional_arms()
    test_merge_with()
    test_initializer_lists()
    test_comptime_conditional()
    test_integer_arithmetic()
    test_exact_literals()
    test_special_float_literals()
    test_default_types()
    test_literals_of_own_types()
    test_comprehensions()
    test_slices()
    test_operands_are_read_in_order()
    test_dict_updates()
    test_literals_adopt_the_other_type()
    test_string_literal_operations()
    test_write_back_through_a_setter()
    test_compile_time_attribute()
    test_variadic_subscripts()
    test_tuple_as_one_index()
