"""Finding numbers and strings in tables: ONNX-ML's encoders, and counts of n-grams."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np

import fervor as fv
from fervor._src import basic
from fervor._src.dtypes import DType, integer_range
from fervor._src.onnx import values
from fervor._src.onnx.coded import Coded, decode, digest
from fervor._src.onnx.operators.indexing import checked_indices
from fervor._src.onnx.registry import Call, operator
from fervor._src.onnx.values import Array, Sizes
from fervor._src.sizes import product
from fervor._src.tensor import Tensor
from fervor._src.tree import tree_map

ML = "ai.onnx.ml."


def ordered_keys(x: Tensor) -> Tensor:
    """Integers in the order of the floats. The zeros are equal, and NaN is the greatest."""
    dtype = DType.int64 if x.dtype is DType.float64 else DType.int32
    x = basic.widened(x.detach())
    bits, greatest = fv.bitcast(x, dtype), integer_range(dtype)[-1]
    return fv.where(fv.is_nan(x), greatest, fv.where(bits < 0, -(bits & greatest), bits))


def table_keys(numbers: Array) -> Array:
    """`ordered_keys` of a table of constants."""
    bits = numbers.view(f"int{8 * numbers.itemsize}")
    greatest = np.iinfo(bits.dtype).max
    return np.where(np.isnan(numbers), greatest, np.where(bits < 0, -(bits & greatest), bits))


def listed(call: Call, *names: str, default: Any = None) -> Array:
    """The first of these attributes that is there, as a flat array."""
    for name in names:
        if (value := call.get(name, None)) is None or (isinstance(value, list) and not value):
            continue
        if isinstance(value, Tensor | Sizes):
            return call.interpreter.fixed(value).ravel()
        if isinstance(value, Coded):
            return np.ravel(decode(value.codes.to_numpy(), value.coding))
        array = np.atleast_1d(value)
        return array.astype(np.float32) if array.dtype.kind == "f" else array
    if default is None:
        raise ValueError(f"the attribute {' or '.join(map(repr, names))} is missing")
    return np.asarray(default)


def picked(table: Array, indices: Tensor) -> Tensor | Coded:
    entries: Any = values.from_array(table, is_constant=True)
    return tree_map(lambda x: fv.gather(x, indices), entries)  # type: ignore[no-any-return]


def places_in(table: Array, x: Tensor | Coded) -> Tensor:
    """Where each element last occurs in the table, or the table's length if nowhere."""
    if (table.dtype.kind in "OU") != (values.element_of(x) == "string"):
        raise TypeError(f"a tensor of {values.element_of(x)} cannot be found among {table.dtype}")
    if isinstance(x, Coded):
        keys, wanted = np.array([digest(str(text)) for text in table], np.int64), x.codes
    elif table.dtype.kind == "f":
        keys, wanted = table_keys(table), ordered_keys(x.cast(table.dtype))
    else:
        keys, wanted = table, x.cast(DType.int64)
    if len(keys) == 0:
        return fv.zeros(wanted.shape, dtype=DType.int64)
    order = np.argsort(keys, kind="stable")
    ranked = fv.from_dlpack(keys[order].astype(np.int64))
    found, left = fv.zeros(wanted.shape, dtype=DType.int64), len(keys)
    while left > 1:
        half, left = left // 2, left - left // 2
        found = fv.where(ranked[found + half] <= wanted, found + half, found)
    return fv.where(ranked[found] == wanted, fv.gather(order, found), len(keys))


def _translated(x: Any, keys: Array, meanings: Array, default: Array) -> Tensor | Coded:
    if len(keys) != len(meanings):
        raise ValueError(f"it has {len(keys)} keys, but {len(meanings)} values")
    if meanings.dtype.kind not in "OU":
        default = default.astype(meanings.dtype)
    return picked(np.append(meanings, default), places_in(keys, x))


