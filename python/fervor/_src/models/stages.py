"""Traces a computation whose shapes may depend on its data, as a sequence of plans.

Where tracing needs a tensor's value, what leads to it becomes a stage and is run. Each later call
reads that value again: as new symbols, or to check that it is the same.
"""

from __future__ import annotations

import json
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from fervor._core import Buffer, Model
from fervor._src import basic
from fervor._src.backend import rmo
from fervor._src.backend.programs import program_for
from fervor._src.dtypes import DType
from fervor._src.errors import TracedValueError
from fervor._src.ops.random import Draws, reserve_keys
from fervor._src.shapes import TensorType
from fervor._src.sizes import Dim, Scope, Size, reopened
from fervor._src.staging import Graph, StagingTrace, Variable, needed_nodes
from fervor._src.state import state

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor

MAX_READ = 4096
"""Elements in one tensor whose values decide a shape."""
_SAME, _SIZE, _NEGATIVE = range(3)
"""How an element is read. `runtime/model/Description.h` has the same codes."""
_LARGEST_SIZE = 2**31 - 2
"""Anything beyond this stands for "to the end", as in a slice."""
_RELATIONS = {
    operator.eq: ("==", operator.ne),
    operator.ne: ("!=", operator.eq),
    operator.lt: ("<", operator.ge),
    operator.ge: (">=", operator.lt),
    operator.gt: (">", operator.le),
    operator.le: ("<=", operator.gt),
}


def _requirements(scope: Scope, skip: int) -> list[tuple[Dim, str]]:
    """The guards, as sizes that must not be negative."""
    found: list[tuple[Dim, str]] = []
    for (terms, relation), outcome in list(scope.guards.items())[skip:]:
        if any(abs(factor) > 2**60 for _, factor in terms):
            continue  # No size is large enough to change the outcome.
        holds: Any = relation if outcome else _RELATIONS[relation][1]  # type: ignore[index]
        value = Size(scope, terms, scope.evaluate(terms, scope.examples))
        symbol = _RELATIONS[holds][0]
        if symbol == "!=" and len({factor > 0 for _, factor in terms}) == 1:
            symbol = ">" if value.example > 0 else "<"
        with reopened([value]):
            choices: dict[str, list[Any]] = {
                "==": [value, value * -1],
                "!=": [value * value - 1],
                "<": [-1 - value],
                "<=": [value * -1],
                ">": [value - 1],
                ">=": [value],
            }
        message = f"the model was compiled for {value} {symbol} 0"
        found += [(bound, message) for bound in choices[symbol]]
    return found


class _Stage(NamedTuple):
    plan: bytes
    inputs: list[int]
    outputs: list[int]
    reads: list[tuple[int, list[int], list[int]]]


