# `match`, `if case`, `while case` and their patterns.
# RUN: %fervor -Werror %s
# RUN: %fervor -Werror -O0 %s

from std.testing import assert_equal
from std.traits import EnumLike


@fieldwise_init
struct Point(ImplicitlyCopyable):
    var x: Int
    var y: Int


def classify(n: Int, target: Int) -> String:
    match n:
        case -1 | 0:
            return "small"
        case == target:
            return "target"
        case (2 | 3) as prime:
            return String("prime", prime)
        case target if target > 9:
            return String("big", target)
    return "none"


def test_values() raises:
    assert_equal(String([classify(n, 5) for n in [-1, 5, 3, 10, 7]]), String(List[String](["small", "target", "prime3", "big10", "none"])))


def both(a: Bool, b: Bool) -> Int:
    match a, b:
    case True, True:
        return 3
    case True, False:
        return 2
    case False, _:
        return 0


def test_complete_tuple_match() raises:
    assert_equal(both(True, False) + both(True, True) + both(False, True), 5)


def axis(p: Point) -> Int:
    match p:
    case Point(x=0, y=n) | Point(x=n, y=0):
        return n
    case {x = 1}:
        return -1
    case _:
        return -2


def test_structs_and_alternatives() raises:
    assert_equal(String(axis({0, 4}), axis({5, 0}), axis({1, 1}), axis({2, 2})), "45-1-2")


def test_var_and_ref_bindings() raises:
    var slot: Optional[Tuple[String, Point]] = (String("a"), Point(1, 2))
    match slot:
    case .Some((var name, Point(y=ref y))):
        name += "!"
        y += name.byte_length()
    case .None:
        pass
    assert_equal(slot.value()[0], "a")
    assert_equal(slot.value()[1].y, 4)


def depth(o: Optional[Optional[Int]]) -> Int:
    var result: Int
    match o:
    case .Some(.Some(n)):
        result = n
    case .Some(.None):
        result = -1
    case .None:
        result = -2
    return result


def test_nested_optionals() raises:
    assert_equal(depth(Optional(Optional(3))), 3)
    assert_equal(depth(Optional[Optional[Int]](Optional[Int]())), -1)
    assert_equal(depth(Optional[Optional[Int]]()), -2)


def command(words: List[String]) -> String:
    match words:
    case []:
        return "empty"
    case ["go", "up" | "down" as way]:
        return way
    case [first, *rest, "end"]:
        return String(first, len(rest))
    case [_, *_]:
        return "other"
    return "unreachable"


def test_lists() raises:
    assert_equal(command([]) + command(["go", "up"]) + command(["a", "end"]) + command(["end"]), "emptyupa0other")


def total(xs: Span[Int, _]) -> Int:
    match xs:
    case [head, *tail]:
        return head + total(tail)
    case _:
        return 0


def test_recursion_over_a_span() raises:
    var xs: List[Int] = [1, 2, 3]
    assert_equal(total(xs), 6)
    if case [a, b] = [4, 5]:
        xs.append(a + b)
    assert_equal(total(xs), 15)


def take(mut xs: List[String]) -> Optional[String]:
    if len(xs) == 0:
        return None
    return xs.pop()


def test_if_case_and_while_case() raises:
    var xs: List[String] = ["a", "skip", "b"]
    var log = String()
    while case .Some(x) = take(xs):
        if case "skip" = x:
            continue
        elif case "a" | "z" = x:
            log += "A"
        else:
            log += x
    else:
        log += "."
    assert_equal(log, "bA.")


def nonzero[n: Int]() -> Int where n > 0:
    return n


def describe[T: AnyType, n: Int]() -> Int:
    var base: Int
    comptime match T:
    case == Int:
        base = 100
    case == String | == Bool:
        base = 200
    case _:
        base = 300
    comptime match n:
    case 0:
        return base
    case m if m > 0:
        return base + nonzero[m]()
    case _:
        return -base


def test_comptime_match() raises:
    assert_equal(String(describe[Int, 0](), describe[Bool, 2](), describe[Point, -1]()), "100202-300")


