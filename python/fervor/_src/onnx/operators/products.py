"""Products of matrices. A constant right operand is packed once."""

from __future__ import annotations

from fervor._src import basic
from fervor._src.kernels import prepacked
from fervor._src.onnx.attention import recovered_attention
from fervor._src.onnx.registry import Call, operator
from fervor._src.tensor import Tensor

_LEAST_PACKED = 1024
"""Elements of a weight. With fewer, the plain product reads it in place anyway."""


def is_weight(call: Call, x: Tensor) -> bool:
    """Whether the operand is the same in every run."""
    return call.interpreter.is_inference and x._trace is None and x.dtype.is_float()


def _product(call: Call, a: Tensor, b: Tensor, is_transposed: bool) -> Tensor:
    if is_weight(call, b) and b.ndim == 2 and b.numel() >= _LEAST_PACKED and a._trace is not None:
        packed = call.interpreter.once(
            ("matrix", is_transposed),
            [b],
            lambda: prepacked.pack_matrix(b, transposed=is_transposed),
        )
        return prepacked.matmul(a, packed)
    return a @ (basic.transpose_matrices(b) if is_transposed else b)


@operator("MatMul")
def matmul(call: Call, a: Tensor, b: Tensor) -> Tensor:
    fused = recovered_attention(call.interpreter, a, b)
    return _product(call, a, b, False) if fused is None else fused


@operator("Gemm", since=7)
def gemm(call: Call, a: Tensor, b: Tensor, c: Tensor | None = None) -> Tensor:
    if a.ndim == 0 or b.ndim != 2:
        raise ValueError(f"it cannot multiply the shapes {a.shape} and {b.shape}")
    a = basic.transpose_matrices(a) if call.get("transA", 0) and a.ndim > 1 else a
    y = _product(call, a, b, bool(call.get("transB", 0)))
    alpha, beta = call.get("alpha", 1.0), call.get("beta", 1.0)
    y = y if alpha == 1 else y * alpha
    if c is not None and beta != 0:
        y = y + basic.broadcast(c if beta == 1 else c * beta, y.shape)
    return basic.cast(y, a.dtype)
