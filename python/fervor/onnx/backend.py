"""ONNX's standard backend interface. The module and the class `Backend` both serve as one."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from onnx.backend import base

from fervor._src.onnx.session import InferenceSession


class BackendRep(base.BackendRep):
    def __init__(self, session: InferenceSession) -> None:
        self.session = session

    def run(self, inputs: Any, **kwargs: Any) -> tuple[Any, ...]:
        """The inputs come by name, or in the graph's order."""
        if not isinstance(inputs, Mapping):
            given = inputs if isinstance(inputs, list | tuple) else [inputs]
            names = [port.name for port in self.session.get_inputs()]
            if len(given) != len(names):
                raise ValueError(f"the model takes {len(names)} inputs, not {len(given)}")
            inputs = dict(zip(names, given, strict=True))
        outputs = base.namedtupledict("Outputs", [y.name for y in self.session.get_outputs()])
        results: tuple[Any, ...] = outputs(*self.session.run(None, inputs))
        return results


class Backend(base.Backend):
    @classmethod
    def supports_device(cls, device: str) -> bool:
        return device.partition(":")[0].upper() == "CPU"

    @classmethod
    def prepare(cls, model: Any, device: str = "CPU", **kwargs: Any) -> BackendRep:
        if not cls.supports_device(device):
            raise ValueError(f"ONNX models run only on the CPU, not on {device!r}")
        return BackendRep(InferenceSession(model))

    @classmethod
    def run_model(
        cls, model: Any, inputs: Any, device: str = "CPU", **kwargs: Any
    ) -> tuple[Any, ...]:
        return cls.prepare(model, device).run(inputs)

    @classmethod
    def run_node(
        cls,
        node: onnx.NodeProto,
        inputs: Any,
        device: str = "CPU",
        outputs_info: Sequence[Any] | None = None,
        **kwargs: Any,
    ) -> tuple[Any, ...]:
        names = [name for name in node.input if name]
        feeds = inputs if isinstance(inputs, Mapping) else dict(zip(names, inputs, strict=True))
        ports = [
            [onnx.ValueInfoProto(name=name) for name in each if name]
            for each in (feeds, node.output)
        ]
        version: Any = kwargs.get("opset_version", onnx.defs.onnx_opset_version())
        model = onnx.helper.make_model(
            onnx.helper.make_graph([node], "node", ports[0], ports[1]),
            opset_imports=[onnx.helper.make_opsetid(node.domain, version)],
        )
        return cls.run_model(model, {name: np.asarray(x) for name, x in feeds.items()}, device)


is_compatible = Backend.is_compatible
prepare = Backend.prepare
run_model = Backend.run_model
run_node = Backend.run_node
supports_device = Backend.supports_device
