import pytest
from editor import CURSOR
from lsprotocol import types
from pygls.exceptions import JsonRpcException

SHAPES = '''\
"""Plane figures."""
trait Shape:
    def area(self) -> Int:
        ...
@fieldwise_init
struct Box[T: ImplicitlyCopyable & Deinitable = Int](Shape):
    """A rectangle."""
    var side: Int
    """In metres."""
    var tag: Self.T
    def area(self) -> Int:
        return self.side * self.side
def scale(
    value: Int,  # any
    factor: Int = 2,
) -> Int:
    """Multiplies.

    Args:
        factor: By how much.
    """
    return value * factor
def scale(value: String) -> String:
    return value
def total[S: Shape](shape: S) -> Int:
    return shape.area()
'''
MAIN = """\
from shapes import Box, scale, total as sum_up
import shapes
comptime LIMIT = 2 * 21
def main():
    var box = Box[String](side=3, tag="🔥"); box.side = LIMIT
    for step in range(scale(box.area(), factor=3)):
        print("🔥", step, box.tag, sum_up(box), shapes.scale("a"))
    var area = 1
    def inner(extra: Int) {imm area} -> Int:
        return area + extra
    print(inner(area), len([area]))
"""


def put_cursor(text, marked):
    plain = marked.replace(CURSOR, "")
    assert plain in text
    return text.replace(plain, marked, 1)


@pytest.fixture
def at(editor):
    editor.save("shapes.mojo", SHAPES)
    editor.save("main.mojo", MAIN)

    def move(marked, name="main.mojo"):
        return editor.show(put_cursor(editor.text_of(name), marked), name)

    return move


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("‸scale(box", ["def scale(value: Int, factor: Int = 2) -> Int\n```", "- `factor`: By"]),
        ("shapes.sca‸le", ["```mojo\ndef scale(value: String) -> String\n```"]),
        ("Box, ‸scale", ["factor: Int = 2) -> Int\ndef scale(value: String)"]),
        ("box‸.side", ["var box: Box[String]"]),
        ("box.‸side", ["var side: Int", "In metres."]),
        ("box.‸tag", ["var tag: Self.T  # String"]),
        ("= ‸Box", ["struct Box[T:", "def __init__(out self, var side: Int", "A rectangle."]),
        ('"🔥", ‸step', ["step: Int"]),
        ("= ‸LIMIT", ["comptime LIMIT = 2 * 21  # 42"]),
        ("‸factor=3", ["factor: Int = 2"]),
        ("import ‸shapes", ["import shapes", "Plane figures."]),
        ("‸inner(area)", ["def inner(extra: Int) {imm area} -> Int"]),
        ("‸len(", ["def len", "Returns"]),
    ],
)
def test_hover(at, marked, expected):
    text = at(marked).hover()
    assert [part for part in expected if part not in text] == [], text


def test_hover_over_nothing(at):
    assert at("2 * 2‸1").hover() is None


@pytest.mark.parametrize(
    "broken",
    [
        "    print(count.\n",
        "    var other =\n",
        "    if count >\n        pass\n",
        "    for item in\n",
        '    print("unfinished\n',
        "    foo(1, [2,\n",
        "    var x = = ?\n",
        "    try:\n        pass\n",
        "      oddly = indented\n",
        "    else:\n",
        "    def (\n",
    ],
)
def test_hover_in_a_file_that_does_not_parse(editor, broken):
    text = f"def main():\n    var count = 1.5\n{broken}    print(‸count)\ndef half(a:\n"
    assert "var count: Float64" in editor.show(text).hover()


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("‸scale(box", ["shapes.mojo:13 scale"]),
        ("Box, ‸scale", ["shapes.mojo:13 scale", "shapes.mojo:23 scale"]),
        ("‸sum_up(box", ["shapes.mojo:25 total"]),
        ("box.‸area", ["shapes.mojo:11 area"]),
        ("box.‸tag", ["shapes.mojo:10 tag"]),
        ("‸side=3", ["shapes.mojo:8 side"]),
        ("‸factor=3", ["shapes.mojo:15 factor"]),
        ("from ‸shapes", ["shapes.mojo:1 "]),
        ("return ‸area", ["main.mojo:8 area"]),
        ("+ ‸extra", ["main.mojo:9 extra"]),
    ],
)
def test_definition(at, marked, expected):
    assert at(marked).definitions() == expected


def test_definition_in_std_and_onwards(editor):
    editor.show("def main():\n    var xs = List[Int]()\n    xs.‸append(1)\n")
    (place,) = editor.definitions()
    path = place.split(":")[0]
    assert path.endswith("std/collections/list.mojo") and place.endswith(" append")
    assert editor.show(editor.text_of(path), path).diagnostics() == []


def test_references(at):
    assert at("var ‸area").references() == [f"main.mojo:{n} area" for n in (10, 11, 11, 8, 9)]
    uses = ["main.mojo:1 sum_up", "main.mojo:1 total", "main.mojo:7 sum_up"]
    assert at("def ‸total", "shapes.mojo").references(declarations=False) == uses


