"""If, Loop and Scan.

Each becomes a branch or a loop of the plan. Where shapes differ between branches or steps, or
depend on data inside one, the condition is read instead and the steps are traced one by one.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from fervor._src import basic, tree
from fervor._src.control.functions import cond, scan, while_loop
from fervor._src.convert import as_type
from fervor._src.core import known_value
from fervor._src.dtypes import DType
from fervor._src.errors import MismatchError, TracedValueError
from fervor._src.onnx import values
from fervor._src.onnx.registry import Call, operator
from fervor._src.onnx.structure import Graph
from fervor._src.onnx.values import Sizes, Value, with_tensors
from fervor._src.ops.joining import stack
from fervor._src.shapes import TensorType, as_axis
from fervor._src.sizes import Dim
from fervor._src.tensor import Tensor

MAX_UNROLLED = 1000
_NOT_IN_PLAN = (MismatchError, TracedValueError)


def _is_known(value: Value) -> bool:
    return not isinstance(value, Tensor) or known_value(value)._trace is None


def _is_true(call: Call, value: Value) -> bool:
    return bool(call.interpreter.fixed(value).item())


def _flag(value: Value) -> Tensor:
    return basic.reshape(basic.cast(with_tensors(value), DType.bool), ())


@operator("If", raw=True, folds=False)
def if_(call: Call, condition: Value) -> tuple[Value, ...]:
    def branch(is_true: bool) -> list[Value]:
        return call.frame.run(call.get("then_branch" if is_true else "else_branch"), [])

    if not _is_known(condition):
        try:
            return tuple(
                cond(
                    _flag(condition),
                    lambda: with_tensors(branch(True)),
                    lambda: with_tensors(branch(False)),
                )
            )
        except (*_NOT_IN_PLAN, ValueError):
            pass  # A branch may also make no sense for these shapes, and never be taken.
    return tuple(branch(_is_true(call, condition)))


def _no_steps(body: Graph, position: int) -> Tensor:
    port = body.outputs[position]
    dtype = values.dtype_of(port.type.removeprefix("tensor(").removesuffix(")") or "float")
    shape = [size if isinstance(size, int) else 0 for size in port.shape or ()]
    return basic.filled(TensorType(dtype, (0, *shape)))


def _unrolled(
    call: Call, limit: Value, condition: Value, carried: Sequence[Value]
) -> tuple[Value, ...]:
    body, count = call.get("body"), len(carried)
    most = None if limit is None else call.interpreter.fixed(limit).item()
    going = Sizes(Sizes.of([True]).elements.reshape(()), DType.bool) if condition is None else None
    flag: Value = going or condition
    steps: list[list[Tensor]] = []
    while (most is None or len(steps) < most) and (going is not None or _is_true(call, flag)):
        if len(steps) == MAX_UNROLLED:
            raise NotImplementedError(
                f"a loop whose shapes change can take at most {MAX_UNROLLED} steps"
            )
        number = Sizes(Sizes.of([len(steps)]).elements.reshape(()))
        flag, *results = call.frame.run(body, [number, flag, *carried])
        carried = results[:count]
        steps.append(with_tensors(results[count:]))
    stacked = [
        stack([step[index] for step in steps]) if steps else _no_steps(body, 1 + count + index)
        for index in range(len(body.outputs) - 1 - count)
    ]
    return (*carried, *stacked)


def _keeps_condition(body: Graph) -> bool:
    """Whether the body hands on the condition that it is given."""
    sources = {node.outputs[0]: node.inputs[0] for node in body.nodes if node.op == "Identity"}
    name = body.outputs[0].name
    while name in sources:
        name = sources[name]
    return name == body.inputs[1].name


def _in_plan(call: Call, limit: Value, condition: Value, first: list[Any]) -> tuple[Value, ...]:
    body, count = call.get("body"), len(first)

    def step(state: Any) -> tuple[Any, list[Any]]:
        number, flag, carried = state
        flag, *results = with_tensors(call.frame.run(body, [number, flag, *carried]))
        return (number + 1, _flag(flag), results[:count]), results[count:]

    def goes_on(state: Any) -> Any:
        flag = True if condition is None else state[1]
        return flag if limit is None else (state[0] < with_tensors(limit).reshape(())) & flag

    flag = as_type(True, DType.bool) if condition is None else _flag(condition)
    start = as_type(0, DType.int64), flag, first
    is_counted = limit is not None and (
        condition is None
        or (_keeps_condition(body) and _is_known(condition) and _is_true(call, condition))
    )
    length: Dim
    if is_counted and (_is_known(limit) or len(body.outputs) > 1 + count):
        length = max(call.interpreter.sizes(limit)[0], 0)
    else:
        number, _, last = while_loop(goes_on, lambda state: step(state)[0], start)
        if len(body.outputs) == 1 + count:
            return tuple(last)
        # The stacked results need their length first, so the loop runs twice.
        length = call.interpreter.count(number)
    (_, _, last), stacked = scan(lambda state, _: step(state), start, None, length)  # type: ignore[arg-type]
    return (*last, *stacked)


@operator("Loop", raw=True, folds=False)
def loop(call: Call, limit: Value = None, condition: Value = None, *carried: Value) -> Any:
    if limit is None and condition is None:
        raise ValueError("it has neither a count nor a condition, so it would never end")
    try:
        return _in_plan(call, limit, condition, with_tensors(list(carried)))
    except _NOT_IN_PLAN:
        return _unrolled(call, limit, condition, carried)


@operator("Scan", since=9, folds=False)
def scan_(call: Call, *inputs: Tensor) -> tuple[Value, ...]:
    body, count = call.get("body"), len(inputs) - call.get("num_scan_inputs")

    def settings(prefix: str, length: int) -> list[tuple[int, int]]:
        lists = (call.get(f"scan_{prefix}_{key}", [0] * length) for key in ("axes", "directions"))
        return list(zip(*lists, strict=True))

    def step(carried: list[Any], slices: list[Any]) -> tuple[list[Any], list[Any]]:
        results = with_tensors(call.frame.run(body, [*carried, *slices]))
        return results[:count], results[count:]

    xs = [
        basic.flip(basic.move_axis(x, as_axis(axis, x.ndim), 0), [0] * is_reversed)
        for x, (axis, is_reversed) in zip(
            inputs[count:], settings("input", len(inputs) - count), strict=True
        )
    ]
    last = list(inputs[:count])
    try:
        last, ys = scan(step, last, xs)
    except _NOT_IN_PLAN:
        steps = []
        for position in range(xs[0].shape[0]):
            last, slices = step(last, [x[position] for x in xs])
            steps.append(slices)
        ys = tree.tree_map(lambda *parts: stack(parts), *steps)
    outputs = [
        basic.move_axis(basic.flip(y, [0] * is_reversed), 0, as_axis(axis, y.ndim))
        for y, (axis, is_reversed) in zip(ys, settings("output", len(ys)), strict=True)
    ]
    return (*last, *outputs)


@operator("Scan", since=8, folds=False)
def batched_scan(call: Call, lengths: Tensor | None, *inputs: Tensor) -> tuple[Value, ...]:
    """The first form, in which every tensor has an axis of examples before the others."""
    if lengths is not None:
        raise NotImplementedError("the input sequence_lens is not supported")
    if directions := call.get("directions", None):
        call.attributes = call.attributes | {"scan_input_directions": directions}
    return tuple(scan(lambda _, xs: (None, scan_(call, *xs)), None, inputs)[1])
