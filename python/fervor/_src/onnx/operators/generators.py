"""Ranges and random tensors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import fervor as fv
from fervor._src import basic, composites
from fervor._src.core import bind
from fervor._src.dtypes import DType, working_type
from fervor._src.onnx import values
from fervor._src.onnx.coded import digest
from fervor._src.onnx.registry import Call, operator, shape_rule
from fervor._src.onnx.values import Sizes
from fervor._src.shapes import as_shape
from fervor._src.sizes import Dim, product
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
    wide = values.dtype_of(call.get("stash_type", 1)) if dtype.size_in_bytes == 2 else dtype
    start, limit, step = (x.reshape(()).cast(wide) for x in bounds)
    if all(map(values.is_constant, bounds)):
        low, high, stride = (float(call.interpreter.fixed(x).item()) for x in bounds)
        count: Dim = max(-int((low - high) / stride // 1), 0)
    else:
        steps = (limit.cast(DType.float64) - start) / step
        count = call.interpreter.count(fv.ceil(steps).clip(0).cast(DType.int64))
    return basic.cast(basic.iota(count).cast(start.dtype) * step + start, dtype)


def _dtype(call: Call, default: DType) -> DType:
    return values.dtype_of(call.get("dtype", values.element_code(default)))


def _draw(call: Call, shape: Sequence[Dim], dtype: DType, *, normal: bool = False) -> Tensor:
    """Uniform in [0, 1), or standard normal. A node with a seed draws the same in every run."""
    if not dtype.is_float():
        raise TypeError(f"random tensors are of floats, not {dtype}")
    if (seed := call.get("seed", None)) is None:
        return (fv.gaussian if normal else fv.uniform)(shape, dtype=dtype)
    key = basic.constant(digest(repr(float(seed))) % 2**64, DType.uint64)
    count = product(as_shape(shape))
    return bind(composites.random, key, count=count, dtype=dtype, normal=normal).reshape(shape)


@operator("RandomUniform", "RandomUniformLike", "RandomNormal", "RandomNormalLike", folds=False)
def random(call: Call, like: Tensor | None = None) -> Tensor:
    shape, dtype = (call.get("shape"), DType.float32) if like is None else (like.shape, like.dtype)
    is_normal = "Normal" in call.node.op
    start = call.get("mean" if is_normal else "low", 0.0)
    scale = call.get("scale", 1.0) if is_normal else call.get("high", 1.0) - start
    return fv.add(_draw(call, shape, _dtype(call, dtype), normal=is_normal) * scale, start)


@operator("Bernoulli", folds=False)
def bernoulli(call: Call, chance: Tensor) -> Tensor:
    draws = _draw(call, chance.shape, working_type(chance.dtype))
    return basic.cast(draws < chance, _dtype(call, chance.dtype))


@operator("Multinomial", folds=False)
def multinomial(call: Call, logits: Tensor) -> Tensor:
    batch, classes = logits.shape
    draws = _draw(call, (batch, call.get("sample_size", 1), classes), DType.float64)
    # The largest of logits with Gumbel noise has their distribution.
    winners = fv.argmax(logits[:, None] - fv.log(-fv.log(draws)))
    return basic.cast(winners, _dtype(call, DType.int32))


@operator("Dropout", since=7, fixed=[2], folds=False)
def dropout(call: Call, x: Tensor, ratio: Any = None, training: Any = None) -> tuple[Tensor, ...]:
    if training is None or not training.item():
        return x, fv.ones(x.shape, dtype=DType.bool if call.version >= 10 else x.dtype)
    ratio = 0.5 if ratio is None else ratio.reshape(())
    kept = _draw(call, x.shape, DType.float32) >= ratio
    return basic.cast(fv.where(kept, x / (1 - ratio), 0), x.dtype), kept
