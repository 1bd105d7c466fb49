"""From a file, bytes or a `ModelProto` to a `Network`."""

from __future__ import annotations

import graphlib
import os
from collections.abc import Iterable
from typing import Any

import numpy as np

from fervor._src.onnx import values
from fervor._src.onnx.outline import OWN_FILE, read_outline
from fervor._src.onnx.structure import MAX_DEPTH, Function, Graph, Network, Node, Port, Reference

try:
    import onnx
    from google.protobuf.message import DecodeError  # type: ignore[import-untyped]
    from onnx import AttributeProto, TensorProto, numpy_helper
except ImportError as error:
    raise ImportError("reading an ONNX model needs `pip install 'fervor[onnx]'`") from error


def _text(field: str | bytes) -> str:
    """protobuf gives bytes for a string that is not UTF-8."""
    if isinstance(field, bytes):
        raise ValueError(f"the model is damaged: its text {field[:80]!r} is not UTF-8")
    return field


def _qualified(domain: str, op: str) -> str:
    return _text(op) if domain in ("", "ai.onnx") else f"{_text(domain)}.{_text(op)}"


def _opsets(imports: Iterable[onnx.OperatorSetIdProto]) -> dict[str, int]:
    return {_qualified(entry.domain, ""): entry.version for entry in imports}


def _type_name(type: onnx.TypeProto) -> str:
    kind = type.WhichOneof("value")
    if kind == "tensor_type":
        return f"tensor({values.element_name(type.tensor_type.elem_type)})"
    if kind == "sequence_type":
        return f"seq({_type_name(type.sequence_type.elem_type)})"
    if kind == "optional_type":
        return f"optional({_type_name(type.optional_type.elem_type)})"
    if kind == "map_type":
        key = values.element_name(type.map_type.key_type)
        return f"map({key},{_type_name(type.map_type.value_type)})"
    return kind or ""


def _port(info: onnx.ValueInfoProto) -> Port:
    shape: list[int | str | None] | None = None
    if info.type.tensor_type.HasField("shape"):
        shape = [
            size.dim_value
            if size.HasField("dim_value") and size.dim_value >= 0
            else _text(size.dim_param) or None
            for size in info.type.tensor_type.shape.dim
        ]
    return Port(_text(info.name), _type_name(info.type), shape)


def _in_order(nodes: list[Node]) -> list[Node]:
    """Exporters do not all keep the rule that a value is made before it is used."""
    makers = {name: i for i, node in enumerate(nodes) for name in node.outputs if name}
    sources = [[makers[name] for name in node.reads() if name in makers] for node in nodes]
    if all(source < position for position, each in enumerate(sources) for source in each):
        return nodes
    try:
        order = graphlib.TopologicalSorter(dict(enumerate(sources))).static_order()
        return [nodes[position] for position in order]
    except graphlib.CycleError as error:
        raise ValueError(f"{nodes[error.args[1][0]]} depends on its own result") from None


