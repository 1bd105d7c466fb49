# RUN: %python -X utf8 %S/Inputs/python_answers.py > %t
# RUN: %fervor -Werror %s %t

from std.base64 import b16decode, b64encode
from std.os import path
from std.sys import argv
from std.testing import assert_equal, assert_true


def sorted_text(numbers: String) raises -> String:
    var values = [Int(word) for word in numbers.split()]
    sort(values)
    return String(values)


def toggled_text(keys: String) raises -> String:
    var table = Dict[Int, Int]()
    for index, word in enumerate(keys.split()):
        if table.pop(Int(word), -1) < 0:
            table[Int(word)] = index
    return String(table)


def answer(operation: String, a: String, b: String) raises -> String:
    match operation:
    case "find":
        return String(a.find(b))
    case "rfind":
        return String(a.rfind(b))
    case "count":
        return String(a.count(b))
    case "split":
        return "|".join(a.split(b))
    case "words":
        return "|".join(a.split())
    case "replace":
        return a.replace(b, "<>")
    case "strip":
        return String(a.strip(b))
    case "upper":
        return a.upper()
    case "less":
        return String(a < b)
    case "base64":
        return b64encode(a)
    case "join":
        return path.join(a, b)
    case "dirname":
        return path.dirname(a)
    case "normpath":
        return path.normpath(a)
    case "extension":
        return path.split_extension(a)[1]
    case "lossy":
        return String(from_utf8_lossy=b16decode(a))
    case "repr":
        return String(Float64(from_bits=Int64(Int(a))))
    case "parse":
        return String(Float64(a))
    case "divmod":
        return String(Int(a) // Int(b), " ", Int(a) % Int(b))
    case "sort":
        return sorted_text(a)
    case "toggle":
        return toggled_text(a)
    case _:
        raise Error("unknown operation: ", operation)


def main() raises:
    var questions = open(argv()[1], "r").read()
    assert_true(questions)
    for line in questions.removesuffix("\n").split("\n"):
        var fields = [String(field) for field in line.split("\t")]
        assert_equal(answer(fields[0], fields[1], fields[2]), fields[3], String(line))
