"""Compares training steps (loss, gradients and AdamW) with JAX's, by the method of tensors.py.

Each workload gets new processes, so that its first call and its peak memory are its own. That peak
leaves out Fervor's compiler, which is a child process that has ended before the first step.
"""

import sys

import training_workloads as workloads
from tensors import contenders, table

TOLERANCE = 1e-3


def measure(name: str, rounds: int) -> dict[str, list[float]]:
    """Each figure for Fervor and for JAX, and the largest gap between their losses."""
    with contenders("JAX", "training_contender.py") as both:

        def ask(question: str) -> list[float]:
            return [each.ask(question, name) for each in both]

        def best(question: str) -> list[float]:
            return [
                min(times) for times in zip(*[ask(question) for _ in range(rounds)], strict=True)
            ]

        found = {"first call": ask("once")}
        losses = [ask("loss") for _ in range(workloads.FOLLOWED_STEPS)]
        found["gaps"] = [abs(ours - theirs) for ours, theirs in losses]
        found["compiled step"] = best("compiled")
        found["peak"] = ask("peak")
        found["uncompiled step"] = best("uncompiled")
    return found


def compare(rounds: int) -> None:
    results = {name: measure(name, rounds) for name in workloads.ALL}
    for title in ("compiled step", "uncompiled step", "first call"):
        print(title)
        table(
            "JAX", "ms", [(name, each[title][0], each[title][1]) for name, each in results.items()]
        )
    gap = f"loss gap, {workloads.FOLLOWED_STEPS} steps"
    print(f"{'peak memory':28}{'Fervor, MB':>12}{'JAX, MB':>12}{gap:>22}")
    for name, each in results.items():
        ours, theirs = (size / 2**20 for size in each["peak"])
        print(f"{name:28}{ours:12.0f}{theirs:12.0f}{max(each['gaps']):22.1e}")
    for name, each in results.items():
        if not all(gap <= TOLERANCE for gap in each["gaps"]):
            sys.exit(f"the losses of the {name} do not follow JAX's within {TOLERANCE}")
