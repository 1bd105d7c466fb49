"""What a compiled call does beside running its plan: it reads and writes state, gives up donated
memory, and records itself for `backward`. footprint_tracing.py works this out.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from operator import is_
from typing import Any, NamedTuple

from fervor import _core
from fervor._core import Buffer
from fervor._src import tree
from fervor._src.autograd.cells import STATE, Role, new_state
from fervor._src.autograd.effects import ABSENT, Slots, Stateful, contents, store
from fervor._src.autograd.record import RECORDING, Pull, Step
from fervor._src.convert import from_buffer
from fervor._src.core import Trace, alias, make_tensor
from fervor._src.dtypes import DType
from fervor._src.shapes import TensorType
from fervor._src.state import state
from fervor._src.tensor import Tensor
from fervor._src.transforms.arguments import Template


class _Gone(Trace):
    """Marks a tensor whose memory has been handed to a plan."""

    def __init__(self, name: str, message: str) -> None:
        super().__init__(name)
        self.message = message

    def ended_error(self) -> Exception:
        return RuntimeError(self.message)


_DONATED = _Gone(
    "a call that it was donated to",
    "this tensor was donated to a compiled function by `donate_argnums`, and has no values any "
    "more: use what the function returned",
)
_BUSY = make_tensor(
    TensorType(DType.bool, ()),
    _Gone("another thread", "a compiled function is updating this tensor on another thread"),
    None,
)


class ArgumentRef(NamedTuple):
    """Stands in the results for a state tensor or a module that came in as an argument."""

    position: int
    is_module: bool


def is_stateful(value: Any) -> bool:
    return isinstance(value, Stateful)


def statefuls(arguments: Any) -> list[Stateful]:
    """The modules among some arguments, with their submodules."""
    outermost = filter(is_stateful, tree.tree_leaves(arguments, is_stateful))
    return [member for each in outermost for member in each._members()]


def _is_equal(value: Any, expected: Any) -> bool:
    kind = type(value)
    if kind is not type(expected):
        return False
    if kind is tuple:
        pairs = zip(value, expected, strict=False)
        return len(value) == len(expected) and all(a is b or _is_equal(a, b) for a, b in pairs)
    return kind in (int, float, str) and repr(value) == repr(expected)


@dataclass
class Footprint:
    """A slot is named by its holder's index: first the arguments' cells, then `holders`."""

    records: bool
    positions: list[int] = field(default_factory=list)
    """Which of the arguments' tensors are state."""
    holders: list[Slots] = field(default_factory=list)
    sharing: list[int] | None = None
    """For each holder, the first that is the same one."""
    guards: list[tuple[int, str, Any]] = field(default_factory=list)
    sizes: list[tuple[Slots, int]] = field(default_factory=list)
    containers: list[tuple[Any, list[Any]]] = field(default_factory=list)
    inputs: list[tuple[int, str, Any, int | None]] = field(default_factory=list)
    """With the signature that each must have, and its place among the plan's inputs."""
    replaced: list[tuple[int, int]] = field(default_factory=list)
    """The cells whose memory the plan may write over, and their places among its inputs."""
    donated: list[int] = field(default_factory=list)
    tensor_writes: list[tuple[int, str, int]] = field(default_factory=list)
    constant_writes: list[tuple[int, str, Any]] = field(default_factory=list)
    other_writes: list[tuple[int, str]] = field(default_factory=list)
    """Their values follow the result. The arguments' modules come after all other holders."""
    result_count: int = 0
    roles: list[tuple[int, Role]] = field(default_factory=list)
    returned: list[tuple[int, ArgumentRef]] = field(default_factory=list)
    needs_modules: bool = False
    recorded: list[int] = field(default_factory=list)
    """The outputs that `backward` can start from, and below, the inputs that it reaches."""
    reached_arguments: list[int] = field(default_factory=list)
    reached_cells: list[tuple[int, Any]] = field(default_factory=list)
    pull_for: Callable[[Sequence[int]], Pull] | None = None

    def admit(self, leaves: Sequence[Any]) -> list[Slots] | None:
        """The holders, if the state is still as the trace found it, apart from tensors' values."""
        if state.records is not self.records:
            return None
        holders = self.holders
        if self.positions:
            holders = [leaves[i]._data.slots for i in self.positions] + holders
            if self.sharing is not None and sharing_of(holders) != self.sharing:
                return None
        if not _core.hold_values(holders, self.guards, ABSENT, _is_equal):
            return None
        if not _core.hold_tensors(holders, self.inputs, Tensor):
            return None
        for slots, size in self.sizes:
            if len(slots) != size:
                return None
        for container, items in self.containers:
            now = contents(container)
            if len(now) != len(items) or not all(map(is_, now, items)):
                return None
        return holders

    def call(
        self,
        run: Callable[[list[Buffer], tuple[int, ...]], Sequence[Buffer]],
        buffers: list[Buffer],
        holders: list[Slots],
        leaves: Sequence[Any],
        arguments: Any,
        types: Sequence[TensorType],
        template: Template,
        pull: Pull | None,
    ) -> Any:
        """Runs the plan. `buffers` must be the only list that holds its inputs."""
        _core.read_buffers(holders, self.inputs, buffers)
        operands = self._operands(buffers, leaves) if pull else []
        finished: list[Sequence[Buffer]] = []
        try:
            self._release(holders, leaves)
            # In one step of the interpreter, so that Ctrl-C cannot lose the new state.
            finished.extend(map(run, (buffers,), ((),)))
        finally:
            if not finished:
                self._restore(buffers, holders, leaves)
            else:
                outputs = _core.make_tensors(Tensor, types, finished[0])
                _core.write_outputs(holders, self.tensor_writes, outputs)
                _core.write_constants(holders, self.constant_writes)

        results = outputs[: self.result_count]
        if pull:
            step = Step(pull, {}, operands, [alias(y) for y in outputs])
            for index in self.recorded:
                results[index] = step.result(index)
        for index, role in self.roles:
            results[index] = new_state(results[index], role)
        modules = statefuls(arguments) if self.needs_modules else []
        if self.returned:
            template = Template(template.structure, dict(template.others))
            for place, (position, is_module) in self.returned:
                template.others[place] = modules[position] if is_module else leaves[position]
        result, *values = template.fill(results)
        if values:
            holders = holders + [vars(module) for module in modules]
            for (holder, key), value in zip(self.other_writes, values, strict=True):
                store(holders[holder], key, value)
        return result

    def _operands(self, buffers: list[Buffer], leaves: Sequence[Any]) -> list[Tensor]:
        operands = [from_buffer(buffer) for buffer in buffers]
        for position in self.reached_arguments:
            operands[position] = alias(leaves[position])
        for place, cell in self.reached_cells:
            x = operands[place]
            operands[place] = make_tensor(x._type, RECORDING, (x, cell, 0))
        return operands

    def _release(self, holders: list[Slots], leaves: Sequence[Any]) -> None:
        """A plan writes only over a buffer to which nothing else refers."""
        for holder, _ in self.replaced:
            holders[holder]["value"] = _BUSY
        for position in self.donated:
            x = leaves[position]
            if type(x) is not Tensor:
                continue
            if x._trace is None:
                x._trace, x._data = _DONATED, None
            elif x._trace is STATE and x._data.slots["requires_grad"]:
                x._data.slots["value"] = make_tensor(x._type, _DONATED, None)

    def _restore(self, buffers: list[Buffer], holders: list[Slots], leaves: Sequence[Any]) -> None:
        for holder, place in self.replaced:
            holders[holder]["value"] = from_buffer(buffers[place])
        for position in self.donated:
            x = leaves[position]
            if type(x) is Tensor:
                x = x._data.slots["value"] if x._trace is STATE else x
                if x._trace is _DONATED:
                    x._trace, x._data = None, buffers[position]


def sharing_of(holders: list[Slots]) -> list[int]:
    first: dict[int, int] = {}
    return [first.setdefault(id(slots), index) for index, slots in enumerate(holders)]
