# RUN: %fervor -Werror %s
# RUN: not --crash %fervor -Werror %s print-to-a-full-disk 2>&1 | FileCheck %s
# CHECK: cannot write '/dev/full': No space left on device

from std.os import SEEK_END, chdir, listdir, makedirs, remove, removedirs, rename, rmdir, stat
from std.os import symlink
from std.os.path import abspath, exists, getsize, isdir, isfile, islink, lexists, realpath
from std.pathlib import Path, cwd
from std.subprocess import run
from std.sys import argv
from std.tempfile import NamedTemporaryFile, TemporaryDirectory
from std.testing import TestSuite, assert_equal, assert_false, assert_raises, assert_true


def test_writing_and_reading() raises:
    with TemporaryDirectory() as directory:
        var path = directory + "/deep/día.txt"
        with open(path, "w") as file:
            file.write("one ")
            print(2, end="", file=file)
        with open(path, "a") as file:
            file.write_bytes("!".as_bytes())
        var file = open(path, "r")
        assert_equal(file.read(3), "one")
        assert_equal(file.read(), " 2!")
        assert_equal(file.read(), "")
        assert_equal(file.seek(-2, SEEK_END), 4)
        var buffer = List[UInt16](length=4, fill=0)
        assert_equal(file.read(Span(buffer)), 2)
        assert_equal(buffer[0], 0x2132)
        file.close()
        with assert_raises(contains="is closed"):
            _ = file.read()


def test_sizes_around_the_first_read() raises:
    with TemporaryDirectory() as directory:
        var path = Path(directory) / "data"
        for size in [0, 4095, 4096, 4097, 70_000]:
            var bytes = [Byte(i % 251) for i in range(size)]
            path.write_bytes(bytes)
            assert_true(path.read_bytes() == bytes)
            assert_equal(getsize(path), size)


def test_failures_name_their_cause() raises:
    with TemporaryDirectory() as directory:
        var path = Path(directory) / "file"
        with assert_raises(contains="file': No such file or directory"):
            _ = path.read_text()
        with assert_raises(contains="invalid mode 'q'"):
            _ = open(path, "q")
        with assert_raises(contains="zero byte"):
            _ = open(directory + "/a\0b", "w")
        with assert_raises(contains="Is a directory"):
            _ = open(directory, "r").read()
        var invalid: List[Byte] = [0xFF]
        path.write_bytes(invalid)
        with assert_raises(contains="as text"):
            _ = path.read_text()
        with assert_raises(contains="File exists"):
            _ = open(path, "x")
        with assert_raises(contains="not empty"):
            rmdir(directory)


def test_directories_and_links() raises:
    with TemporaryDirectory() as directory:
        var root = Path(directory)
        makedirs(root / "a/b/c/")
        makedirs(root / "a/b", exist_ok=True)
        with assert_raises(contains="File exists"):
            makedirs(root / "a/b")
        (root / "old").write_text(12)
        rename(root / "old", root / "new")
        symlink("new", root / "link")
        assert_true(isfile(root / "link") and islink(root / "link") and isdir(root / "a"))
        assert_equal(realpath(root / "link"), realpath(root) + "/new")
        assert_equal(stat(root / "link").st_ino, stat(root / "new").st_ino)
        remove(root / "new")
        assert_true(lexists(root / "link") and not exists(root / "link"))
        removedirs(root / "a/b/c")
        assert_equal(listdir(root), ["link"])
    assert_true(cwd().is_dir())


def test_temporary_files_go_away() raises:
    var name: String
    with NamedTemporaryFile("rw", suffix=".txt") as file:
        name = file.name
        file.write("text")
        assert_equal(stat(name).st_mode & 0o777, 0o600)
        _ = file.seek(0)
        assert_equal(file.read(), "text")
    assert_true(name.endswith(".txt") and not exists(name))
    with assert_raises(contains="on purpose"):
        with TemporaryDirectory() as directory:
            name = directory
            raise Error("on purpose")
    assert_false(exists(name))


def test_output_of_a_command() raises:
    assert_equal(run("echo a; echo b"), "a\nb")
    assert_equal(run("printf '%9000s.' ''").byte_length(), 9001)


def test_temporary_file_removes_only_itself() raises:
    var start = cwd()
    with TemporaryDirectory() as directory:
        var root = Path(directory)
        (root / "inner/same").write_text("kept")
        chdir(root)
        var file = NamedTemporaryFile(name=String("same"))
        chdir("inner")
        file^.close()
        chdir(start)
        assert_equal(listdir(root), ["inner"])
        assert_equal((root / "inner/same").read_text(), "kept")


def test_temporary_name_with_a_zero_byte() raises:
    with TemporaryDirectory() as directory:
        Path(directory + "/a").write_text("kept")
        with assert_raises(contains="zero byte"):
            _ = NamedTemporaryFile(name=directory + "/a\0b")
        assert_equal(Path(directory + "/a").read_text(), "kept")


def test_cleaning_up_follows_no_link() raises:
    with TemporaryDirectory() as outer:
        Path(outer + "/kept/file").write_text("kept")
        with TemporaryDirectory(dir=outer) as inner:
            rmdir(inner)
            symlink("kept", inner)
        assert_equal(listdir(outer), ["kept"])
        assert_true(exists(outer + "/kept/file"))


def test_cleaning_up_names_that_are_not_text() raises:
    var name: String
    with TemporaryDirectory() as directory:
        name = directory
        _ = run("cd '" + directory + "' && n=$(printf '\\377') && mkdir $n && touch $n/$n")
    assert_false(exists(name))


def test_working_directory_that_is_gone() raises:
    var start = cwd()
    with TemporaryDirectory() as directory:
        chdir(directory)
    assert_equal(abspath("/a/../b"), "/b")
    with TemporaryDirectory() as directory:
        assert_true(isdir(directory))
    chdir(start)


def test_making_directories_that_end_in_dots() raises:
    with TemporaryDirectory() as directory:
        makedirs(directory + "/a/.")
        assert_true(isdir(directory + "/a"))
        with assert_raises(contains="File exists"):
            makedirs(directory + "/a/.")


def main() raises:
    if "print-to-a-full-disk" in argv():
        print("lost", file=open("/dev/full", "w"))
    TestSuite.discover_tests[__functions_in_module()]().run()
