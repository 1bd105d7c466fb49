"""Times the compiler against Python's start-up, against itself, and on inputs of two sizes."""

import os
import random
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

REPORTS = 120
GRAPH_NODES = 400

REPORT = """

def report_{n}(text: String) raises -> Int:
    var counts = Dict[String, Int]()
    var lengths = List[Int]()
    for word in text.split(" "):
        counts[String(word)] = counts.get(String(word), {n}) + 1
        lengths.append(word.byte_length() * {factor})
    var line = String("report {n}:")
    for entry in counts.items():
        line += " " + entry.key + "=" + String(entry.value)
    assert_equal(len(lengths), 4)
    assert_true(line.startswith("report {n}"))
    var total = counts["to"]
    for i in range(len(lengths)):
        total += lengths[i] ^ i
    return total
"""


def program(reports: int, edit: int = 0) -> tuple[str, str]:
    """Mojo source and its output. An edit adds a line to the middle function, and changes it."""
    source = "from std.testing import assert_equal, assert_true\n"
    total = 0
    for n in range(reports):
        is_edited = edit > 0 and n == reports // 2
        factor = n + edit if is_edited else n
        source += REPORT.format(n=n, factor=factor) + "\n" * is_edited
        total += n + 2 + sum(length * factor ^ i for i, length in enumerate([2, 2, 3, 2]))
    source += "\n\ndef main() raises:\n    var total = 0\n"
    source += "".join(f'    total += report_{n}("to be not to")\n' for n in range(reports))
    return source + "    print(total)\n", f"{total}\n"


def graph(nodes: int) -> str:
    """A chain of operations in which few fused groups are alike."""
    choices = random.Random(0)
    lines = ["rmo.graph {", "%0 = rmo.input <[64, 64], f32>"]
    for n in range(1, nodes):
        last, other = f"%{n - 1}", f"%{choices.randrange(max(n - 8, 0), n)}"
        kinds = [f"rmo.apply {name}({last}, {other})" for name in ("add", "sub", "mul")]
        kinds += [f"rmo.apply {name}({last})" for name in ("exp", "tanh", "neg")]
        lines.append(f"%{n} = {choices.choice([*kinds, f'rmo.matmul {last}, {other}'])}")
    return "\n".join([*lines, f"rmo.output %{nodes - 1}", "}"])


class Cost(NamedTuple):
    seconds: float
    megabytes: float


class Bench:
    def __init__(self, compiler: str, folder: Path, rounds: int) -> None:
        self.compiler, self.folder, self.rounds = compiler, folder, rounds
        self.edits = 0

    def run(self, *command: str | Path, prints: str = "", is_cold: bool = False) -> Cost:
        cache, log = self.folder / "cache", self.folder / "output"
        if is_cold:
            shutil.rmtree(cache, ignore_errors=True)
        words = [str(word) for word in command]
        environment = {**os.environ, "FERVOR_CACHE_DIR": str(cache)}
        with log.open("w") as output:
            redirect = [(os.POSIX_SPAWN_DUP2, output.fileno(), 1)]
            start = time.perf_counter()
            child = os.posix_spawn(words[0], words, environment, file_actions=redirect)
            _, status, usage = os.wait4(child, 0)
            seconds = time.perf_counter() - start
        if status != 0 or log.read_text() != prints:
            sys.exit(f"failed, or printed the wrong result: {' '.join(words)}")
        return Cost(seconds, usage.ru_maxrss / 1024)

    def best(self, *contenders: Callable[[], Cost], rounds: int) -> list[Cost]:
        turns = [[contender() for contender in contenders] for _ in range(rounds)]
        return [min(costs) for costs in zip(*turns, strict=True)]

    def build(self, reports: int, *flags: str, is_edited: bool = False) -> Cost:
        self.edits += is_edited
        source, expected = program(reports, self.edits if is_edited else 0)
        file, executable = self.folder / "reports.mojo", self.folder / "reports"
        file.write_text(source)
        command = [self.compiler, "build", *flags, str(file), "-o", str(executable)]
        cost = self.run(*command, is_cold=not is_edited)
        self.run(executable, prints=expected)
        return cost

    def compile_graph(self, nodes: int) -> Cost:
        file = self.folder / "graph.mlir"
        file.write_text(graph(nodes))
        return self.run(self.compiler, "compile", file, "-o", self.folder / "plan", is_cold=True)

    def start_up(self) -> None:
        hello = self.folder / "hello.mojo"
        hello.write_text('def main():\n    print("Hello")\n')
        python, cold, cached = self.best(
            lambda: self.run(os.path.realpath(sys.executable), "-S", "-c", "pass"),
            lambda: self.run(self.compiler, "run", hello, prints="Hello\n", is_cold=True),
            lambda: self.run(self.compiler, "run", hello, prints="Hello\n"),
            rounds=10 * self.rounds,
        )
        row("hello, nothing cached", cold, "python3 -S -c pass", python)
        row("hello, cached", cached, "python3 -S -c pass", python)

    def rebuilding(self) -> None:
        cold, edited, quick = self.best(
            lambda: self.build(REPORTS),
            lambda: self.build(REPORTS, is_edited=True),
            lambda: self.build(REPORTS, "-O0"),
            rounds=self.rounds,
        )
        lines = program(REPORTS)[0].count("\n")
        row("after an edit", edited, f"{lines} lines, nothing cached", cold)
        row("-O0", quick, "the same", cold)

    def growth(self) -> None:
        small, large, few, many = self.best(
            lambda: self.build(REPORTS // 2),
            lambda: self.build(REPORTS * 5),
            lambda: self.compile_graph(GRAPH_NODES),
            lambda: self.compile_graph(GRAPH_NODES * 10),
            rounds=min(self.rounds, 2),
        )
        row(f"{REPORTS * 5} functions", large, "a tenth of them", small, with_memory=True)
        row(f"{GRAPH_NODES * 10} graph nodes", many, "a tenth of them", few, with_memory=True)


def row(name: str, ours: Cost, peer: str, theirs: Cost, with_memory: bool = False) -> None:
    times = f"{ours.seconds * 1e3:10.1f}  {peer:28}{theirs.seconds * 1e3:10.1f}"
    memory = f"  memory {ours.megabytes:.0f} MB, {ours.megabytes / theirs.megabytes:.1f} times"
    print(f"{name:24}{times}{ours.seconds / theirs.seconds:8.2f}{memory * with_memory}", flush=True)


def compare(compiler: str, rounds: int) -> None:
    print(f"{'':24}{'ms':>10}  {'against':28}{'ms':>10}{'ratio':>8}")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(compiler, Path(folder), rounds)
        bench.start_up()
        bench.rebuilding()
        bench.growth()
