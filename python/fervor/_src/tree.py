"""Pytrees: nests of containers, taken apart into leaves and a structure."""

from __future__ import annotations

from collections import OrderedDict, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence, Set, ValuesView
from typing import Any, NamedTuple, TypeAlias, TypeVar

from fervor._core import Pytrees

T = TypeVar("T")
IsLeaf: TypeAlias = Callable[[Any], bool] | None


class PyTreeDef(NamedTuple):
    """The structure of a pytree. `kind` is the container's class, or None for a leaf."""

    kind: type | None
    data: Any
    children: tuple[PyTreeDef, ...]

    @property
    def num_leaves(self) -> int:
        return 1 if self.kind is None else sum(child.num_leaves for child in self.children)

    def __repr__(self) -> str:
        parts = [repr(child) for child in self.children]
        if self.kind is None or self.kind is type(None):
            return "*" if self.kind is None else "None"
        if self.kind is dict:
            pairs = zip(self.data, parts, strict=True)
            return "{" + ", ".join(f"{key!r}: {part}" for key, part in pairs) + "}"
        if self.kind is list:
            return f"[{', '.join(parts)}]"
        return f"{'' if self.kind is tuple else self.kind.__name__}({', '.join(parts)})"


_LEAF = PyTreeDef(None, None, ())


class _Container(NamedTuple):
    flatten: Callable[[Any], tuple[Iterable[Any], Any]]
    unflatten: Callable[[Any, list[Any]], Any]


def _flatten_dict(mapping: dict[Any, Any]) -> tuple[list[Any], tuple[Any, ...]]:
    try:
        keys = sorted(mapping)
    except TypeError:
        keys = sorted(mapping, key=lambda key: (type(key).__name__, repr(key)))
    return [mapping[key] for key in keys], tuple(keys)


def _flatten_defaultdict(mapping: defaultdict[Any, Any]) -> tuple[list[Any], Any]:
    values, keys = _flatten_dict(mapping)
    return values, (mapping.default_factory, keys)


def _pairs(keys: Sequence[Any], values: Sequence[Any]) -> dict[Any, Any]:
    return dict(zip(keys, values, strict=True))


_NAMED_TUPLE = _Container(lambda x: (x, type(x)), lambda kind, items: kind(*items))
_containers: dict[type, _Container] = {
    type(None): _Container(lambda x: ((), None), lambda _, items: None),
    tuple: _Container(lambda x: (x, None), lambda _, items: tuple(items)),
    list: _Container(lambda x: (x, None), lambda _, items: items),
    dict: _Container(_flatten_dict, _pairs),
    OrderedDict: _Container(
        lambda x: (x.values(), tuple(x)), lambda keys, items: OrderedDict(_pairs(keys, items))
    ),
    defaultdict: _Container(
        _flatten_defaultdict, lambda data, items: defaultdict(data[0], _pairs(data[1], items))
    ),
}


def register_pytree_node(
    cls: type[T],
    flatten_fn: Callable[[T], tuple[Iterable[Any], Hashable]],
    unflatten_fn: Callable[[Any, list[Any]], T],
) -> None:
    """`flatten_fn(x)` gives `(children, data)`, and `unflatten_fn(data, children)` undoes it."""
    if not isinstance(cls, type):
        raise TypeError(f"register_pytree_node takes a class, not {cls!r}")
    if cls in _containers:
        raise ValueError(f"{cls.__name__} is already a pytree node")
    _containers[cls] = _Container(flatten_fn, unflatten_fn)


_pytrees = Pytrees(PyTreeDef, _LEAF, _containers, _NAMED_TUPLE)


def tree_flatten(tree: Any, is_leaf: IsLeaf = None) -> tuple[list[Any], PyTreeDef]:
    """The leaves and the structure. A dict's leaves are in the order of its sorted keys."""
    leaves: list[Any] = []
    try:
        return leaves, _pytrees.flatten(tree, leaves, is_leaf)
    except RecursionError:
        raise ValueError("this pytree contains itself, or is nested too deeply") from None


build = _pytrees.build
"""`tree_unflatten` from an iterator, for callers that know the number of leaves to be right."""


def tree_unflatten(treedef: PyTreeDef, leaves: Iterable[Any]) -> Any:
    if not isinstance(treedef, PyTreeDef):
        raise TypeError("tree_unflatten takes the structure first, and then the leaves")
    items = list(leaves)
    if len(items) != treedef.num_leaves:
        raise ValueError(f"{treedef} has {treedef.num_leaves} leaves, but got {len(items)}")
    return build(treedef, iter(items))


def tree_leaves(tree: Any, is_leaf: IsLeaf = None) -> list[Any]:
    return tree_flatten(tree, is_leaf)[0]


def listed(items: Any) -> Any:
    """An iterator or a dict's values as a list. As they are, they would pass for one leaf."""
    if isinstance(items, Set):
        raise TypeError(f"a {type(items).__name__} is no pytree: give its tensors in a list")
    return list(items) if isinstance(items, Iterator | ValuesView) else items


def tree_structure(tree: Any, is_leaf: IsLeaf = None) -> PyTreeDef:
    return tree_flatten(tree, is_leaf)[1]


def _match(structure: PyTreeDef, tree: Any, parts: list[Any]) -> bool:
    if structure.kind is None:
        parts.append(tree)
        return True
    if type(tree) is not structure.kind:
        return False
    items, data = _containers.get(structure.kind, _NAMED_TUPLE).flatten(tree)
    children = list(items)
    if data != structure.data or len(children) != len(structure.children):
        return False
    return all(_match(*pair, parts) for pair in zip(structure.children, children, strict=True))


def subtrees(structure: PyTreeDef, tree: Any, mismatch: str) -> list[Any]:
    """The parts of `tree` that stand where `structure` has its leaves."""
    parts: list[Any] = []
    if not _match(structure, tree, parts):
        ours, theirs = repr(structure), repr(tree_structure(tree))
        hint = " have different settings, such as a module's `training`" if ours == theirs else ""
        raise ValueError(f"{mismatch}: {ours} and {theirs}{hint}")
    return parts


def tree_map(fn: Callable[..., Any], tree: Any, *rest: Any, is_leaf: IsLeaf = None) -> Any:
    """Applies `fn` to each leaf of `tree`, with the parts of `rest` that are in the same place."""
    leaves, structure = tree_flatten(tree, is_leaf)
    others = [subtrees(structure, other, "the pytrees differ in structure") for other in rest]
    return build(structure, iter([fn(*items) for items in zip(leaves, *others, strict=True)]))


def spread(prefix: Any, tree: Any, mismatch: str) -> list[Any]:
    """For each leaf of `tree`, the leaf of `prefix` above it. None counts as a leaf there."""
    values, structure = tree_flatten(prefix, lambda node: node is None)
    parts = zip(values, subtrees(structure, tree, mismatch), strict=True)
    return [value for value, part in parts for _ in tree_leaves(part)]
