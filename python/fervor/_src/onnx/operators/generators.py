"""Ranges and random tensors."""

from __future__ import annotations

from typing import Any

import fervor as fv
from fervor._src import basic
from fervor._src.dtypes import DType, working_type
from fervor._src.onnx import values
from fervor._src.onnx.registry import Call, operator, shape_rule
from fervor._src.onnx.values import Sizes
from fervor._src.sizes import Dim
from fervor._src.tensor import Tensor


def _range_length(start: Dim, limit: Dim, step: Dim) -> Dim:
    if step == 0:
        raise ValueError("a range cannot have a step of 0")
    span, stride = (limit - start, step) if step > 0 else (start - limit, step * -1)
    return (span + stride - 1) // stride if span >= 0 else 0


@shape_rule("Range")
def _short_range(call: Call, *bounds: Sizes) -> Sizes | None:
    if not all(map(values.is_constant, bounds)):
        return None
    start, limit, step = (x.elements.item() for x in bounds)
    if _range_length(start, limit, step) > values.MAX_SIZES:
        return None
    return Sizes(Sizes.of(range(start, limit, step)).elements, bounds[0].dtype)


@operator("Range", raw=True, folds=False)
def range_(call: Call, *bounds: Any) -> Tensor:
    dtype: DType = bounds[0].dtype
    if not dtype.is_float():
        first, last, by = (call.interpreter.sizes(x)[0] for x in bounds)
        return basic.cast(basic.iota(_range_length(first, last, by)) * by + first, dtype)
    start, limit, step = (x.reshape(()).cast(working_type(dtype)) for x in bounds)
    if all(map(values.is_constant, bounds)):
        low, high, stride = (float(call.interpreter.fixed(x).item()) for x in bounds)
        count: Dim = max(-int((low - high) / stride // 1), 0)
    else:
        steps = (limit.cast(DType.float64) - start) / step
        count = call.interpreter.count(fv.ceil(steps).clip(0).cast(DType.int64))
    return basic.cast(basic.iota(count).cast(start.dtype) * step + start, dtype)


def _dtype(call: Call, default: DType) -> DType:
    return values.dtype_of(call.get("dtype", values.element_code(default)))


@operator("RandomUniform", "RandomUniformLike", folds=False)
def random_uniform(call: Call, like: Tensor | None = None) -> Tensor:
    shape, dtype = (call.get("shape"), DType.float32) if like is None else (like.shape, like.dtype)
    return fv.uniform(shape, call.get("low", 0.0), call.get("high", 1.0), dtype=_dtype(call, dtype))


@operator("RandomNormal", "RandomNormalLike", folds=False)
def random_normal(call: Call, like: Tensor | None = None) -> Tensor:
    shape, dtype = (call.get("shape"), DType.float32) if like is None else (like.shape, like.dtype)
    mean, scale = call.get("mean", 0.0), call.get("scale", 1.0)
    return fv.gaussian(shape, mean, scale, dtype=_dtype(call, dtype))


@operator("Bernoulli", folds=False)
def bernoulli(call: Call, chance: Tensor) -> Tensor:
    draws = fv.uniform(chance.shape, dtype=working_type(chance.dtype))
    return basic.cast(draws < chance, _dtype(call, chance.dtype))


@operator("Multinomial", folds=False)
def multinomial(call: Call, logits: Tensor) -> Tensor:
    batch, classes = logits.shape
    draws = fv.uniform((batch, call.get("sample_size", 1), classes), dtype=DType.float64)
    # The largest of logits with Gumbel noise has their distribution.
    winners = fv.argmax(logits[:, None] - fv.log(-fv.log(draws)))
    return basic.cast(winners, _dtype(call, DType.int32))


@operator("Dropout", since=7, fixed=[2], folds=False)
def dropout(call: Call, x: Tensor, ratio: Any = None, training: Any = None) -> tuple[Tensor, ...]:
    if training is None or not training.item():
        return x, fv.ones(x.shape, dtype=DType.bool if call.version >= 10 else x.dtype)
    ratio = 0.5 if ratio is None else ratio.reshape(())
    kept = fv.uniform(x.shape, dtype=DType.float32) >= ratio
    return basic.cast(fv.where(kept, x / (1 - ratio), 0), x.dtype), kept
