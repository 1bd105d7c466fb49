"""Mutable state, as a function that is being compiled sees it.

All such state lies in slots: the entries of a dict, which belongs to a tensor, a module or an
optimiser. A trace changes none of them. It notes what it read and what it would have written, and
each call of the plan then checks, reads and writes the real ones.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeAlias

from fervor._core import Buffer
from fervor._src import tensor
from fervor._src.core import make_tensor
from fervor._src.dtypes import DType
from fervor._src.errors import TracedValueError
from fervor._src.state import state

if TYPE_CHECKING:
    from fervor._src.staging import StagingTrace, Variable
    from fervor._src.tensor import Tensor

Slots: TypeAlias = dict[str, Any]

ABSENT: Any = object()
_get = object.__getattribute__


class Input(NamedTuple):
    """A slot whose tensor is an input of the plan."""

    slots: Slots
    key: str
    variable: Variable
    signature: Any


class Effects:
    """What one trace has done to state."""

    def __init__(self, staging: StagingTrace) -> None:
        self.staging, self.depth = staging, state.depth
        self.local: dict[int, Slots] = {}
        """The slots that were made during the trace, which it may change."""
        self.reached: dict[int, Slots] = {}
        """The slots that it came by otherwise than through an argument."""
        self.current: dict[tuple[int, str], Any] = {}
        self.guards: list[tuple[Slots, str, Any]] = []
        self.containers: dict[int, tuple[Any, list[Any]]] = {}
        self.listed: dict[int, tuple[Slots, int]] = {}
        self.inputs: list[Input] = []
        self.written: dict[tuple[int, str], Slots] = {}

    def read(self, slots: Slots, key: str, is_argument: bool = False) -> Any:
        if id(slots) in self.local:
            return slots.get(key, ABSENT)
        if not is_argument:
            self.reached[id(slots)] = slots
        if (id(slots), key) not in self.current:
            value = slots.get(key, ABSENT)
            if type(value) is tensor.Tensor and value._trace is None:
                value = self._input(slots, key, value)
            else:
                self.guards.append((slots, key, value))
                self._watch(value)
            self.current[id(slots), key] = value
        return self.current[id(slots), key]

    def _input(self, slots: Slots, key: str, x: Tensor) -> Tensor:
        # The graph captures a stand-in, so that the plan keeps no old value alive.
        stand_in = make_tensor(x._type, None, Buffer.scalar(False, DType.bool.value))
        variable = self.staging.variable(stand_in)
        self.inputs.append(Input(slots, key, variable, x._data.signature))
        self.staging.layouts[variable] = getattr(x._data, "layout", None)
        return make_tensor(x._type, self.staging, variable)

    def _watch(self, value: Any) -> None:
        """A list or a dict can change while its slot still holds it."""
        if isinstance(value, list | dict | tuple) and id(value) not in self.containers:
            items = contents(value)
            if not isinstance(value, tuple) or any(map(_is_plain, value)):
                self.containers[id(value)] = value, items
            for item in items:
                self._watch(item)

    def write(self, slots: Slots, key: str, value: Any, is_argument: bool = False) -> None:
        if id(slots) in self.local:
            store(slots, key, value)
            return
        if state.staging is not self.staging:
            raise TracedValueError(
                f"`{key}` cannot be changed inside a branch, a loop body or a kernel: return the "
                "new value from there"
            )
        if not is_argument:
            self.reached[id(slots)] = slots
        self.current[id(slots), key] = value
        self.written[id(slots), key] = slots

    def keys(self, slots: Slots) -> list[str]:
        if id(slots) in self.local:
            return list(slots)
        self.listed[id(slots)] = slots, len(slots)
        added = [key for owner, key in self.written if owner == id(slots) and key not in slots]
        return [*slots, *added]


def contents(container: Any) -> list[Any]:
    """A plain tensor in a container is frozen in the plan, so it counts by its value."""
    items = [*container, *container.values()] if isinstance(container, dict) else container
    return [x._data if type(x) is tensor.Tensor else x for x in items]


def _is_plain(value: Any) -> bool:
    return type(value) is tensor.Tensor and (value._trace is None or not value._trace.is_mutable)


def store(slots: Slots, key: str, value: Any) -> None:
    if value is ABSENT:
        slots.pop(key, None)
    else:
        slots[key] = value


def is_outermost() -> bool:
    """Whether no transform is running, other than the `compile` that tracks state."""
    return state.depth == (0 if state.effects is None else state.effects.depth)


class Stateful:
    """An object whose attributes a compiled function reads anew, and writes, on each call."""

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        self = object.__new__(cls)
        if state.effects is not None:
            state.effects.local[id(vars(self))] = vars(self)
        return self

    def _members(self) -> Iterator[Stateful]:
        """Itself, and the objects of this class that are rebuilt with it as a pytree."""
        yield self

    if not TYPE_CHECKING:

        def __getattribute__(self, name):
            if state.effects is not None and not name.startswith("__"):
                value = state.effects.read(_get(self, "__dict__"), name)
                if value is not ABSENT:
                    return value
            return _get(self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if state.effects is None or hasattr(getattr(type(self), name, None), "__set__"):
            object.__setattr__(self, name, value)
        else:
            state.effects.write(vars(self), name, value)

    def __delattr__(self, name: str) -> None:
        if state.effects is None:
            object.__delattr__(self, name)
        else:
            state.effects.write(vars(self), name, ABSENT)


def attributes(owner: Stateful, plain: bool = True) -> Slots:
    """Like `vars`, for reading only. Without `plain`, it may omit tensors that are not state."""
    slots: Slots = _get(owner, "__dict__")
    if (effects := state.effects) is None:
        return slots
    keys = [key for key in effects.keys(slots) if plain or not _is_plain(slots.get(key))]
    values = {key: effects.read(slots, key) for key in keys}
    return {key: value for key, value in values.items() if value is not ABSENT}
