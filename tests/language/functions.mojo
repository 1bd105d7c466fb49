# Arguments, results, variadics, conversions and overloads.
# RUN: %fervor -Werror %s
# RUN: %fervor -Werror -O0 %s

from std.os import abort
from std.testing import assert_equal, assert_raises, assert_true


def markers(a: Int, /, b: Int = 2, *rest: Int, c: Int = 3, d: Int) -> String:
    return String(a, b, len(rest), c, d)


def fresh(var xs: List[Int] = [], label: String = "n") -> String:
    xs.append(1)
    return label + String(len(xs))


def test_markers_and_defaults() raises:
    assert_equal(markers(1, d=4) + " " + markers(1, 5, 0, 0, d=6, c=7), "12034 15276")
    assert_equal(fresh() + fresh(label="m") + fresh([1]), "n1m1n2")


struct Pinned(not Movable):
    var home: Int

    def __init__(out self):
        self.home = 0
        self.home = Int(Pointer(to=self))

    def at_home(self) -> Bool:
        return self.home == Int(Pointer(to=self))


def by_return() -> Pinned:
    return Pinned()


def by_out(flag: Bool, out result: Pinned, n: Int):
    if flag:
        return by_return()
    result = Pinned()
    if n > 0:
        return


def consume(var p: Pinned) -> Bool:
    return p.at_home()


def test_results_are_built_in_place() raises:
    var a = by_out(True, 0)
    var b = by_out(False, 1)
    assert_true(a.at_home() and b.at_home())
    assert_true(consume(a^))
    assert_true(consume(by_return()))


def grow(mut *words: String):
    for ref w in words:
        w += "+"


def gather(var *words: String) -> String:
    words[0] += "!"
    return words[0] + words[1] + join(words[2])


def join(*words: String) -> String:
    var all = String()
    for w in words:
        all += w
    return all


def test_variadic_lists() raises:
    var a = String("a")
    var b = String("b")
    grow(a, b)
    assert_equal(gather(a, b^, "c"), "a+!b+c")
    assert_equal(a + join(), "a+")


def show[*Ts: Writable](*values: *Ts) -> String:
    var text = String()
    comptime for i in range(values.__len__()):
        comptime if Ts[i] == Int:
            text += "#"
        text += String(values[i])
    return text


def forward(*values: *SomeTypeList[Writable]) -> String:
    return show(*values) + String(*values, sep="/")


def reset[*Ts: Defaultable & Movable & Deinitable](mut *values: *Ts):
    comptime for i in range(Ts.length):
        values[i] = Ts[i]()


def test_packs() raises:
    assert_equal(forward(1, "a", 2.5) + show(), "#1a2.51/a/2.5")
    var n = 3
    var s = String("x")
    reset(n, s)
    assert_equal(show(n, s), "#0")


def options(first: Int, *more: Int, var **named: Int) raises -> Int:
    var sum = first + len(more)
    for entry in named.items():
        sum += entry.value * entry.key.byte_length()
    return sum


def relay(*more: Int, var **named: Int) raises -> Int:
    named["z"] = 100
    return options(0, *more, **named^)


def test_keyword_variadics() raises:
    assert_equal(options(first=1) + options(1, ab=2), 6)
    assert_equal(relay(7, 7, abc=1), 105)


def pick(x: Int) -> String:
    return "int"


def pick(x: Float64) -> String:
    return "float"


def pick(x: Optional[String]) -> String:
    return "optional"


def pick(x: Int, y: Int) -> String:
    return "two"


def pick(*xs: Int) -> String:
    return "many"


def kind(x: Some[Writable]) -> String:
    return "generic"


def kind(x: Int) -> String:
    return "int"


def kind(x: Optional[Bool]) -> String:
    return "converted"


def test_ranking() raises:
    assert_equal(String(pick(1), pick(1.0), pick("s"), pick(1, 2), pick(), pick(1, 2, 3), sep=" "), "int float optional two many many")
    assert_equal(String(kind(Int(1)), kind(1), kind(True), kind(2.0), sep=" "), "int int generic generic")


