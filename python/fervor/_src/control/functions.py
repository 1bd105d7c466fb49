"""`cond`, `switch`, `while_loop`, `fori_loop` and `scan`."""

from __future__ import annotations

import functools
import numbers
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from fervor._src import basic, tree
from fervor._src.control import flat
from fervor._src.convert import TensorLike, as_tensor, as_type, is_array
from fervor._src.core import alias, known_value
from fervor._src.dtypes import DType
from fervor._src.errors import MismatchError
from fervor._src.ops.binary import clip
from fervor._src.ops.random import Draws, next_key
from fervor._src.shapes import TensorType, same_shape
from fervor._src.sharding.control import bind_control
from fervor._src.sizes import Dim, as_size
from fervor._src.staging import evaluate, stage
from fervor._src.state import state
from fervor._src.symbolic_float import SymbolicNumber
from fervor._src.transforms.arguments import Template, take_tensors

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor

_KINDS = {"b": 0, "u": 1, "i": 1, "f": 2}
_SPREAD = 0x9E3779B97F4A7C15
"""An odd number, which sends neighbouring keys far apart."""


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float | SymbolicNumber) and not is_array(value)


class _Values:
    """A pytree whose arrays and numbers are data. A number's dtype gives way to a tensor's."""

    def __init__(self, value: Any) -> None:
        leaves, structure = tree.tree_flatten(value)
        others = {i: x for i, x in enumerate(leaves) if not is_array(x) and not _is_number(x)}
        self.leaves = [leaf for i, leaf in enumerate(leaves) if i not in others]
        self.types = [as_tensor(leaf).type for leaf in self.leaves]
        self.template = Template(structure, others)

    def check_structure(self, other: _Values, subject: str) -> None:
        ours, theirs = self.template, other.template
        if ours.structure != theirs.structure or ours.others != theirs.others:
            first, second = theirs.fill(other.types), ours.fill(self.types)
            raise MismatchError(f"{subject} must have one structure, but are {first} and {second}")

    def types_beside(self, others: Sequence[TensorType]) -> list[TensorType]:
        """Its types, once each number has met the tensor in the same place."""
        return [
            replace(own, dtype=other.dtype)
            if _is_number(leaf) and _KINDS[other.dtype.kind] >= _KINDS[own.dtype.kind]
            else own
            for leaf, own, other in zip(self.leaves, self.types, others, strict=True)
        ]

    def as_types(self, types: Sequence[TensorType], subject: str) -> list[Tensor]:
        for position, (own, type) in enumerate(zip(self.types_beside(types), types, strict=True)):
            if own.dtype is not type.dtype or tuple(own.shape) != tuple(type.shape):
                place = f" in leaf {position}" * (len(types) > 1)
                raise MismatchError(
                    f"{subject} must have one type, but are {type} and {own}{place}"
                )
        pairs = zip(self.leaves, types, strict=True)
        return [basic.reshape(as_type(leaf, type.dtype), type.shape) for leaf, type in pairs]


def _check_functions(name: str, *functions: object) -> None:
    for function in functions:
        if not callable(function):
            raise TypeError(f"{name} takes a function, not a {type(function).__name__}")


def _scalar(value: TensorLike, what: str) -> Tensor:
    x = as_tensor(value)
    if x.numel() != 1:
        raise TypeError(f"{what} must be a scalar, but has the shape {x.shape}")
    return basic.reshape(x, ())


def _truth(value: TensorLike, what: str) -> Tensor:
    return basic.cast(_scalar(value, what), DType.bool)


def _integer(value: TensorLike, what: str) -> Tensor:
    x = _scalar(value, what)
    if x.dtype.is_float():
        raise TypeError(f"{what} must be an integer, not {x.dtype}")
    return x


