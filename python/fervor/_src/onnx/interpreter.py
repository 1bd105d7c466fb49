"""Runs a graph's nodes on tensors, which are usually traced."""

from __future__ import annotations

import contextlib
import operator
import weakref
from collections import ChainMap
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from fervor._src import basic
from fervor._src import primitives as p
from fervor._src.core import bind, known_value
from fervor._src.dtypes import DType
from fervor._src.errors import CompileError, TracedValueError
from fervor._src.onnx import operators, values
from fervor._src.onnx.attention import Producers
from fervor._src.onnx.definitions import definition, has_definition
from fervor._src.onnx.registry import SHAPE_RULES, Call, Operator, operator_for
from fervor._src.onnx.structure import MAX_DEPTH, Function, Graph, Network, Node, Reference
from fervor._src.onnx.values import Array, Sizes, Value
from fervor._src.sizes import Dim
from fervor._src.staging import staging_into
from fervor._src.state import state
from fervor._src.tensor import Tensor

if TYPE_CHECKING:
    from fervor._src.models.stages import StageRecorder

__all__ = ["Frame", "Interpreter", "check_operators", "operators"]

T = TypeVar("T")
MAX_STEPS = 1_000_000
"""Nodes in one trace, with functions expanded and loops unrolled."""
_PASSED_ON = (TracedValueError, CompileError, NotImplementedError, MemoryError)


def check_operators(network: Network) -> None:
    graphs = [network.graph, *(function.body for function in network.functions.values())]
    missing = {
        node.op + (f" (opset {node.version})" if "." not in node.op else "")
        for graph in graphs
        for node in graph.walk()
        if not (node.op in network.functions or operator_for(node) or has_definition(node))
    }
    if missing:
        raise NotImplementedError(
            f"these operators are not supported: {', '.join(sorted(missing))}"
        )


class Frame:
    """The names that a graph sees, and the attributes of the function that holds it."""

    def __init__(
        self, interpreter: Interpreter, names: ChainMap[str, Value], attributes: dict[str, Any]
    ) -> None:
        self.interpreter, self.names, self.attributes = interpreter, names, attributes

    def run(self, graph: Graph, inputs: Sequence[Value]) -> list[Value]:
        """Runs a subgraph. Inputs that are left out at the end keep their initialisers."""
        if len(inputs) > len(graph.inputs):
            raise ValueError(f"a graph takes {len(graph.inputs)} inputs, but gets {len(inputs)}")
        given = dict.fromkeys(port.name for port in graph.inputs) | graph.constants
        given.update(zip((port.name for port in graph.inputs), inputs, strict=False))
        frame = Frame(self.interpreter, self.names.new_child(given), self.attributes)
        return self.interpreter.run_nodes(graph, frame)


