"""The training workloads: their batches, and weights that both contenders derive from names."""

import zlib
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

LEARNING_RATE, WEIGHT_DECAY, CHARACTERS = 1e-3, 0.01, 96
FOLLOWED_STEPS = 50


class Workload(NamedTuple):
    kind: str
    batch: tuple[int, ...]
    """The shape of the input."""
    sizes: tuple[int, ...] = ()
    """An MLP's widths, or a block's number of heads."""


EXAMPLES = {
    "digits MLP": Workload("digits_mlp", (64, 8, 8, 1)),
    "digits CNN": Workload("digits_cnn", (64, 8, 8, 1)),
    "character transformer": Workload("char_transformer", (16, 64)),
}
ALL = EXAMPLES | {
    "tiny MLP": Workload("mlp", (32, 16), (16, 32, 32, 10)),
    "mid-sized MLP": Workload("mlp", (256, 784), (784, 512, 512, 10)),
    "block, 64 tokens of 32": Workload("block", (4, 16, 32), (2,)),
    "block, 1024 tokens of 256": Workload("block", (4, 256, 256), (8,)),
}


def weight(name: str, shape: tuple[int, ...]) -> NDArray[Any]:
    noise = np.random.default_rng(zlib.crc32(name.encode())).standard_normal(shape, np.float32)
    if len(shape) == 1:
        return noise / 10 + ("norm" in name and name.endswith("weight"))
    return noise / np.float32(np.prod(shape[:-1]) ** 0.5)


def batches(workload: Workload, count: int = 4) -> list[tuple[NDArray[Any], NDArray[Any]]]:
    rng, shape = np.random.default_rng(0), workload.batch

    def one() -> tuple[NDArray[Any], NDArray[Any]]:
        if workload.kind == "char_transformer":
            tokens = rng.integers(CHARACTERS, size=(2, *shape), dtype=np.int32)
            return tokens[0], tokens[1]
        x = rng.standard_normal(shape, np.float32)
        if workload.kind == "block":
            return x, rng.standard_normal(shape, np.float32)
        return x, rng.integers(10, size=shape[0], dtype=np.int32)

    return [one() for _ in range(count)]