def _choose(
    name: str, choice: Tensor, functions: Sequence[Callable[..., Any]], operands: tuple[Any, ...]
) -> Any:
    _check_functions(name, *functions)
    subject = f"{name}: the results of the branches"
    tensors, arguments = take_tensors(operands)
    results: list[_Values] = []

    def traced(function: Callable[..., Any]) -> list[Tensor]:
        results.append(_Values(function(*arguments.fill([alias(x) for x in tensors]))))
        results[-1].check_structure(results[0], subject)
        return [alias(as_tensor(leaf)) for leaf in results[-1].leaves]

    branches = [stage(functools.partial(traced, function), [], name) for function in functions]
    # A tensor decides the type in its place, and failing that the widest number.
    places = zip(*(zip(each.leaves, each.types, strict=True) for each in results), strict=True)
    types = [
        max(place, key=lambda entry: (not _is_number(entry[0]), _KINDS[entry[1].dtype.kind]))[1]
        for place in places
    ]

    def conformed(values: _Values, staged: flat.Staged) -> list[Tensor]:
        pairs = zip(values.leaves, evaluate(*staged), strict=True)
        values.leaves = [leaf if _is_number(leaf) else x for leaf, x in pairs]
        return values.as_types(types, subject)

    for position, values in enumerate(results):
        pairs = zip(values.types, types, strict=True)
        if not all(a.dtype is b.dtype and same_shape(a.shape, b.shape) for a, b in pairs):
            again = functools.partial(conformed, values, branches[position])
            branches[position] = stage(again, [], name)
    if (known := known_value(choice))._trace is None and state.staging is None:
        return results[0].template.fill(evaluate(*branches[int(known.item())]))
    return results[0].template.fill(flat.bind_branch(choice, branches, bind_control))


def cond(
    pred: TensorLike, true_fn: Callable[..., Any], false_fn: Callable[..., Any], *operands: Any
) -> Any:
    """`true_fn(*operands) if pred else false_fn(*operands)`. Both are traced, and one runs."""
    return _choose("cond", _truth(pred, "cond: the predicate"), [false_fn, true_fn], operands)


def switch(index: TensorLike, branches: Sequence[Callable[..., Any]], *operands: Any) -> Any:
    """`branches[index](*operands)`. An index out of range means the nearest branch."""
    if not (branches := list(branches)):
        raise ValueError("switch needs at least one branch")
    choice = basic.cast(_integer(index, "switch: the index"), DType.float64)
    choice = basic.cast(clip(choice, 0, len(branches) - 1), DType.int32)
    return _choose("switch", choice, branches, operands)


class _Step:
    """The traced step of a loop. If it draws random numbers, it also carries their key."""

    def __init__(
        self,
        name: str,
        function: Callable[..., tuple[list[Tensor], Any, list[Tensor]]],
        init: Any,
        slices: Sequence[TensorType] = (),
    ) -> None:
        """`function(carry, *slices)` gives the next carry, between two lists of other outputs."""
        self.first, self.subject = _Values(init), f"{name}: what a step takes and gives"
        self._name, self._function, self._slices = name, function, list(slices)
        self._types, self._leading = self.first.types, 0
        self._is_settled = not any(map(_is_number, self.first.leaves))
        self.staged, draws = self._trace()
        if not self._is_settled:
            self._is_settled = True
            self.staged, draws = self._trace()
        self.carried = self.first.as_types(self._types, self.subject)
        if draws.count:
            self._carry_key(draws)

    def _trace(self) -> tuple[flat.Staged, Draws]:
        outer, draws = state.draws, Draws()
        state.draws = draws
        try:
            return stage(self._run, self._types + self._slices, self._name), draws
        finally:
            state.draws = outer

    def _run(self, *inputs: Tensor) -> list[Tensor]:
        count = len(self._types)
        carry = self.first.template.fill(inputs[:count])
        leading, carry, trailing = self._function(carry, *inputs[count:])
        values, self._leading = _Values(carry), len(leading)
        values.check_structure(self.first, self.subject)
        if not self._is_settled:
            # A number that starts the loop takes the dtype of what the step makes of it.
            types = self.first.types_beside(values.types_beside(self._types))
            if any(a.dtype is not b.dtype for a, b in zip(types, self._types, strict=True)):
                self._types = types
                return []
            self._is_settled = True
        return leading + values.as_types(self._types, self.subject) + trailing

    def _carry_key(self, draws: Draws) -> None:
        (graph, captured), count = self.staged, len(self.carried)

        def keyed(*inputs: Tensor) -> list[Tensor]:
            key = inputs[count]
            others = [key if x._data is draws.first_key._data else x for x in captured]
            outputs = evaluate(graph, [*inputs[:count], *inputs[count + 1 :], *others])
            outputs.insert(self._leading + count, key + draws.count)
            return outputs

        self.carried.append(next_key() * _SPREAD)
        self.staged = stage(keyed, [x.type for x in self.carried] + self._slices, self._name)

    def last(self, results: Sequence[Tensor]) -> Any:
        return self.first.template.fill(results[: len(self._types)])