@fieldwise_init
struct Receiver:
    def get(ref self) -> String:
        return "ref"

    def get(var self) -> String:
        return "var"

    def which(self) -> String:
        return "instance"

    @staticmethod
    def which() -> String:
        return "static"


def test_receivers() raises:
    var r = Receiver()
    assert_equal(r.which() + Receiver.which(), "instancestatic")
    assert_equal(r.get(), "ref")
    assert_equal(r^.get(), "var")
    assert_equal(Receiver.get(Receiver()), "var")


struct Text(ImplicitlyCopyable):
    var value: String

    @implicit
    def __init__[T: Writable](out self, value: T, suffix: String = "."):
        self.value = String(value) + suffix


@fieldwise_init("implicit")
struct Level(ImplicitlyCopyable):
    var n: Int


def level[l: Level]() -> Level:
    return l.n + 1


def lanes(v: SIMD[.float32, 4]) -> Float32:
    return v.reduce_add()


def test_implicit_conversions() raises:
    var t: Text = 3
    assert_equal(t.value, "3.")
    t = 2.5
    assert_equal(t.value, "2.5.")
    assert_equal(level[4]().n, 5)
    assert_equal(lanes(Float32(2)) + lanes(1), 12)
    var maybe: Optional[Level] = Level(1)
    var wide: Optional[Float32] = 2
    assert_equal(Float32(maybe.value().n) + wide.value(), 3)


def fail(message: String) raises -> Never:
    raise message


def checked(n: Int) raises -> Int:
    if n > 100:
        abort()
    return n if n > 0 else fail("negative")


def test_never() raises:
    assert_equal(checked(1), 1)
    with assert_raises(contains="negative"):
        _ = checked(-1)


def apply(f: def(Int) thin -> Int) -> Int:
    return f(2)


def twice(n: Int) -> Int:
    return 2 * n


def twice(s: String) -> String:
    return s + s


def identity[T: ImplicitlyCopyable](x: T) -> T:
    return x


def test_overloaded_and_generic_functions_as_values() raises:
    assert_equal(apply(twice), 4)
    assert_equal(apply(identity[Int]), 2)
    var f: def(String) thin -> String = twice
    assert_equal(f("a"), "aa")


def scaled[dt: DType](x: Scalar[dt], by: Scalar[dt] = 2, bias: Scalar[dt] = Scalar[dt](1)) -> Scalar[dt]:
    return x * by + bias


def filled[T: Defaultable & Copyable & Deinitable](value: T = T()) -> T:
    return value.copy()


def test_defaults_that_use_parameters() raises:
    assert_equal(scaled(Float32(1.5)), 4)
    assert_equal(scaled(UInt8(2), 3), 7)
    assert_equal(filled[String]() + filled(String("a")), "a")


def test_method_beats_a_static_overload() raises:
    var s = String("a")
    s.write(1)
    s.write("b", 2)
    assert_equal(s, "a1b2")


def total(xs: List[Float64]) -> String:
    return "list"


def total(xs: Dict[String, Int]) -> String:
    return "dict"


def total(xs: Tuple[Int, Int]) -> String:
    return "tuple"


def view(xs: Span[Int, _]) -> Int:
    return len(xs)


def maybe(xs: Optional[List[Int]] = None) -> Int:
    return len(xs.value()) if xs else -1


def test_literals_choose_overloads() raises:
    assert_equal(total([1, 2]) + total({"a": 1}) + total((1, 2)), "listdicttuple")
    assert_equal(view([1, 2, 3]) + maybe([1, 2]) + maybe(), 4)


def text(s: String) -> String:
    return "String"


def text(s: StringSpan) -> String:
    return "StringSpan"


def width(x: Int) -> String:
    return "Int"


def width[dt: DType](x: Scalar[dt]) -> String:
    return "Scalar"


def width[dt: DType, n: SIMDLength](x: SIMD[dt, n]) -> String:
    return "SIMD"


def named(*, a: Int) -> String:
    return "a"


def named(*, b: Int) -> String:
    return "b"


def sized[n: Int]() -> String:
    return "value"


