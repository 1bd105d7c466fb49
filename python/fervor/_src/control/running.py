"""Branches and loops that nothing traces. A loop is compiled whole, once for all lengths."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from fervor._src import primitives as p
from fervor._src.core import RUNNERS, Params, Primitive, bind_all, make_tensor
from fervor._src.sizes import Scope
from fervor._src.staging import Graph, Node, Variable, evaluate

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor


def _branch(primitive: Primitive, operands: Sequence[Tensor], params: Params) -> list[Tensor]:
    return evaluate(params["bodies"][operands[0].item()], operands[1:])


def _loop(primitive: Primitive, operands: Sequence[Tensor], params: Params) -> list[Tensor]:
    results = primitive.result_types(operands, params)
    types = [x.type for x in operands]
    if primitive is p.scan and (first := params["shared"] + params["carried"]) < len(types):
        length = Scope().symbol(params["length"])
        types[first:] = [replace(type, shape=(length, *type.shape[1:])) for type in types[first:]]
        params = {**params, "length": length}
    inputs = [Variable(type) for type in types]
    general = primitive.result_types([make_tensor(type, None, None) for type in types], params)
    outputs = [Variable(type) for type in general]
    graph = Graph(inputs, [Node(primitive, inputs, params, outputs, None)], outputs)
    values = bind_all(p.call, operands, {"body": graph})
    return [make_tensor(type, None, x._data) for type, x in zip(results, values, strict=True)]


RUNNERS.update({p.branch: _branch, p.scan: _loop, p.repeat: _loop})