@operator(ML + "LabelEncoder", since=2, coded=True)
def label_encoder(call: Call, x: Tensor | Coded) -> Tensor | Coded:
    kinds = "tensor", "strings", "int64s", "floats"
    keys, meanings = (listed(call, *(f"{s}_{kind}" for kind in kinds)) for s in ("keys", "values"))
    fallbacks = {"f": ("float", -0.0), "i": ("int64", -1)}
    name, fallback = fallbacks.get(meanings.dtype.kind, ("string", "_Unused"))
    default = listed(call, "default_tensor", f"default_{name}", default=fallback)
    return _translated(x, keys, meanings, default)


@operator(ML + "LabelEncoder", ML + "CategoryMapper", coded=True)
def category_mapper(call: Call, x: Tensor | Coded) -> Tensor | Coded:
    texts = listed(call, "cats_strings", "classes_strings")
    numbers = listed(call, "cats_int64s", default=range(len(texts)))
    if isinstance(x, Coded):
        return _translated(x, texts, numbers, listed(call, "default_int64", default=-1))
    return _translated(x, numbers, texts, listed(call, "default_string", default="_Unused"))


@operator(ML + "OneHotEncoder", coded=True)
def one_hot_encoder(call: Call, x: Tensor | Coded) -> Tensor:
    categories = listed(call, "cats_int64s", "cats_strings")
    places = places_in(categories, x)
    if not call.get("zeros", 1):
        places = checked_indices(places, len(categories))
    return fv.one_hot(places, len(categories), dtype=DType.float32)


def _gram_columns(
    call: Call, tokens: Tensor, kinds: int, grams: Array, columns: Array
) -> list[Tensor]:
    """For each distance between tokens, the column of the gram that starts at each, or -1."""
    found, length = [], grams.shape[1]
    for stride in range(1, (call.get("max_skip_count") if length > 1 else 0) + 2):
        padded = fv.pad(tokens, [(0, 0), (0, stride * (length - 1))], value=kinds)
        # Each prefix of a gram has a number, which with the next token gives the next number.
        prefixes, state = np.zeros(len(grams), np.int64), fv.zeros_like(tokens)
        for step in range(length):
            known, prefixes = np.unique(
                prefixes * (kinds + 1) + grams[:, step], return_inverse=True
            )
            token = basic.slice_axis(padded, 1, step * stride, tokens.shape[1])
            state = places_in(known, state * (kinds + 1) + token)
        by_number = np.full(len(known) + 1, -1)
        by_number[prefixes] = columns
        found.append(fv.gather(by_number, state))
    return found


@operator("TfIdfVectorizer", coded=True)
def count_grams(call: Call, x: Tensor | Coded) -> Tensor:
    most = call.choice("mode", {"TF": None, "IDF": 1, "TFIDF": None})
    vocabulary, pool = np.unique(listed(call, "pool_int64s", "pool_strings"), return_inverse=True)
    tokens = places_in(vocabulary, x).reshape((product(x.shape[:-1]), x.shape[-1]))
    columns, first = listed(call, "ngram_indexes"), 0
    width = int(columns.max()) + 1
    counts = fv.zeros((tokens.shape[0], width + 1), dtype=DType.float32)
    for length, (start, end) in enumerate(
        itertools.pairwise([*call.get("ngram_counts"), len(pool)]), 1
    ):
        grams = pool[start:end].reshape(-1, length)
        own, first = columns[first : first + len(grams)], first + len(grams)
        if len(grams) and call.get("min_gram_length") <= length <= call.get("max_gram_length"):
            for found in _gram_columns(call, tokens, len(vocabulary), grams, own):
                counts = basic.scatter(
                    counts, found, fv.ones_like(found, dtype=counts.dtype), 1, 1, add=True
                )
    counts = counts[:, :width].clip(max=most)
    if call.get("mode") != "TF":
        counts = counts * listed(call, "weights", default=np.float32(1))
    return counts.reshape((*x.shape[:-1], width))
