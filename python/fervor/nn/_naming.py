"""Dotted names for the parts of a pytree, and loading values by name."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from fervor._src import tree
from fervor._src.autograd import cells
from fervor._src.convert import TensorLike
from fervor._src.ops.creation import constant
from fervor._src.sharding.placing import placed_like
from fervor._src.tensor import Tensor

_MAX_LISTED = 8


def join(prefix: str, key: object) -> str:
    return f"{prefix}.{key}" if prefix else str(key)


def children_of(node: Any) -> Iterable[tuple[Any, Any]] | None:
    """The keys and the children of a container, or None for a leaf."""
    parts, structure = tree.tree_flatten(node, lambda each: each is not node)
    if structure.kind is None:
        return None
    if isinstance(node, dict):
        return node.items()
    return zip(getattr(node, "_fields", range(len(parts))), parts, strict=True)


def _listed(heading: str, items: list[str]) -> list[str]:
    more = f", and {len(items) - _MAX_LISTED} more" if len(items) > _MAX_LISTED else ""
    return [f"{heading}: {', '.join(items[:_MAX_LISTED])}{more}"] if items else []


def differences(
    wanted: Mapping[str, Any], given: Mapping[str, Any], *, names: bool, dtypes: bool
) -> str:
    """Why the given values do not fit. It is empty if they do."""
    unfit = []
    for name, x in wanted.items():
        if name not in given:
            continue
        y = given[name]
        if isinstance(x, Tensor) != isinstance(y, Tensor):
            unfit.append(f"`{name}` is {'not ' * isinstance(x, Tensor)}a tensor")
        elif isinstance(x, Tensor) and x.shape != y.shape:
            unfit.append(f"`{name}` has the shape {y.shape} instead of {x.shape}")
        elif isinstance(x, Tensor) and dtypes and x.dtype is not y.dtype:
            unfit.append(f"`{name}` is of {y.dtype} instead of {x.dtype}")
    missing = [f"`{name}`" for name in wanted if names and name not in given]
    extra = [f"`{name}`" for name in given if names and name not in wanted]
    parts = _listed("missing", missing) + _listed("unexpected", extra) + _listed("wrong", unfit)
    return "; ".join(parts)


def load_into(
    targets: Mapping[str, Tensor], values: Mapping[str, TensorLike], owner: str, strict: bool = True
) -> None:
    """Checks and converts every value before it changes any target."""
    given = {
        name: constant(value, dtype=targets[name].dtype) if name in targets else value
        for name, value in values.items()
    }
    if problems := differences(targets, given, names=strict, dtypes=False):
        raise ValueError(f"this state does not fit the {owner}: {problems}")
    moved = [
        (x, constant(given[name]).to(x.device)) for name, x in targets.items() if name in given
    ]
    for x, value in moved:
        cells.replace(x, placed_like(value.detach(), x) if x.is_sharded else value.detach())
