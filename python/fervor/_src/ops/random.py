"""Random tensors. Each draw takes the next key of one sequence, which `seed` restarts."""

from __future__ import annotations

import hashlib
import operator
import os
import threading
from typing import TYPE_CHECKING

from fervor._core import Buffer
from fervor._src import basic, composites
from fervor._src.convert import TensorLike, as_type, from_buffer
from fervor._src.core import bind
from fervor._src.devices import Device, DeviceLike, as_device, defaults
from fervor._src.dtypes import DType, DTypeLike
from fervor._src.shapes import ShapeLike, as_shape
from fervor._src.sizes import product
from fervor._src.state import state

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor


class _Keys:
    def __init__(self) -> None:
        self.restart()

    def restart(self) -> None:
        self.lock = threading.Lock()
        self.next = int.from_bytes(os.urandom(8))


_keys = _Keys()
# A forked child must not repeat its parent's numbers.
os.register_at_fork(after_in_child=_keys.restart)


def seed(value: int) -> None:
    """Makes the random tensors that follow reproducible, compiled or not."""
    if state.draws is not None:
        raise RuntimeError("seed would run only while the function is traced: call it outside")
    digest = hashlib.sha256(str(operator.index(value)).encode()).digest()
    with _keys.lock:
        _keys.next = int.from_bytes(digest[:8])


def get_rng_state() -> int:
    """The place in the sequence, which `set_rng_state` returns to."""
    if state.draws is not None:
        raise RuntimeError("get_rng_state would run only while the function is traced")
    return _keys.next


def set_rng_state(value: int) -> None:
    if state.draws is not None:
        raise RuntimeError("set_rng_state would run only while the function is traced")
    if operator.index(value) not in range(2**64):
        raise ValueError(f"{value} is not a state that get_rng_state gives")
    with _keys.lock:
        _keys.next = operator.index(value)


def reserve_keys(count: int) -> Buffer:
    """The first of `count` consecutive keys that no other draw will use."""
    with _keys.lock:
        first, _keys.next = _keys.next, (_keys.next + count) % 2**64
    return Buffer.scalar(first, DType.uint64.value)


class Draws:
    """The draws of a function that is being compiled.

    The graph captures `first_key`, and each call passes a fresh one in its place.
    """

    def __init__(self) -> None:
        self.first_key = from_buffer(Buffer.scalar(0, DType.uint64.value))
        self.count = 0


def next_key(device: DeviceLike | None = None) -> Tensor:
    """What is drawn from it is made on `device`."""
    if (draws := state.draws) is None:
        key = from_buffer(reserve_keys(1))
    else:
        key = draws.first_key + draws.count
        draws.count += 1
    if state.stream is not None:
        key = key + state.stream
    return basic.transfer(key, as_device(device))


def _draw(shape: ShapeLike, dtype: DType, device: Device, normal: bool) -> Tensor:
    if not dtype.is_float():
        raise TypeError(f"random tensors are of floats, not {dtype}")
    sizes = as_shape(shape)
    key = next_key(device)
    values = bind(composites.random, key, count=product(sizes), dtype=dtype, normal=normal)
    return basic.reshape(values, sizes)


def uniform(
    shape: ShapeLike = (),
    low: TensorLike = 0.0,
    high: TensorLike = 1.0,
    *,
    dtype: DTypeLike | None = None,
    device: DeviceLike | None = None,
) -> Tensor:
    unit = _draw(shape, *defaults(dtype, device), normal=False)
    start = as_type(low, unit.dtype)
    return start + unit * (as_type(high, unit.dtype) - start)


def gaussian(
    shape: ShapeLike = (),
    mean: TensorLike = 0.0,
    std: TensorLike = 1.0,
    *,
    dtype: DTypeLike | None = None,
    device: DeviceLike | None = None,
) -> Tensor:
    unit = _draw(shape, *defaults(dtype, device), normal=True)
    return as_type(mean, unit.dtype) + unit * as_type(std, unit.dtype)
