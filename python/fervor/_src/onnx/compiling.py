"""Traces a network for some inputs, into a model that serves all inputs like them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from fervor._core import Model
from fervor._src import tree
from fervor._src.devices import default_device, default_dtype
from fervor._src.dtypes import DType
from fervor._src.models.layout import describe_layout
from fervor._src.models.stages import StageRecorder
from fervor._src.onnx import values
from fervor._src.onnx.interpreter import Interpreter
from fervor._src.onnx.structure import Network, Port
from fervor._src.ops.random import Draws
from fervor._src.shapes import TensorType
from fervor._src.sizes import Dim, Scope
from fervor._src.staging import StagingTrace, Variable, staging_into
from fervor._src.state import state
from fervor._src.tensor import Tensor


def _leaf_names(name: str, count: int, is_single: bool) -> list[str]:
    return [name] if is_single else [f"{name}[{position}]" for position in range(count)]


class _Inputs:
    """Makes a symbol of each size that the model leaves open."""

    def __init__(self, recorder: StageRecorder) -> None:
        self.recorder = recorder
        self.symbols: dict[tuple[str, int], Dim] = {}

    def size(self, declared: int | str | None, actual: int, fallback: str) -> Dim:
        if isinstance(declared, int):
            return declared
        # As in ONNX Runtime, nothing makes two sizes of one name agree.
        key = declared or fallback, actual
        if key not in self.symbols:
            self.symbols[key] = self.recorder.scope.symbol(actual, key[0])
        return self.symbols[key]

    def tensor(self, name: str, port: Port, example: Tensor | TensorType) -> Tensor:
        declared = port.shape or [None] * len(example.shape)
        shape = tuple(
            self.size(size, int(actual), f"{name}.shape[{axis}]")
            for axis, (size, actual) in enumerate(zip(declared, example.shape, strict=True))
        )
        x = self.recorder.trace.argument(TensorType(example.dtype, shape))
        self.recorder.add_input(name, x._data, example._data if type(example) is Tensor else None)
        return x

    def traced(self, port: Port, example: Any) -> Any:
        leaves, structure = tree.tree_flatten(example)
        names = _leaf_names(port.name, len(leaves), not isinstance(example, list))
        pairs = zip(names, leaves, strict=True)
        return tree.build(structure, (self.tensor(name, port, leaf) for name, leaf in pairs))


def compile_network(network: Network, examples: dict[str, Any], wanted: Sequence[str]) -> Model:
    """An example is a tensor, its type alone, a list of tensors, or None."""
    scope, draws, outer = Scope(), Draws(), (state.draws, state.staging, state.effects)
    state.draws, state.staging, state.effects = draws, None, None
    try:
        with (
            default_device("cpu"),
            default_dtype(DType.float32),
            StagingTrace("InferenceSession", symbolic=True) as trace,
            staging_into(trace),
        ):
            recorder = StageRecorder(trace, scope, draws)
            inputs, ports = _Inputs(recorder), {port.name: port for port in network.graph.inputs}
            feeds = {name: inputs.traced(ports[name], x) for name, x in examples.items()}
            results = Interpreter(network, recorder).run(feeds)
            by_name = dict(zip((p.name for p in network.graph.outputs), results, strict=True))
            outputs: list[tuple[str, Variable]] = []
            for name in wanted:
                leaves = list(values.tensors_in(by_name[name]))
                names = _leaf_names(name, len(leaves), not isinstance(by_name[name], list))
                outputs += zip(names, map(trace.variable, leaves), strict=True)
            layout = describe_layout([values.without_codings(by_name[name]) for name in wanted])
            return recorder.finish(outputs, {"results": layout})
    finally:
        (state.draws, state.staging, state.effects), scope.is_open = outer, False
