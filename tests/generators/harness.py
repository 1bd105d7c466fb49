"""What the two generators share: their options, and running the compiler under limits."""

import argparse
import re
import resource
import signal
import subprocess
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

ROOT = Path(__file__).resolve().parents[2]
# A hang is judged by CPU time, so that a busy machine fails nothing.
CPU_SECONDS = 20
ADDRESS_SPACE = 4 << 30


def make_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--fervor", default=str(ROOT / "build/bin/fervor"), help="the compiler")
    parser.add_argument("--seed", type=int, default=0, help="the number of the first program")
    parser.add_argument("--count", type=int, default=100, help="how many programs to try")
    parser.add_argument("--jobs", type=int, default=1, help="how many compilers to run at once")
    parser.add_argument(
        "--faults", type=Path, default=ROOT / "build/faults", help="where failing programs are kept"
    )
    return parser


@dataclass
class Run:
    status: int
    output: str
    errors: str

    def crash(self) -> str | None:
        """Names an abnormal end in words that stay the same while its input is reduced."""
        if self.status in (0, 1):
            return None
        if self.status == -signal.SIGXCPU:
            return f"no end after {CPU_SECONDS} seconds"
        frames = re.findall(r"\bfervor::([\w:]+)\(", self.errors)
        frames = [frame for frame in frames if frame != "reportCrash"]
        return f"status {self.status} in {' < '.join(frames[:2]) or 'an unknown place'}"


def _apply_limits() -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS + 1))
    resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def run(command: Sequence[str | Path]) -> Run:
    done = subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        preexec_fn=_apply_limits,
    )
    return Run(done.returncode, done.stdout, done.stderr)


def in_parallel(
    work: Callable[[Task], Result], tasks: Iterable[Task], jobs: int
) -> Iterator[Result]:
    with ProcessPoolExecutor(jobs) as pool:
        yield from pool.map(work, tasks)


def keep(folder: Path, name: str, source: str, fault: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{name}.mojo"
    path.write_text(source)
    print(f"{path}: {fault}", flush=True)
