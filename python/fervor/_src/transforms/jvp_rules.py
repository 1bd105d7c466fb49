"""The derivative of each primitive. Reverse mode transposes these, so each is linear in `t`."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from fervor._src import basic, composites
from fervor._src import primitives as p
from fervor._src.basic import apply
from fervor._src.composites import GELU_CUBIC, GELU_SCALE, rounded_once
from fervor._src.core import Primitive, bind
from fervor._src.dtypes import working_type
from fervor._src.ops.binary import where
from fervor._src.ops.reductions import running
from fervor._src.sizes import product
from fervor._src.transforms.forward import JVP_RULES, Tangents, or_zeros

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor

    Partial = Callable[..., Tensor] | None


def _from_partials(*partials: Partial) -> Callable[..., Tensor | None]:
    """Sums `partial(t, result, *operands)` over the operands. None is a partial that is zero."""

    def rule(tangents: Tangents, *values: Tensor) -> Tensor | None:
        total = None
        for partial, t in zip(partials, tangents, strict=True):
            if partial is not None and t is not None:
                term = partial(t, *values)
                total = term if total is None else total + term
        return total

    return rule


def _share(x: Tensor, y: Tensor) -> Tensor:
    """How much of `maximum(x, y)` is owed to `x`."""
    return where(x == y, basic.constant(0.5, x.dtype), basic.cast(x > y, x.dtype))


def _normal_density(x: Tensor) -> Tensor:
    return (x * x * -0.5).exp() * (1 / math.sqrt(2 * math.pi))


def _gelu_tanh_slope(x: Tensor) -> Tensor:
    cdf = composites.approximate_normal_cdf(x)
    return cdf + x * (cdf * (1 - cdf)) * (2 * GELU_SCALE + 6 * GELU_SCALE * GELU_CUBIC * (x * x))


def _silu_slope(x: Tensor) -> Tensor:
    gate = x.sigmoid()
    return gate * (1 + x * (1 - gate))


# `y` is the result.
_PARTIALS: dict[str, tuple[Partial, ...]] = {
    **dict.fromkeys(["sign", "floor", "ceil", "round", "trunc"], (None,)),
    "floor_div": (None, None),
    "neg": (lambda t, y, x: -t,),
    "abs": (lambda t, y, x: t * x.sign(),),
    "sqrt": (lambda t, y, x: t * (0.5 / y),),
    "rsqrt": (lambda t, y, x: t * (-0.5 * (y / x)),),
    "exp": (lambda t, y, x: t * y,),
    "exp2": (lambda t, y, x: t * (y * math.log(2)),),
    "expm1": (lambda t, y, x: t * x.exp(),),
    "log": (lambda t, y, x: t / x,),
    "log2": (lambda t, y, x: t / (x * math.log(2)),),
    "log10": (lambda t, y, x: t / (x * math.log(10)),),
    "log1p": (lambda t, y, x: t / (1 + x),),
    "sin": (lambda t, y, x: t * x.cos(),),
    "cos": (lambda t, y, x: t * -x.sin(),),
    "tan": (lambda t, y, x: t * (1 + y * y),),
    "asin": (lambda t, y, x: t * ((1 - x) * (1 + x)).rsqrt(),),
    "acos": (lambda t, y, x: t * -((1 - x) * (1 + x)).rsqrt(),),
    "atan": (lambda t, y, x: t / (1 + x * x),),
    "sinh": (lambda t, y, x: t * x.cosh(),),
    "cosh": (lambda t, y, x: t * x.sinh(),),
    "tanh": (lambda t, y, x: t * ((1 - y) * (1 + y)),),
    "asinh": (lambda t, y, x: t * (x * x + 1).rsqrt(),),
    "acosh": (lambda t, y, x: t * ((x - 1) * (x + 1)).rsqrt(),),
    "atanh": (lambda t, y, x: t / ((1 - x) * (1 + x)),),
    "erf": (lambda t, y, x: t * ((-x * x).exp() * (2 / math.sqrt(math.pi))),),
    "erfc": (lambda t, y, x: t * ((-x * x).exp() * (-2 / math.sqrt(math.pi))),),
    "sigmoid": (lambda t, y, x: t * (y * (1 - y)),),
    "add": (lambda t, y, a, b: t, lambda t, y, a, b: t),
    "sub": (lambda t, y, a, b: t, lambda t, y, a, b: -t),
    "mul": (lambda t, y, a, b: t * b, lambda t, y, a, b: t * a),
    "div": (lambda t, y, a, b: t / b, lambda t, y, a, b: t * (-y / b)),
    "mod": (lambda t, y, a, b: t, lambda t, y, a, b: t * -(a // b)),
    "max": (lambda t, y, a, b: t * _share(a, b), lambda t, y, a, b: t * _share(b, a)),
    "min": (lambda t, y, a, b: t * _share(b, a), lambda t, y, a, b: t * _share(a, b)),
    "pow": (
        lambda t, y, a, b: t * (b * apply("pow", where((a == 0) & (b == 0), 1, a), b - 1)),
        lambda t, y, a, b: t * (y * where(a == 0, 1, a).log()),
    ),
    "atan2": (
        lambda t, y, a, b: t * (b / (a * a + b * b)),
        lambda t, y, a, b: t * (-a / (a * a + b * b)),
    ),
}


def _select(tangents: Tangents, result: Tensor, condition: Tensor, *choices: Tensor) -> Tensor:
    zero = basic.constant(0, result.dtype)
    return apply("select", condition, *[zero if t is None else t for t in tangents[1:]])


def _linear(primitive: Primitive) -> Callable[..., Tensor]:
    """For a primitive that is linear in its floats, and has only indices beside them."""

    def rule(tangents: Tangents, result: Tensor, *operands: Tensor, **params: Any) -> Tensor:
        pairs = zip(tangents, operands, strict=True)
        return bind(
            primitive, *[or_zeros(t, x) if x.dtype.is_float() else x for t, x in pairs], **params
        )

    return rule


def _reduce(ts: Tangents, y: Tensor, x: Tensor, *, function: str, axes: tuple[int, ...]) -> Tensor:
    t = or_zeros(ts[0], x)
    if function == "add":
        return basic.reduce("add", t, axes)
    if function == "mul":
        # The product of the others, without a division, which a zero would spoil.
        order = [*(axis for axis in range(x.ndim) if axis not in axes), *axes]
        shape = (*y.shape, product([x.shape[axis] for axis in axes]))
        x, t = (basic.reshape(basic.transpose(each, order), shape) for each in (x, t))
        others = running("mul", x, -1, True, False) * running("mul", x, -1, True, True)
        return basic.reduce("add", t * others, [y.ndim])
    ties = basic.cast(x == basic.reshape(y, basic.kept_shape(x.shape, axes)), working_type(x.dtype))
    shares = ties / basic.reduce("add", ties, axes, keepdims=True)
    return basic.reduce("add", t * basic.cast(shares, x.dtype), axes)


def _cumulate(ts: Tangents, y: Tensor, x: Tensor, *, function: str, axis: int) -> Tensor:
    t = or_zeros(ts[0], x)
    if function == "add":
        return basic.cumulate("add", t, axis)
    # The product rule over windows that double in length. It too needs no division.
    distance = 1
    while distance < x.shape[axis]:
        earlier = basic.shift(x, axis, distance, fill=1)
        x, t = x * earlier, t * earlier + basic.shift(t, axis, distance, fill=0) * x
        distance *= 2
    return t


def _softmax(ts: Tangents, y: Tensor, x: Tensor, *, axis: int) -> Tensor:
    weighted = or_zeros(ts[0], x) * y
    return weighted - basic.reduce("add", weighted, [axis], keepdims=True) * y


def _logsoftmax(ts: Tangents, y: Tensor, x: Tensor, *, axis: int) -> Tensor:
    t = or_zeros(ts[0], x)
    return t - basic.reduce("add", t * y.exp(), [axis], keepdims=True)


def _scaled_by(slope: Callable[[Tensor], Tensor]) -> Callable[..., Tensor | None]:
    return _from_partials(lambda t, y, x: t * rounded_once(slope)(x))


_LINEAR = [p.cast, p.transfer, p.broadcast, p.reshape, p.transpose, p.slice, p.update, p.concat]

JVP_RULES.update({p.FUNCTIONS[name]: _from_partials(*each) for name, each in _PARTIALS.items()})
JVP_RULES.update({each: _linear(each) for each in [*_LINEAR, p.gather, p.scatter]})
JVP_RULES.update(
    {
        p.FUNCTIONS["select"]: _select,
        p.stop_gradient: lambda tangents, result, x: None,
        p.bitcast: lambda tangents, result, x, dtype: tangents[0],
        p.reduce: _reduce,
        p.cumulate: _cumulate,
        p.matmul: _from_partials(lambda t, y, a, b: t @ b, lambda t, y, a, b: a @ t),
        composites.relu: _from_partials(lambda t, y, x: where(y > 0, t, 0)),
        composites.silu: _scaled_by(_silu_slope),
        composites.gelu: _scaled_by(lambda x: composites.normal_cdf(x) + x * _normal_density(x)),
        composites.gelu_tanh: _scaled_by(_gelu_tanh_slope),
        composites.softmax: _softmax,
        composites.logsoftmax: _logsoftmax,
    }
)
