"""ONNX-ML's preparation of features, and its linear models."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

import fervor as fv
from fervor._src.dtypes import DType
from fervor._src.onnx.coded import Coded, Coding
from fervor._src.onnx.operators.layout import padded
from fervor._src.onnx.operators.lookups import ML, listed, picked
from fervor._src.onnx.registry import Call, operator
from fervor._src.onnx.values import Array
from fervor._src.sizes import product
from fervor._src.tensor import Tensor

_WINITZKI = 0.147


def _softmax_of_nonzero(x: Tensor) -> Tensor:
    terms = fv.where(abs(x) > 1e-7, fv.exp(x - fv.max(x, -1, keepdims=True)), 0)
    total = fv.sum(terms, -1, keepdims=True)
    return terms / fv.where(total == 0, 1, total)


def _probit(x: Tensor) -> Tensor:
    """By Winitzki's approximation of the inverse of erf, which is what ONNX Runtime gives."""
    y = 2 * x - 1
    log = fv.log((1 - y) * (1 + y))
    middle = 2 / (math.pi * _WINITZKI) + log / 2
    return fv.sign(y) * fv.sqrt(2 * (fv.sqrt(middle * middle - log / _WINITZKI) - middle))


_BY_NAME: dict[Any, Callable[[Tensor], Tensor]] = {
    "NONE": lambda x: x,
    "SOFTMAX": fv.softmax,
    "LOGISTIC": fv.sigmoid,
    "SOFTMAX_ZERO": _softmax_of_nonzero,
    "PROBIT": _probit,
}
_TRANSFORMS = _BY_NAME | dict(enumerate(_BY_NAME.values()))


def transformed(call: Call, scores: Tensor) -> Tensor:
    return call.choice("post_transform", _TRANSFORMS, "NONE")(scores)


def examples(x: Tensor, dtype: DType = DType.float32) -> Tensor:
    """A row for each example. A vector is one example."""
    if x.ndim not in (1, 2):
        raise ValueError(f"the features must be a vector or a matrix, but have the shape {x.shape}")
    return (x if x.ndim == 2 else x[None]).cast(dtype)


def class_labels(call: Call) -> Array:
    labels: Array = listed(call, "classlabels_strings", "classlabels_ints", "classlabels_int64s")
    return labels


@operator(ML + "Scaler")
def scaler(call: Call, x: Tensor) -> Tensor:
    x = x if x.dtype is DType.float64 else x.cast(DType.float32)
    offset, scale = (
        listed(call, "offset", default=np.float32(0)),
        listed(call, "scale", default=np.float32(1)),
    )
    return fv.cast((x - offset) * scale, DType.float32)


@operator(ML + "Normalizer")
def normalizer(call: Call, x: Tensor) -> Tensor:
    x = x.cast(DType.float32)
    norms: dict[str, Callable[[], Tensor]] = {
        "MAX": lambda: fv.max(x, -1, keepdims=True),
        "L1": lambda: fv.sum(abs(x), -1, keepdims=True),
        "L2": lambda: fv.sqrt(fv.sum(x * x, -1, keepdims=True)),
    }
    norm = call.choice("norm", norms, "MAX")()
    return x / fv.where(norm == 0, 1, norm)


@operator(ML + "Binarizer")
def binarizer(call: Call, x: Tensor) -> Tensor:
    return fv.cast(x > call.get("threshold", 0.0), x.dtype)


@operator(ML + "Imputer")
def imputer(call: Call, x: Tensor) -> Tensor:
    kind = "float" if x.dtype.is_float() else "int64"
    missing, fill = call.get(f"replaced_value_{kind}", 0), listed(call, f"imputed_value_{kind}s")
    is_missing = fv.is_nan(x) if math.isnan(missing) else x == missing
    return fv.where(is_missing, fv.cast(fill, x.dtype), x)


@operator(ML + "ArrayFeatureExtractor", moves=1)
def extract_features(call: Call, x: Tensor, indices: Tensor) -> Tensor:
    return fv.gather(x[None] if x.ndim == 1 else x, indices.reshape((product(indices.shape),)), -1)


@operator(ML + "FeatureVectorizer")
def join_features(call: Call, *inputs: Tensor) -> Tensor:
    parts = []
    for x, width in zip(inputs, call.get("inputdimensions"), strict=True):
        rows = examples(x.reshape((x.shape[0], product(x.shape[1:]))) if x.ndim > 2 else x)
        parts.append(padded(rows, [(0, 0), (0, width - rows.shape[1])], "constant"))
    return fv.concatenate(parts, 1)


@operator(ML + "ZipMap", folds=False)
def zip_map(call: Call, x: Tensor) -> Coded:
    labels, rows = class_labels(call).tolist(), examples(x)
    if rows.shape[1] != len(labels):
        raise ValueError(f"it has {len(labels)} labels for {rows.shape[1]} columns")
    return Coded(rows, Coding("map", tuple(labels)))


def _linear(call: Call, x: Tensor) -> Tensor:
    x, weights = examples(x), listed(call, "coefficients")
    count = (
        call.get("targets", 0) or len(call.get("intercepts", [])) or len(weights) // int(x.shape[1])
    )
    return fv.add(
        x @ weights.reshape(count, -1).T, listed(call, "intercepts", default=np.float32(0))
    )


@operator(ML + "LinearRegressor")
def linear_regressor(call: Call, x: Tensor) -> Tensor:
    return transformed(call, _linear(call, x))


@operator(ML + "LinearClassifier")
def linear_classifier(call: Call, x: Tensor) -> tuple[Any, Tensor]:
    scores, labels = _linear(call, x), class_labels(call)
    if scores.shape[1] != 1 or len(labels) != 2:
        return picked(labels, fv.argmax(scores)), transformed(call, scores)
    is_raw = call.get("post_transform", "NONE") == "NONE"
    both = fv.concatenate([1 - scores if is_raw else -scores, scores], 1)
    return picked(labels, (scores[:, 0] > 0).cast(DType.int64)), transformed(call, both)
