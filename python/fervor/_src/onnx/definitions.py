"""Operators that ONNX itself defines in terms of others. They serve where we have no rule."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import onnx

from fervor._src.onnx import values
from fervor._src.onnx.coded import Coded
from fervor._src.onnx.reading import read_function
from fervor._src.onnx.structure import Function, Node
from fervor._src.onnx.values import Sizes, Value
from fervor._src.sizes import Size
from fervor._src.tensor import Tensor


def _schema(node: Node) -> Any:
    domain, _, op = node.op.rpartition(".")
    try:
        return onnx.defs.get_schema(op, node.version, domain)
    except (onnx.defs.SchemaError, TypeError):
        return None


def has_definition(node: Node) -> bool:
    schema = _schema(node)
    return schema is not None and (schema.has_function or schema.has_context_dependent_function)


def _type_of(value: Value) -> onnx.TypeProto:
    if isinstance(value, list):
        return onnx.helper.make_sequence_type_proto(_type_of(value[0] if value else None))
    if not isinstance(value, Tensor | Sizes | Coded):
        return onnx.TypeProto()
    shape = [None if isinstance(size, Size) else size for size in value.shape]
    return onnx.helper.make_tensor_type_proto(values.element_code(values.element_of(value)), shape)


def definition(node: Node, attributes: dict[str, Any], inputs: Sequence[Value]) -> Function:
    schema = _schema(node)
    if schema.has_function:
        proto = schema.function_body
    else:
        for name, value in attributes.items():
            if not isinstance(value, int | float | str | list):
                raise NotImplementedError(f"the attribute {name!r} is not supported")
        call = onnx.helper.make_node(schema.name, node.inputs, node.outputs, **attributes)
        types = [_type_of(value).SerializeToString() for value in inputs]
        proto = onnx.FunctionProto.FromString(
            schema.get_context_dependent_function(call.SerializeToString(), types)
        )
    if not proto.node:
        raise NotImplementedError("ONNX does not define it for these attributes and inputs")
    defaults = (each.default_value for each in schema.attributes.values())
    proto.attribute_proto.extend(each for each in defaults if each.name)
    function = read_function(
        proto, {"": onnx.defs.onnx_opset_version() if "." in node.op else node.version}
    )
    # A definition lists even the outputs that this node does not ask for, and does not make them.
    function.body.constants.update(dict.fromkeys(function.body.free_names()))
    return function
