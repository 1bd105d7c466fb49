"""ONNX-ML's tree ensembles, as the tables that the kernel of forests walks."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

import fervor as fv
from fervor._src import basic
from fervor._src.core import bind
from fervor._src.dtypes import DType, integer_range
from fervor._src.kernels.forest import TOGETHER, forest
from fervor._src.onnx.operators.features import class_labels, examples, transformed
from fervor._src.onnx.operators.lookups import ML, listed, ordered_keys, picked, table_keys
from fervor._src.onnx.registry import Call, operator
from fervor._src.onnx.values import Array
from fervor._src.tensor import Tensor

_LEQ, _LT, _GTE, _GT, _EQ, _NEQ, _MEMBER, _LEAF = range(8)
_MODES = {
    name if name == "LEAF" else f"BRANCH_{name}": code
    for code, name in enumerate(["LEQ", "LT", "GTE", "GT", "EQ", "NEQ", "MEMBER", "LEAF"])
}
_FIRSTS = {"add": 0.0, "min": math.inf, "max": -math.inf}


class _Trees(NamedTuple):
    """A link is the number of a branch, or the complement of that of a leaf."""

    roots: Array
    features: Array
    modes: Array
    thresholds: Array
    if_true: Array
    if_false: Array
    missing_is_true: Array
    members: list[Array]
    leaves: Array
    """For each weight, as are the next two."""
    targets: Array
    weights: Array
    leaf_count: int


def _check(trees: _Trees, targets: int) -> None:
    count = len(trees.modes)
    if {len(column) for column in trees[1:7]} != {count} or not len(trees.roots):
        raise ValueError("it has no trees, or its lists of nodes have different lengths")
    links = np.concatenate([trees.roots, trees.if_true, trees.if_false])
    if links.min() < -trees.leaf_count or links.max() >= count:
        raise ValueError("a tree leads to a node that does not exist")
    if ((trees.modes < 0) | (trees.modes >= _LEAF) | (trees.features < 0)).any():
        raise ValueError("a node has an unknown mode or a negative feature")
    if ((trees.targets < 0) | (trees.targets >= targets)).any():
        raise ValueError(f"a leaf has a target beyond the {targets} that there are")
    # Branches that nothing leads to are taken away. A circle would be left over.
    children = np.stack([trees.if_true, trees.if_false], 1)
    parents = np.bincount(children[children >= 0], minlength=count)
    free = np.flatnonzero(parents == 0)
    while len(free):
        below, times = np.unique(children[free][children[free] >= 0], return_counts=True)
        parents[below] -= times
        free = below[parents[below] == 0]
    if parents.any():
        raise ValueError("a tree leads back to one of its own nodes")


def _branches(trees: _Trees, dtype: np.dtype[Any]) -> Array:
    """Rows of a column, a key, and links for "not above" and "above".

    Each feature has two columns. A NaN is the least key in the first, and else the greatest.
    """
    modes, keys = trees.modes, table_keys(trees.thresholds.astype(dtype)).astype(np.int64)
    is_swapped = np.isin(modes, (_GTE, _GT))
    nan_is_above = (trees.missing_is_true != 0) == is_swapped
    low, high = np.where(
        is_swapped, [trees.if_false, trees.if_true], [trees.if_true, trees.if_false]
    )
    rows = np.stack(
        [2 * trees.features + nan_is_above, keys - np.isin(modes, (_LT, _GTE)), low, high], 1
    )
    # Every comparison with a NaN is false.
    never = np.isnan(trees.thresholds) & (modes < _EQ)
    rows[never, 1] = np.iinfo(f"int{8 * dtype.itemsize}").min
    rows[never, 0] = 2 * trees.features[never] + (trees.missing_is_true[never] == 0)
    rows[never, 2], rows[never, 3] = trees.if_true[never], trees.if_false[never]
    added: list[list[int]] = []

    def search(column: int, cuts: list[int], links: list[int]) -> int:
        """`links[i]` is for the keys that are above just `i` of the cuts."""
        if not cuts:
            return links[0]
        half = len(cuts) // 2
        low = search(column, cuts[:half], links[: half + 1])
        added.append([column, cuts[half], low, search(column, cuts[half + 1 :], links[half + 1 :])])
        return len(rows) + len(added) - 1

    sets, nan = iter(trees.members), int(table_keys(np.array([np.nan], dtype))[0])
    for node in np.flatnonzero(modes >= _EQ):
        members = next(sets, None) if modes[node] == _MEMBER else trees.thresholds[node : node + 1]
        if members is None:
            raise ValueError("it has too few sets of members")
        inside, outside = trees.if_true[node], trees.if_false[node]
        missing = inside if trees.missing_is_true[node] or modes[node] == _NEQ else outside
        pair = [inside, outside] if modes[node] == _NEQ else [outside, inside]
        known = np.unique(table_keys(members[~np.isnan(members)].astype(dtype))).tolist()
        cuts = [*(key + step for key in known for step in (-1, 0)), nan - 1]
        search(2 * trees.features[node] + 1, cuts, [*pair * len(known), pair[0], missing])
        rows[node] = added.pop()
    return np.concatenate([rows, np.array(added, np.int64).reshape(-1, 4)])


def _tables(trees: _Trees, targets: int, function: str, dtype: np.dtype[Any]) -> list[Tensor]:
    _check(trees, targets)
    # One more leaf, which has no effect, fills up the last group of trees.
    count, first = trees.leaf_count + 1, _FIRSTS[function]
    lowest = np.full(count, targets)
    np.minimum.at(lowest, trees.leaves, trees.targets)
    width = int((trees.targets - lowest[trees.leaves]).max(initial=0)) + 1
    lowest = np.minimum(lowest, targets - width)
    weights = np.full((count, width), first, dtype)
    combine = {"add": np.add, "min": np.minimum, "max": np.maximum}[function]
    combine.at(weights, (trees.leaves, trees.targets - lowest[trees.leaves]), trees.weights)

    def places(links: Array) -> Array:
        return 4 * np.where(links < 0, ~links, links + count)

    branches, own = _branches(trees, dtype), 4 * np.arange(count)
    branches[:, 2:] = places(branches[:, 2:])
    nodes = np.concatenate([np.stack([0 * own, lowest, own, own], 1), branches])
    roots = np.append(trees.roots, [-count] * (-len(trees.roots) % TOGETHER)).astype(np.int64)
    integers = [
        each.astype(f"int{8 * dtype.itemsize}")
        for each in (nodes, places(roots).reshape(-1, TOGETHER))
    ]
    return [fv.from_dlpack(each) for each in (*integers, weights, np.full(targets, first, dtype))]


def _scores(
    call: Call, x: Tensor, read: Callable[[], _Trees], targets: int, aggregate: str
) -> Tensor:
    x = examples(x, DType.float64 if x.dtype is DType.float64 else DType.float32)
    function = "add" if aggregate == "mean" else aggregate

    def prepare() -> tuple[list[Tensor], int, int]:
        trees = read()
        tables = _tables(trees, targets, function, x.dtype.to_numpy())
        return tables, len(trees.roots), int(trees.features.max(initial=0)) + 1

    # The attributes of a node inside a function may differ from call to call.
    tables, count, width = call.interpreter.once(
        (call.node, x.dtype), list(call.attributes.values()), prepare
    )
    if x.shape[1] < width:
        raise ValueError(f"the trees read {width} features, but the input has {x.shape[1]}")
    x = basic.slice_axis(x, 1, 0, width)
    keys = ordered_keys(x)
    both = fv.stack([fv.where(fv.is_nan(x), integer_range(keys.dtype)[0], keys), keys], 2)
    scores = bind(forest, both.reshape((x.shape[0], 2 * width)), *tables, function=function)
    if function != "add":
        return fv.where(scores == _FIRSTS[function], 0, scores)
    return scores / count if aggregate == "mean" else scores


def _missing_is_true(call: Call, count: int) -> Array:
    flags: Array = listed(call, "nodes_missing_value_tracks_true", default=np.zeros(count, int))
    return flags


@operator(ML + "TreeEnsemble")
def ensemble(call: Call, x: Tensor) -> Tensor:
    def links(side: str) -> Array:
        ids = listed(call, f"nodes_{side}nodeids")
        return np.where(listed(call, f"nodes_{side}leafs"), ~ids, ids)

    def read() -> _Trees:
        modes, weights = listed(call, "nodes_modes").astype(int), listed(call, "leaf_weights")
        members = listed(call, "membership_values", default=np.zeros(0))
        return _Trees(
            listed(call, "tree_roots"),
            listed(call, "nodes_featureids"),
            modes,
            listed(call, "nodes_splits"),
            links("true"),
            links("false"),
            _missing_is_true(call, len(modes)),
            np.split(members, np.flatnonzero(np.isnan(members))),
            np.arange(len(weights)),
            listed(call, "leaf_targetids"),
            weights,
            len(weights),
        )

    aggregate = call.choice("aggregate_function", {0: "mean", 1: "add", 2: "min", 3: "max"}, 1)
    return transformed(call, _scores(call, x, read, call.get("n_targets"), aggregate)).cast(x.dtype)


def _listed_trees(call: Call, prefix: str) -> _Trees:
    """The older form, in which a tree and a number name each node, and leaves are nodes too."""
    owners, ids = listed(call, "nodes_treeids"), listed(call, "nodes_nodeids")
    modes = np.array([_MODES.get(mode, -1) for mode in call.get("nodes_modes")])
    is_leaf, names = modes == _LEAF, (owners << 32) + ids
    order, branches = np.argsort(names), np.flatnonzero(~is_leaf)
    links = np.where(is_leaf, -np.cumsum(is_leaf), np.cumsum(~is_leaf) - 1)

    def find(trees: Array, numbers: Array) -> Array:
        wanted = (trees << 32) + numbers
        found = order[np.searchsorted(names, wanted, sorter=order) % len(names)]
        if (names[found] != wanted).any():
            raise ValueError("a tree names a node that does not exist")
        result: Array = links[found]
        return result

    leaves = ~find(listed(call, f"{prefix}_treeids"), listed(call, f"{prefix}_nodeids"))
    # As in ONNX Runtime, a weight on a branch is ignored.
    kept = leaves >= 0
    return _Trees(
        links[np.sort(np.unique(owners, return_index=True)[1])],
        listed(call, "nodes_featureids")[branches],
        modes[branches],
        listed(call, "nodes_values", "nodes_values_as_tensor")[branches],
        find(owners[branches], listed(call, "nodes_truenodeids")[branches]),
        find(owners[branches], listed(call, "nodes_falsenodeids")[branches]),
        _missing_is_true(call, len(modes))[branches],
        [],
        leaves[kept],
        listed(call, f"{prefix}_ids")[kept],
        listed(call, f"{prefix}_weights", f"{prefix}_weights_as_tensor")[kept],
        int(is_leaf.sum()),
    )


def _bases(call: Call) -> Array:
    bases: Array = listed(
        call, "base_values", "base_values_as_tensor", default=np.zeros(1, np.float32)
    )
    return bases


@operator(ML + "TreeEnsembleRegressor")
def regressor(call: Call, x: Tensor) -> Tensor:
    aggregates = {"SUM": "add", "AVERAGE": "mean", "MIN": "min", "MAX": "max"}
    aggregate = call.choice("aggregate_function", aggregates, "SUM")
    scores = _scores(
        call, x, lambda: _listed_trees(call, "target"), call.get("n_targets"), aggregate
    )
    return transformed(call, scores + _bases(call)).cast(DType.float32)


@operator(ML + "TreeEnsembleClassifier")
def classifier(call: Call, x: Tensor) -> tuple[Any, Tensor]:
    labels, bases, voted = class_labels(call), _bases(call), set(call.get("class_ids"))
    scores = _scores(call, x, lambda: _listed_trees(call, "class"), len(labels), "add")
    if len(labels) != 2 or len(voted) != 1:
        scores = scores + bases
        return picked(labels, fv.argmax(scores)), transformed(call, scores).cast(DType.float32)
    # One score serves both classes. It is a chance if no weight is negative, and else a margin.
    column = voted.pop()
    score = scores[:, column] + bases[min(column, len(bases) - 1)]
    is_chance = call.get("post_transform", "NONE") in ("NONE", "PROBIT") and (
        listed(call, "class_weights", "class_weights_as_tensor").min() >= 0
    )
    both = fv.stack([1 - score if is_chance else -score, score], 1)
    return picked(labels, fv.argmax(both)), transformed(call, both).cast(DType.float32)