class _Reader:
    def __init__(
        self, opsets: dict[str, int], path: str | None = None, descriptor: int | None = None
    ) -> None:
        self.opsets, self.path, self.descriptor = opsets, path, descriptor
        self.files: list[str] = []

    def file_at(self, location: str) -> str:
        if self.path is None:
            raise ValueError(f"it is in the file {location!r}, so give the model by its path")
        folder = os.path.dirname(os.path.abspath(self.path))
        file = os.path.realpath(os.path.join(folder, location))
        # A hub's cache links both the model and its data into another folder.
        folders = os.path.realpath(folder), os.path.dirname(os.path.realpath(self.path))
        if not any(os.path.commonpath([each, file]) == each for each in folders):
            raise ValueError(f"its file {location!r} is outside the model's folder")
        if not os.path.isfile(file):
            raise ValueError(f"its file {location!r} is missing")
        self.files += [] if file in self.files else [file]
        return file

    def external(self, tensor: TensorProto) -> values.Array:
        facts = {entry.key: _text(entry.value) for entry in tensor.external_data}
        location = facts.get("location", "")
        own = self.descriptor if location == OWN_FILE else None
        with open(
            self.file_at(location) if own is None else own, "rb", closefd=own is None
        ) as file:
            size, offset = os.fstat(file.fileno()).st_size, int(facts.get("offset", 0))
            length = int(facts.get("length", size - offset))
            if min(offset, length) < 0 or offset + length > size:
                raise ValueError(f"its file {location!r} is cut short")
            file.seek(offset)
            content = np.fromfile(file, np.uint8, length)
        dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.data_type)
        if dtype.kind in "iuf" and dtype.isbuiltin == 1:
            return content.view(dtype).reshape(tuple(tensor.dims))
        raw = content.tobytes()
        return numpy_helper.to_array(
            TensorProto(dims=tensor.dims, data_type=tensor.data_type, raw_data=raw)
        )

    def array(self, tensor: TensorProto) -> values.Array:
        try:
            if any(size < 0 for size in tensor.dims):
                raise ValueError(f"its shape is {tuple(tensor.dims)}")
            is_external = tensor.data_location == TensorProto.EXTERNAL
            return self.external(tensor) if is_external else numpy_helper.to_array(tensor)
        except (ValueError, TypeError, KeyError) as error:
            raise ValueError(f"cannot read the tensor {tensor.name!r}: {error}") from None

    def sparse(self, tensor: onnx.SparseTensorProto) -> values.Array:
        given, indices = self.array(tensor.values), self.array(tensor.indices)
        dense = np.zeros(tuple(tensor.dims), given.dtype)
        try:
            (dense.reshape(-1) if indices.ndim == 1 else dense)[(*np.atleast_2d(indices.T),)] = (
                given
            )
        except (IndexError, ValueError) as error:
            raise ValueError(f"cannot read the tensor {tensor.values.name!r}: {error}") from None
        return dense

    def attribute(self, attribute: AttributeProto, depth: int) -> Any:
        if attribute.ref_attr_name:
            return Reference(attribute.ref_attr_name)
        value = onnx.helper.get_attribute_value(attribute)
        items = [self.setting(item, depth) for item in (value if type(value) is list else [value])]
        return items if type(value) is list else items[0]

    def setting(self, value: Any, depth: int) -> Any:
        if isinstance(value, bytes):
            return value.decode(errors="surrogateescape")
        if isinstance(value, TensorProto):
            return values.constant(self.array(value))
        if isinstance(value, onnx.SparseTensorProto):
            return values.constant(self.sparse(value))
        if isinstance(value, onnx.GraphProto):
            return self.graph(value, depth + 1)
        return _type_name(value) if isinstance(value, onnx.TypeProto) else value

    def nodes(self, nodes: Iterable[onnx.NodeProto], depth: int) -> list[Node]:
        if depth > MAX_DEPTH:
            raise ValueError(f"subgraphs are nested more than {MAX_DEPTH} deep")
        converted = [
            Node(
                _qualified(node.domain, node.op_type),
                list(node.input),
                list(node.output),
                {each.name: self.attribute(each, depth) for each in node.attribute},
                self.opsets.get(_qualified(node.domain, ""), 1),
                node.name,
            )
            for node in nodes
        ]
        return _in_order(converted)

    def graph(self, graph: onnx.GraphProto, depth: int) -> Graph:
        constants = {each.name: values.constant(self.array(each)) for each in graph.initializer}
        for each in graph.sparse_initializer:
            constants[each.values.name] = values.constant(self.sparse(each))
        inputs, outputs = (list(map(_port, ports)) for ports in (graph.input, graph.output))
        return Graph(inputs, outputs, self.nodes(graph.node, depth), constants)


def read_function(function: onnx.FunctionProto, opsets: dict[str, int]) -> Function:
    reader = _Reader({**opsets, **_opsets(function.opset_import)})
    inputs, outputs = ([Port(n, "", None) for n in ns] for ns in (function.input, function.output))
    defaults = {each.name: reader.attribute(each, 0) for each in function.attribute_proto}
    return Function(Graph(inputs, outputs, reader.nodes(function.node, 0)), defaults)


def _parse(source: Any, path: str | None) -> onnx.ModelProto:
    if isinstance(source, onnx.ModelProto):
        return source
    name = "the model" if path is None else repr(path)
    model = onnx.ModelProto()
    try:
        model.ParseFromString(read_outline(source) if isinstance(source, int) else source)
    except (DecodeError, ValueError):
        raise ValueError(f"cannot read {name}: it is cut short, damaged or not ONNX") from None
    if not model.HasField("graph") or not model.opset_import:
        raise ValueError(f"cannot read {name}: it is cut short or not ONNX, and has no whole graph")
    return model


def read(source: Any, path: str | None) -> Network:
    """`source` is bytes, a `ModelProto`, or the descriptor of an open file."""
    model = _parse(source, path)
    opsets = _opsets(model.opset_import)
    newest = onnx.defs.onnx_opset_version()
    if opsets.get("", newest) > newest:
        raise NotImplementedError(f"the model has opset {opsets['']}, and the newest is {newest}")
    reader = _Reader(opsets, path, source if isinstance(source, int) else None)
    functions = {
        _qualified(each.domain, each.name): read_function(each, opsets) for each in model.functions
    }
    about = {
        "producer_name": _text(model.producer_name),
        "graph_name": _text(model.graph.name),
        "domain": _text(model.domain),
        "description": _text(model.doc_string),
        "graph_description": _text(model.graph.doc_string),
        "version": model.model_version,
        "custom_metadata_map": {_text(x.key): _text(x.value) for x in model.metadata_props},
    }
    graph = reader.graph(model.graph, 0)
    if missing := graph.free_names():
        raise ValueError(f"the model uses {missing[0]!r}, which nothing in it defines")
    return Network(graph, functions, about, reader.files)
