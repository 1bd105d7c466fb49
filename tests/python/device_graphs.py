"""Functions that between them use every schedule of a device, and what NumPy makes of each."""

from pathlib import Path

import numpy as np
from checks import sample

import fervor as fv
from fervor.ops import call_custom_kernel

KERNELS = Path(__file__).parent / "Inputs/device_kernels.mojo"


def softmax(x, axis=-1):
    powers = np.exp(x - x.max(axis, keepdims=True))
    return powers / powers.sum(axis, keepdims=True)


def custom(name, *operands):
    return call_custom_kernel(name, KERNELS, list(operands), operands[0].type)


def assigned(x, indices, values):
    x = x.copy()
    x[indices] = values
    return x


def added(x, indices, values):
    x = x.copy()
    np.add.at(x, indices, values)
    return x


def halves(x):
    return fv.cast(fv.sum(fv.cast(x, fv.bfloat16) * 2 + fv.cast(x, fv.float16), 1), fv.float32)


def normalised(x):
    return (x - x.mean()) / x.std()


INDICES = np.array([3, -1, 3, 0, 7, 3, -6])
WHOLE = np.round(4 * sample((9, 5)))
BYTES = sample((9, 5), fv.int8)

# Each has our function, NumPy's, and the arguments.
GRAPHS = {
    "elementwise": (
        lambda x, y: fv.tanh(x.T) * y + 1,
        lambda x, y: np.tanh(x.T) * y + 1,
        [sample((37, 19)), sample((37,))],
    ),
    "short rows": (fv.softmax, softmax, [sample((70, 11))]),
    "long rows": (fv.softmax, softmax, [sample((3, 1500))]),
    "columns": (lambda x: fv.softmax(x, 0), lambda x: softmax(x, 0), [sample((300, 45))]),
    "a row in parts": (normalised, normalised, [sample((40_001,))]),
    "columns in parts": (lambda x: x.argmax(0), lambda x: x.argmax(0), [sample((9001, 3))]),
    "half floats": (halves, lambda x: 3 * x.sum(1), [WHOLE]),
    "matmul": (
        lambda a, b, c: fv.relu((a * 2) @ b.mT + c),
        lambda a, b, c: np.maximum((a * 2) @ b.mT + c, 0),
        [sample((2, 70, 35)), sample((2, 67, 35)), sample((67,))],
    ),
    "matmul in parts": (
        lambda a, b: a.T @ b / 50,
        lambda a, b: a.T @ b / 50,
        [sample((2100, 3)), sample((2100, 20))],
    ),
    "gather": (lambda x, i: x[i] + 1, lambda x, i: x[i] + 1, [WHOLE, INDICES]),
    "gather by a reduction": (
        lambda x, table: table[x.argmax(1)],
        lambda x, table: table[x.argmax(1)],
        [sample((9, 5)), sample((5,))],
    ),
    "scatter": (lambda x, i, v: x.at[i].set(v), assigned, [WHOLE, INDICES, sample((7, 5))]),
    "scatter of sums": (lambda x, i, v: x.at[i].add(v), added, [WHOLE, INDICES, WHOLE[:7]]),
    "scatter of bytes": (lambda x, i, v: x.at[i].add(v), added, [BYTES, INDICES, BYTES[:7]]),
    "cumulate": (
        lambda x: fv.cumsum(x * 2, 0) + 1,
        lambda x: np.cumsum(x * 2, 0) + 1,
        [np.round(sample((700, 3)))],
    ),
    "cumulate in parts": (fv.cumsum, np.cumsum, [np.round(sample((20_003,)))]),
    "foreach": (
        lambda x: fv.vmap(lambda row: custom("rotated", row * 2))(x) + 1,
        lambda x: np.roll(x * 2, -1, 1) + 1,
        [sample((3, 200))],
    ),
    "a kernel's own launch": (
        lambda x: custom("mirrored", x + 1) * 2,
        lambda x: (x[::-1] + 1) * 2,
        [sample((100,))],
    ),
    "a kernel on the host": (
        lambda x: custom("running_total", x * 2) + 1,
        lambda x: np.cumsum(x * 2) + 1,
        [WHOLE.ravel()],
    ),
}
