import asyncio
import os
import random
import signal
import subprocess
import time
from pathlib import Path

import pytest
from editor import apply_edits
from lsprotocol import types


def summary(editor, name=None):
    return [
        (each.range.start.line + 1, editor.spelling(each.range, name), each.message)
        for each in editor.diagnostics(name)
    ]


def test_errors_follow_edits_of_an_unsaved_buffer(editor):
    editor.show("def main():\n    var total = 1\n    print(totl)\n")
    assert summary(editor) == [(3, "totl", "unknown name 'totl'; did you mean 'total'?")]
    assert summary(editor.replace("totl", "total")) == []
    assert summary(editor.replace("total)", "total"))[0][:2] == (3, "(")


def test_ownership_errors_have_their_notes(editor):
    editor.show('def main():\n    var a = String("x")\n    var b = a^\n    print(a, b)\n')
    (error,) = editor.diagnostics()
    assert (error.range.start.line, error.severity) == (3, types.DiagnosticSeverity.Error)
    assert error.related_information[0].location.range.start.line == 2


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_positions_count_utf16_units(editor, mark, line_end):
    text = 'comptime A = ("🔥é", lost)\ndef main():\n\tprint("🔥🔥中", gone)\n'
    editor.show(mark + text.replace("\n", line_end))
    assert [each[:2] for each in summary(editor)] == [(1, "lost"), (3, "gone")]
    editor.replace("lost", "1").replace("gone", '"🔥", away')
    editor.hover()
    while (found := summary(editor))[0][1] != "away":
        pass
    assert [each[:2] for each in found] == [(3, "away")]


def test_an_open_import_counts_as_it_is_in_the_editor(editor):
    editor.save("shapes.mojo", "def area() -> Int:\n    return 1\n")
    editor.show("from shapes import area\ndef main():\n    print(area() + 1)\n")
    assert summary(editor) == []
    editor.show("def area() -> List[Int]:\n    return [1]\n", "shapes.mojo")
    assert [line for line, _, _ in summary(editor, "main.mojo")] == [3]
    editor.show("def area( -> Int:\n    return 1\n", "shapes.mojo")
    ((line, spelling, message),) = summary(editor, "main.mojo")
    assert (line, spelling) == (1, "from shapes import area")
    assert message.startswith("in shapes.mojo:1: ")
    editor.close("shapes.mojo")
    assert summary(editor, "main.mojo") == []


def test_a_new_file_on_disk_mends_an_import(editor):
    assert len(summary(editor.show("from later import one\n"))) == 1
    editor.save("later.mojo", "comptime one = 1\n")
    event = types.FileEvent(editor.uri_of("later.mojo"), types.FileChangeType.Created)
    editor.notify("workspace/didChangeWatchedFiles", types.DidChangeWatchedFilesParams([event]))
    assert summary(editor) == []


def test_import_paths(start_editor, tmp_path):
    plain = start_editor()
    plain.save("vendor/extra.mojo", "comptime one = 1\n")
    text = "from extra import one\n"
    assert summary(plain.show(text)) == [(1, "one", "cannot find the module 'extra'")]
    assert summary(start_editor("-I", str(plain.root / "vendor")).show(text)) == []
    assert summary(start_editor(options={"importPaths": ["vendor"]}).show(text)) == []


def test_a_module_of_a_package_has_its_relative_imports(editor):
    editor.save("lib/geo/__init__.mojo", "")
    editor.save("lib/geo/units.mojo", "comptime mile = 1609\n")
    editor.save("lib/geo/deep/__init__.mojo", "")
    text = (
        "from ..units import mile\nfrom geo.units import mile as m\ncomptime two = mile + m + x\n"
    )
    editor.save("lib/geo/deep/far.mojo", text)
    assert [each[:2] for each in summary(editor.show(text, "lib/geo/deep/far.mojo"))] == [(3, "x")]


def test_a_document_without_a_file(editor):
    assert summary(editor.show("def f():\n    g()\n", "untitled:Untitled-1"))[0][:2] == (2, "g")


def test_mending_one_older_spelling_uncovers_the_next(editor):
    editor.show("def f():\n    a = 1\n    print(a)\ndef g():\n    b = 1\n    print(b)\n")
    assert [each[:2] for each in summary(editor)] == [(2, "a")]
    assert [each[:2] for each in summary(editor.replace("a = 1", "var a = 1"))] == [(5, "b")]


