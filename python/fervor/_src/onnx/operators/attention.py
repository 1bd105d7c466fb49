"""Attention, by the kernel that holds no scores."""

from __future__ import annotations

import math
from typing import Any

import fervor as fv
from fervor._src import basic
from fervor._src.dtypes import DType, working_type
from fervor._src.onnx import values
from fervor._src.onnx.registry import Call, operator
from fervor._src.onnx.values import Value
from fervor._src.sizes import Dim
from fervor._src.tensor import Tensor


def _heads(call: Call, x: Tensor, name: str) -> Tensor:
    if x.ndim != 3:
        return x
    count = call.get(name)
    return x.reshape((*x.shape[:2], count, x.shape[2] // count)).swap_axes(1, 2)


def _visible(
    call: Call, queries: Dim, keys: Dim, past: Dim, lengths: Tensor | None
) -> list[Tensor]:
    """The conditions, besides the mask, on which a query sees a key."""
    places, tests = basic.iota(keys), []
    own = basic.iota(queries)[:, None] + past
    if lengths is not None:
        lengths = lengths[:, None, None, None]
        own = own + lengths - queries
        tests.append(places < lengths)
    if (left := call.get("left_window_size", -1)) >= 0:
        tests.append(places >= own - left)
    if (right := 0 if call.get("is_causal", 0) else call.get("right_window_size", -1)) >= 0:
        tests.append(places <= own + right)
    return tests


@operator("Attention", since=23)
def attention(call: Call, *inputs: Any) -> tuple[Value, ...]:
    query, key, value, mask, past_key, past_value, lengths = inputs + (None,) * (7 - len(inputs))
    is_wider = call.get("softmax_precision", 0) == values.element_code(DType.float64)
    is_mixed = query.dtype is not value.dtype or (mask is not None and mask.dtype.is_integral())
    if call.wants(3) or call.get("softcap", 0) or is_wider or is_mixed:
        return tuple(call.interpreter.run_definition(call, inputs))
    q = _heads(call, query, "q_num_heads")
    k, v = (_heads(call, x, "kv_num_heads") for x in (key, value))
    past = 0 if past_key is None else past_key.shape[2]
    if past_key is not None:
        k, v = fv.concatenate([past_key, k], 2), fv.concatenate([past_value, v], 2)
    hidden = False if mask is None or mask.dtype is DType.bool else -math.inf
    if mask is not None and mask.shape[-1] != k.shape[2]:
        widths = [*[(0, 0)] * (mask.ndim - 1), (0, k.shape[2] - mask.shape[-1])]
        mask = fv.pad(mask, widths, value=hidden)
    tests = _visible(call, q.shape[2], k.shape[2], past, lengths)
    # The kernel has the plain triangle built in, and then skips what is hidden.
    is_triangle = bool(call.get("is_causal", 0)) and past_key is None and lengths is None
    for test in tests[: len(tests) - is_triangle]:
        mask = test if mask is None else fv.where(test, mask, hidden)
    y = fv.scaled_dot_product_attention(
        q, k, v, mask, is_causal=is_triangle, scale=call.get("scale", None)
    )
    if query.ndim == 3:
        y = y.swap_axes(1, 2).reshape((*query.shape[:2], y.shape[1] * y.shape[3]))
    return y, k, v


@operator("ai.onnx.preview.FlexAttention")
def flex_attention(call: Call, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    default = DType.float64 if query.dtype is DType.float64 else DType.float32
    dtype = values.dtype_of(call.get("softmax_precision", values.element_code(default)))
    scale = call.get("scale", query.shape[3] ** -0.5)
    q, k, v = (x.cast(working_type(dtype)) for x in (query, key, value))
    if not (call.get("score_mod", None) or call.get("prob_mod", None)):
        return fv.scaled_dot_product_attention(q, k, v, scale=scale).cast(query.dtype)

    def modified(name: str, x: Tensor) -> Tensor:
        graph, x = call.get(name, None), x.cast(dtype)
        return x if graph is None else values.with_tensors(call.frame.run(graph, [x])[0])

    owners = basic.iota(q.shape[1]) // (q.shape[1] // k.shape[1])
    scores = modified("score_mod", q @ k[:, owners].swap_axes(2, 3) * scale)
    return (modified("prob_mod", fv.softmax(scores)) @ v[:, owners]).cast(query.dtype)
