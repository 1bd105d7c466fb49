"""Forward-mode differentiation. A tangent of None is a zero that is never computed."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, TypeAlias

from fervor._src import basic
from fervor._src import primitives as p
from fervor._src.core import Params, Primitive, Trace, alias, bind_all, make_tensor
from fervor._src.errors import MissingRuleError
from fervor._src.staging import StagingTrace
from fervor._src.state import state

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor

Tangents: TypeAlias = Sequence["Tensor | None"]

JVP_RULES: dict[Primitive, Callable[..., Tensor | None]] = {}
"""`rule(tangents, result, *operands, **params)` gives the tangent, which may need broadcasting."""

NESTED_JVP_RULES: dict[Primitive, Callable[..., tuple[list[Tensor], Tangents]]] = {}
"""For primitives that hold a graph: `rule(tape, operands, tangents, **params)` gives both lists."""


def or_zeros(tangent: Tensor | None, like: Tensor) -> Tensor:
    return basic.filled(like.type) if tangent is None else tangent


def present(values: Tangents) -> tuple[tuple[bool, ...], list[Tensor]]:
    return tuple(x is not None for x in values), [x for x in values if x is not None]


def restored(mask: Sequence[bool], values: Tangents) -> list[Tensor | None]:
    rest = iter(values)
    return [next(rest) if is_present else None for is_present in mask]


class JvpTrace(Trace):
    def __init__(self, name: str, tape: StagingTrace | None = None) -> None:
        """In reverse mode, the tangents are variables of `tape`, and are only ever transposed."""
        super().__init__(name)
        self.tape = tape

    def pair(self, primal: Tensor, tangent: Tensor | None) -> Tensor:
        if tangent is None or primal._type.dtype.kind != "f":
            return alias(primal)
        tangent = basic.broadcast(tangent, primal._type.shape)
        return make_tensor(primal._type, self, (alias(primal), tangent))

    def split(self, x: Tensor) -> tuple[Tensor, Tensor | None]:
        return x._data if x._trace is self else (x, None)

    def peek(self, x: Tensor) -> Tensor:
        return self.split(x)[0]

    def process(
        self, primitive: Primitive, operands: Sequence[Tensor], params: Params
    ) -> list[Tensor]:
        primals: Sequence[Tensor]
        tangents: Tangents
        primals, tangents = zip(*map(self.split, operands), strict=True)
        if state.axes:
            with state.axes[0].outside(self.level):
                is_nested = primitive in NESTED_JVP_RULES
                for axis in state.axes:
                    primals, tangents = axis.spread(primals, tangents, is_nested)
                return self._push(primitive, primals, tangents, params)
        return self._push(primitive, primals, tangents, params)

    def _push(
        self, primitive: Primitive, primals: Sequence[Tensor], tangents: Tangents, params: Params
    ) -> list[Tensor]:
        if primitive in NESTED_JVP_RULES:
            both = NESTED_JVP_RULES[primitive](self.tape, primals, tangents, **params)
            return [self.pair(*pair) for pair in zip(*both, strict=True)]
        results = bind_all(primitive, primals, params)
        if primitive is p.custom and any(x.dtype.is_float() for x in results):
            raise MissingRuleError(
                f"{self.name} cannot differentiate the kernel {params['name']!r}: call it in an "
                "Operation that defines `vjp_rule`, `jvp_rule` or `_derivative`"
            )
        if results[0]._type.dtype.kind != "f":
            return results
        return [self.pair(results[0], JVP_RULES[primitive](tangents, *results, *primals, **params))]


def push_forward(
    function: Callable[..., Sequence[Tensor]],
    primals: Sequence[Tensor],
    tangents: Tangents,
    name: str,
    tape: StagingTrace | None = None,
) -> tuple[list[Tensor], list[Tensor | None]]:
    with JvpTrace(name, tape) as trace:
        results = function(*[trace.pair(*pair) for pair in zip(primals, tangents, strict=True)])
        pairs = [trace.split(x) for x in results]
    return [alias(x) for x, _ in pairs], [None if t is None else alias(t) for _, t in pairs]
