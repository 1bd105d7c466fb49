"""Devices, and the defaults for new tensors."""

from __future__ import annotations

import atexit
import contextlib
import functools
import operator
import os
import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

from fervor import _core
from fervor._src.dtypes import DType, DTypeLike, as_dtype
from fervor._src.state import state

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor

_PLUGINS = ("cuda", "hip", "opencl")
"""In order of preference."""


@dataclass(frozen=True, eq=False)
class Device:
    """Where a tensor lives. `label` names the plugin that drives it, and `id` counts from 0."""

    label: str
    id: int = 0

    def __str__(self) -> str:
        return "cpu" if self.is_host else f"{self.label}:{self.id}"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Device) and (self.label, self.id) == (other.label, other.id)

    def __hash__(self) -> int:
        return hash((self.label, self.id))

    @property
    def is_host(self) -> bool:
        return self.label == "cpu" and self.id == 0

    def synchronize(self) -> None:
        """Waits until all the work that has been queued on this device is done."""
        _core.synchronize(str(self))


DeviceLike: TypeAlias = Device | str


class CPU(Device):
    def __init__(self) -> None:
        super().__init__("cpu")

    def __repr__(self) -> str:
        return "CPU()"


class Accelerator(Device):
    """A GPU of the plugin `api`, or else of `FERVOR_DEVICE`, or else the best kind present."""

    def __init__(self, id: int = 0, *, api: str | None = None) -> None:
        super().__init__(_best_plugin() if api is None else api, operator.index(id))
        if self.label == "cpu":
            raise ValueError("the CPU is no accelerator: use CPU()")
        _core.open_device(str(self))

    def __repr__(self) -> str:
        return f"Accelerator({self.id}, api={self.label!r})"


HOST = CPU()
_FROM_ENVIRONMENT = os.environ.get("FERVOR_DEVICE") or "cpu"

# A driver that is still at work when the process tears itself down may crash.
atexit.register(_core.finish_work)


def _best_plugin() -> str:
    if _FROM_ENVIRONMENT != "cpu":
        return _FROM_ENVIRONMENT.partition(":")[0]
    reasons = []
    for plugin in _PLUGINS:
        try:
            _core.open_device(plugin)
        except (RuntimeError, ValueError) as error:
            reasons.append(str(error))
        else:
            return plugin
    raise RuntimeError("\n  ".join(["this machine has no accelerator:", *reasons]))


def accelerator_count() -> int:
    """How many values the `id` of an `Accelerator` can have."""
    try:
        return _core.device_count(_best_plugin())
    except RuntimeError:
        return 0


@functools.cache
def device_named(name: str) -> Device:
    """One object for each device, so that `is` compares them."""
    if name == "cpu":
        return HOST
    if name.partition(":")[0] == "gpu":
        return device_named(_best_plugin() + name.removeprefix("gpu"))
    if (full := _core.open_device(name)) != name:
        return device_named(full)
    label, _, number = name.partition(":")
    return Accelerator(int(number), api=label)


class _Default(threading.local):
    name = _FROM_ENVIRONMENT
    """Of this thread's default device, which is opened only when a tensor needs it."""


default = _Default()


def as_device(device: DeviceLike | None) -> Device:
    """None stands for this thread's default."""
    if device is None:
        return device_named(default.name)
    if not isinstance(device, Device | str):
        raise ValueError(f"there is no device {device!r}; use CPU(), Accelerator() or a name")
    return device_named(str(device))


def is_device(target: object) -> bool:
    """Tells a device from a dtype."""
    if isinstance(target, str):
        return ":" in target or target in ("cpu", "gpu", *_PLUGINS, _FROM_ENVIRONMENT)
    return isinstance(target, Device)


def common_device(devices: Iterable[Device], purpose: object) -> Device:
    """Work goes to the accelerator that any of its tensors is on."""
    chosen: Device = HOST
    for device in devices:
        if device is not HOST and device is not chosen:
            device = as_device(device)
            if chosen is not HOST and device not in (chosen, HOST):
                raise ValueError(
                    f"{purpose} has tensors on both {chosen} and {device}: move them to one with "
                    "`to_device`, outside `compile`"
                )
            chosen = chosen if device is HOST else device
    return chosen


def defaults(
    dtype: DTypeLike | None = None, device: DeviceLike | None = None
) -> tuple[DType, Device]:
    """The dtype and the device, each replaced by this thread's default if it is None."""
    return state.default_float if dtype is None else as_dtype(dtype), as_device(device)


@contextlib.contextmanager
def default_dtype(dtype: DTypeLike) -> Iterator[None]:
    """Within the block, this thread's new floats have `dtype` instead of float32."""
    chosen = as_dtype(dtype)
    if not chosen.is_float():
        raise TypeError(f"the default dtype must be a float, not {chosen}")
    previous, state.default_float = state.default_float, chosen
    try:
        yield
    finally:
        state.default_float = previous


@contextlib.contextmanager
def default_device(device: DeviceLike | None) -> Iterator[None]:
    """Within the block, this thread's new tensors live on `device`."""
    previous, default.name = default.name, str(as_device(device))
    try:
        yield
    finally:
        default.name = previous


@contextlib.contextmanager
def defaults_like(x: Tensor) -> Iterator[None]:
    """Within the block, new tensors take the dtype and the device of `x`."""
    with default_dtype(x.dtype), default_device(x.device):
        yield
