"""Computes one primitive at once, with a plan that is compiled once for its general form."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from fervor._core import Buffer
from fervor._src import primitives as p
from fervor._src.backend import rmo
from fervor._src.backend.canonical import FORMS
from fervor._src.backend.placement import runner
from fervor._src.backend.programs import Program, program_for
from fervor._src.core import RUNNERS, Params, Primitive, alias, make_tensor
from fervor._src.devices import Device
from fervor._src.dtypes import DType
from fervor._src.shapes import TensorType, check_size
from fervor._src.sharding.partition import PartitionedRunner, run_at_once
from fervor._src.sharding.shards import is_any_sharded
from fervor._src.sizes import Scope, Size, example
from fervor._src.staging import Graph, Node, Variable, evaluate

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor

_MAX_LAUNCHES = 8192
_MAX_JOINED = 8


class _Launch(NamedTuple):
    """How to run a primitive on operands of certain types."""

    program: Program | None
    """None if the result is the first operand's memory in another shape."""
    reshapes: list[tuple[int, tuple[int, ...]]]
    """The operands that the plan takes in another shape."""
    sizes: tuple[int, ...]
    results: list[TensorType]


_launches: dict[Hashable, _Launch] = {}
_programs: dict[str, Program] = {}
_SCALARS = {dtype: TensorType(dtype, ()) for dtype in DType}


def _moves_nothing(primitive: Primitive, x: TensorType, result: TensorType, params: Params) -> bool:
    if primitive is p.transpose:
        order = [axis for axis in params["order"] if x.shape[axis] != 1]
        return order == sorted(order)
    if primitive is p.broadcast:
        return [n for n in x.shape if n != 1] == [n for n in result.shape if n != 1]
    return primitive is p.reshape


def _prepare(primitive: Primitive, operands: Sequence[Tensor], params: Params) -> _Launch:
    results = primitive.result_types(operands, params)
    for type in results:
        check_size(type)
    if operands and _moves_nothing(primitive, operands[0].type, results[0], params):
        return _Launch(None, [], (), results)

    scope = Scope()
    shapes, general = FORMS[primitive](
        scope.symbol, results[0].shape, *[x.shape for x in operands], **params
    )
    types = [TensorType(x.dtype, shape) for x, shape in zip(operands, shapes, strict=True)]
    key = repr((primitive, types, general, results[0].device))
    program = _programs.get(key)
    if program is None:
        inputs, outputs = [Variable(t) for t in types], [Variable(t) for t in results]
        graph = Graph(inputs, [Node(primitive, inputs, general, outputs, None)], outputs)
        if len(_programs) >= _MAX_LAUNCHES:
            _programs.clear()
        program = _programs[key] = program_for(rmo.write(graph), True)

    bound = {repr(size) for shape in shapes for size in shape if isinstance(size, Size)}
    free = [n for name, n in zip(scope.names, scope.examples, strict=True) if name not in bound]
    wanted = enumerate(tuple(map(example, shape)) for shape in shapes)
    reshapes = [
        (position, shape) for position, shape in wanted if shape != operands[position].shape
    ]
    return _Launch(program, reshapes, tuple(free), results)


def _launch(
    primitive: Primitive, operands: Sequence[Tensor], params: Params, place: Device | None = None
) -> list[Tensor]:
    # Every uncompiled operation passes here, so it avoids comprehensions, which cost a call each.
    buffers, key = [], [primitive, place, *params.values()]
    for x in operands:
        buffers.append(x._data)
        key.append(x._data.signature)
    launch = _launches.get(tuple(key))
    if launch is None:
        if is_any_sharded(buffers):
            return run_at_once(primitive, operands, params)
        if len(_launches) >= _MAX_LAUNCHES:
            _launches.clear()
        launch = _launches[tuple(key)] = _prepare(primitive, operands, params)
    program, reshapes, sizes, types = launch
    for position, shape in reshapes:
        buffers[position] = buffers[position].reshape(shape)
    outputs = buffers if program is None else program.run(buffers, sizes)
    if len(types) == 1:
        return [make_tensor(types[0], None, outputs[0].reshape(types[0].shape))]
    return [make_tensor(type, None, buffer) for type, buffer in zip(types, outputs, strict=True)]


def _constant(primitive: Primitive, operands: Sequence[Tensor], params: Params) -> list[Tensor]:
    dtype = params["dtype"]
    return [make_tensor(_SCALARS[dtype], None, Buffer.scalar(params["value"], dtype._value_))]


def _size(primitive: Primitive, operands: Sequence[Tensor], params: Params) -> list[Tensor]:
    return _constant(primitive, operands, {"value": int(params["value"]), "dtype": DType.int64})


def _bitcast(primitive: Primitive, operands: Sequence[Tensor], params: Params) -> list[Tensor]:
    (type,) = primitive.result_types(operands, params)
    return [make_tensor(type, None, operands[0]._data.view_as(type.dtype.value))]


def _transfer(primitive: Primitive, operands: Sequence[Tensor], params: Params) -> list[Tensor]:
    (type,) = primitive.result_types(operands, params)
    return [make_tensor(type, None, operands[0]._data.to(str(type.device)))]


def _concat(primitive: Primitive, operands: Sequence[Tensor], params: Params) -> list[Tensor]:
    """Joins in groups, since each number of operands needs a plan."""
    while len(operands) > _MAX_JOINED:
        starts = range(0, len(operands), _MAX_JOINED)
        operands = [_concat(primitive, operands[i : i + _MAX_JOINED], params)[0] for i in starts]
    return _launch(primitive, operands, params) if len(operands) > 1 else list(operands)


def _custom(primitive: Primitive, operands: Sequence[Tensor], params: Params) -> list[Tensor]:
    """Without operands only its results' types name the device, and types compare without that."""
    return _launch(primitive, operands, params, params["results"][0].device)


def _call(primitive: Primitive, operands: Sequence[Tensor], params: Params) -> list[Tensor]:
    body: Graph = params["body"]
    if not body.outputs:
        return []
    inputs = [x._data for x in operands]
    kind, make = ("parts", PartitionedRunner) if is_any_sharded(inputs) else ("program", runner)
    if kind not in body.derived:
        body.derived[kind] = make(body, body.derived.get("fuse", True))
    buffers = body.derived[kind](inputs, ())
    return [make_tensor(v.type, None, data) for v, data in zip(body.outputs, buffers, strict=True)]


def _operation(primitive: Primitive, operands: Sequence[Tensor], params: Params) -> list[Tensor]:
    return evaluate(params["body"], operands)


def _identity(primitive: Primitive, operands: Sequence[Tensor], params: Params) -> list[Tensor]:
    return [alias(operands[0])]


def install() -> None:
    """Makes this module what computes operations that nothing traces."""
    RUNNERS.default_factory = lambda: _launch
    RUNNERS.update(
        {
            p.constant: _constant,
            p.size: _size,
            p.stop_gradient: _identity,
            p.bitcast: _bitcast,
            p.transfer: _transfer,
            p.concat: _concat,
            p.custom: _custom,
            p.call: _call,
            p.operation: _operation,
        }
    )
