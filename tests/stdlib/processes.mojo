# RUN: %fervor -Werror %s

from std.algorithm import parallelize
from std.ffi import external_call
from std.os import Pipe, Process
from std.os.path import expanduser, getsize
from std.pwd import getpwnam, getpwuid
from std.subprocess import run
from std.tempfile import TemporaryDirectory
from std.testing import TestSuite, assert_equal, assert_false, assert_raises, assert_true
from std.utils import BlockingScopedLock, BlockingSpinLock


def test_exit_code() raises:
    var child = Process.run("sh", ["-c", "exit $0", "7"])
    assert_equal(child.wait().exit_code.value(), 7)
    assert_equal(child.poll().exit_code.value(), 7)
    assert_false(child.kill())


def test_signal() raises:
    var child = Process.run("sleep", ["60"])
    assert_false(child.poll().has_exited())
    assert_true(child.kill())
    assert_equal(child.wait().term_signal.value(), 9)


def test_program_that_cannot_start() raises:
    with assert_raises(contains="cannot run '/no/such/program': No such file"):
        _ = Process.run("/no/such/program", [])
    with assert_raises(contains="holds a zero byte"):
        _ = Process.run("true", ["a\0b"])


def test_pipe() raises:
    var pipe = Pipe()
    pipe.write_bytes("abc".as_bytes())
    pipe.set_input_only()
    var buffer = List[Byte](length=8, fill=0)
    assert_equal(pipe.read_bytes(buffer), 3)
    assert_equal(String(from_utf8=buffer[:3]), "abc")
    assert_equal(pipe.read_bytes(buffer), 0)
    with assert_raises(contains="is closed"):
        pipe.write_bytes("d".as_bytes())


def test_users() raises:
    var root = getpwuid(0)
    assert_equal(getpwnam(root.pw_name), root)
    assert_equal(expanduser("~" + root.pw_name + "/x"), root.pw_dir.rstrip("/") + "/x")
    assert_equal(expanduser("~no such user/x"), "~no such user/x")
    with assert_raises(contains="cannot find the user 'no such user'"):
        _ = getpwnam("no such user")
    with assert_raises(contains="cannot find"):
        _ = getpwuid(1 << 32)


def test_lock_excludes() raises:
    var lock = BlockingSpinLock()
    var entries = List[Int]()

    def work(item: Int) {mut lock, mut entries}:
        for _ in range(500):
            with BlockingScopedLock(lock):
                entries.append(item)

    parallelize(work, 8)
    assert_equal(len(entries), 4000)
    lock.lock(1)
    assert_false(lock.unlock(2))
    assert_true(lock.unlock(1))


def ignore_signal(number: Int32) abi("C"):
    pass


def interrupt_every(microseconds: UInt32):
    comptime SIGALRM: Int32 = 14
    comptime Handler = def(Int32) thin abi("C") -> None
    var handler: Handler = ignore_signal
    _ = external_call["signal", Int](SIGALRM, handler)
    _ = external_call["siginterrupt", Int32](SIGALRM, Int32(1))
    _ = external_call["ualarm", UInt32](microseconds, microseconds)


def test_signals_cut_no_output_short() raises:
    interrupt_every(2000)
    var output = run("echo a; sleep 0.1; echo b")
    interrupt_every(0)
    assert_equal(output, "a\nb")


def test_signals_cut_no_transfer_short() raises:
    with TemporaryDirectory() as directory:
        var fifo = directory + "/fifo"
        _ = run("mkfifo '" + fifo + "'")
        var file = open(fifo, "rw")
        var descriptor = FileDescriptor(file)
        var script = 'sleep 0.1; echo > "$0"; sleep 0.2; timeout 20 head -c 200000 "$0" > "$0.copy"'
        var child = Process.run("sh", ["-c", script, fifo])
        var buffer = List[Byte](length=8, fill=0)
        interrupt_every(2000)
        var count = descriptor.read_bytes(buffer)
        descriptor.write_string("x" * 200_000)
        interrupt_every(0)
        file.close()
        _ = child.wait()
        assert_equal(count, 1)
        assert_equal(getsize(fifo + ".copy"), 200_000)


def test_signals_cut_no_line_short() raises:
    with TemporaryDirectory() as directory:
        var fifo = directory + "/fifo"
        _ = run("mkfifo '" + fifo + "'")
        var file = open(fifo, "rw")
        _ = external_call["dup2", Int32](Int32(FileDescriptor(file).value), Int32(0))
        file.write("one ")
        var child = Process.run("sh", ["-c", 'sleep 0.1; echo line > "$0"', fifo])
        interrupt_every(2000)
        var line = input()
        interrupt_every(0)
        _ = child.wait()
        assert_equal(line, "one line")


def main() raises:
    TestSuite.discover_tests[__functions_in_module()]().run()