def test_highlights(at):
    editor = at("for ‸step")
    found = editor.ask("documentHighlight", types.DocumentHighlightParams)
    assert [(each.range.start.line, each.range.start.character) for each in found] == [
        (5, 8),
        (6, 20),
    ]


@pytest.mark.parametrize(
    ("marked", "in_main", "in_shapes"),
    [
        ("box.‸side", ["side"], ["side"]),
        ("‸factor=3", ["factor"], ["factor"]),
        ("‸scale(box", ["scale"], ["scale"]),
        ("= ‸Box", ["Box"], ["Box"]),
        ("box.‸area", [".area"], ["area"]),
        ("‸sum_up(box", ["sum_up"], []),
        ("‸total as", ["total"], ["total"]),
        ("{imm ‸area", [" area", "(area", "[area"], []),
    ],
)
def test_rename(at, marked, in_main, in_shapes):
    expected = {}
    for name, text, words in [("main.mojo", MAIN, in_main), ("shapes.mojo", SHAPES, in_shapes)]:
        for word in words:
            expected[name] = text = text.replace(word, word.replace(word.lstrip(" .(["), "fresh"))
    assert at(marked).rename("fresh") == expected


def test_rename_of_a_parameter(editor):
    text = "struct A[‸n: Int] where n > 0:\n    comptime m = Self.n\ncomptime n = A[n=1].n\n"
    renamed = "struct A[k: Int] where k > 0:\n    comptime m = Self.k\ncomptime n = A[k=1].k\n"
    assert editor.show(text).rename("k") == {"main.mojo": renamed}


def test_rename_of_an_implicit_member(editor):
    text = (
        "@fieldwise_init\nstruct M(TrivialRegisterPassable):\n    comptime ‸fast = M()\n"
        "struct E[m: M]:\n    pass\ndef f(e: E[.fast], m: M = .fast):\n    pass\n"
    )
    assert editor.show(text).rename("q") == {
        "main.mojo": text.replace("‸", "").replace("fast", "q")
    }


def test_rename_keeps_shadowed_names_apart(editor):
    text = (
        "def f(‸x: Int):\n    if x:\n        var x = 2\n        print(x)\n    print(t'{x}', 'x')\n"
    )
    renamed = (
        "def f(y: Int):\n    if y:\n        var x = 2\n        print(x)\n    print(t'{y}', 'x')\n"
    )
    assert editor.show(text).rename("y") == {"main.mojo": renamed}


def test_rename_in_a_closed_file_with_a_byte_order_mark(editor):
    editor.save("lib.mojo", "\ufeffcomptime old = 1\r\n")
    edited = editor.show("from lib import ‸old\n").rename("new")
    assert edited == {"lib.mojo": "comptime new = 1\r\n", "main.mojo": "from lib import new\n"}


@pytest.mark.parametrize(
    ("text", "name", "reason"),
    [
        ("def f():\n    ‸print(1)\n", "show", "precompiled package"),
        ("def f(‸a: Int):\n    pass\n", "for", "not a valid name"),
        ("def f(‸a: Int):\n    pass\n", "a b", "not a valid name"),
        ("def f(‸a: Int):\n    print(a)\n", "print", "already has a meaning at main.mojo:1"),
        ("def ‸f():\n    pass\ndef g():\n    pass\n", "g", "already has a meaning"),
        ("struct S:\n    var ‸a: Int\n    var b: Int\n", "b", "already has a meaning"),
        (
            "@fieldwise_init\nstruct S:\n    var ‸a: Int\ncomptime s: S = {a=1}\n",
            "b",
            "cannot tell",
        ),
        ("def f(‸a: Int):\n    print(a ? 1)\n", "b", "an error hides what 'a' means"),
        (
            "struct S(Writable):\n    def ‸write_to(self, mut w: Some[Writer]):\n        pass\n",
            "put",
            "a trait of a precompiled package requires",
        ),
    ],
)
def test_rename_is_refused_where_it_would_do_harm(editor, text, name, reason):
    with pytest.raises(JsonRpcException, match=reason):
        editor.show(text).rename(name)


def test_document_symbols_even_of_broken_code(editor):
    editor.show(SHAPES.replace("self.side * self.side", "print(self."))
    params = types.DocumentSymbolParams(editor.document)
    found = editor.request("textDocument/documentSymbol", params)
    assert [(each.name, [child.name for child in each.children]) for each in found] == [
        ("Shape", ["area"]),
        ("Box", ["side", "tag", "area"]),
        ("scale", []),
        ("scale", []),
        ("total", []),
    ]
    box = found[1]
    assert (box.kind, box.children[2].kind) == (types.SymbolKind.Struct, types.SymbolKind.Method)
    assert (box.range.start.line, box.range.end.line) == (4, 11)
    assert editor.spelling(box.selection_range) == "Box"


def test_workspace_symbols(at):
    editor = at("‸LIMIT")
    editor.save(".hidden/other.mojo", "def area():\n    pass\n")

    def find(query):
        found = editor.request("workspace/symbol", types.WorkspaceSymbolParams(query))
        return [editor.describe(each.location) for each in found]

    assert find("AREA") == ["shapes.mojo:3 area", "shapes.mojo:11 area"]
    assert find("lmt") == ["main.mojo:3 LIMIT"]
