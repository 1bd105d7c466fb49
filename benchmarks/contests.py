"""How Fervor is timed beside its peers.

Each contender has its own process, which is stopped between its turns, since idle pools spin. They
take turns, and each figure is the best round's. The machine's limits are measured in those rounds.
"""

import contextlib
import functools
import os
import signal
import subprocess
import sys
import tempfile
import venv
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
BUILD = HERE.parent / "build"
PEERS = BUILD / "peers"
QUIET = {"HF_HUB_DISABLE_TELEMETRY": "1", "ORT_DISABLE_TELEMETRY": "1", "JAX_PLATFORMS": "cpu"}


@functools.cache
def peers_python() -> str:
    """Installs the peers in a virtual environment of their own, if they are not there yet."""
    wanted, installed = HERE / "requirements.txt", PEERS / "installed.txt"
    if not installed.exists() or installed.read_text() != wanted.read_text():
        print(f"installing the peers into {PEERS}; llama.cpp builds for minutes", file=sys.stderr)
        venv.create(PEERS, with_pip=True, symlinks=True)
        subprocess.run([PEERS / "bin/pip", "install", "--quiet", "-r", wanted], check=True)
        installed.write_text(wanted.read_text())
    return str(PEERS / "bin/python")


class Contender:
    """A process that answers each line with a number."""

    def __init__(
        self, name: str, command: Sequence[str | Path], environment: dict[str, str] | None = None
    ) -> None:
        self.name = name
        self.process = subprocess.Popen(
            command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self._answer()

    def _answer(self) -> str:
        assert self.process.stdout is not None
        if not (line := self.process.stdout.readline()):
            sys.exit(f"{self.name} failed")
        self.process.send_signal(signal.SIGSTOP)
        return str(line)

    def ask_text(self, measure: str, workload: str) -> str:
        self.process.send_signal(signal.SIGCONT)
        print(measure, workload, file=self.process.stdin, flush=True)
        return self._answer()

    def ask(self, measure: str, workload: str) -> float:
        return float(self.ask_text(measure, workload))

    def close(self) -> None:
        with self.process:
            self.process.kill()


def _library(name: str, script: str, cache: str) -> Contender:
    # These would hold OpenBLAS to kernels for some other processor.
    hidden = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
    environment = {key: value for key, value in os.environ.items() if key not in hidden}
    environment |= QUIET | {"FERVOR_CACHE_DIR": cache}
    environment |= {"TORCHINDUCTOR_CACHE_DIR": str(BUILD / "inductor")}
    environment |= {
        "TORCHINDUCTOR_COMPILE_THREADS": "1",
        "TORCH_LOGS": "-torch.utils.cpp_extension",
    }
    if name != "NumPy":
        # Here NumPy only checks the results, and its idle threads must not take a core.
        environment["OPENBLAS_NUM_THREADS"] = "1"
    python = sys.executable if name == "Fervor" else peers_python()
    return Contender(name, [python, HERE / script, name], environment)


@contextlib.contextmanager
def contenders(
    peers: Sequence[str], script: str = "contender.py", cache: str | None = None
) -> Iterator[list[Contender]]:
    """Fervor, and then the peers. The disk cache is by default an empty one."""
    with tempfile.TemporaryDirectory() as empty, contextlib.ExitStack() as stack:
        yield [
            stack.enter_context(contextlib.closing(_library(name, script, cache or empty)))
            for name in ("Fervor", *peers)
        ]


@functools.cache
def _limits_program() -> Path:
    program = BUILD / "limits"
    flags = ["-std=c++20", "-O3", "-march=native", "-ffp-contract=fast", "-pthread"]
    if not program.exists() or program.stat().st_mtime < (HERE / "limits.cpp").stat().st_mtime:
        subprocess.run(["clang++-22", *flags, HERE / "limits.cpp", "-o", program], check=True)
    return program


class Work(NamedTuple):
    """What no program can avoid: the operations of matrix products, and the bytes of operands."""

    flops: float = 0
    bytes: int = 0
    passes: int = 1
    """How often those bytes are read."""


class Row(NamedTuple):
    name: str
    seconds: Sequence[float]
    """Fervor's, and then each peer's."""
    share: str = ""
    """How near Fervor came to the limit that binds."""


def race(
    everyone: Sequence[Contender], measure: str, name: str, rounds: int, work: Work | None = None
) -> Row:
    best = [float("inf")] * len(everyone)
    rates = {"flops 0": 0.0, f"bytes {work.bytes}": 0.0} if work else {}
    with contextlib.closing(Contender("the limits", [_limits_program()])) as machine:
        for _ in range(rounds):
            best = [min(a, each.ask(measure, name)) for a, each in zip(best, everyone, strict=True)]
            rates = {line: max(rate, machine.ask(*line.split())) for line, rate in rates.items()}
    if not work:
        return Row(name, best)
    amounts = work.flops, work.bytes * work.passes
    least, rate, unit = max(
        (amount / rate, rate, unit)
        for amount, rate, unit in zip(amounts, rates.values(), ("GFLOP/s", "GB/s"), strict=True)
    )
    return Row(name, best, f"{least / best[0]:4.0%} of {rate / 1e9:.0f} {unit}")


def table(peers: Sequence[str], unit: str, rows: Iterable[Row]) -> None:
    """The speed is relative to the row's best peer. Above 1, Fervor is the faster."""
    scale = {"ms": 1e3, "us": 1e6}[unit]
    print(f"{unit:30}{''.join(f'{name:>14}' for name in ('Fervor', *peers))}{'speed':>8}")
    speeds = []
    for name, seconds, share in rows:
        speeds.append(min(seconds[1:]) / seconds[0])
        times = "".join(f"{each * scale:14.3f}" for each in seconds)
        print(f"{name:30}{times}{speeds[-1]:8.2f}  {share}".rstrip(), flush=True)
    if len(speeds) > 1:
        print(f"{'geometric mean':{44 + 14 * len(peers)}}{geometric_mean(speeds):8.2f}")
