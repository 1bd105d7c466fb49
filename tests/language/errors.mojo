# `raise`, `try`, typed errors and error-handling context managers.
# RUN: %fervor -Werror %s
# RUN: %fervor -Werror -O0 %s

from std.testing import assert_equal, assert_raises


@fieldwise_init
struct Code(Movable, Writable):
    var n: Int

    def write_to(self, mut writer: Some[Writer]):
        writer.write("code ", self.n)


def check(n: Int) raises Code -> Int:
    if n < 0:
        raise Code(n)
    return n


def clauses(mut log: String, how: Int) raises -> Int:
    for _ in range(1):
        try:
            if how == 1:
                break
            if how == 2:
                continue
            if how == 3:
                return 3
            if how == 4 or how == 5:
                raise "body"
        except:
            log += "x"
            if how == 5:
                raise
        else:
            log += "e"
            if how == 6:
                raise "else"
        finally:
            log += "f"
        log += "."
    return 0


def test_clauses() raises:
    var log = String()
    for how in range(7):
        try:
            _ = clauses(log, how)
        except e:
            log += String(e)
        log += " "
    assert_equal(log, "ef. f f f xf. xfbody efelse ")


def overridden() -> String:
    try:
        return String("a") * 40
    finally:
        return "finally"


def replaced() raises:
    try:
        raise "first"
    finally:
        raise "second"


def kept() -> Int:
    var n = 1
    try:
        return n
    finally:
        n += 1
        _ = n


def test_finally_takes_over() raises:
    assert_equal(overridden(), "finally")
    assert_equal(kept(), 1)
    with assert_raises(contains="second"):
        replaced()


