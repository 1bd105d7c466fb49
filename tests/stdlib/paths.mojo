# RUN: %fervor -Werror %s

from std.os import getenv, path, setenv, unsetenv
from std.pathlib import Path
from std.testing import TestSuite, assert_equal


def test_joining_and_splitting() raises:
    assert_equal(path.join("a", "b/", "c"), "a/b/c")
    assert_equal(path.join("a", "/b", ""), "/b/")
    assert_equal(path.split("a//b"), ("a", "b"))
    assert_equal(path.split("/a"), ("/", "a"))
    assert_equal(path.split_extension("a.b/c.tar.gz"), ("a.b/c.tar", ".gz"))
    assert_equal(path.split_extension("a.b/..rc"), ("a.b/..rc", ""))
    assert_equal(path.normpath("/../a/./b//../c/"), "/a/c")
    assert_equal(path.normpath("a/../../b"), "../b")
    assert_equal(path.normpath("a/.."), ".")


def test_expansion() raises:
    _ = setenv("HOME", "/home/ada")
    assert_equal(path.expanduser("~/x"), "/home/ada/x")
    assert_equal(path.expandvars("$HOME/${HOME}x/$NOT_SET/$"), "/home/ada//home/adax/$NOT_SET/$")


def test_path_values() raises:
    var file = Path("a") / "b" / Path("c.txt")
    assert_equal(String(file, file.name(), file.suffix(), sep=" "), "a/b/c.txt c.txt .txt")
    assert_equal(file.parent(), Path("a").joinpath("b"))


def test_variables_with_zero_bytes() raises:
    assert_equal(setenv("WHOLE", "kept"), True)
    assert_equal(getenv("WHOLE\0NAME", "unset"), "unset")
    assert_equal(setenv("WHOLE\0NAME", "other"), False)
    assert_equal(setenv("WHOLE", "cut\0short"), False)
    assert_equal(unsetenv("WHOLE\0NAME"), False)
    assert_equal(getenv("WHOLE"), "kept")


def main() raises:
    TestSuite.discover_tests[__functions_in_module()]().run()
