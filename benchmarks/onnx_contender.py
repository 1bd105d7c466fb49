"""One ONNX runtime in a process of its own. Each line of input names a measure and a workload."""

import functools
import importlib
import os
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
from contender import answer_questions, mean_seconds, peak_bytes

MODELS = Path(__file__).resolve().parent.parent / "build/models"
WORKLOADS: dict[str, list[tuple[int, ...]]] = {
    "MiniLM": [(1, 16), (1, 128), (8, 128)],
    "ResNet-18": [(1,), (8,)],
    "ResNet-50": [(1,), (8,)],
}


def flops(model: str, shape: tuple[int, ...]) -> float:
    """Of its matrix products, and of its convolutions if they are computed directly."""
    if model != "MiniLM":
        return shape[0] * {"ResNet-18": 3.63e9, "ResNet-50": 8.18e9}[model]
    layers, width = 6, 384
    return shape[0] * shape[1] * layers * (24 * width**2 + 4 * shape[1] * width)


def _feeds(model: str, shape: tuple[int, ...]) -> dict[str, Any]:
    random = np.random.default_rng(0)
    if model != "MiniLM":
        return {"image": random.standard_normal((*shape, 3, 224, 224), np.float32)}
    mask = np.ones(shape, np.int64)
    mask[-1, 3 * shape[1] // 4 :] = 0
    tokens = random.integers(0, 30_000, shape)
    return {"input_ids": tokens, "attention_mask": mask, "token_type_ids": np.zeros_like(tokens)}


class Runtime:
    """A workload is the name of a model, and then the sizes of its inputs."""

    def __init__(self, name: str) -> None:
        self.is_ours = name == "Fervor"
        self.library = importlib.import_module("fervor.onnx" if self.is_ours else "onnxruntime")
        self.session: Any = None

    def _call(self, workload: str) -> Any:
        model, *sizes = workload.split()
        return functools.partial(self.session.run, None, _feeds(model, tuple(map(int, sizes))))

    def load(self, workload: str) -> float:
        """Until the first result, since a session of ours compiles in its first run."""
        options = self.library.SessionOptions()
        options.intra_op_num_threads = len(os.sched_getaffinity(0))
        start = time.perf_counter()
        self.session = self.library.InferenceSession(
            MODELS / f"{workload.split()[0]}.onnx", options
        )
        self._call(workload)()
        return time.perf_counter() - start

    def seconds(self, workload: str) -> float:
        return mean_seconds(self._call(workload))

    def error(self, workload: str) -> float:
        """Relative to the range of the result that the peer, which is asked first, has left."""
        result, file = self._call(workload)()[0], MODELS / "expected.npy"
        if not self.is_ours:
            np.save(file, result)
        return float(np.abs(result - np.load(file)).max() / np.ptp(np.load(file)))

    def peak(self, workload: str) -> float:
        return peak_bytes()


def main() -> None:
    runtime = Runtime(sys.argv[1])
    answer_questions(lambda measure, workload: getattr(runtime, measure)(workload))


if __name__ == "__main__":
    main()
