"""The structure around a model's results, as JSON. Reading it back runs no code."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from fervor._src import tree
from fervor._src.tensor import Tensor


def describe_layout(value: Any) -> Any:
    """A class of the user's, such as a named tuple, becomes a tuple of its leaves.

    The keys of each dict must be in the order of its leaves, as they are after `tree.build`.
    """
    if isinstance(value, Tensor):
        return "tensor"
    if value is None or isinstance(value, bool | int | float | str):
        return {"value": value}
    if isinstance(value, dict):
        if not all(isinstance(key, int | str) for key in value):
            raise TypeError("the keys of a saved model's results must be strings or integers")
        return {"dict": [[key, describe_layout(item)] for key, item in value.items()]}
    items = value if isinstance(value, list | tuple) else tree.tree_leaves(value)
    if len(items) == 1 and items[0] is value:
        raise TypeError(f"a saved model cannot return a {type(value).__name__}")
    return {"list" if isinstance(value, list) else "tuple": list(map(describe_layout, items))}


def fill_layout(layout: Any, leaves: Iterator[Any]) -> Any:
    if layout == "tensor":
        return next(leaves)
    ((kind, content),) = layout.items()
    if kind == "value":
        return content
    if kind == "dict":
        return {key: fill_layout(item, leaves) for key, item in content}
    items = [fill_layout(item, leaves) for item in content]
    return items if kind == "list" else tuple(items)