def while_loop(cond_fn: Callable[[Any], Any], body_fn: Callable[[Any], Any], init_val: Any) -> Any:
    """Applies `body_fn` to a pytree for as long as `cond_fn` holds of it."""
    _check_functions("while_loop", cond_fn, body_fn)

    def test(carry: Any) -> Tensor:
        return _truth(cond_fn(carry), "while_loop: the condition")

    body = _Step("while_loop", lambda carry: ([], body_fn(carry), []), init_val)
    graph, captured = body.staged
    count = len(body.first.leaves)

    def step(values: list[Tensor]) -> tuple[list[Tensor], list[Tensor], list[Tensor]]:
        values = evaluate(graph, [*values, *captured])
        return [test(body.last([alias(x) for x in values]))], values, []

    flag = test(body.last([alias(x) for x in body.carried]))
    whole = _Step("while_loop", step, body.carried)
    return body.last(flat.bind_repeat(whole.staged, flag, whole.carried, bind_control)[:count])


def scan(
    f: Callable[[Any, Any], tuple[Any, Any]],
    init: Any,
    xs: Any = None,
    length: int | None = None,
    reverse: bool = False,
    unroll: int | bool = 1,
) -> tuple[Any, Any]:
    """Runs `carry, y = f(carry, x)` along the first axis of the pytree `xs`.

    Gives the last carry and the stacked `y`s. `length` is needed only if `xs` is None. JAX's hint
    `unroll` has no effect.
    """
    _check_functions("scan", f)
    leaves, structure = tree.tree_flatten(xs)
    sequences = [alias(as_tensor(leaf)) for leaf in leaves]
    if any(x.ndim == 0 for x in sequences):
        raise ValueError("scan: a scalar in xs has no axis to run along. A list is a pytree here")
    lengths: list[Dim] = [x.shape[0] for x in sequences]
    lengths += [] if length is None else [as_size(length)]
    if not lengths:
        raise ValueError("scan needs xs or a length")
    if lengths[0] < 0 or any(other != lengths[0] for other in lengths):
        raise ValueError(f"scan needs one length of at least 0, but got {lengths}")
    outputs: list[_Values] = []

    def step(carry: Any, *slices: Tensor) -> tuple[list[Tensor], Any, list[Tensor]]:
        pair = f(carry, tree.build(structure, iter(slices)))
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise TypeError("scan: the function must return a pair, (carry, y); y may be None")
        outputs.append(_Values(pair[1]))
        return [], pair[0], [alias(as_tensor(leaf)) for leaf in outputs[-1].leaves]

    body = _Step("scan", step, init, [flat.slice_type(x) for x in sequences])
    results = flat.bind_scan(
        body.staged, body.carried, sequences, lengths[0], bool(reverse), bind_control
    )
    return body.last(results), outputs[-1].template.fill(results[len(body.carried) :])


def fori_loop(
    lower: TensorLike, upper: TensorLike, body_fn: Callable[[Tensor, Any], Any], init_val: Any
) -> Any:
    """Runs `value = body_fn(i, value)` for `i` in `range(lower, upper)`.

    With Python integers as bounds it is a `scan`, which `grad` can differentiate.
    """
    _check_functions("fori_loop", body_fn)

    def step(carry: tuple[Tensor, Any]) -> tuple[Tensor, Any]:
        return carry[0] + 1, body_fn(*carry)

    start, stop = (_integer(x, "fori_loop: a bound") for x in (lower, upper))
    first = basic.cast(start, DType.int64), init_val
    if isinstance(lower, numbers.Integral) and isinstance(upper, numbers.Integral):
        length: Any = max(as_size(upper) - as_size(lower), 0)
        return scan(lambda carry, _: (step(carry), None), first, None, length)[0][1]
    return while_loop(lambda carry: carry[0] < stop, step, first)[1]
