"""Checkpoints: what goes into one, and how it comes back. _safetensors.py has the file."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from fervor._src import tree
from fervor._src.autograd import cells
from fervor._src.convert import as_tensor, is_array
from fervor._src.ops.random import get_rng_state, set_rng_state
from fervor._src.sharding.placing import placed_like
from fervor._src.tensor import Tensor
from fervor.nn._naming import differences, join
from fervor.nn._safetensors import CheckpointError, Contents, read, write


def _has_state(node: Any) -> bool:
    return hasattr(node, "state_dict") and hasattr(node, "load_state_dict")


def _leaf_names(structure: tree.PyTreeDef, prefix: str) -> list[str]:
    kind, data, children = structure
    if kind is None:
        return [prefix]
    keys = getattr(kind, "_fields", range(len(children)))
    if issubclass(kind, dict) and kind.__module__ in ("builtins", "collections"):
        keys = data[1] if kind.__name__ == "defaultdict" else data
    pairs = zip(keys, children, strict=True)
    return [name for key, child in pairs for name in _leaf_names(child, join(prefix, key))]


class _Named:
    """A pytree whose leaves have names. An object with a `state_dict` stands for that."""

    def __init__(self, value: Any, prefix: str = "") -> None:
        self.leaves, self.structure = tree.tree_flatten(value, _has_state)
        self.names = _leaf_names(self.structure, prefix)
        self.inner = {
            name: _Named(leaf.state_dict(), name)
            for name, leaf in zip(self.names, self.leaves, strict=True)
            if _has_state(leaf)
        }

    def collect(self, found: dict[str, Any]) -> dict[str, Any]:
        for name, leaf in zip(self.names, self.leaves, strict=True):
            if _has_state(leaf):
                self.inner[name].collect(found)
            elif name in found:
                raise ValueError(f"two parts of this checkpoint have the name `{name}`")
            elif is_array(leaf):
                found[name] = as_tensor(leaf)
            elif isinstance(leaf, bool | int | float | str):
                found[name] = leaf
            else:
                raise TypeError(
                    f"`{name}` is a {type(leaf).__name__}, but a checkpoint holds only tensors, "
                    "numbers, strings, objects with a `state_dict`, and pytrees of them"
                )
        return found

    def restore(self, saved: Mapping[str, Any]) -> Any:
        values = []
        for name, leaf in zip(self.names, self.leaves, strict=True):
            if _has_state(leaf):
                leaf.load_state_dict(self.inner[name].restore(saved))
            elif cells.is_state(leaf):
                cells.replace(leaf, placed_like(saved[name], leaf))
            elif isinstance(leaf, np.ndarray | np.generic):
                array = np.array(saved[name].to_numpy(), leaf.dtype)
                leaf = array if isinstance(leaf, np.ndarray) else array[()]
            else:
                leaf = saved[name]
            values.append(leaf)
        return tree.build(self.structure, iter(values))


def _entries(model: Any, optimizer: Any, others: dict[str, Any]) -> dict[str, Any]:
    entries = {"model": model, "optimizer": optimizer, **others}
    if dotted := [name for name in entries if "." in name]:
        raise ValueError(f"the name of a checkpoint's entry cannot have a dot: `{dotted[0]}`")
    return {name: value for name, value in entries.items() if value is not None}


def contents_of(
    model: Any, optimizer: Any, metadata: Mapping[str, Any] | None, others: dict[str, Any]
) -> Contents:
    found = _Named(_entries(model, optimizer, others)).collect({})
    tensors = {name: x.gather() for name, x in found.items() if isinstance(x, Tensor)}
    values = {name: x for name, x in found.items() if name not in tensors}
    return Contents(tensors, values, dict(metadata or {}), get_rng_state())


def save_checkpoint(
    path: str | os.PathLike[str],
    model: Any = None,
    optimizer: Any = None,
    *,
    metadata: Mapping[str, Any] | None = None,
    **others: Any,
) -> None:
    """Writes the entries and the random state to one safetensors file, whole or not at all.

    An entry is a module, an optimiser, a scheduler, or a pytree of those, tensors, numbers and
    strings. `metadata` is anything that JSON can hold.
    """
    write(path, contents_of(model, optimizer, metadata, others))


def load_checkpoint(
    path: str | os.PathLike[str],
    model: Any = None,
    optimizer: Any = None,
    *,
    restore_rng: bool = True,
    **others: Any,
) -> dict[str, Any]:
    """Loads the entries that are named, each of which must match what was saved in structure.

    Modules, optimisers and schedulers change in place, and only if everything fits. The result
    has every entry, with the saved values in it, and "metadata".
    """
    entries = _entries(model, optimizer, others)
    if "metadata" in entries:
        raise TypeError("load_checkpoint takes no `metadata`: it is among the results")
    contents, named = read(path), _Named(entries)
    everything = contents.tensors | contents.values
    saved = {name: x for name, x in everything.items() if name.partition(".")[0] in entries}
    wanted = named.collect({})
    if problems := differences(wanted, saved, names=True, dtypes=True):
        raise CheckpointError(f"the checkpoint {os.fspath(path)} does not fit: {problems}")
    for name, x in wanted.items():
        if isinstance(x, Tensor):
            saved[name] = saved[name].to(x.device)
    restored: dict[str, Any] = named.restore(saved)
    if restore_rng:
        set_rng_state(contents.rng_state)
    return restored | {"metadata": contents.metadata}
