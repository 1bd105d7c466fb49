"""Primitives, traces, and `bind`, through which every operation passes.

A tensor has a type, a trace and data. With no trace, the data is a buffer. Otherwise the trace
gives it meaning: a variable of a graph, a value and its tangent, or a batch of values.
"""

from __future__ import annotations

import dataclasses
import itertools
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Self

from fervor._src import tensor
from fervor._src.devices import HOST, common_device
from fervor._src.errors import LeakedTracerError, TracedValueError
from fervor._src.state import state

if TYPE_CHECKING:
    from fervor._core import Buffer
    from fervor._src.shapes import TensorType
    from fervor._src.tensor import Tensor

Params = dict[str, Any]


class Primitive:
    """An operation that each transform has a rule for.

    Tensors are positional and static settings are keywords, here and in every rule.
    """

    places_results = False
    """Whether `infer` gives their devices. Otherwise they go where the operands meet."""

    def __init__(
        self,
        name: str,
        infer: Callable[..., TensorType | list[TensorType]],
        expand: Callable[..., Tensor | list[Tensor]] | None = None,
    ) -> None:
        """`infer` checks the operands' types and gives the results'.

        A composite has `expand`, which spells it in other primitives. It stays whole until it is
        compiled, so that it has its own derivative and is one launch in uncompiled code.
        """
        self.name, self.infer, self.expand = name, infer, expand

    def result_types(self, operands: Sequence[Tensor], params: Params) -> list[TensorType]:
        types = self.infer(*[x._type for x in operands], **params)
        types = types if isinstance(types, list) else [types]
        if self.places_results or all(x._type.device is HOST for x in operands):
            return types
        device = common_device([x._type.device for x in operands], self.name)
        return [dataclasses.replace(type, device=device) for type in types]

    def __repr__(self) -> str:
        return self.name


RUNNERS: defaultdict[Primitive, Callable[[Primitive, Sequence[Tensor], Params], list[Tensor]]]
RUNNERS = defaultdict()
"""What computes each primitive at once. The back end fills it in."""

_levels = itertools.count()


class Trace:
    """One run of a transform. Of two that are active, the later is the inner and goes first."""

    is_lasting = False
    """Whether it is no transform, but what parameters and `backward` are made of."""
    is_mutable = False
    """Whether the value under one of its tensors can be replaced."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.level: float = next(_levels)
        self.is_active = False

    def __enter__(self) -> Self:
        self.is_active = True
        state.depth += 1
        return self

    def __exit__(self, *exception: object) -> None:
        self.is_active = False
        state.depth -= 1

    def process(
        self, primitive: Primitive, operands: Sequence[Tensor], params: Params
    ) -> list[Tensor]:
        raise NotImplementedError

    def peek(self, x: Tensor) -> Tensor | None:
        """The value under one of this trace's tensors, if it has a single one."""
        return None

    def ended_error(self) -> Exception:
        return LeakedTracerError(
            f"this tensor was traced by a call of {self.name} that has ended. It escaped through a "
            "global, an attribute or an assignment to an outer tensor; return it from the function"
        )


def make_tensor(type: TensorType, trace: Trace | None, data: Any) -> Tensor:
    result = object.__new__(tensor.Tensor)
    result._type, result._trace, result._data = type, trace, data
    return result


def alias(x: Tensor) -> Tensor:
    """Another handle on the same value, so that assigning to items of one leaves the other."""
    if x._trace is not None and x._trace.is_mutable:
        return x._trace.peek(x)  # type: ignore[return-value]
    result = object.__new__(type(x))
    result._type, result._trace, result._data = x._type, x._trace, x._data
    return result


def bind_all(primitive: Primitive, operands: Sequence[Tensor], params: Params) -> list[Tensor]:
    """Hands a primitive to the innermost trace that it involves, or else computes it."""
    top: Trace | None = state.staging
    for x in operands:
        trace = x._trace
        if trace is not None:
            if not trace.is_active:
                raise trace.ended_error()
            if top is None or trace.level > top.level:
                top = trace
    if top is None:
        return RUNNERS[primitive](primitive, operands, params)
    return top.process(primitive, operands, params)


def bind(primitive: Primitive, *operands: Tensor, **params: Any) -> Tensor:
    return bind_all(primitive, operands, params)[0]


def known_value(x: Tensor) -> Tensor:
    """Looks through the traces that can be looked through. The result may still be traced."""
    while x._trace is not None and x._trace.is_active and (inner := x._trace.peek(x)) is not None:
        x = inner
    return x


def buffer_of(x: Tensor, purpose: str) -> Buffer:
    """The elements of `x`, which `purpose` needs now."""
    x = known_value(x)
    if x._trace is None:
        buffer: Buffer = x._data
        return buffer
    if not x._trace.is_active:
        raise x._trace.ended_error()
    raise TracedValueError(
        f"{purpose} needs the value of a {x._type} tensor, which has none while {x._trace.name} "
        "traces it. To choose between values, use `fervor.where`"
    )