def shape[rows: Int, dt: DType]() -> String:
    comptime match rows, dt:
    case 1, == DType.int8:
        return "byte"
    case r, _:
        return String(SIMD[dt, r](0))


def test_comptime_match_on_a_tuple() raises:
    assert_equal(shape[1, .int8]() + shape[2, .int8](), "byte[0, 0]")


@fieldwise_init
struct Reply(EnumLike):
    var ok: Bool
    var value: Int
    comptime __case_names: StaticString = "Failed Done"

    def __case_index(self) -> Int:
        return Int(self.ok)

    def __payload[index: Int](ref self) -> ref[self.value] Int:
        return self.value


def signed(r: Reply) -> Int:
    match r:
    case .Done(n):
        return n
    case .Failed(n):
        return -n


def test_own_enum() raises:
    assert_equal(signed({True, 5}) + signed({False, 2}), 3)


def tick(mut n: Int) -> Int:
    n += 1
    return n


def test_subject_runs_once_and_break_leaves_the_loop() raises:
    var n = 0
    while True:
        match tick(n):
        case 1 | 2:
            continue
        case 4:
            break
    assert_equal(n, 4)


@fieldwise_init
struct Suit(Equatable, ImplicitlyCopyable):
    var id: Int
    comptime hearts = Self(0)
    comptime spades = Self(1)


def colour(s: Suit, weight: Float64, name: StringSpan) -> String:
    match s, weight, name:
    case == Suit.hearts, 0.5 | -1.5, _:
        return "red"
    case == .spades, _, "ace":
        return "ace"
    case _:
        return "other"


def test_constants_floats_and_text() raises:
    assert_equal(colour(.hearts, -1.5, "") + colour(.spades, 0, "ace") + colour(.spades, 0, ""), "redaceother")


def count_present[T: Movable](xs: List[Optional[T]]) -> Int:
    var n = 0
    for x in xs:
        match x:
        case .Some(_):
            n += 1
        case .None:
            pass
    return n


def test_generic_and_compile_time_use() raises:
    var xs: List[Optional[Int]] = [1, None, 3]
    assert_equal(count_present(xs), 2)
    assert_equal(comptime(count_present[Int]([None, 1])), 1)
    match xs:
    case [.Some(ref first), None, .Some(last)]:
        first += last
    assert_equal(xs[0].value(), 4)


def default_width[o: Optional[Int]]() -> Int:
    comptime match o:
    case .Some(n):
        return Array[Int, n](fill=0).length
    case .None:
        return -1


def test_comptime_match_on_an_optional() raises:
    assert_equal(default_width[4]() + default_width[None](), 3)


def test_alternatives_bind_text() raises:
    var log = String()
    for pair in [(String("a"), String("")), (String(""), String("b"))]:
        match pair:
        case (s, "") | ("", s) if s != "a":
            log += s
        case (var s, "") | ("", var s):
            s += "!"
            log += s
    assert_equal(log, "a!b")


@fieldwise_init
struct Corner:
    var x: Int
    var y: Int


def offset_of(text: String, part: String) -> Int:
    guard case .Some(offset) = text.find(part) else:
        return -7
    return offset


def test_guard_and_positional_fields() raises:
    assert_equal(String(offset_of("abc", "c"), offset_of("abc", "z")), "2-7")
    guard case {1, y} = Corner(1, 5) else:
        raise Error("no match")
    assert_equal(y, 5)


def main() raises:
    test_guard_and_positional_fields()
    test_values()
    test_complete_tuple_match()
    test_structs_and_alternatives()
    test_var_and_ref_bindings()
    test_nested_optionals()
    test_lists()
    test_recursion_over_a_span()
    test_if_case_and_while_case()
    test_comptime_match()
    test_comptime_match_on_a_tuple()
    test_own_enum()
    test_subject_runs_once_and_break_leaves_the_loop()
    test_constants_floats_and_text()
    test_generic_and_compile_time_use()
    test_comptime_match_on_an_optional()
    test_alternatives_bind_text()
