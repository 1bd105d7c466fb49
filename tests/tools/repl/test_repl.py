import os
import pty
import select
import subprocess
import termios

import pytest


@pytest.fixture
def repl(fervor, tmp_path):
    def converse(script, *flags, status=0):
        command = [fervor, "repl", "-O0", *flags]
        result = subprocess.run(
            command, input=script.encode(), cwd=tmp_path, capture_output=True, timeout=60
        )
        assert result.returncode == status, result.stderr
        return result.stdout.decode().splitlines(), result.stderr.decode()

    return converse


def test_values_live_on_and_nothing_runs_twice(repl):
    script = """\
def noisy() -> Int:
    print("ran")

    return 20
var n = noisy()
var words: List[String] = ["a long string that lives on the heap"]
for i in range(2):
    words.append(String(n + i))
n += 1; n * 2
words
a, b = 1.5, "x"
var view = Span(words)
ref first = words[0]
first = "changed"
view[0]
None
print(a, b)
:vars
"""
    assert repl(script) == (
        [
            *("ran", "42", "[a long string that lives on the heap, 20, 21]"),
            *("changed", "1.5 x", "var a: Float64", "var b: String", "ref first: String"),
            *("var n: Int", "var view: Span[String, MutUntrackedOrigin]"),
            "var words: List[String]",
        ],
        "",
    )


def test_types_functions_and_strings_as_entries(repl):
    script = """List[Int]\n"text"\nvar f = lambda (a: Int) -> Int: a + 1\nf(2)\nlen\n"""
    output, errors = repl(script)
    assert (output[:3], errors) == (["List[Int]", "text", "3"], "")
    assert "len" in output[3]


def test_redefinition(repl):
    script = """\
var x = 1
var x = String(x, "!")
x
def f(a: Int) -> Int: return 1
def f(a: String) -> Int: return 2
def f(b: Int) -> Int: return 3
f(0), f("")
comptime N = 1
comptime N = 2
@fieldwise_init
struct P:
    var a: Int
var old = P(N)
@fieldwise_init
struct P:
    var b: String
print(old.a, P("new").b)
def main():
    print("own main")
main()
def x() -> Int: return 7
x()
"""
    assert repl(script) == (["1!", "(3, 2)", "2 new", "own main", "7"], "")


@pytest.mark.parametrize(
    ("entry", "message", "length"),
    [
        ("xs.append(missing)", "<entry 3>:1:11: error: unknown name 'missing'\nxs.app", 1),
        ("def broken(:", "error:", 1),
        ("var ys = [1,", "never closed", 1),
        ("print(1 +", "error:", 1),
        ("def f():\n    missing()", "unknown name 'missing'", 1),
        ("from nowhere import x", "cannot find the module", 1),
        ('comptime assert 1 > 2, "no"', "no", 1),
        ('if True:\n    xs.append(2)\n    raise Error("raised")', "raised", 2),
        ('var xs = Int("not a number")', "not a number", 1),
        ("if True:\n    xs.append(2)\n    print(xs[5])", "out of bounds", 1),
        ('_ = external_call["raise", Int32](Int32(11))', "Segmentation fault", 1),
        ('external_call["no_such_function", Int]()', "undefined symbol", 1),
        ('var parts = String("a b").split(" ")', "cannot be kept", 1),
        (":what", "unknown command", 1),
    ],
)
def test_the_session_survives(repl, entry, message, length):
    script = f"from std.ffi import external_call\nvar xs: List[Int] = [1]\n{entry}\n"
    output, errors = repl(script + "xs.append(9)\nlen(xs) - 1\n")
    assert output == [str(length)]
    assert message in errors


def test_values_move_and_are_destroyed_once(repl):
    script = """\
@fieldwise_init
struct Loud(Movable):
    var name: String
    def __deinit__(deinit self):
        print("gone", self.name)
def same(var value: Loud) -> Loud:
    return value^
var a = Loud("one")
a = same(a^)
for i in range(1):
    var a = Loud("inner")
    _ = a^
var b = a^
print(b.name)
b = Loud("two")
_ = b^
a
"""
    output, errors = repl(script)
    assert output == ["gone inner", "one", "gone one", "gone two"]
    assert "unknown name 'a'" in errors


def test_the_state_of_the_library_carries_over(repl):
    draw = "random_ui64(0, 1 << 60)"
    start = "from std.random import *\nseed(1)\n"
    apart, _ = repl(f"{start}{draw}\n{draw}\n")
    together, _ = repl(f"{start}if True:\n    seed(1)\n    print({draw})\n    print({draw})\n")
    assert apart == together and len(set(apart)) == 2


def test_entries_of_several_lines(repl, tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/extra.mojo").write_text("comptime seven = 7\n")
    script = """\ufeff# a comment
from extra import (
    seven,
)
var text = '''one

def two'''
if seven < 0:
\tprint("no")
# between
else:
\tprint(text)
var line = input()
read by the entry
line
len([1,
2]) + \\
  seven"""
    expected = ["one", "", "def two", "read by the entry", "9"]
    output, errors = repl(script.replace("\n", "\r\n"), "-I", "lib")
    assert (output, errors) == (expected, "")


def test_exit_ends_the_session(repl):
    assert repl("from std.sys import exit\n1\nexit(3)\n2\n", status=3) == (["1"], "")


def test_on_a_terminal(fervor):
    process, terminal = pty.fork()
    if process == 0:
        os.execve(fervor, [fervor, "repl"], {**os.environ, "TERM": "xterm"})

    def exchange(keys, awaited, prompt=">>> "):
        os.write(terminal, keys.encode())
        seen = b""
        while prompt.encode() not in seen.partition(awaited.encode())[2]:
            assert select.select([terminal], [], [], 30)[0], seen
            seen += os.read(terminal, 4096)

    exchange("", "Fervor")
    exchange("var n = 4é\x7f0\r", "\n")
    exchange(" + 2\x01n\r", "\n42\r\n")
    exchange("\x1b[A\x1b[D1\r", "\n52\r\n")
    exchange("abandoned\x03", "^C")
    exchange("if n:\r", "\n", "... ")
    exchange("\tprint('spinning' + '!', flush=True)\r\twhile True: n = 0\r\r", "spinning!", "\n")
    exchange("\x03", "interrupted")
    exchange("n\r", "\n40\r\n")
    os.write(terminal, b"\x04")
    assert os.waitpid(process, 0)[1] == 0
    assert termios.tcgetattr(terminal)[3] & termios.ECHO
    os.close(terminal)
