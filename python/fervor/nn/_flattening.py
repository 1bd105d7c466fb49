"""A module as a pytree. Its leaves are its tensors, each once, and all else is its structure.

The whole module is one node, so that shared weights and shared layers stay shared in a copy. A
compiled call may do this to its arguments, so the structure is made of plain tuples.
"""

from __future__ import annotations

from collections import OrderedDict
from typing import Any

import numpy as np

from fervor._core import ModuleTrees
from fervor._src import tree
from fervor._src.autograd.cells import STATE, Role, new_state
from fervor._src.autograd.effects import Stateful, attributes
from fervor._src.convert import as_tensor
from fervor._src.tensor import Tensor

_FOREIGN = "_foreign_leaves"


class Composite(Stateful):
    """The base of Module, by which this file knows one."""


class _Unhashable:
    def __init__(self, value: Any) -> None:
        self.value = value

    def __hash__(self) -> int:
        return hash(type(self.value))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, _Unhashable) or type(self.value) is not type(other.value):
            return False
        if self.value is other.value:
            return True
        if isinstance(self.value, np.ndarray):
            return np.array_equal(self.value, other.value)
        try:
            return bool(self.value == other.value)
        except (TypeError, ValueError):
            return False


def _role_of(x: Tensor) -> tuple[str, bool]:
    cell = x._data
    if cell.kind == "leaf":
        cell.kind = "parameter"
    return cell.kind, cell.read("requires_grad")


def _with_role(leaf: Any, role: tuple[str, bool]) -> Any:
    if isinstance(leaf, np.ndarray):
        leaf = as_tensor(leaf)
    if type(leaf) is not Tensor:
        return leaf
    return new_state(leaf, Role(role[0], role[1] and leaf._type.dtype.kind == "f"))


def _flatten_other(value: Any) -> tuple[list[Any], Any]:
    """The parts of a node of a pytree and its structure, or else no parts and a setting."""
    items, structure = tree.tree_flatten(value, lambda node: isinstance(node, Composite))
    if structure.kind is not None:
        return items, structure
    try:
        hash(value)
    except TypeError:
        return [], _Unhashable(value)
    return [], (value, type(value))


def _build_other(data: Any, items: tuple[Any, ...]) -> Any:
    if isinstance(data, tree.PyTreeDef):
        return tree.build(data, iter(items))
    return data.value if isinstance(data, _Unhashable) else data[0]


_trees = ModuleTrees(
    tensor=Tensor,
    state=STATE,
    module=Composite,
    ordered_dict=OrderedDict,
    attributes=attributes,
    role_of=_role_of,
    with_role=_with_role,
    new_module=Stateful.__new__,
    flatten_other=_flatten_other,
    build_other=_build_other,
)


def flatten(module: Composite) -> tuple[list[Any], tuple[Any, ...]]:
    foreign: tuple[list[Any], tuple[Any, ...]] | None = vars(module).get(_FOREIGN)
    if foreign is not None:
        return foreign
    leaves: list[Any] = []
    return leaves, _trees.describe(module, leaves)


def unflatten(spec: tuple[Any, ...], leaves: list[Any]) -> Any:
    module = _trees.build(spec, iter(leaves))
    # After `tree_map` to shapes, names or axes, nothing else tells the leaves from the settings.
    if set(map(type, leaves)) - {Tensor}:
        vars(module)[_FOREIGN] = leaves, spec
    return module
