"""Saving a compiled function, and `load`."""

from __future__ import annotations

import inspect
import json
import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from fervor._core import Buffer, Model
from fervor._src import tree
from fervor._src.autograd.record import recording
from fervor._src.convert import as_tensor, from_buffer, is_array
from fervor._src.core import buffer_of
from fervor._src.devices import default_device
from fervor._src.dtypes import BY_CODE, DType
from fervor._src.models.layout import describe_layout, fill_layout
from fervor._src.models.stages import StageRecorder
from fervor._src.ops.random import reserve_keys
from fervor._src.sharding.shards import whole
from fervor._src.sizes import Size
from fervor._src.staging import StagingTrace
from fervor._src.transforms.tracing import Call, DynamicDims, trace_call

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor


def run_model(model: Model, inputs: Sequence[Tensor]) -> list[Buffer]:
    buffers = [whole(buffer_of(x, "a saved model")) for x in inputs]
    return model.run(buffers, int(reserve_keys(draws).item()) if (draws := model.draws) else 0)


def _settings(value: Any) -> list[str]:
    return [repr(leaf) for leaf in tree.tree_leaves(value) if not is_array(leaf)]


def _argument_names(function: Callable[..., Any], count: int) -> list[str]:
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        parameters = []
    names = [each.name for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD]
    return [*names, *(f"input{i}" for i in range(len(names), count))][:count]


def _leaf_names(name: str, value: Any) -> list[str]:
    count = sum(map(is_array, tree.tree_leaves(value)))
    return [name] if is_array(value) else [f"{name}[{position}]" for position in range(count)]


def save_function(
    path: str | os.PathLike[str],
    function: Callable[..., Any],
    args: Sequence[Any],
    kwargs: dict[str, Any],
    dims: DynamicDims,
    fuse: bool,
) -> None:
    with recording(False), default_device("cpu"):
        traced = trace_call(function, Call(args, kwargs, dims))
    graph, footprint = traced.graph, traced.footprint
    if footprint and (footprint.tensor_writes or footprint.other_writes or footprint.returned):
        raise ValueError(
            "a saved model has no state, but this function changes or returns a module's or an "
            "optimiser's. Batch norm does unless its module is in `eval()` mode"
        )
    trace = StagingTrace("save")
    trace.nodes = graph.nodes
    recorder = StageRecorder(trace, traced.scope, traced.draws, fuse=fuse)

    named = dict(zip(_argument_names(function, len(args)), args, strict=True))
    named |= {name: kwargs[name] for name in sorted(kwargs)}
    names = [leaf for name, value in named.items() for leaf in _leaf_names(name, value)]
    for name, variable in zip(names, graph.inputs, strict=False):
        recorder.add_input(name, variable, None)
    weights = dict(enumerate((x._data for x in traced.captured), len(names)))
    if footprint is not None:
        leaves = Call(args, kwargs, dims).leaves
        holders = [leaves[i]._data.slots for i in footprint.positions] + footprint.holders
        weights |= {
            at: holders[h][key]._data for h, key, _, at in footprint.inputs if at is not None
        }
    for place, buffer in weights.items():
        recorder.add_weight(graph.inputs[place], whole(buffer))

    if any(isinstance(leaf, Size) for leaf in traced.results.others.values()):
        raise TypeError(
            "a saved model cannot return a dynamic size: return `fervor.constant` of it"
        )
    results = traced.results.fill([as_tensor(False) for _ in graph.outputs])
    layout = describe_layout(results if footprint is None else results[0])
    arguments = [[name, len(_leaf_names(name, v)), _settings(v)] for name, v in named.items()]
    outputs = [(f"output{i}", variable) for i, variable in enumerate(graph.outputs)]
    recorder.finish(outputs, {"arguments": arguments, "results": layout}).save(os.fsencode(path))


class TensorSpec(NamedTuple):
    name: str
    dtype: DType
    shape: tuple[int | str, ...]
    """A size that can vary is given by its name, or by an expression of names."""


class SavedModel:
    """Call it as the function that was saved. Several threads may do so at once."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        os.stat(path)  # It raises the usual kind of OSError.
        self._model = Model.load(os.fsencode(path))
        symbols = self._model.symbols
        self.inputs = [
            TensorSpec(name, BY_CODE[code], tuple(n if n >= 0 else symbols[~n] for n in shape))
            for name, code, shape in self._model.inputs
        ]
        self.outputs = [
            TensorSpec(name, BY_CODE[code], tuple(int(n) if n.isdecimal() else n for n in shape))
            for name, code, shape in self._model.outputs
        ]
        metadata = json.loads(self._model.metadata)
        self._layout = metadata["results"]
        self._arguments = metadata.get("arguments") or [[x.name, 1, []] for x in self.inputs]

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        names = [name for name, _, _ in self._arguments]
        if len(args) > len(names):
            raise TypeError(f"the model takes {len(names)} arguments, not {len(args)}")
        given = dict(zip(names, args, strict=False))
        for name in kwargs:
            if name in given or name not in names:
                fault = "is given twice" if name in given else f"is not one of {names}"
                raise TypeError(f"the argument {name!r} {fault}")
        given |= kwargs
        inputs: list[Tensor] = []
        for name, count, settings in self._arguments:
            if name not in given:
                if count:
                    raise TypeError(f"the argument {name!r} is missing")
                continue
            arrays = [as_tensor(x) for x in tree.tree_leaves(given[name]) if is_array(x)]
            if len(arrays) != count or _settings(given[name]) != settings:
                raise TypeError(
                    f"the argument {name!r} must hold {count} arrays, and the static values that "
                    f"were saved: [{', '.join(settings)}]"
                )
            inputs += arrays
        return fill_layout(self._layout, map(from_buffer, run_model(self._model, inputs)))


def load(path: str | os.PathLike[str]) -> SavedModel:
    """Opens a saved model. It holds machine code, so trust it as you would a program."""
    return SavedModel(path)
