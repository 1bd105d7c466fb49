import random

import pytest
from lsprotocol import types

PRELUDE = """\
import std.math
@fieldwise_init
struct Point(Copyable):
    comptime ORIGIN = 0
    var x: Int
    def shift(mut self, by: Int, *, wrap: Bool = False):
        \"\"\"Moves it.\"\"\"
        self.x += by
def pick[size: Int, //, n: Int](a: Int, b: String, *rest: Int) -> Point:
    return Point(a)
def use[T: Sized](point: Point, sized: T):
    var text = String("🔥")
    if text:
        var hidden = 1
"""


@pytest.mark.parametrize("after", ["", "\n    var later = 2\ndef next():\n    pass\n"])
@pytest.mark.parametrize(
    ("typed", "offered", "absent"),
    [
        ("‸", "point text T Point pick print String for", "hidden later shift"),
        ("var y = te‸", "text", "y"),
        ("point.‸", "x shift copy ORIGIN", "text print"),
        ("print('🔥', point.sh‸", "shift", "text"),
        ("print(point.‸)", "x", "text"),
        ("if point.x > 0 and text.‸", "upper byte_length", "x _data"),
        ("for c in [point.copy().‸", "x", "text"),
        ("Point.‸", "ORIGIN shift", "x"),
        ("sized._‸", "__len__", "x"),
        ("'abc'.‸", "upper", "x"),
        ("print(t'{point.‸}')", "x", "text"),
        ("std.math.‸", "sqrt pi", "text"),
        ("var d: DType = .‸", "float32", "text"),
        ("var v: SIMD[.‸", "float32", "text"),
        ("point.shift(by=1, ‸", "wrap= text", "self="),
        ("from std.collections import ‸", "Dict Set", "text"),
        ("from std.‸", "collections math", "text"),
        ("import ‸", "std", "text"),
        ("print('point.‸')", "", "x text"),
        ("# ‸", "", "text"),
        ("var ‸", "", "text"),
        ("unknown.‸", "", "text"),
    ],
)
def test_completion(editor, typed, offered, absent, after):
    labels = editor.show(f"{PRELUDE}    {typed}{after}").completions().keys()
    assert set(offered.split()) - labels == set()
    assert set(absent.split()) & labels == set()


def test_items_say_what_they_are(editor):
    items = editor.show(PRELUDE + "    point.‸").completions()
    assert items["x"].kind == types.CompletionItemKind.Field
    assert items["shift"].detail == "def shift(mut self, by: Int, *, wrap: Bool = False)"
    assert items["shift"].documentation.value == "Moves it."


def test_completion_in_headers_and_of_the_users_modules(editor):
    editor.save("geo/__init__.mojo", "from .units import *\n")
    editor.save("geo/units.mojo", "comptime mile = 1609\ndef broken(\n")
    assert {"mile", "units"} <= editor.show("from geo import (\n    ‸").completions().keys()
    assert "mile" in editor.show("from geo import *\ncomptime a = m‸").completions()
    assert {"T", "Int"} <= editor.show("def f[T: AnyType](a: ‸").completions().keys()
    assert "count" in editor.show("def f(count: Lost):\n    co‸").completions()


@pytest.mark.parametrize(
    ("typed", "active"),
    [
        ("point.shift(‸", "by: Int"),
        ("point.shift(1, wrap=‸)", "wrap: Bool = False"),
        ("Point(‸", "var x: Int"),
        ("pick[‸", "n: Int"),
        ("pick[1](len([1, 2]), ‸", "b: String"),
        ("pick[1](1, '🔥,', 2, text[‸", "*rest: Int"),
        ("print(pick[1](1, point.‸))", "b: String"),
        ("if text.startswith(‸", "prefix"),
    ],
)
def test_signature_help(editor, typed, active):
    editor.show(f"{PRELUDE}    {typed}\n    pass\n")
    found = editor.ask("signatureHelp", types.SignatureHelpParams)
    signature = found.signatures[found.active_signature]
    start, end = signature.parameters[found.active_parameter].label
    assert signature.label[start:end].startswith(active)


def test_no_signature_help_outside_a_call(editor):
    editor.show(f"{PRELUDE}    print(1)‸\n")
    assert editor.ask("signatureHelp", types.SignatureHelpParams) is None


def test_every_request_survives_half_typed_code(editor):
    text = PRELUDE + "    for i in range(3):\n        print(t'{i}', {1: [point.x]}[1][0])\n"
    generator = random.Random(2)
    for _ in range(40):
        start = generator.randrange(len(text))
        end = generator.choice([start + 1, text.index("\n", start), len(text)])
        editor.show(text[:start] + "‸" + text[end:])
        assert all("the front end" not in each.message for each in editor.diagnostics())
        editor.hover(), editor.definitions(), editor.completions(), editor.references()
        editor.ask("signatureHelp", types.SignatureHelpParams)
