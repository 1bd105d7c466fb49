"""Traces a function that may use state, and works out its footprint."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from fervor._src import tree
from fervor._src.autograd.cells import STATE, Cell, Role, is_state, role_of
from fervor._src.autograd.effects import ABSENT, Effects, Slots
from fervor._src.autograd.record import RECORDING, Pull, Step, recording, source_of
from fervor._src.convert import as_tensor, is_array
from fervor._src.core import alias, make_tensor
from fervor._src.errors import TracedValueError
from fervor._src.sizes import Scope
from fervor._src.staging import Graph, Variable, with_sizes
from fervor._src.state import state
from fervor._src.tensor import Tensor
from fervor._src.transforms.arguments import Template
from fervor._src.transforms.calls import pull_back
from fervor._src.transforms.footprint import (
    ArgumentRef,
    Footprint,
    is_stateful,
    sharing_of,
    statefuls,
)

if TYPE_CHECKING:
    from fervor._src.transforms.tracing import Call


class StateTracer:
    """`run` is staged, and then `footprint` is given the graph."""

    def __init__(self, call: Call) -> None:
        self.call, self.records = call, state.records
        self.roles: list[tuple[int, Role]] = []
        self.returned: list[tuple[int, ArgumentRef]] = []
        self.recorded: list[int] = []
        self.reached: dict[Variable, Cell | None] = {}

    def run(
        self, function: Callable[..., Any], tensors: Sequence[Tensor]
    ) -> tuple[list[Tensor], Template]:
        """The outputs, and the template of a list: the result, and then the other writes."""
        assert state.staging is not None
        self.effects = Effects(state.staging)
        outer, state.effects = state.effects, self.effects
        try:
            self.arguments = [self._argument(i, x) for i, x in enumerate(tensors)]
            args, kwargs = self.call.template.fill(self.arguments)
            self.modules = statefuls((args, kwargs))
            before = [dict(vars(module)) for module in self.modules]
            result = function(*args, **kwargs)
            others = self._sort_writes(before)
            outputs, template = self._take([result, *others])
            self.result_count = len(outputs)
            return outputs + [value for *_, value in self.tensor_writes], template
        finally:
            state.effects = outer

    def _argument(self, position: int, x: Tensor) -> Tensor:
        given = self.call.leaves[position]
        if is_state(given):
            cell = given._data
            self.effects.current.setdefault((id(cell.slots), "value"), x)
            return make_tensor(x._type, STATE, Cell(cell.slots, cell.kind, True, is_argument=True))
        if isinstance(given, Tensor) and given._trace is RECORDING:
            return make_tensor(x._type, RECORDING, (x, position, 0))
        return x

    def _sort_writes(self, before: list[Slots]) -> list[Any]:
        effects = self.effects
        for slots, key, variable, _ in effects.inputs:
            if getattr(effects.current[id(slots), key], "_data", None) is not variable:
                effects.written[id(slots), key] = slots
        self.tensor_writes: list[tuple[Slots, str, Tensor]] = []
        self.constant_writes: list[tuple[Slots, str, Any]] = []
        self.other_writes: list[tuple[Slots | int, str]] = []
        others = []
        for (_, key), slots in effects.written.items():
            value = effects.current[id(slots), key]
            if type(value) is Tensor and value._trace not in (STATE, RECORDING):
                self.tensor_writes.append((slots, key, value))
            elif value is None or type(value) in (bool, int, float, str):
                self.constant_writes.append((slots, key, value))
            else:
                self.other_writes.append((slots, key))
                others.append(value)
        for position, (module, old) in enumerate(zip(self.modules, before, strict=True)):
            for key in {**old, **vars(module)}:
                if (value := vars(module).get(key, ABSENT)) is not old.get(key, ABSENT):
                    self.other_writes.append((position, key))
                    others.append(value)
        return others

    def _take(self, value: Any) -> tuple[list[Tensor], Template]:
        """Like `take_tensors`, but state from outside comes back as the same object."""
        local = self.effects.local
        refs = {id(x): ArgumentRef(i, False) for i, x in enumerate(self.arguments) if is_state(x)}
        for position, module in enumerate(self.modules):
            if id(vars(module)) in local:
                refs[id(module)] = ArgumentRef(position, True)

        def is_outer(node: Any) -> bool:
            return is_stateful(node) and (id(node) in refs or id(vars(node)) not in local)

        leaves, structure = tree.tree_flatten(value, is_outer)
        outputs: list[Tensor] = []
        others: dict[int, Any] = {}
        for place, leaf in enumerate(leaves):
            if id(leaf) in refs:
                self.returned.append((place, refs[id(leaf)]))
                others[place] = None
            elif not is_array(leaf) or (is_state(leaf) and id(leaf._data.slots) not in local):
                others[place] = leaf
            else:
                outputs.append(self._output(len(outputs), as_tensor(leaf)))
        return outputs, Template(structure, others)

    def _output(self, index: int, y: Tensor) -> Tensor:
        if y._trace is STATE:
            self.roles.append((index, role_of(y)))
            with recording(False):
                y = alias(y)
        if y._trace is not RECORDING:
            return alias(y)
        if self.records and self._reaches_outside(y):
            self.recorded.append(index)
        return alias(y._data[0])

    def _reaches_outside(self, y: Tensor) -> bool:
        """Notes the inputs that `backward` would reach from a result."""
        effects, found = self.effects, False
        stack, seen = [y], set()
        while stack:
            x = stack.pop()
            source = source_of(x)
            if isinstance(source, Step):
                if source.rule is not None and source.effects is not effects:
                    raise self._captured_record()
                if source not in seen:
                    seen.add(source)
                    stack += source.operands
            elif isinstance(source, int):
                self.reached[x._data[0]._data], found = None, True
            elif source is not None and id(source.slots) not in effects.local:
                if x._data[0]._trace is None:
                    raise self._captured_record()
                if (id(source.slots), "value") not in effects.written:
                    self.reached[x._data[0]._data], found = source, True
        return found

    def _captured_record(self) -> TracedValueError:
        return TracedValueError(
            "a compiled function closes over a tensor that was computed from others with "
            "`requires_grad`: pass it as an argument, or `detach()` it"
        )

    def footprint(self, graph: Graph, scope: Scope) -> Footprint | None:
        """None for a function that has nothing to do with state."""
        effects, leaves = self.effects, self.call.leaves
        is_plain = all(getattr(x, "_trace", None) is None for x in leaves)
        if is_plain and not (effects.reached or self.modules or self.roles or self.call.donated):
            return None
        made = Footprint(self.records, holders=list(effects.reached.values()))
        made.positions = [i for i, x in enumerate(leaves) if is_state(x)]
        holders = [leaves[i]._data.slots for i in made.positions] + made.holders
        sharing = sharing_of(holders)
        if effects.written or sharing != list(range(len(holders))):
            made.sharing = sharing
        index = {id(slots): first for slots, first in zip(holders, sharing, strict=True)}
        places = {variable: place for place, variable in enumerate(graph.inputs)}

        made.guards = [(index[id(slots)], key, value) for slots, key, value in effects.guards]
        made.sizes = list(effects.listed.values())
        made.containers = list(effects.containers.values())
        made.inputs = [
            (index[id(slots)], key, signature, places.get(variable))
            for slots, key, variable, signature in effects.inputs
        ]
        values = dict(enumerate(made.positions))
        values |= {h: at for h, key, _, at in made.inputs if key == "value" and at is not None}
        for number, (slots, key, _) in enumerate(self.tensor_writes):
            holder = index[id(slots)]
            made.tensor_writes.append((holder, key, self.result_count + number))
            if key == "value" and holder in values and "requires_grad" in slots:
                made.replaced.append((holder, values[holder]))
        made.constant_writes = [(index[id(s)], key, v) for s, key, v in self.constant_writes]
        made.other_writes = [
            (len(holders) + owner if isinstance(owner, int) else index[id(owner)], key)
            for owner, key in self.other_writes
        ]
        made.result_count, made.roles, made.returned = self.result_count, self.roles, self.returned
        made.needs_modules = any(ref.is_module for _, ref in self.returned) or any(
            isinstance(owner, int) for owner, _ in self.other_writes
        )
        made.donated = self._donated({place for _, place in made.replaced})
        if self.recorded:
            made.recorded = self.recorded
            for variable, cell in self.reached.items():
                if variable in places and places[variable] < len(leaves):
                    made.reached_arguments.append(places[variable])
                elif variable in places:
                    made.reached_cells.append((places[variable], cell))
            made.pull_for = functools.partial(_pull_for, graph, scope)
        return made

    def _donated(self, replaced: set[int]) -> list[int]:
        """State that the function updates or hands back lives on, even if it is donated."""
        modules = [self.modules[ref.position] for _, ref in self.returned if ref.is_module]
        alive = {id(leaf) for leaf in tree.tree_leaves(modules)}
        kept = replaced | {ref.position for _, ref in self.returned if not ref.is_module}
        return [
            i for i in self.call.donated if i not in kept and id(self.arguments[i]) not in alive
        ]


def _pull_for(graph: Graph, scope: Scope, sizes: Sequence[int]) -> Pull:
    exact = functools.cache(lambda: with_sizes(graph, scope, sizes) if sizes else graph)
    return lambda operands, wanted, cotangents: pull_back(exact(), operands, wanted, cotangents)


def keep_state(value: Any) -> tuple[list[Tensor], Template]:
    """Like `take_tensors`, but modules and state tensors stay the objects that they are."""
    leaves, structure = tree.tree_flatten(value, is_stateful)
    others = {i: leaf for i, leaf in enumerate(leaves) if is_state(leaf) or not is_array(leaf)}
    tensors = [alias(as_tensor(leaf)) for i, leaf in enumerate(leaves) if i not in others]
    return tensors, Template(structure, others)
