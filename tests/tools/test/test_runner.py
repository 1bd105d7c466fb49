import os
import re
import shutil
import signal
import subprocess
import time
from xml.etree import ElementTree

import pytest


@pytest.fixture
def run(fervor, tmp_path):
    def run_tests(*arguments, files=None):
        for name, text in (files or {}).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(text.encode())
        command = [fervor, "test", "-O0", *arguments]
        return subprocess.run(
            command, cwd=tmp_path, capture_output=True, text=True, errors="replace", timeout=60
        )

    return run_tests


def verdicts(result):
    return re.findall(r"^((?:PASS|FAIL|SKIP|ERROR) .*?)(?: \(\d+ ms\)|: .*)$", result.stdout, re.M)


MIXED = """\
from std.ffi import external_call
from std.os import abort
from std.sys import exit
from std.testing import TestSuite, assert_equal
@fieldwise_init
struct Odd(Movable):
    var code: Int
def test_passes():
    print("quiet when it passes")
def test_fails() raises:
    print("<before> & \\x01 ]]> é")
    assert_equal(1 + 1, 3)
def test_aborts():
    var xs = [1]
    print(xs[len(xs)])
def test_crashes():
    print("last words")
    _ = external_call["raise", Int32](Int32(11))
def test_hangs():
    print("started")
    while True:
        _ = external_call["pause", Int32]()
def test_exits():
    exit(0)
def test_typed_error() raises Odd:
    raise Odd(1)
def test_helper(x: Int):
    pass
def test_slow():
    abort("skipped tests do not run")
def `test_"odd" <name>`():
    pass
def main() raises:
    var suite = TestSuite.discover_tests[__functions_in_module()]()
    suite.skip[test_slow]()
    suite^.run()
"""


def test_each_way_to_fail_is_survived_and_reported(run, tmp_path):
    arguments = ["a&b.mojo", "--timeout", "2", "--junit", "out/report.xml"]
    result = run(*arguments, files={"a&b.mojo": MIXED})
    assert result.returncode == 1
    assert [line.replace("a&b.mojo::test_", "") for line in verdicts(result)] == [
        "PASS passes",
        *(f"FAIL {name}" for name in ("fails", "aborts", "crashes", "hangs", "exits")),
        *("FAIL typed_error", "SKIP helper", "SKIP slow", 'PASS "odd" <name>'),
    ]
    for part in [
        "At a&b.mojo:12:",
        "a&b.mojo:15: the test aborted",
        "a&b.mojo:16: the test was ended by a signal: Segmentation fault\n  | last words\n",
        "timed out after 2.0 s; '--timeout' raises the limit\n  | started\n",
        "exited with status 0 before its end",
        "2 passed, 6 failed, 2 skipped",
    ]:
        assert part in result.stdout
    assert "quiet when" not in result.stdout

    (suite,) = ElementTree.parse(tmp_path / "out/report.xml").getroot()
    counts = [suite.get(key) for key in ("name", "tests", "failures", "errors", "skipped")]
    assert counts == ["a&b.mojo", "10", "2", "4", "2"]
    cases = {case.get("name"): case for case in suite}
    assert cases["test_fails"].find("system-out").text == "<before> & \\x01 ]]> é\n"
    assert "left: 2\n" in cases["test_fails"].find("failure").get("message")
    assert len(cases['test_"odd" <name>']) == 0


PROJECT = {
    "src/bits.mojo": "def test_bit(x: Int) -> Bool:\n    return x & 1 == 1\n",
    "tests/test_one.mojo": "\ufefffrom bits import test_bit\r\nfrom near import yes\r\n"
    "def test_odd():\r\n\tassert test_bit(3) and yes\r\ndef test_even():\r\n\tpass\r\n",
    "tests/near.mojo": "comptime yes = True\n",
    "tests/deep/checks.mojo": "from std.sys import is_defined, argv\n"
    'def test_defined():\n    assert is_defined["FAST"]() and len(argv()) == 1\n',
    ".hidden/test_no.mojo": "def test_hidden():\n    assert False\n",
}


def test_folders_flags_and_selection(run):
    result = run("-I", "src", "-D", "FAST", files=PROJECT)
    assert (result.returncode, verdicts(result)) == (
        0,
        [
            "PASS tests/deep/checks.mojo::test_defined",
            "PASS tests/test_one.mojo::test_odd",
            "PASS tests/test_one.mojo::test_even",
        ],
    )
    assert verdicts(run("tests/deep")) == ["FAIL tests/deep/checks.mojo::test_defined"]
    for name in ("odd", "even"):
        chosen = f"tests/test_one.mojo::test_{name}"
        assert verdicts(run("-Isrc", chosen, chosen)) == [f"PASS {chosen}"]
    for expression, names in [
        ("ODD", ["odd"]),
        ("test_one and not odd", ["even"]),
        ("not (odd or even) or even", ["defined", "even"]),
    ]:
        assert re.findall(r"::test_(\w+)", run("--list", "-k", expression).stdout) == names