class Interpreter:
    def __init__(self, network: Network, recorder: StageRecorder | None = None) -> None:
        """Without a recorder, a shape can depend only on tensors that have values."""
        self.network, self.recorder = network, recorder
        self._frames: list[Frame] = []
        self._steps = 0
        self.producers = None if recorder is None else Producers(recorder.trace)
        if recorder is not None:
            recorder.live = self._live_tensors

    @property
    def is_inference(self) -> bool:
        """Whether no transform will see the result, so that kernels without rules may be used."""
        return self.recorder is not None

    def run(self, feeds: dict[str, Value]) -> list[Any]:
        """The model's outputs, as tensors, lists and None."""
        graph = self.network.graph
        frame = Frame(self, ChainMap(graph.constants | feeds), {})
        if self.network.is_disposable:
            # Each weight then goes after its last use, when only its packed form is needed.
            graph.constants.clear()
        return [values.with_tensors(value) for value in self.run_nodes(graph, frame)]

    def _live_tensors(self) -> Iterator[Tensor]:
        for frame in self._frames:
            yield from values.tensors_in(list(frame.names.maps[0].values()))

    def once(self, key: Hashable, constants: Sequence[Value], compute: Callable[[], T]) -> T:
        """Computes something from constants now, rather than in the plan, and only one time."""
        identity, derived = (key, *map(id, constants)), self.network.derived

        def held(constant: Value) -> object:
            """The entry goes with a tensor, and keeps anything else, so no identity is reused."""
            if not isinstance(constant, Tensor):
                return constant
            return weakref.ref(constant, lambda _: derived.pop(identity, None))

        if identity not in derived:
            with staging_into(None):
                derived[identity] = compute(), list(map(held, constants))
        result: T = derived[identity][0]
        return result

    def _read(self, x: Tensor, *, as_sizes: bool, guess: int | None = None) -> list[Dim]:
        if self.recorder is None or known_value(x)._trace is None:
            return [int(number) for number in x.to_numpy().flat]
        return self.recorder.read(x, as_sizes=as_sizes, guess=guess)

    def sizes(self, value: Value) -> list[Dim]:
        """The elements of a tensor of integers. A change in them needs no compilation."""
        if isinstance(value, Sizes):
            return list(value.elements.flat)
        if not isinstance(value, Tensor):
            raise ValueError("an input that must be a tensor is not one")
        return self._read(value, as_sizes=True)

    def count(self, scalar: Tensor) -> Dim:
        """A number of results that depends on data, such as that of the elements that are true."""
        return self._read(scalar, as_sizes=True, guess=3)[0]

    def fixed(self, value: Value) -> Array:
        """The elements of a small tensor. For other values the model is compiled again."""
        if isinstance(value, Sizes):
            numbers = [operator.index(size) for size in value.elements.flat]
            return np.array(numbers, value.dtype.to_numpy()).reshape(value.shape)
        if not isinstance(value, Tensor):
            raise ValueError("an input that must be a tensor is not one")
        if self.recorder is None or known_value(value)._trace is None:
            return value.to_numpy()
        if is_float := value.dtype.is_float():
            bits = bind(p.bitcast, basic.cast(value, DType.float64), dtype=DType.int64)
        words = np.array(self._read(bits if is_float else value, as_sizes=False), np.int64)
        array = words.view(np.float64) if is_float else words
        return array.astype(value.dtype.to_numpy()).reshape([int(n) for n in value.shape])

    def run_nodes(self, graph: Graph, frame: Frame) -> list[Value]:
        if len(self._frames) > MAX_DEPTH:
            raise ValueError(f"functions and subgraphs are nested more than {MAX_DEPTH} deep")
        last_use = {name: node for node in graph.nodes for name in node.reads()}
        for port in graph.outputs:
            last_use.pop(port.name, None)
        self._frames.append(frame)
        try:
            for node in graph.nodes:
                with _naming(node):
                    results = self._run_node(node, frame)
                    if any(node.outputs[len(results) :]):
                        raise ValueError(
                            f"it gives {len(results)} results, not {len(node.outputs)}"
                        )
                for name in node.reads():
                    if last_use.get(name) is node:
                        frame.names.maps[0].pop(name, None)
                frame.names.update((n, x) for n, x in zip(node.outputs, results, strict=False) if n)
            return [frame.names[port.name] for port in graph.outputs]
        finally:
            self._frames.pop()

    def _run_node(self, node: Node, frame: Frame) -> Sequence[Value]:
        self._steps += 1
        if self._steps > MAX_STEPS:
            raise ValueError(f"the model runs more than {MAX_STEPS} nodes in one trace")
        inputs = [frame.names[name] if name else None for name in node.inputs]
        attributes = {
            key: frame.attributes[value.name] if isinstance(value, Reference) else value
            for key, value in node.attributes.items()
            if not isinstance(value, Reference) or value.name in frame.attributes
        }
        if node.op in self.network.functions:
            return self._call(self.network.functions[node.op], attributes, inputs)
        call = Call(node, attributes, frame)
        on_sizes = node.op in SHAPE_RULES and all(x is None or isinstance(x, Sizes) for x in inputs)
        if on_sizes and (sizes := SHAPE_RULES[node.op](call, *inputs)) is not None:
            return sizes if isinstance(sizes, tuple) else [sizes]
        if (rule := operator_for(node)) is None:
            return self.run_definition(call, inputs)
        if not (rule.folds and state.staging and all(map(values.is_constant, inputs))):
            return self._apply(rule, call, inputs)
        with staging_into(None):
            # The graph's own nodes get the same constants in every trace.
            if self.is_inference and len(self._frames) == 1:
                weights = [x for x in inputs if not isinstance(x, Sizes)]
                numbers = [(x.shape, *x.elements.flat) for x in inputs if isinstance(x, Sizes)]
                return self.once((node, *numbers), weights, lambda: self._apply(rule, call, inputs))
            return self._apply(rule, call, inputs)

    def run_definition(self, call: Call, inputs: Sequence[Value]) -> list[Value]:
        """Runs the node by ONNX's own definition of its operator."""
        if not has_definition(call.node):
            raise NotImplementedError("the operator is not supported")
        return self._call(definition(call.node, call.attributes, inputs), call.attributes, inputs)

    def _call(
        self, function: Function, attributes: dict[str, Any], inputs: Sequence[Value]
    ) -> list[Value]:
        return Frame(self, ChainMap(), function.defaults | attributes).run(function.body, inputs)

    def _apply(self, rule: Operator, call: Call, inputs: Sequence[Value]) -> Sequence[Value]:
        def prepared(position: int, value: Value) -> Any:
            if value is not None and position in rule.sizes:
                return self.sizes(value)
            if value is not None and position in rule.fixed:
                return self.fixed(value)
            return value if rule.raw else _as_operand(value)

        results = rule.function(call, *[prepared(*entry) for entry in enumerate(inputs)])
        return results if isinstance(results, tuple) else [results]


def _as_operand(value: Value) -> Any:
    """A constant of one element becomes part of the code, where the compiler can see it."""
    if isinstance(value, Tensor) and value._trace is None and value.numel() == 1 and state.staging:
        return basic.reshape(basic.constant(value.item(), value.dtype), value.shape)
    return values.with_tensors(value)


@contextlib.contextmanager
def _naming(node: Node) -> Iterator[None]:
    """A malformed node can make its operator fail in any way, and each is the model's fault."""
    try:
        yield
    except _PASSED_ON as error:
        raise type(error)(f"{node}: {error}") from None
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError) as error:
        raise ValueError(f"{node}: {error}") from error