def sized[T: AnyType]() -> String:
    return "type"


def test_more_specific_overloads() raises:
    var s = String("s")
    assert_equal(text(s) + text(StringSpan(s)) + text("literal"), "StringStringSpanString")
    assert_equal(width(1) + width(Int8(1)) + width(SIMD[.int8, 2](1)) + width(1.5), "IntScalarSIMDScalar")
    assert_equal(named(b=1) + named(a=1) + sized[1]() + sized[Int](), "bavaluetype")


def log_line[*Ts: Writable](level: Int, *parts: *Ts, sep: StaticString = "-") -> String:
    def render() {level, parts, sep} -> String:
        return String(level, ":") + String(*parts, sep=sep)

    return render()


def count_from(first: Int, *rest: Int) -> Int:
    return first + len(rest)


def pass_on(*xs: Int) -> Int:
    return count_from(10, *xs)


def bump_all(mut *xs: Int):
    for ref x in xs:
        x += 1


def bump_twice(mut *xs: Int):
    bump_all(*xs)
    bump_all(*xs)


def test_forwarding() raises:
    assert_equal(log_line(1, "a", 2) + log_line(2, sep="+"), "1:a-22:")
    var n = 0
    bump_twice(n)
    assert_equal(pass_on(1, 2) + n, 14)


def invoke[R: AnyType, *Ts: AnyType, //, f: def(* args: * Ts) thin -> R](*args: *Ts) -> R:
    return f(*args)


def count_pack[*Ts: AnyType](*args: *Ts) -> Int:
    return Ts.length


def test_pack_in_a_function_type() raises:
    assert_equal(invoke[count_pack[Int, String]](1, String("a")), 2)


def named_result(n: Int, out result: List[Int]):
    result = []
    for i in range(n):
        result.append(i)
        if i == 2:
            return
    result.append(-1)


def make[T: Defaultable](out result: T):
    result = T()


def test_named_results() raises:
    var f: def(Int) thin -> List[Int] = named_result
    assert_equal(String(named_result(1), f(9), make[Int]()), "[0, -1][0, 1, 2]0")


struct Sink:
    var how: String

    def __init__(out self, n: Int):
        self.how = "plain"

    @implicit
    def __init__(out self, n: Int, extra: Int = 0):
        self.how = "implicit"


def test_plain_initializer_beats_an_implicit_one() raises:
    var converted: Sink = Int(1)
    assert_equal(Sink(Int(1)).how + converted.how, "plainimplicit")


def joined_words(*words: String) -> String:
    var all = String()
    for word in words:
        all += word
    return all


def shouted(var *words: String) -> String:
    words[0] += "!"
    return joined_words(*words) + joined_words(*words)


def test_owned_list_is_lent() raises:
    assert_equal(shouted("a", "b"), "a!ba!b")


def option_count(var **options: Int) -> Int:
    return len(options)


def lane_type[dtype: DType = DType.float32](lane: Scalar[dtype]) -> DType:
    return dtype


def either(n: Int) -> String:
    return "number"


def either(text: String) -> String:
    return "text"


comptime whichever = either


def test_calls_that_the_compiler_arranges() raises:
    assert_equal(comptime (option_count(a=1, b=2)), 2)
    assert_equal(String(lane_type(1), lane_type(Int8(1)), sep=" "), "float32 int8")
    assert_equal(whichever(1) + whichever("a"), "numbertext")
    assert_equal(String(None), "None")


def main() raises:
    test_owned_list_is_lent()
    test_calls_that_the_compiler_arranges()
    test_markers_and_defaults()
    test_results_are_built_in_place()
    test_variadic_lists()
    test_packs()
    test_keyword_variadics()
    test_ranking()
    test_receivers()
    test_implicit_conversions()
    test_never()
    test_overloaded_and_generic_functions_as_values()
    test_defaults_that_use_parameters()
    test_method_beats_a_static_overload()
    test_literals_choose_overloads()
    test_more_specific_overloads()
    test_forwarding()
    test_pack_in_a_function_type()
    test_named_results()
    test_plain_initializer_beats_an_implicit_one()
