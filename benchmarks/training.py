"""Compares training steps (loss, gradients and AdamW) with JAX's and PyTorch's.

Each workload gets new processes, so that its first call and its peak memory are its own. That peak
leaves out Fervor's compiler, which is a child process that has ended before the first step.
"""

import sys
from typing import NamedTuple

import training_workloads as workloads
from contests import Row, Work, contenders, race, table

PEERS, TOLERANCE = ["JAX", "PyTorch"], 1e-3


class Figures(NamedTuple):
    compiled: Row
    uncompiled: Row | None
    first_call: Row
    peaks: list[float]
    gaps: list[float]
    """Between Fervor's losses and each peer's."""


def measure(name: str, rounds: int) -> Figures:
    with contenders(PEERS, "training_contender.py") as everyone:

        def ask(question: str) -> list[float]:
            return [each.ask(question, name) for each in everyone]

        first_call = Row(name, ask("once")[:2])
        losses = [ask("loss") for _ in range(workloads.FOLLOWED_STEPS)]
        gaps = [abs(each[0] - theirs) for each in losses for theirs in each[1:]]
        peaks = ask("peak")
        compiled = race(everyone, "compiled", name, rounds, Work(everyone[-1].ask("flops", name)))
        # Without `jit`, JAX takes many seconds over its first step.
        uncompiled = (
            race(everyone, "uncompiled", name, rounds) if name in workloads.EXAMPLES else None
        )
    return Figures(compiled, uncompiled, first_call, peaks, gaps)


def compare(rounds: int) -> None:
    results = {name: measure(name, rounds) for name in workloads.ALL}
    print("compiled step, but for PyTorch's")
    table(PEERS, "ms", [each.compiled for each in results.values()])
    print("uncompiled step")
    rows = [each.uncompiled for each in results.values() if each.uncompiled]
    for column, peer in enumerate(PEERS, 1):
        table([peer], "ms", [Row(name, [times[0], times[column]]) for name, times, _ in rows])
    print("first call")
    table(["JAX"], "ms", [each.first_call for each in results.values()])
    heading = "".join(f"{name:>14}" for name in ("Fervor", *PEERS))
    print(f"{'peak memory, MB':30}{heading}  loss gap in {workloads.FOLLOWED_STEPS} steps")
    for name, each in results.items():
        peaks = "".join(f"{size / 2**20:14.0f}" for size in each.peaks)
        print(f"{name:30}{peaks}  {max(each.gaps):.1e}")
    for name, each in results.items():
        if not all(gap <= TOLERANCE for gap in each.gaps):
            sys.exit(f"the losses of the {name} do not follow the peers' within {TOLERANCE}")
