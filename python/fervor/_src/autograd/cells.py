"""State tensors: parameters, buffers, optimiser state, and any leaf that requires a gradient.

Such a tensor holds a cell, whose value can be replaced. Operations and aliases take the value of
the moment, so they never see a later one.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from fervor._src import basic
from fervor._src.autograd.effects import Slots, is_outermost
from fervor._src.autograd.record import RECORDING, Step, blocked, unrecorded
from fervor._src.convert import TensorLike, as_type, unshared
from fervor._src.core import Params, Primitive, Trace, alias, bind_all, known_value, make_tensor
from fervor._src.errors import TracedValueError
from fervor._src.state import state

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor


class Role(NamedTuple):
    kind: str
    """"parameter", "buffer", or "leaf" for one that belongs to no module."""
    requires_grad: bool


PARAMETER, BUFFER = Role("parameter", True), Role("buffer", False)


class Cell:
    """Its slots are "value", "grad" and "requires_grad"."""

    __slots__ = ("is_argument", "is_leaf", "kind", "slots")

    def __init__(self, slots: Slots, kind: str, is_leaf: bool, is_argument: bool = False) -> None:
        """A cell that a transform made is no leaf: derivatives pass on to its value."""
        self.slots, self.kind, self.is_leaf, self.is_argument = slots, kind, is_leaf, is_argument

    def read(self, key: str) -> Any:
        if state.effects is None:
            return self.slots[key]
        return state.effects.read(self.slots, key, self.is_argument)

    def write(self, key: str, value: Any) -> None:
        if state.effects is None:
            self.slots[key] = value
        else:
            state.effects.write(self.slots, key, value, self.is_argument)


class _State(Trace):
    """It goes before every other trace, and only looks the values up."""

    is_lasting = is_mutable = True

    def __init__(self) -> None:
        self.name, self.level, self.is_active = "compile", math.inf, True

    def peek(self, x: Tensor) -> Tensor:
        cell = x._data
        value = cell.read("value")
        if not (cell.is_leaf and cell.read("requires_grad")):
            return alias(value)
        if not state.records:
            return blocked(value)
        return make_tensor(value._type, RECORDING, (value, cell, 0))

    def process(
        self, primitive: Primitive, operands: Sequence[Tensor], params: Params
    ) -> list[Tensor]:
        values = [self.peek(x) if x._trace is self else x for x in operands]
        return bind_all(primitive, values, params)


STATE = _State()


def is_state(value: Any) -> bool:
    return getattr(value, "_trace", None) is STATE


def role_of(x: Tensor) -> Role:
    return Role(x._data.kind, x._data.read("requires_grad"))


def is_fixed(value: Any) -> bool:
    """Whether it is a buffer or a frozen parameter, which `grad` and optimisers leave alone."""
    return is_state(value) and value._data.kind != "leaf" and not value._data.read("requires_grad")


def new_state(value: Tensor, role: Role) -> Tensor:
    """Outside transforms the result is a new leaf, so no record outlives a training step."""
    is_leaf = is_outermost()
    value = unrecorded(value) if is_leaf and value._trace is not None else alias(value)
    slots = {"value": value, "grad": None, "requires_grad": role.requires_grad}
    if state.effects is not None:
        state.effects.local[id(slots)] = slots
    return make_tensor(value._type, STATE, Cell(slots, role.kind, is_leaf))


def require_outermost_graph(action: str) -> None:
    if state.staging is not (None if state.effects is None else state.effects.staging):
        raise TracedValueError(
            f"{action} is not possible inside a branch, a loop body or a kernel: pass the state "
            "in and out as values, with `grad` and the functions of `nn.optim`"
        )


def replace(x: Tensor, value: Tensor) -> None:
    """Gives a tensor a new value, which may have another type."""
    if x._trace is not STATE:
        x._become(alias(value))
        return
    if x._data.is_leaf:
        require_outermost_graph("changing a parameter or a buffer")
        value = known_value(value)
        if value._trace is not None and value._trace is not state.staging:
            raise TracedValueError(
                f"a parameter or a buffer cannot take a value that {value._trace.name} traces. "
                "Batch norm in training mode needs the whole batch"
            )
        value = blocked(value)
    if state.effects is None or id(x._data.slots) in state.effects.local:
        x._type = value._type
    elif value._type != x._type:
        raise TracedValueError(f"a compiled function cannot turn {x._type} into {value._type}")
    x._data.write("value", alias(value))


def assign(x: Tensor, value: TensorLike) -> Tensor:
    """Gives this tensor new values, in its own dtype and shape, and on its own device."""
    values = basic.broadcast(as_type(unshared(value), x.dtype), x.shape)
    replace(x, values if state.staging is not None else basic.transfer(values, x.device))
    return x


def updates_in_place(x: Tensor) -> bool:
    """Whether `x += y` assigns. Where it would lose a derivative, it makes a new tensor."""
    return x._trace is STATE and not (state.records and x._data.read("requires_grad"))


def requires_grad(x: Tensor) -> bool:
    if x._trace is STATE:
        return bool(x._data.read("requires_grad"))
    return x._trace is RECORDING


def is_leaf(x: Tensor) -> bool:
    return x._trace is not RECORDING


def set_requires_grad(x: Tensor, value: bool = True) -> Tensor:
    """Makes this tensor a leaf, whose `grad` is filled in by `backward`."""
    if value and not x.dtype.is_float():
        raise TypeError(f"only a tensor of floats can require a gradient, not {x._type}")
    if x._trace is STATE:
        x._data.write("requires_grad", bool(value))
    elif x._trace is RECORDING and isinstance(x._data[1], Step):
        if not value:
            raise RuntimeError("only a leaf can stop requiring a gradient: use `detach()`")
    elif value:
        if not is_outermost():
            raise TracedValueError(
                "requires_grad cannot be set inside a transform other than `compile`: use `grad`"
            )
        x._become(new_state(x, Role("leaf", True)))
    elif x._trace is RECORDING:
        x._become(unrecorded(x))
    return x


def get_grad(x: Tensor) -> Tensor | None:
    gradient: Tensor | None = x._data.read("grad") if x._trace is STATE else None
    return gradient


def set_grad(x: Tensor, value: TensorLike | None) -> None:
    gradient = None if value is None else as_type(unshared(value), x.dtype)
    if gradient is not None and gradient.shape != x.shape:
        raise ValueError(f"a gradient of shape {gradient.shape} does not fit a tensor of {x.shape}")
    if x._trace is STATE:
        x._data.write("grad", gradient)
    elif gradient is not None:
        raise RuntimeError("only a leaf that requires a gradient has a `grad` to set")