def test_a_file_that_does_not_compile_stops_no_other(run, tmp_path):
    files = {
        "test_a.mojo": "def test_a(:\n",
        "test_b.mojo": "def test_b():\n    missing()\n",
        "test_c.mojo": "def test_c():\n    pass\n",
    }
    result = run("--junit", "report.xml", files=files)
    assert verdicts(result) == [
        "ERROR test_a.mojo",
        "ERROR test_b.mojo",
        "PASS test_c.mojo::test_c",
    ]
    assert result.returncode == 1
    assert "test_b.mojo:2:5: error: unknown name 'missing'" in result.stdout
    report = ElementTree.parse(tmp_path / "report.xml").getroot()
    assert (report.get("tests"), report.get("errors")) == ("3", "2")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent"], "absent"),
        (["empty.mojo"], "found no tests"),
        (["-k", "nothing"], "no test matches 'nothing'"),
        (["-k", "a and"], "invalid value 'a and' for '-k'"),
        (["test_a.mojo::test_b"], "has no test 'test_b'"),
        (["--timeout", "soon"], "expected a number of seconds"),
        (["--junit", "test_a.mojo"], "needs the name of a report"),
    ],
)
def test_mistakes(run, arguments, message):
    result = run(*arguments, files={"empty.mojo": "", "test_a.mojo": "def test_a():\n    pass\n"})
    assert result.returncode == 1
    assert message in result.stderr


def test_tests_run_at_the_same_time(run):
    meeting = "from std.os.path import exists\nfrom std.time import sleep\n" + "".join(
        f'def test_{own}() raises:\n    _ = open("{own}", "w")\n'
        f'    while not exists("{other}"):\n        sleep(0.01)\n'
        for own, other in ("ab", "ba")
    )
    assert run("-j2", "--timeout", "30", files={"test_meet.mojo": meeting}).returncode == 0


def test_endless_output_is_cut(run):
    flood = 'def test_flood():\n    while True:\n        print("again " * 1000)\n'
    result = run("--timeout", "0.5", files={"test_flood.mojo": flood})
    assert "bytes are left out" in result.stdout
    assert len(result.stdout) < 200_000


def test_an_interrupt_leaves_nothing_behind(fervor, tmp_path):
    (tmp_path / "scratch").mkdir()
    (tmp_path / "test_wait.mojo").write_text(
        "from std.ffi import external_call\ndef test_wait() raises:\n"
        '    with open("pid", "w") as file:\n'
        '        file.write(String(external_call["getpid", Int32]()))\n'
        '    _ = external_call["pause", Int32]()\n'
    )
    environment = {**os.environ, "TMPDIR": str(tmp_path / "scratch")}
    runner = subprocess.Popen([fervor, "test"], cwd=tmp_path, env=environment)
    while not ((tmp_path / "pid").exists() and (tmp_path / "pid").read_text()):
        assert runner.poll() is None
        time.sleep(0.01)
    runner.send_signal(signal.SIGINT)
    assert runner.wait(30) == 130
    assert not os.path.exists(f"/proc/{(tmp_path / 'pid').read_text()}")
    assert list((tmp_path / "scratch").iterdir()) == []


# The comment on a line says how often it runs.
COUNTED = """\
from std.os import abort
@always_inline("nodebug")
def twice(x: Int) -> Int:
    return x * 2  # 6
def sign[T: Intable](x: T) -> Int:
    var result = 1  # 3
    if Int(x) < 0:  # 3
        result = -1  # 1
    elif Int(x) == 0:  # 2
        return 0  # 0
    return result  # 3
def never[T: AnyType](x: T):
    print("not even instantiated")  # 0
struct Sum:
    @staticmethod
    def up_to(n: Int) -> Int:
        var total = 0  # 2
        for i in range(n):  # 2
            total += twice(i)  # 6
        return total  # 2
def stop():
    abort("counted all the same")  # 1
"""


def test_coverage(run, tmp_path):
    files = {
        "counted.mojo": COUNTED,
        "test_a.mojo": "from counted import *\ndef test_a():\n    comptime s = Sum.up_to(9)\n"
        "    _ = sign(5), sign(-2.5), Sum.up_to(2), s\ndef test_stop():\n    stop()\n",
        "test_b.mojo": "from counted import *\ndef test_b():\n    _ = sign(1), Sum.up_to(4)\n",
    }
    assert "2 passed, 1 failed" in run("--coverage", "-O3", files=files).stdout
    record = (tmp_path / "lcov.info").read_text().split("end_of_record")[0]
    assert f"SF:{tmp_path.resolve()}/counted.mojo\n" in record
    lines = enumerate(COUNTED.splitlines(), 1)
    expected = [f"{number},{line.split('# ')[1]}" for number, line in lines if "# " in line]
    assert re.findall(r"^DA:(.*)", record, re.M) == expected
    assert re.findall(r"FNDA:(.*)", record) == [
        "6,twice",
        "3,sign",
        "0,never",
        "2,Sum.up_to",
        "1,stop",
    ]
    if shutil.which("genhtml"):
        subprocess.run(["genhtml", "-q", "-o", "html", "lcov.info"], cwd=tmp_path, check=True)
