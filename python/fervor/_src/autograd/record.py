"""The record of operations that `backward` walks.

A recorded tensor holds `(value, source, index)`. Its source is the operation that made it, or the
cell of a leaf. Only tensors refer to the record, so it dies with the last of them.
"""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar, overload

from fervor._src import primitives as p
from fervor._src.core import Params, Primitive, Trace, alias, bind, bind_all, make_tensor
from fervor._src.state import state

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor

F = TypeVar("F", bound=Callable[..., Any])
Pull: TypeAlias = Callable[..., Sequence["Tensor | None"]]
"""`pull(operands, wanted, cotangents)` gives a cotangent for each wanted operand."""

_order = itertools.count()


class Step:
    """One operation. Nothing of its derivative is computed until `backward` asks for it."""

    __slots__ = ("effects", "operands", "order", "params", "results", "rule")

    def __init__(
        self, rule: Primitive | Pull, params: Params, operands: list[Tensor], results: list[Tensor]
    ) -> None:
        self.rule: Primitive | Pull | None = rule
        self.params, self.operands, self.results = params, operands, results
        self.order, self.effects = next(_order), state.effects

    def result(self, index: int) -> Tensor:
        y = self.results[index]
        if y._type.dtype.kind != "f":
            return alias(y)
        return make_tensor(y._type, RECORDING, (y, self, index))

    def free(self) -> None:
        self.rule, self.params, self.operands, self.results = None, {}, [], []


class _Recording(Trace):
    """It lies beneath every transform, but above the outermost `compile`."""

    is_lasting = True

    def __init__(self) -> None:
        self.name, self.is_active = "backward", True

    @property
    def level(self) -> float:  # type: ignore[override]
        return -1 if state.effects is None else state.effects.staging.level + 0.5

    def peek(self, x: Tensor) -> Tensor:
        value: Tensor = x._data[0]
        return value

    def process(
        self, primitive: Primitive, operands: Sequence[Tensor], params: Params
    ) -> list[Tensor]:
        if not state.records or primitive is p.stop_gradient:
            values = [blocked(x._data[0]) if x._trace is self else x for x in operands]
            return bind_all(primitive, values, params)
        values = [x._data[0] if x._trace is self else x for x in operands]
        results = bind_all(primitive, values, params)
        step = Step(primitive, params, [alias(x) for x in operands], results)
        return [step.result(index) for index in range(len(results))]


RECORDING = _Recording()


def blocked(value: Tensor) -> Tensor:
    """A compiled graph is differentiated as a whole, so it must show where recording stopped."""
    if state.effects is not None and value._trace is state.effects.staging:
        return bind(p.stop_gradient, value)
    return alias(value)


def unrecorded(x: Tensor) -> Tensor:
    """A constant for `backward`, and the same as `x` for every transform."""
    x = alias(x)
    return blocked(x._data[0]) if x._trace is RECORDING else x


def source_of(x: Tensor) -> Any:
    return x._data[1] if x._trace is RECORDING else None


@contextlib.contextmanager
def recording(is_on: bool) -> Iterator[None]:
    outer, state.records = state.records, is_on
    try:
        yield
    finally:
        state.records = outer


@overload
def no_grad() -> contextlib._GeneratorContextManager[None]: ...
@overload
def no_grad(function: F) -> F: ...
def no_grad(function: Callable[..., Any] | None = None) -> Any:
    """Within the block, or the decorated function, this thread records nothing for `backward`."""
    return recording(False) if function is None else recording(False)(function)


@overload
def enable_grad() -> contextlib._GeneratorContextManager[None]: ...
@overload
def enable_grad(function: F) -> F: ...
def enable_grad(function: Callable[..., Any] | None = None) -> Any:
    """Undoes `no_grad` within a block or a function."""
    return recording(True) if function is None else recording(True)(function)


def is_grad_enabled() -> bool:
    return state.records
