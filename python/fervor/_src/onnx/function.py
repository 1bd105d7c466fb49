"""An ONNX model as a function of tensors."""

from __future__ import annotations

from typing import Any

from fervor._src.core import alias
from fervor._src.onnx import values
from fervor._src.onnx.feeds import checked_feeds
from fervor._src.onnx.source import Source
from fervor._src.tensor import Tensor


class ImportedModel:
    """Takes the inputs by position or by name. It gives the output, or a tuple of several."""

    def __init__(self, path_or_bytes: Any) -> None:
        source = Source(path_or_bytes)
        self._network, self._inputs = source.network(), source.summary.inputs
        self.input_names = [port.name for port in self._inputs]
        self.output_names = [port.name for port in source.summary.outputs]

    def parameters(self) -> dict[str, Tensor]:
        """Its initialisers of floats, by name. A call takes others in their place."""
        constants = self._network.graph.constants.items()
        return {
            name: alias(x) for name, x in constants if isinstance(x, Tensor) and x.dtype.is_float()
        }

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        from fervor._src.onnx.interpreter import Interpreter

        if len(args) > len(self._inputs):
            raise TypeError(f"the model takes {len(self._inputs)} inputs, not {len(args)}")
        given = dict(zip(self.input_names, args, strict=False))
        if twice := given.keys() & kwargs.keys():
            raise TypeError(f"the input {min(twice)!r} is given twice")
        constants = self._network.graph.constants
        replaced = [values.port_of(name, constants[name]) for name in kwargs if name in constants]
        feeds = checked_feeds(self._inputs, replaced, given | kwargs)
        outputs = Interpreter(self._network).run(feeds)
        outputs = [alias(x) if isinstance(x, Tensor) else x for x in outputs]
        return outputs[0] if len(outputs) == 1 else tuple(outputs)


def load(path_or_bytes: Any) -> ImportedModel:
    """The model as a function over tensors, to which `grad`, `vmap` and `compile` apply."""
    return ImportedModel(path_or_bytes)
