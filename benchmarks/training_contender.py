"""One library in a process of its own. Each line of input names a measure and a workload."""

import functools
import importlib
import itertools
import sys
import time
from typing import Any

import training_workloads as workloads
from contender import answer_questions, mean_seconds, peak_bytes


class Training:
    def __init__(self, library: Any, name: str) -> None:
        self.library, self.workload = library, workloads.ALL[name]
        self.batches = itertools.cycle(
            [[library.put(array) for array in batch] for batch in workloads.batches(self.workload)]
        )
        self.step = library.make_step(self.workload, is_compiled=True)
        self.uncompiled_step: Any = None

    def loss(self) -> float:
        """Of the next compiled step."""
        return float(self.step(*next(self.batches)))

    def once(self) -> float:
        start = time.perf_counter()
        self.loss()
        return time.perf_counter() - start

    def compiled(self) -> float:
        return mean_seconds(lambda: self.step(*next(self.batches)))

    def uncompiled(self) -> float:
        if self.uncompiled_step is None:
            self.uncompiled_step = self.library.make_step(self.workload, is_compiled=False)
            self.uncompiled_step(*next(self.batches))
        return mean_seconds(lambda: self.uncompiled_step(*next(self.batches)))

    def flops(self) -> int:
        return int(self.library.flops(self.workload))

    def peak(self) -> int:
        return peak_bytes()


def main() -> None:
    library = importlib.import_module(f"training_{sys.argv[1].lower()}")
    training = functools.lru_cache(maxsize=1)(lambda name: Training(library, name))
    answer_questions(lambda measure, name: getattr(training(name), measure)())


if __name__ == "__main__":
    main()
