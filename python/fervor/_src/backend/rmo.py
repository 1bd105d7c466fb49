"""Writes a graph as the text of the rmo dialect."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from fervor._core import Buffer
from fervor._src import primitives as p
from fervor._src.core import Primitive
from fervor._src.devices import HOST
from fervor._src.dtypes import DType
from fervor._src.shapes import TensorType
from fervor._src.sizes import Dim, reopened, rmo_text
from fervor._src.staging import Graph, Node, stage

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor

_ELEMENTS = {
    dtype: {"u": "ui", "i": "si", "f": "f"}.get(dtype.kind, "") + str(8 * dtype.size_in_bytes)
    for dtype in DType
} | {DType.bool: "i1", DType.bfloat16: "bf16"}

# The bits of infinity. MLIR has no other spelling for it, nor for NaN.
_INFINITIES = {
    DType.float16: 0x7C00,
    DType.bfloat16: 0x7F80,
    DType.float32: 0x7F80 << 16,
    DType.float64: 0x7FF0 << 48,
}


def _string(text: str) -> str:
    plain = (
        chr(b) if 32 <= b < 127 and b not in b'"\\' else f"\\{b:02X}" for b in os.fsencode(text)
    )
    return f'"{"".join(plain)}"'


def _list(items: Iterable[object]) -> str:
    return f"[{', '.join(map(str, items))}]"


def _sizes(sizes: Iterable[Dim]) -> str:
    return _list(map(rmo_text, sizes))


def _type(type: TensorType) -> str:
    return f"<{_sizes(type.shape)}, {_ELEMENTS[type.dtype]}>"


def _literal(value: float, dtype: DType) -> str:
    if dtype is DType.bool:
        return "true" if value else "false"
    if not dtype.is_float():
        return f"{value} : {_ELEMENTS[dtype]}"
    # The runtime rounds it, so that compiled and uncompiled code see one number.
    value = Buffer.scalar(value, dtype.value).item()
    if math.isfinite(value):
        return f"{value:.17e} : {_ELEMENTS[dtype]}"
    infinity, sign = _INFINITIES[dtype], 1 << (8 * dtype.size_in_bytes - 1)
    bits = infinity | infinity >> 1 if math.isnan(value) else infinity | sign * (value < 0)
    return f"0x{bits:X} : {_ELEMENTS[dtype]}"


def _parameter(value: bool | int | float | str | DType) -> str:
    if isinstance(value, DType):
        return _ELEMENTS[value]
    if isinstance(value, str):
        return _string(value)
    if isinstance(value, float):
        return _literal(value, DType.float64)
    return str(value).lower()


def _parameters(parameters: tuple[tuple[str, str, Any], ...]) -> str:
    settings = (f"{_string(key)} = {_parameter(value)}" for key, _, value in parameters)
    return f"{{{', '.join(settings)}}}"


def _library(
    *operands: str,
    name: str,
    reads: tuple[str, ...],
    epilogue: bool,
    parameters: tuple[tuple[str, str, Any], ...],
    results: tuple[TensorType, ...],
) -> str:
    return (
        f"library {_string(name)}({', '.join(operands)}) reads {_list(map(_string, reads))}"
        f"{' epilogue' * epilogue} with {_parameters(parameters)} -> {_list(map(_type, results))}"
    )


def _custom(
    *operands: str,
    name: str,
    paths: tuple[str, ...],
    parameters: tuple[tuple[str, str, Any], ...],
    batch: int,
    results: tuple[TensorType, ...],
) -> str:
    return (
        f"custom {_string(name)}({', '.join(operands)}) from {_list(map(_string, paths))} "
        f"batch {batch} with {_parameters(parameters)} -> {_list(map(_type, results))}"
    )


def _apply(function: str, *operands: str) -> str:
    return f"apply {function}({', '.join(operands)})"


_SPELLINGS: dict[Primitive, Callable[..., str]] = {
    **{primitive: partial(_apply, name) for name, primitive in p.FUNCTIONS.items()},
    p.constant: lambda value, dtype: f"constant {_literal(value, dtype)}",
    p.size: lambda value: f"size <{rmo_text(value)}>",
    p.iota: lambda count: f"iota <{rmo_text(count)}>",
    p.cast: lambda x, dtype: f"cast {x} to {_ELEMENTS[dtype]}",
    p.bitcast: lambda x, dtype: f"bitcast {x} to {_ELEMENTS[dtype]}",
    p.broadcast: lambda x, shape: f"broadcast {x} to {_sizes(shape)}",
    p.reshape: lambda x, shape: f"reshape {x} to {_sizes(shape)}",
    p.transpose: lambda x, order: f"transpose {x} {_list(order)}",
    p.slice: lambda x, starts, steps, shape: (
        f"slice {x} from {_sizes(starts)} by {_list(steps)} to {_sizes(shape)}"
    ),
    p.update: lambda x, values, starts, steps: (
        f"update {x}, {values} from {_sizes(starts)} by {_list(steps)}"
    ),
    p.concat: lambda *parts, axis: f"concat {', '.join(parts)} along {axis}",
    p.reduce: lambda x, function, axes: f"reduce {function}({x}) over {_list(axes)}",
    p.cumulate: lambda x, function, axis: f"cumulate {function}({x}) along {axis}",
    p.matmul: lambda lhs, rhs: f"matmul {lhs}, {rhs}",
    p.index: lambda x, size: f"index {x} within <{rmo_text(size)}>",
    p.gather: lambda x, indices, axis, batch: f"gather {x}, {indices} along {axis} batch {batch}",
    p.scatter: lambda x, indices, updates, axis, batch, add: (
        f"scatter {x}, {indices}, {updates} along {axis} batch {batch}{' with add' * add}"
    ),
    p.custom: _custom,
    p.library: _library,
}


class _Writer:
    def __init__(self, graphs: list[str]) -> None:
        self.lines: list[str] = []
        self.graphs = graphs
        """The text of the module's finished graphs."""

    def write(self, graph: Graph, location: str, *, is_body: bool) -> str:
        """Gives the graph's name."""
        inputs = [self.define(f"input {_type(v.type)}")[0] for v in graph.inputs]
        outputs = self.inline(graph, inputs, location)
        name = f"@body{len(self.graphs)}"
        device = HOST if is_body else graph.device()
        place = "" if device is HOST else f"on {_string(str(device))} "
        self.graphs.append(
            f"rmo.graph {f'{name} ' * is_body}{place}{{\n{''.join(self.lines)}"
            f"  rmo.output {', '.join(outputs)}\n}}\n"
        )
        return name

    def control(self, node: Node, operands: list[str], location: str) -> str:
        def body(graph: Graph) -> str:
            return _Writer(self.graphs).write(graph, location, is_body=True)

        params = node.params
        if node.primitive is p.branch:
            bodies = _list(map(body, params["bodies"]))
            return f"branch {operands[0]} of {bodies}({', '.join(operands[1:])})"
        text = f"loop {body(params['step'])}({', '.join(operands)}) shared {params['shared']}"
        if node.primitive is p.repeat:
            return f"{text} carried {len(node.results)}"
        times = f"times <{rmo_text(params['length'])}>{' reversed' * params['reverse']}"
        return f"{text} carried {params['carried']} {times}"

    def define(self, text: str, count: int = 1) -> list[str]:
        name = f"%{len(self.lines)}"
        if count == 1:
            self.lines.append(f"  {name} = rmo.{text}\n")
            return [name]
        self.lines.append(f"  {name}:{count} = rmo.{text}\n")
        return [f"{name}#{index}" for index in range(count)]

    def inline(self, graph: Graph, inputs: Sequence[str], location: str) -> list[str]:
        names = dict(zip(graph.inputs, inputs, strict=True))
        for node in graph.nodes:
            own = node.location and f" loc({_string(node.location[0])}:{node.location[1]}:1)"
            results = self.node(node, [names[v] for v in node.operands], own or location)
            names.update(zip(node.results, results, strict=True))
        return [names[v] for v in graph.outputs]

    def node(self, node: Node, operands: list[str], location: str) -> list[str]:
        primitive, params = node.primitive, node.params
        if primitive in (p.stop_gradient, p.transfer):
            return operands
        if "body" in params:
            return self.inline(params["body"], operands, location)
        if primitive in (p.branch, p.scan, p.repeat):
            results = _list(_type(v.type) for v in node.results)
            text = f"{self.control(node, operands, location)} -> {results}"
            return self.define(text + location, len(node.results))
        if (expand := primitive.expand) is not None:

            def expanded(*operands: Tensor) -> list[Tensor]:
                results = expand(*operands, **params)
                return results if isinstance(results, list) else [results]

            with reopened(n for v in (*node.operands, *node.results) for n in v.type.shape):
                body, _ = stage(expanded, [v.type for v in node.operands], primitive.name)
            return self.inline(body, operands, location)
        return self.define(_SPELLINGS[primitive](*operands, **params) + location, len(node.results))


def write(graph: Graph, requirements: Sequence[tuple[Dim, str]] = ()) -> str:
    """A run is refused, with the message, if a requirement's size is negative."""
    graphs: list[str] = []
    writer = _Writer(graphs)
    writer.lines += [f"  rmo.require <{rmo_text(n)}> {_string(why)}\n" for n, why in requirements]
    writer.write(graph, "", is_body=False)
    return "".join(graphs)
