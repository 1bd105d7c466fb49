"""Compares the tensor stack with NumPy and JAX.

Each contender has its own process, which is stopped between its turns, since idle pools spin. They
take turns, and each figure is the best round's.
"""

import contextlib
import functools
import os
import signal
import subprocess
import sys
import tempfile
import venv
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import geometric_mean

import workloads

HERE = Path(__file__).resolve().parent
PEERS = HERE.parent / "build/peers"


@functools.cache
def peers_python() -> str:
    """Installs the peers in a virtual environment of their own, if they are not there yet."""
    wanted, installed = HERE / "requirements.txt", PEERS / "installed.txt"
    if not installed.exists() or installed.read_text() != wanted.read_text():
        print(f"installing the peers into {PEERS}", file=sys.stderr)
        venv.create(PEERS, with_pip=True, symlinks=True)
        subprocess.run([PEERS / "bin/pip", "install", "--quiet", "-r", wanted], check=True)
        installed.write_text(wanted.read_text())
    return str(PEERS / "bin/python")


class Contender:
    def __init__(self, name: str, cache: str, script: str) -> None:
        # These would hold OpenBLAS to kernels for some other processor.
        hidden = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
        environment = {key: value for key, value in os.environ.items() if key not in hidden}
        environment |= {"FERVOR_CACHE_DIR": cache, "JAX_PLATFORMS": "cpu"}
        if name != "NumPy":
            # Here NumPy only checks the results, and its idle threads must not take a core.
            environment["OPENBLAS_NUM_THREADS"] = "1"
        python = sys.executable if name == "Fervor" else peers_python()
        self.name = name
        self.process = subprocess.Popen(
            [python, HERE / script, name],
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self._answer()

    def _answer(self) -> float:
        assert self.process.stdout is not None
        if not (line := self.process.stdout.readline()):
            sys.exit(f"{self.name} failed")
        self.process.send_signal(signal.SIGSTOP)
        return float(line)

    def ask(self, measure: str, workload: str) -> float:
        self.process.send_signal(signal.SIGCONT)
        print(measure, workload, file=self.process.stdin, flush=True)
        return self._answer()


@contextlib.contextmanager
def contenders(
    peer: str, script: str = "contender.py", cache: str | None = None
) -> Iterator[list[Contender]]:
    """Fervor and a peer. The disk cache is by default an empty one."""
    with tempfile.TemporaryDirectory() as empty, contextlib.ExitStack() as stack:
        started = []
        for name in ("Fervor", peer):
            started.append(Contender(name, cache or empty, script))
            stack.enter_context(started[-1].process)
            stack.callback(started[-1].process.kill)
        yield started


def table(peer: str, unit: str, rows: Iterable[tuple[str, float, float]]) -> None:
    """The rows hold seconds. A speed above 1 means that Fervor is the faster."""
    scale = {"ms": 1e3, "us": 1e6}[unit]
    print(f"{'':28}{'Fervor, ' + unit:>12}{peer + ', ' + unit:>12}{'speed':>8}")
    speeds = []
    for name, ours, theirs in rows:
        speeds.append(theirs / ours)
        print(f"{name:28}{ours * scale:12.3f}{theirs * scale:12.3f}{speeds[-1]:8.2f}", flush=True)
    if len(speeds) > 1:
        print(f"{'geometric mean':52}{geometric_mean(speeds):8.2f}")


def race(peer: str, unit: str, names: Iterable[str], rounds: int) -> None:
    def best(name: str) -> tuple[str, float, float]:
        times = [[each.ask("seconds", name) for each in both] for _ in range(rounds)]
        return name, min(ours for ours, _ in times), min(theirs for _, theirs in times)

    with contenders(peer) as both:
        table(peer, unit, map(best, names))


def matmul(rounds: int) -> None:
    race("NumPy", "ms", workloads.SQUARE, rounds)
    race("NumPy", "ms", workloads.SKEWED, rounds)


def fused(rounds: int) -> None:
    race("JAX", "ms", workloads.FUSED, rounds)


def conv(rounds: int) -> None:
    race("JAX", "ms", workloads.CONVOLUTIONS, rounds)


def scan(rounds: int) -> None:
    race("JAX", "ms", workloads.SCANS, rounds)


def first_call(rounds: int) -> None:
    """Tracing, compiling and one run, in new processes that have compiled one tiny function."""
    best = dict.fromkeys(workloads.FUSED, (float("inf"), float("inf")))
    for _ in range(rounds):
        with contenders("JAX") as (ours, theirs):
            for each in (ours, theirs):
                each.ask("first", *workloads.TINY)
            for name, (a, b) in best.items():
                best[name] = min(a, ours.ask("first", name)), min(b, theirs.ask("first", name))
    table("JAX", "ms", [(name, *times) for name, times in best.items()])


def call(rounds: int) -> None:
    race("JAX", "us", workloads.TINY, rounds)
    with contenders("JAX") as both:
        for each in both:
            growth = each.ask("growth", *workloads.TINY) / 1024
            print(f"{each.name}'s resident memory grew by {growth:.0f} KB over 100,000 calls")


GROUPS = {
    "matmul": matmul,
    "fused": fused,
    "conv": conv,
    "scan": scan,
    "compile": first_call,
    "call": call,
}
