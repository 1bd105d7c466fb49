"""The transposes of the linear primitives. `g` is the cotangent of the result."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

from fervor._src import basic
from fervor._src import primitives as p
from fervor._src.basic import apply
from fervor._src.core import bind_all
from fervor._src.dtypes import DType
from fervor._src.ops.reductions import running
from fervor._src.shapes import TensorType
from fervor._src.sizes import Dim, Shape, product, same
from fervor._src.staging import Variable
from fervor._src.transforms.forward import Tangents
from fervor._src.transforms.reverse import TRANSPOSE_RULES, not_linear

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor

Operand: TypeAlias = "Tensor | Variable"


def _known(x: Operand, operation: str) -> Tensor:
    if isinstance(x, Variable):
        raise not_linear(operation)
    return x


def _if_linear(x: Operand, cotangent: Callable[[], Tensor]) -> Tensor | None:
    return cotangent() if isinstance(x, Variable) else None


def _mul(g: Tensor, a: Operand, b: Operand) -> Tangents:
    return [g * _known(b, "mul"), None] if isinstance(a, Variable) else [None, g * a]


def _select(g: Tensor, condition: Operand, a: Operand, b: Operand) -> Tangents:
    mask, zero = _known(condition, "where"), basic.constant(0, g.dtype)
    return [
        None,
        _if_linear(a, lambda: apply("select", mask, g, zero)),
        _if_linear(b, lambda: apply("select", mask, zero, g)),
    ]


def _update(
    g: Tensor, target: Operand, values: Operand, *, starts: Shape, steps: tuple[int, ...]
) -> Tangents:
    return [
        _if_linear(target, lambda: basic.update(g, basic.filled(values.type), starts, steps)),
        _if_linear(values, lambda: basic.slice(g, starts, steps, values.type.shape)),
    ]


def _concat(g: Tensor, *parts: Operand, axis: int) -> Tangents:
    start: Dim = 0
    cotangents = []
    for part in parts:
        size = part.type.shape[axis]
        is_linear = isinstance(part, Variable)
        cotangents.append(basic.slice_axis(g, axis, start, size) if is_linear else None)
        start += size
    return cotangents


def _reduce(g: Tensor, x: Variable, *, function: str, axes: tuple[int, ...]) -> Tangents:
    if function != "add":
        raise not_linear(function)
    return [basic.broadcast(basic.reshape(g, basic.kept_shape(x.type.shape, axes)), x.type.shape)]


def _cumulate(g: Tensor, x: Variable, *, function: str, axis: int) -> Tangents:
    if function != "add":
        raise not_linear("cumprod")
    return [running("add", g, axis, exclusive=False, reverse=True)]


def _matmul(g: Tensor, lhs: Operand, rhs: Operand) -> Tangents:
    if isinstance(lhs, Variable):
        return [basic.matmul(g, basic.transpose_matrices(_known(rhs, "matmul"))), None]
    if same(product(rhs.type.shape[:-2]), 1):
        # One long product, rather than one for each batch and then their sum.
        rows = product(g.shape[:-1])
        flat_lhs, flat_g = (basic.reshape(x, (rows, x.shape[-1])) for x in (lhs, g))
        return [None, basic.reshape(basic.transpose_matrices(flat_lhs) @ flat_g, rhs.type.shape)]
    return [None, basic.matmul(basic.transpose_matrices(lhs), g)]


def _gather(g: Tensor, x: Operand, indices: Operand, *, axis: int, batch: int) -> Tangents:
    zeros = basic.filled(x.type)
    return [basic.scatter(zeros, _known(indices, "gather"), g, axis, batch, add=True), None]


def _last_writers(indices: Tensor, size: Dim, batch: int) -> Tensor:
    """Which indices are not overwritten by a later one that is equal."""
    own = indices.shape[batch:]
    turns = basic.broadcast(basic.reshape(basic.iota(product(own)), own), indices.shape)
    slots = basic.filled(TensorType(DType.int64, (*indices.shape[:batch], size)))
    written = basic.scatter(slots, indices, turns, batch, batch)
    return basic.gather(written, indices, batch, batch) == turns


def _scatter(
    g: Tensor, target: Operand, at: Operand, updates: Operand, *, axis: int, batch: int, add: bool
) -> Tangents:
    indices = _known(at, "scatter")
    read = _if_linear(updates, lambda: basic.gather(g, indices, axis, batch))
    if add:
        return [g, None, read]
    if read is not None and not same(product(indices.shape[batch:]), 1):
        before, after = (1,) * (axis - batch), (1,) * (g.ndim - axis - 1)
        shape = (*indices.shape[:batch], *before, *indices.shape[batch:], *after)
        wins = basic.reshape(_last_writers(indices, g.shape[axis], batch), shape)
        read = apply("select", wins, read, basic.constant(0, g.dtype))
    zeros = basic.filled(updates.type) if isinstance(target, Variable) else None
    return [None if zeros is None else basic.scatter(g, indices, zeros, axis, batch), None, read]


def _pullback(
    *values: Any, results: list[TensorType], transpose: Callable[[Tangents], Tangents]
) -> Tangents:
    return transpose(values[: len(results)])


def _operation(*values: Any, body: Any, rules: Any) -> Tangents:
    """An operation that a `jvp_rule` applied to a tangent, and so must be linear in it."""
    if not rules.has_vjp:
        raise not_linear(rules.name)
    cotangents, operands = values[: len(body.outputs)], values[len(body.outputs) :]
    primals = [basic.filled(x.type) if isinstance(x, Variable) else x for x in operands]
    outputs = bind_all(p.operation, primals, {"body": body, "rules": rules})
    transposed: Tangents = rules.vjp(primals, cotangents, outputs)
    return transposed


TRANSPOSE_RULES.update(
    {
        p.FUNCTIONS["neg"]: lambda g, x: [-g],
        p.FUNCTIONS["add"]: lambda g, a, b: [g, g],
        p.FUNCTIONS["sub"]: lambda g, a, b: [g, _if_linear(b, lambda: -g)],
        p.FUNCTIONS["mul"]: _mul,
        p.FUNCTIONS["div"]: lambda g, a, b: [g / _known(b, "div"), None],
        p.FUNCTIONS["select"]: _select,
        p.stop_gradient: lambda g, x: [g],
        p.cast: lambda g, x, dtype: [basic.cast(g, x.type.dtype)],
        p.transfer: lambda g, x, device: [basic.transfer(g, x.type.device)],
        p.broadcast: lambda g, x, shape: [g],
        p.reshape: lambda g, x, shape: [basic.reshape(g, x.type.shape)],
        p.transpose: lambda g, x, order: [basic.transpose(g, basic.inverse(order))],
        p.slice: lambda g, x, starts, steps, shape: [
            basic.update(basic.filled(x.type), g, starts, steps)
        ],
        p.update: _update,
        p.concat: _concat,
        p.reduce: _reduce,
        p.cumulate: _cumulate,
        p.matmul: _matmul,
        p.gather: _gather,
        p.scatter: _scatter,
        p.pullback: _pullback,
        p.operation: _operation,
    }
)
