"""Uses what most programs do, so that those functions of `std` are compiled with Fervor itself.

It never runs. Only functions too large to inline are kept, so a program loses no speed by calling
them. Types of this file must not appear, since no other program could name them.
"""

from std.os import abort, getenv
from std.sys import argv
from std.testing import (
    TestSuite,
    assert_almost_equal,
    assert_equal,
    assert_false,
    assert_not_equal,
    assert_raises,
    assert_true,
)


def show[T: Writable](value: T):
    print(value)
    print(value, value)
    print("", value)
    print(String(value), String(value, value), String("", value))


def numbers(text: String, whole: Int, real: Float64) raises:
    show(whole)
    show(real)
    show(whole > 0)
    show(Int32(whole))
    show(Int64(whole))
    show(UInt(whole))
    show(UInt8(whole))
    show(UInt32(whole))
    show(UInt64(whole))
    show(Float32(real))
    print(atol(text), atof(text), Int(text), Float64(text), hex(whole), bin(whole), chr(whole))
    print(ord(text), repr(text))


def strings(text: String, other: String, count: Int) raises:
    show(text)
    print(text + other, text * count, text < other, text == other, other in text, hash(text))
    print(text.find(other), text.rfind(other), text.count(other), text.replace(other, text))
    print(text.startswith(other), text.endswith(other), text.upper(), text.lower())
    print(text.strip(), text.lstrip(), text.rstrip(), text.strip(other), text.count_codepoints())
    print(len(text.split()), len(text.split(other)), len(text.splitlines()))
    print(text[byte=count], text[byte=0:count], text.format(other), text.format(count))
    for codepoint in text.codepoint_slices():
        print(codepoint)
    print(String(from_utf8=text.as_bytes()), getenv(text), input(text))


def collections(text: String, count: Int) raises:
    var words: List[String] = [text, text]
    words.append(text)
    var counts = List[Int](length=count, fill=0)
    counts.append(count)
    print(words, counts, text.join(words), words[count], counts[count])


def files(path: String) raises:
    with open(path, "r") as file:
        print(file.read())
    with open(path, "w") as file:
        file.write(path)


def checks(text: String, count: Int, real: Float64) raises:
    assert_true(count > 0, text)
    assert_false(count > 1, text)
    assert_equal(count, 2, text)
    assert_equal(count > 3, True)
    assert_equal(real, 4.0)
    assert_equal(text, String(count), text)
    assert_equal(text, "")
    assert_not_equal(count, 5)
    assert_almost_equal(real, 6.0)
    with assert_raises(contains=text):
        raise Error(text)
    TestSuite().run()


def main() raises:
    var text = String(argv()[0])
    var count = text.byte_length()
    numbers(text, count, Float64(count))
    strings(text, text, count)
    collections(text, count)
    files(text)
    checks(text, count, Float64(count))
    if count > 1:
        abort(text)
