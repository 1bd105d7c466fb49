"""`InferenceSession`, and the settings that scripts for ONNX Runtime give it."""

from __future__ import annotations

import copy
import enum
import itertools
import json
import os
import threading
import types
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from fervor._core import Model
from fervor._src.convert import from_buffer
from fervor._src.dtypes import DType
from fervor._src.models.layout import fill_layout
from fervor._src.models.saved import run_model
from fervor._src.onnx import values
from fervor._src.onnx.feeds import check_names, checked_feeds
from fervor._src.onnx.source import Source
from fervor._src.onnx.structure import Port
from fervor._src.shapes import TensorType
from fervor._src.tensor import Tensor

MAX_VARIANTS = 32
"""Compiled models that are kept for one choice of outputs."""
PROVIDER = "CPUExecutionProvider"


class GraphOptimizationLevel(enum.IntEnum):
    ORT_DISABLE_ALL = 0
    ORT_ENABLE_BASIC = 1
    ORT_ENABLE_EXTENDED = 2
    ORT_ENABLE_ALL = 99


class ExecutionMode(enum.IntEnum):
    ORT_SEQUENTIAL = 0
    ORT_PARALLEL = 1


class SessionOptions(types.SimpleNamespace):
    """It takes any setting, and none has an effect. `FERVOR_NUM_THREADS` sizes the thread pool."""

    intra_op_num_threads = inter_op_num_threads = 0
    graph_optimization_level = GraphOptimizationLevel.ORT_ENABLE_ALL
    execution_mode = ExecutionMode.ORT_SEQUENTIAL

    def add_session_config_entry(self, key: str, value: str) -> None:
        setattr(self, key, value)


def get_available_providers() -> list[str]:
    return [PROVIDER]


def _kind(value: Any) -> Hashable:
    """What a compiled model cannot check for itself."""
    if isinstance(value, list):
        return tuple(map(_kind, value))
    return None if value is None else values.element_of(value)


class _Variant:
    def __init__(self, model: Model) -> None:
        self.model, self.layout = model, json.loads(model.metadata)["results"]

    def run(self, inputs: list[Tensor]) -> list[Any]:
        buffers = run_model(self.model, inputs)
        results: list[Any] = fill_layout(self.layout, map(from_buffer, buffers))
        return [values.to_result(value) for value in results]


class InferenceSession:
    """Runs an ONNX model, given as a path, as bytes or as a `ModelProto`.

    The first run compiles it, for all sizes of its inputs. Several threads may run it at once.
    """

    def __init__(
        self,
        path_or_bytes: Any,
        sess_options: SessionOptions | None = None,
        providers: Sequence[Any] | None = None,
        provider_options: Sequence[Any] | None = None,
    ) -> None:
        """The model runs on the CPU, whatever the providers."""
        self._source = Source(path_or_bytes)
        self._summary = self._source.summary
        self._options = sess_options or SessionOptions()
        self._output_names = tuple(port.name for port in self._summary.outputs)
        self._variants: dict[Hashable, list[_Variant]] = {}
        self._lock = threading.Lock()

    def get_inputs(self) -> list[Port]:
        return copy.deepcopy(self._summary.inputs)

    def get_outputs(self) -> list[Port]:
        return copy.deepcopy(self._summary.outputs)

    def get_overridable_initializers(self) -> list[Port]:
        return copy.deepcopy(self._summary.overridable)

    def get_modelmeta(self) -> types.SimpleNamespace:
        return types.SimpleNamespace(**copy.deepcopy(self._summary.about))

    def get_providers(self) -> list[str]:
        return get_available_providers()

    def get_session_options(self) -> SessionOptions:
        return self._options

    def run(
        self,
        output_names: Sequence[str] | None,
        input_feed: Mapping[str, Any],
        run_options: object = None,
    ) -> list[Any]:
        """The named outputs, or all of them, as NumPy arrays. A sequence is a list."""
        if isinstance(output_names, str):
            raise TypeError(f"the names of outputs are a list, as in [{output_names!r}]")
        wanted = tuple(output_names or self._output_names)
        check_names("output", wanted, self._output_names)
        feeds = checked_feeds(self._summary.inputs, self._summary.overridable, input_feed)
        inputs = list(values.tensors_in(list(feeds.values())))
        key = wanted, tuple(feeds), _kind(list(feeds.values()))
        tried = self._variants.get(key, [])
        if (results := self._first_that_fits(tried, inputs)) is not None:
            return results
        with self._lock:
            if key not in self._variants:
                self._variants[key] = self._cached_variants(key)
            others = [variant for variant in self._variants[key] if variant not in tried]
            if (results := self._first_that_fits(others, inputs)) is not None:
                return results
            variant = _Variant(self._compile(feeds, wanted))
            results = variant.run(inputs)
            count = len(self._variants[key])
            if count < MAX_VARIANTS and (name := self._source.key(key, count)):
                variant.model.save_to_cache(name)
            self._variants[key] = [variant, *self._variants[key][: MAX_VARIANTS - 1]]
            return results

    @staticmethod
    def _first_that_fits(variants: list[_Variant], inputs: list[Tensor]) -> list[Any] | None:
        for variant in variants:
            try:
                return variant.run(inputs)
            except ValueError:
                continue  # If the inputs are at fault, tracing for them says how.
        return None

    def _cached_variants(self, key: Hashable) -> list[_Variant]:
        names = (self._source.key(key, number) for number in range(MAX_VARIANTS))
        models = (name and Model.load_from_cache(name) for name in names)
        return [_Variant(model) for model in itertools.takewhile(bool, models) if model]

    def _compile(self, examples: dict[str, Any], wanted: Sequence[str]) -> Model:
        from fervor._src.onnx.compiling import compile_network

        return compile_network(self._source.network_to_trace(), examples, wanted)

    def save(
        self,
        path: str | os.PathLike[str],
        input_feed: Mapping[str, Any] | None = None,
        *,
        sizes: Mapping[str, int] | None = None,
    ) -> None:
        """Writes a saved model, which `fervor.load` and the C library run.

        It takes all sizes for which the model does the same as for the example inputs. Without
        those, `sizes` may give an example for each named size.
        """
        summary, sizes = self._summary, dict(sizes or {})
        if input_feed is None:
            named = (size for port in summary.inputs for size in port.shape or ())
            check_names("size", sizes, dict.fromkeys(n for n in named if isinstance(n, str)))
            examples = {port.name: _example_type(port, sizes) for port in summary.inputs}
        else:
            examples = checked_feeds(summary.inputs, summary.overridable, input_feed)
        with self._lock:
            self._compile(examples, self._output_names).save(os.fsencode(path))


def _example_type(port: Port, sizes: Mapping[str, int]) -> TensorType:
    """The defaults are a small batch, and a size that survives the strides of a network."""
    if port.shape is None or not port.type.startswith("tensor("):
        raise ValueError(f"the input {port.name!r} has no declared shape, so it needs an example")
    dtype: DType = values.dtype_of(port.type.removeprefix("tensor(").removesuffix(")"))
    shape = [
        size if isinstance(size, int) else sizes.get(size or "", 64 if axis else 2)
        for axis, size in enumerate(port.shape)
    ]
    return TensorType(dtype, tuple(shape))