def attempt[E: AnyType, //](f: def(Int) thin raises E -> Int) raises E -> Int:
    return f(-1)


def attempt_closure[E: AnyType, F: def() raises E -> Int, //](f: F) raises E -> Int:
    return f()


def harmless(n: Int) -> Int:
    return n


def never_raises() -> Int:
    var k = 3
    return attempt(harmless) + attempt_closure(lambda -> Int: k)


def test_parametric_raises() raises:
    assert_equal(never_raises(), 2)
    var caught = 0
    try:
        _ = attempt(check)
    except e:
        caught += e.n
    var k = -5
    try:
        _ = attempt_closure(lambda raises Code -> Int: check(k))
    except e:
        caught += e.n
    assert_equal(caught, -6)


struct Wrapped(Movable):
    var text: String

    @implicit
    def __init__(out self, var code: Code):
        self.text = String("wrapped ", code)


def wrapping() raises Wrapped:
    try:
        _ = check(-2)
    except e:
        e.n -= 1
        raise e^


def erasing() raises:
    _ = check(-4)


def test_error_conversions() raises:
    var log = String()
    try:
        wrapping()
    except e:
        log += e.text
    try:
        _ = Int("1")
        _ = check(-9)
    except e:
        log += String(", ", e)
    assert_equal(log, "wrapped code -3, code -9")
    with assert_raises(contains="code -4"):
        erasing()


@fieldwise_init
struct Filter:
    var swallow: Bool
    var log: String

    def __enter__(mut self):
        self.log += "<"

    def __exit__(mut self):
        self.log += ">"

    def __exit__[E: Writable](mut self, error: E) -> Bool:
        self.log += String(error, "!")
        return self.swallow


def test_typed_errors_through_with() raises:
    var inner = Filter(False, "")
    var outer = Filter(True, "")
    try:
        with outer, inner:
            _ = check(-1)
        with inner:
            _ = check(1)
        with inner:
            _ = check(-2)
    except e:
        outer.log += String(e.n)
    assert_equal(inner.log, "<code -1!<><code -2!")
    assert_equal(outer.log, "<code -1!-2")


def parse_or(text: String, fallback: Int) -> Int:
    var n: Int
    try:
        n = Int(text)
    except:
        n = fallback
    return n


def name(n: Int) raises Code -> String:
    return String(check(n))


def test_failed_assignment_keeps_the_old_value() raises:
    assert_equal(parse_or("x", 3) + parse_or("4", 0), 7)
    var s = String("old") * 10
    try:
        s = name(-1)
    except:
        s += "!"
    assert_equal(s, String("old") * 10 + "!")


def element(ref xs: List[Int], i: Int) raises Int -> ref[xs[0]] Int:
    if i >= len(xs):
        raise i
    return xs[i]


def quiet() raises Never -> Int:
    return 1


def still_quiet() -> Int:
    return quiet()


def test_raising_ref_result() raises:
    var xs: List[Int] = [1]
    try:
        element(xs, 0) += still_quiet()
        element(xs, 5) = 0
    except i:
        xs.append(i)
    assert_equal(String(xs), "[2, 5]")


def run_raising(f: def(Int) thin raises -> Int, g: Some[def(Int) raises -> Int]) raises -> Int:
    return f(1) + g(2)


def unchanged(n: Int) -> Int:
    return n


def test_plain_function_where_a_raising_one_is_expected() raises:
    assert_equal(run_raising(unchanged, unchanged), 3)


@fieldwise_init
struct Checked(Movable):
    var n: Int

    def __init__(out self, *, positive: Int) raises Code:
        self.n = check(positive)

    def __sub__(self, k: Int) raises Code -> Self:
        return Self(positive=self.n - k)

    def __bool__(self) raises Code -> Bool:
        return check(self.n) > 0

    def __getitem__(self, i: Int) raises Code -> Int:
        return check(i)


def test_raising_operators() raises:
    var seen = 0
    for i in range(4):
        try:
            if i == 0:
                _ = Checked(positive=-1)
            elif i == 1:
                _ = Checked(1) - 11
            elif i == 2:
                seen += Checked(0)[-100]
            elif Checked(-1000):
                seen = 0
        except e:
            seen += e.n
    assert_equal(seen, -1111)


@fieldwise_init
struct Refusing[o: MutOrigin]:
    var log: Pointer[String, Self.o]
    var on_enter: Bool

    def __enter__(self) raises:
        if self.on_enter:
            raise "enter"

    def __exit__(self) raises:
        self.log[] += "exit "
        raise "late"


def test_manager_that_raises() raises:
    var log = String()
    for on_enter in [True, False]:
        try:
            with Refusing(Pointer(to=log), on_enter):
                log += "body "
        except e:
            log += String(e, " ")
    assert_equal(log, "enter body exit late ")


def outcome[E: Writable & Deinitable, //](f: Some[def() raises E -> Int]) -> String:
    try:
        return String(f())
    except e:
        return String(e)


def test_catching_a_generic_error() raises:
    assert_equal(outcome(lambda raises Code -> Int: check(-3)), "code -3")
    assert_equal(outcome(lambda raises Code -> Int: check(3)), "3")


def test_nested_handlers() raises:
    var log = String()
    try:
        try:
            _ = check(-1)
        except first:
            try:
                raise Error("inner ", first.n)
            except second:
                log += String(second)
            raise Error(t", outer {first}")
    except e:
        log += String(e)
    var it = iter(range(1))
    try:
        while True:
            log += String(" ", next(it))
    except:
        log += "."
    assert_equal(log, "inner -1, outer code -1 0.")


def through_list(xs: List[Int], i: Int) raises -> Int:
    var d = {1: 2}
    var o: Optional[Int] = None
    return d[i] if i > 0 else o[]


def test_library_errors_leave_a_plain_raises() raises:
    with assert_raises():
        _ = through_list([], 5)
    with assert_raises():
        _ = through_list([], 0)


def main() raises:
    test_clauses()
    test_finally_takes_over()
    test_parametric_raises()
    test_error_conversions()
    test_typed_errors_through_with()
    test_failed_assignment_keeps_the_old_value()
    test_raising_ref_result()
    test_plain_function_where_a_raising_one_is_expected()
    test_raising_operators()
    test_manager_that_raises()
    test_catching_a_generic_error()
    test_nested_handlers()
    test_library_errors_leave_a_plain_raises()
