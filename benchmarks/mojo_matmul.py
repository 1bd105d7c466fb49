"""Builds and runs the matmul example with Fervor and its C++ twin with clang, side by side."""

import os
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ROUNDS = 5
RESULT_LINE = re.compile(r"(\w+) ([\d.]+) GFLOP/s, checksum (\d+)")


@dataclass
class Contender:
    """A compiler's command, and the best of each figure so far."""

    command: list[str]
    build_seconds: float = float("inf")
    build_kilobytes: int = 0
    executable_bytes: int = 0
    rates: dict[str, float] = field(default_factory=dict)
    checksums: set[str] = field(default_factory=set)

    def build(self, executable: Path) -> None:
        command = [*self.command, "-o", str(executable)]
        start = time.perf_counter()
        _, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
        if status != 0:
            sys.exit(f"failed: {' '.join(command)}")
        self.build_seconds = min(self.build_seconds, time.perf_counter() - start)
        self.build_kilobytes = max(self.build_kilobytes, usage.ru_maxrss)
        self.executable_bytes = executable.stat().st_size

    def run(self, executable: Path) -> None:
        output = subprocess.run([executable], check=True, capture_output=True, text=True).stdout
        for kernel, rate, checksum in RESULT_LINE.findall(output):
            self.rates[kernel] = max(self.rates.get(kernel, 0.0), float(rate))
            self.checksums.add(checksum)

    def figures(self) -> dict[str, float]:
        return {
            **{f"{kernel}, GFLOP/s": rate for kernel, rate in self.rates.items()},
            "build time, ms": self.build_seconds * 1000,
            "build memory, MB": self.build_kilobytes / 1024,
            "executable, KB": self.executable_bytes / 1024,
        }


def compare(compiler: str) -> None:
    fervor = Contender([compiler, "build", "--no-cache", str(ROOT / "examples/matmul.mojo")])
    twin = str(ROOT / "benchmarks/matmul.cpp")
    clang = Contender(["clang++-22", "-O3", "-march=native", "-s", twin])

    # The two take turns, so that a change in the machine's load reaches both.
    with tempfile.TemporaryDirectory() as directory:
        executable = Path(directory) / "matmul"
        for contender in [fervor, clang] * ROUNDS:
            contender.build(executable)
            contender.run(executable)
    checksums = fervor.checksums | clang.checksums
    if len(checksums) != 1:
        sys.exit(f"the kernels disagree: their checksums are {sorted(checksums)}")

    print(f"{'':20}{'Fervor':>10}{'clang':>10}{'ratio':>8}")
    theirs = clang.figures()
    for name, ours in fervor.figures().items():
        print(f"{name:20}{ours:10.1f}{theirs[name]:10.1f}{ours / theirs[name]:8.2f}")
