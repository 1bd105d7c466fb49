"""What the compiler did with a function."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

from fervor._src.backend.compiler import run_compiler
from fervor._src.backend.programs import program_for

STAGES = ("rmo", "mo", "map", "mogg", "mojo", "plan")


@dataclass(frozen=True)
class Kernel:
    """One fused group, branch or loop. Those in a body follow it, and their names extend its."""

    name: str
    kind: str
    """"elementwise", "reduction", "matmul", "custom", "library", "branch" or "loop"."""
    operations: list[str]
    locations: list[str]
    results: list[str]
    reasons: list[str]
    """Why it did not fuse with its neighbours."""

    def __str__(self) -> str:
        lines = [f"{self.name} ({self.kind}) -> {', '.join(self.results)}"]
        lines += [f"  fused: {', '.join(self.operations)}"] if self.operations else []
        lines += [f"  from: {', '.join(self.locations)}"] if self.locations else []
        return "\n".join(lines + [f"  apart: {reason}" for reason in self.reasons])


class Explanation:
    """Print it to see what fused, and why the rest did not."""

    def __init__(self, text: str, fuse: bool, symbol_names: Sequence[str]) -> None:
        def named(sizes: str) -> str:
            return re.sub(r"\bs(\d+)\b", lambda symbol: symbol_names[int(symbol[1])], sizes)

        self._text, self._fuse = text, fuse
        report = json.loads(program_for(text, fuse).report)
        self.kernels = [
            Kernel(
                each["name"],
                each["kind"],
                each["operations"],
                each["locations"],
                [named(result) for result in each["results"]],
                each["reasons"],
            )
            for each in report["kernels"]
        ]
        self.arena_bytes = named(report["arena_bytes"])
        """The memory for intermediate values. It is text, since it may depend on dynamic sizes."""

    def ir(self, stage: str) -> str:
        """The function after a stage: "rmo", "mo", "map", "mogg", "mojo" or "plan"."""
        if stage not in STAGES:
            raise ValueError(f"there is no stage {stage!r}; there are {', '.join(STAGES)}")
        return run_compiler(self._text, fuse=self._fuse, emit=stage).decode(errors="replace")

    def __str__(self) -> str:
        count = f"{len(self.kernels)} kernel{'s' * (len(self.kernels) != 1)}"
        heading = f"{count}, {self.arena_bytes} bytes of intermediate values"
        return "\n".join([heading, *map(str, self.kernels)])

    __repr__ = __str__
