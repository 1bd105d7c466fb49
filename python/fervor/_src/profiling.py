"""The time that each kernel takes."""

from __future__ import annotations

import json
import os
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, Self

from fervor._core import start_profile, stop_profile

_WIDEST = 70


@dataclass(frozen=True)
class KernelTime:
    name: str
    """Its plan's number and its name there. Small kernels that run as one have one entry."""
    kind: str
    operations: list[str]
    results: list[str]
    calls: int
    seconds: float


def _describe(report: dict[str, Any], launch: int) -> dict[str, Any]:
    kernels = {kernel["name"]: kernel for kernel in report["kernels"]}
    names = report["launches"][launch]
    inside = [k for name, k in kernels.items() if name.partition(".")[0] in names]
    return {
        "name": "+".join(names),
        "kind": kernels[names[0]]["kind"] if len(names) == 1 else "routine",
        "operations": [operation for kernel in inside for operation in kernel["operations"]],
        "results": [result for name in names for result in kernels[name]["results"]],
    }


def _shortened(items: list[str]) -> str:
    text = ", ".join(items)
    return text if len(text) <= _WIDEST else f"{text[: _WIDEST - 3]}..."


class Profile:
    """Within a `with` block, times every kernel that any thread runs. Print it afterwards."""

    def __init__(self) -> None:
        self.kernels: list[KernelTime] = []
        """The slowest in all comes first."""
        self.dropped = 0
        """Launches after the first million, which are not counted."""
        self._events: list[tuple[dict[str, Any], int, int, int]] = []

    def __enter__(self) -> Self:
        if not start_profile():
            raise RuntimeError("a profile is already being taken")
        return self

    def __exit__(self, *exception: object) -> None:
        texts, events, self.dropped = stop_profile()
        reports = [json.loads(text.decode(errors="replace")) for text in texts]
        times = defaultdict(list)
        for plan, launch, _, start, end in events:
            times[plan, launch].append((end - start) * 1e-9)
        facts = {}
        for plan, launch in times:
            found = facts[plan, launch] = _describe(reports[plan], launch)
            found["name"] = f"{plan}:{found['name']}"
        rows = (KernelTime(**facts[k], calls=len(t), seconds=sum(t)) for k, t in times.items())
        self.kernels = sorted(rows, key=lambda row: -row.seconds)
        self._events = [(facts[plan, launch], *rest) for plan, launch, *rest in events]  # type: ignore[misc]

    def __str__(self) -> str:
        total = sum(row.seconds for row in self.kernels)
        lines = [f"{'share':>6} {'total ms':>10} {'calls':>7} {'mean us':>10}  kernel"]
        lines += [
            f"{row.seconds / (total or 1):6.1%} {1e3 * row.seconds:10.3f} {row.calls:7} "
            f"{1e6 * row.seconds / row.calls:10.1f}  {_shortened([row.name])} ({row.kind}) -> "
            f"{_shortened(row.results)}: {_shortened(row.operations)}"
            for row in self.kernels
        ]
        lines.append(f"{'':6} {1e3 * total:10.3f} in all")
        return "\n".join(
            lines + [f"{self.dropped} later launches are left out"] * bool(self.dropped)
        )

    def save_chrome_trace(self, path: str | os.PathLike[str]) -> None:
        """Writes a file that Perfetto and chrome://tracing open."""
        first = min((start for _, _, start, _ in self._events), default=0)
        events = [
            {
                "name": _shortened(facts["operations"]) or facts["kind"],
                "cat": facts["kind"],
                "ph": "X",
                "pid": os.getpid(),
                "tid": thread,
                "ts": (start - first) / 1e3,
                "dur": (end - start) / 1e3,
                "args": {"kernel": facts["name"], "results": facts["results"]},
            }
            for facts, thread, start, end in self._events
        ]
        with open(path, "w") as file:
            json.dump({"traceEvents": events}, file)


def profile() -> Profile:
    """`with profile() as p: ...` times each kernel."""
    return Profile()
