# Lines, names, numbers and strings.
# RUN: %fervor -Werror %s
# RUN: %fervor -Werror -O0 %s

from std.testing import assert_equal, assert_true


def test_continuation_lines() raises:
    var total = 10 * 3
        - 4
        + 1
    assert_equal(total, 27)
    var half = total //
    2
    assert_equal(half, 13)
    var joined = 1 + \
2
    assert_equal(joined, 3)
    var shout = String("ab")
        .upper()
    assert_equal(shout, "AB")
    var both = total > 0 and
        half > 0
    assert_true(both)


def one_liner(a: Int, b: Int,) -> Int: var c = a; c += b; return c;


def test_semicolons_and_trailing_commas() raises:
    assert_equal(one_liner(1, 2,), 3)
    var n = 0
    if n == 0: n = 1; n += 1
    else: n = 9
    for i in [1, 2,]: n += i
    assert_equal(n, 5)
    assert_equal(SIMD[.int8, 2,](1, 2,)[1], 2)


def test_unusual_names() raises:
    var `if` = 1
    var `größe in m` = 2
    var match = 3
    var case = 4
    var out = 5
    var mut = 6
    var imm = 7
    var self = 8
    var fn = 9
    var alias = 10
    var let = 11
    var read = 12
    var owned = 13
    var thin = 14
    var where = 15
    match += 1
    case += 1
    let = let + 1
    fn += 1
    alias = alias + 1
    assert_equal(`if` + `größe in m` + match + case + out + mut + imm + self, 38)
    assert_equal(fn + alias + let + read + owned + thin + where, 87)


def test_numbers() raises:
    assert_equal(0XfF + 0o17 + 0B101 + 0O1, 276)
    assert_equal(1__0_0_, 100)
    assert_equal(00, 0)
    assert_equal(3. + .5 + 1e1 + 25E-2, 13.75)
    assert_equal(1_0.2_5, 10.25)


def test_strings() raises:
    assert_equal(String("\xE9").byte_length(), 2)
    assert_equal("\101\x42\u0043\U00000044", "ABCD")
    assert_equal(ord("\0") + ord("\a") + ord("\b") + ord("\f") + ord("\v"), 38)
    assert_equal(r"a\n", "a\\n")
    assert_equal(R'\'', "\\'")
    assert_equal("""a"b
c""", 'a"b\nc')
    assert_equal("a\
b", "ab")
    var text = "x" 'y'
        "z"
    assert_equal(text, "xyz")


def test_t_strings() raises:
    var n = 3
    assert_equal(String(t"{{{n}}}"), "{3}")
    assert_equal(String(T"<{t"[{n + 1}]"}>" t"{"!"}"), "<[4]>!")
    assert_equal(String(rt"\n{n}"), "\\n3")
    assert_equal(String(tR"\t{n if n != 3 else 0}"), "\\t0")
    var late = t"n={n}"
    n = 4
    assert_equal(String(late), "n=4")
    assert_equal(String(t""), "")
    var d = {"k": 1}
    assert_equal(String(t"""{d["k"]} {(1, 2)[1]}"""), "1 2")


def test_t_string_of_temporaries() raises:
    var held = t"{String("ab") * 20}|{1 + 2}"
    var other = String("cd") * 20
    assert_equal(String(held), String("ab") * 20 + "|3")
    assert_equal(other.byte_length(), 40)


struct Documented:
    """A struct."""

    var size: Int
    """A field."""
    comptime limit = 3
    """A member."""

    def __init__(out self):
        """Makes one."""
        self.size = Self.limit

    def nothing(self):
        """Has no other body."""


def test_docstrings() raises:
    Documented().nothing()
    assert_equal(Documented().size, 3)


def main() raises:
    test_continuation_lines()
    test_semicolons_and_trailing_commas()
    test_unusual_names()
    test_numbers()
    test_strings()
    test_t_strings()
    test_t_string_of_temporaries()
    test_docstrings()