class StageRecorder:
    """Slots number the tensors that pass into, between and out of the stages."""

    def __init__(self, trace: StagingTrace, scope: Scope, draws: Draws, *, fuse: bool = True):
        self.trace, self.scope, self._draws, self._fuse = trace, scope, draws, fuse
        self.live: Callable[[], Iterable[Tensor]] = list
        """Gives tensors that will be used again, which a stage keeps if it computes them."""
        self._slots: dict[Variable, int] = {}
        self._values: list[Buffer | None] = []
        self._inputs: list[tuple[str, int, list[int], int]] = []
        self._weights: list[tuple[Buffer, int]] = []
        self._key_slot: int | None = None
        self._stages: list[_Stage] = []
        self._checked_guards = 0

    def _new_slot(self, variable: Variable, value: Buffer | None) -> int:
        self._slots[variable] = len(self._values)
        self._values.append(value)
        return self._slots[variable]

    def add_input(self, name: str, variable: Variable, value: Buffer | None) -> None:
        """Each size is a number or one symbol. Without a value, nothing can be read from it."""
        shape = [
            -1 - int(size.terms[0][0][0][1:]) if isinstance(size, Size) else size
            for size in variable.type.shape
        ]
        self._inputs.append((name, variable.type.dtype.value, shape, len(self._values)))
        self._new_slot(variable, value)

    def add_weight(self, variable: Variable, value: Buffer) -> None:
        if value is self._draws.first_key._data:
            self._key_slot = self._new_slot(variable, reserve_keys(0))
        else:
            self._weights.append((value, self._new_slot(variable, value)))

    def _cut(self, targets: Sequence[Variable], *, is_last: bool) -> None:
        """Makes a stage that computes the targets, and runs it if its inputs have values."""
        pending = [n for n in self.trace.nodes if not all(v in self._slots for v in n.results)]
        outputs = [v for v in dict.fromkeys(targets) if v not in self._slots]
        needed = set(outputs)
        nodes = needed_nodes(pending, needed)
        made = {v for node in nodes for v in node.results}
        for variable, x in self.trace.captures.values():
            if (variable in needed or variable in targets) and variable not in self._slots:
                self.add_weight(variable, x._data)
        outputs = [v for v in outputs if v in made]
        if not is_last:
            live = (x._data for x in self.live() if x._trace is self.trace)
            outputs += [v for v in dict.fromkeys(live) if v in made and v not in outputs]
        requirements = _requirements(self.scope, self._checked_guards)
        if not nodes and not (is_last and requirements):
            return
        self._checked_guards = len(self.scope.guards)
        inputs = [v for v in self._slots if v in needed and v not in made]
        text = rmo.write(Graph(inputs, nodes, outputs), requirements=requirements)
        program = program_for(text, self._fuse)
        sources = [self._slots[v] for v in inputs]
        values = [value for slot in sources if (value := self._values[slot]) is not None]
        results: Sequence[Buffer | None] = [None] * len(outputs)
        if not is_last and len(values) == len(sources):
            sizes = tuple(self.scope.examples[symbol] for symbol in program.free_symbols)
            results = program.run(values, sizes)
        places = [self._new_slot(v, x) for v, x in zip(outputs, results, strict=True)]
        self._stages.append(_Stage(program.plan, sources, places, []))

    def read(self, x: Tensor, *, as_sizes: bool, guess: int | None = None) -> list[Dim]:
        """The elements of an int64 tensor, as symbols or else as numbers that calls must repeat.

        `guess` stands for each element if the inputs have no values.
        """
        if state.staging is not self.trace:
            raise TracedValueError("a shape depends on data inside a branch or a loop")
        if (count := operator.index(x.numel())) > MAX_READ:
            raise NotImplementedError(f"a shape cannot depend on more than {MAX_READ} values")
        variable = self.trace.variable(basic.cast(x, DType.int64))
        self._cut([variable], is_last=False)
        if (buffer := self._values[self._slots[variable]]) is not None:
            numbers = buffer.to_numpy().reshape(-1).tolist()
        elif guess is not None:
            numbers = [guess] * count
        else:
            raise ValueError(
                "a shape or a branch depends on the values of the inputs, so the model can be "
                "compiled only for an example: use `InferenceSession(...).save(path, feeds)`"
            )
        kinds = [
            _SAME if not as_sizes or abs(n) > _LARGEST_SIZE else _SIZE if n >= 0 else _NEGATIVE
            for n in numbers
        ]
        if not self._stages:
            self._stages.append(_Stage(b"", [], [], []))
        self._stages[-1].reads.append((self._slots[variable], kinds, numbers))
        return [
            n if kind == _SAME else self.scope.symbol(n) if n >= 0 else -1 - self.scope.symbol(~n)
            for kind, n in zip(kinds, numbers, strict=True)
        ]

    def finish(self, outputs: Sequence[tuple[str, Variable]], metadata: dict[str, Any]) -> Model:
        self._cut([variable for _, variable in outputs], is_last=True)
        ports = [(name, v.type.dtype.value, _shown(v.type), self._slots[v]) for name, v in outputs]
        return Model(
            inputs=self._inputs,
            outputs=ports,
            symbols=self.scope.names,
            weights=self._weights,
            stages=self._stages,
            slots=len(self._values),
            key_slot=self._key_slot or 0,
            draws=0 if self._key_slot is None else self._draws.count,
            metadata=json.dumps(metadata),
        )


def _shown(type: TensorType) -> list[str]:
    return list(map(str, type.shape))
