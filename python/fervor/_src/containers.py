"""Functions over all the tensors of a pytree."""

from __future__ import annotations

from typing import Any, TypeGuard

from fervor._src import basic, tree
from fervor._src.convert import TensorLike, as_tensor
from fervor._src.devices import Accelerator, DeviceLike, as_device, default_device
from fervor._src.tensor import Tensor


def is_tensor(value: object) -> TypeGuard[Tensor]:
    return isinstance(value, Tensor)


def tensor_leaves(value: Any) -> list[Tensor]:
    return [leaf for leaf in tree.tree_leaves(value) if is_tensor(leaf)]


def detach(value: Any) -> Any:
    """A tensor, or a pytree of them, as a constant for every derivative."""
    return tree.tree_map(lambda leaf: leaf.detach() if is_tensor(leaf) else leaf, value)


def realize_all(*tensors: Any) -> tuple[Any, ...]:
    """Values are computed at once, so this gives its arguments back."""
    return tensors


def to_device(x: TensorLike, device: DeviceLike) -> Tensor:
    """The same values on `device`. Its derivative comes back to where `x` is."""
    with default_device(device):
        return basic.transfer(as_tensor(x), as_device(device))


def accelerator(x: TensorLike, device_id: int = 0) -> Tensor:
    return to_device(x, Accelerator(device_id))


def cpu(x: TensorLike) -> Tensor:
    return to_device(x, "cpu")
