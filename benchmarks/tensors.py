"""Compares the tensor stack with NumPy, JAX and PyTorch."""

from collections.abc import Iterable, Sequence

import workloads
from contests import Row, Work, contenders, race, table


def _compare(peers: Sequence[str], unit: str, names: Iterable[str], rounds: int) -> None:
    def row(name: str) -> Row:
        work = Work(workloads.ALL[name].flops, int(everyone[0].ask("bytes", name)))
        return race(everyone, "seconds", name, rounds, work)

    with contenders(peers) as everyone:
        table(peers, unit, map(row, names))


def matmul(rounds: int) -> None:
    _compare(["NumPy", "JAX", "PyTorch"], "ms", workloads.PRODUCTS, rounds)


def fused(rounds: int) -> None:
    _compare(["JAX", "PyTorch", "torch.compile"], "ms", workloads.FUSED, rounds)


def conv(rounds: int) -> None:
    _compare(["JAX", "PyTorch"], "ms", workloads.CONVOLUTIONS, rounds)


def scan(rounds: int) -> None:
    _compare(["JAX"], "ms", workloads.SCANS, rounds)


def first_call(rounds: int) -> None:
    """Tracing, compiling and one run, in new processes that have compiled one tiny function."""
    best = dict.fromkeys(workloads.FUSED, (float("inf"), float("inf")))
    for _ in range(rounds):
        with contenders(["JAX"]) as (ours, theirs):
            for each in (ours, theirs):
                each.ask("first", *workloads.TINY)
            for name, (a, b) in best.items():
                best[name] = min(a, ours.ask("first", name)), min(b, theirs.ask("first", name))
    table(["JAX"], "ms", [Row(name, times) for name, times in best.items()])


def call(rounds: int) -> None:
    (name,), peers = workloads.TINY, ["JAX", "PyTorch"]
    with contenders(peers) as everyone:
        table(peers, "us", [race(everyone, "seconds", name, rounds)])
        for each in everyone:
            growth = each.ask("growth", name) / 1024
            print(f"{each.name}'s resident memory grew by {growth:.0f} KB over 100,000 calls")


GROUPS = {
    "matmul": matmul,
    "fused": fused,
    "conv": conv,
    "scan": scan,
    "compile": first_call,
    "call": call,
}