PROGRAM = """\
comptime SIZE = 4
comptime Row = SIMD[DType.int32, SIZE]
trait Named:
    def name(self) -> String:
        ...
@fieldwise_init
struct Inner(Copyable, Named):
    var count: Int
    def name(self) -> String:
        return String(self.count)
@fieldwise_init
struct Outer(Copyable):
    var inner: Inner
@always_inline("builtin")
def width() -> Int:
    return 2
def make() -> Outer:
    return Outer(Inner(1))
def deep() -> Int:
    return make().inner.count
def row() -> Row:
    return Row(0)
def four() -> SIMD[DType.int32, 4]:
    return row()
def two() -> SIMD[DType.int32, 2]:
    return SIMD[DType.int32, width()](0)
def label[T: Named](item: T) -> String:
    return item.name()
def main():
    print(label(make().inner), deep(), later())
def later() -> Int:
    return 1
"""
EDITS = [
    ("SIZE = 4", "SIZE = 8"),
    ("var count: Int", "var count: String"),
    ("var inner: Inner", "var inner: Missing"),
    ("return 2", "return 4"),
    ("def make() ->", "def make() raises ->"),
    ("def later", "def sooner"),
    ("(Copyable, Named)", "(Copyable, Movable)"),
    ("String:\n        ...", "Int:\n        ..."),
    ("return Row(0)", "return nothing"),
    ("comptime Row", "\n# moved\ncomptime Row"),
    ("def deep() -> Int:", "def deep() -> Int"),
]


def test_checking_only_what_changed_finds_what_a_whole_check_does(editor):
    generator = random.Random(1)
    assert summary(editor.show(PROGRAM)) == []
    # Each edit is made and undone on its own, and then they pile up.
    steps = [edit for edit in EDITS for _ in range(2)] + generator.choices(EDITS, k=40)
    applied = set()
    for old, new in steps:
        editor.name = "main.mojo"
        editor.replace(*((new, old) if old in applied else (old, new)))
        applied ^= {old}
        found = summary(editor)
        assert found == summary(editor.show(editor.texts["main.mojo"], "fresh.mojo"))
        assert found or applied <= {"comptime Row"}
        editor.close("fresh.mojo")
        assert editor.diagnostics("fresh.mojo") == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("def f(total: Int):\n    print(‸totl)\n", "def f(total: Int):\n    print(total)\n"),
        ("def f(‸)\n    pass\n", "def f():\n    pass\n"),
        ("‸alias A = '🔥'\n", "comptime A = '🔥'\n"),
        (
            '"""Doc."""\r\ncomptime A = ‸sqrt(4.0)\r\n',
            '"""Doc."""\r\nfrom std.math import sqrt\r\ncomptime A = sqrt(4.0)\r\n',
        ),
    ],
)
def test_fix_its_are_code_actions(editor, before, after):
    editor.show(before)
    span = types.Range(editor.cursor, editor.cursor)
    params = types.CodeActionParams(editor.document, span, types.CodeActionContext([]))
    (action,) = editor.request("textDocument/codeAction", params)
    assert editor.edited(action.edit) == {"main.mojo": after}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("def f():\n    pass\ndef g( a:Int ):\n  print( '🔥',a )\n", None),
        ("\ufeffdef f( ):\r\n    pass\r\n", "\ufeffdef f():\r\n    pass\r\n"),
        ("def f(:\n  pass\n", "def f(:\n  pass\n"),
    ],
)
def test_formatting(editor, fervor, before, after):
    if after is None:
        after = subprocess.check_output([fervor, "format", "-"], input=before, text=True)
        assert after != before
    options = types.FormattingOptions(4, insert_spaces=True)
    params = types.DocumentFormattingParams(editor.show(before).document, options)
    assert apply_edits(before, editor.request("textDocument/formatting", params)) == after


def children_of(process):
    tasks = Path(f"/proc/{process}/task").iterdir()
    return [int(word) for task in tasks for word in (task / "children").read_text().split()]


def test_the_server_outlives_a_crash_of_the_front_end(editor):
    editor.show("".join(f"def f{i}():\n    print({i}, 1.5)\n" for i in range(30000)))
    while not (jobs := children_of(editor.process.pid)):
        editor.run(asyncio.sleep(0.001))
    os.kill(jobs[0], signal.SIGKILL)
    (error,) = editor.diagnostics()
    assert error.message.startswith("the front end was ended by a signal")
    assert summary(editor.show("def f():\n    g()\n"))[0][:2] == (2, "g")


def test_malformed_messages_are_passed_over(editor):
    change = b'{"jsonrpc": "2.0", "method": "textDocument/didChange", "params": 1}'
    for body in [b"{bad", b"[]", b"{}", b"", change]:
        editor.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
    assert summary(editor.show("def f():\n    g()\n"))[0][:2] == (2, "g")


def test_memory_does_not_grow(editor):
    def work(rounds):
        for _ in range(rounds):
            name = f"name_{time.monotonic_ns()}"
            editor.show(f"def {name}() -> Int:\n    return {name}‸()\n" + f"# {name}\n" * 1000)
            assert editor.diagnostics() == []
            assert name in editor.hover()
        pages = Path(f"/proc/{editor.process.pid}/statm").read_text().split()[1]
        return int(pages) * os.sysconf("SC_PAGE_SIZE"), os.listdir(f"/proc/{editor.process.pid}/fd")

    (before, files_before), (after, files_after) = work(10), work(100)
    assert after - before < 1 << 20
    assert len(files_after) <= len(files_before) + 1
