"""Checks what a caller passes against what a model declares."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from fervor._src.onnx import values
from fervor._src.onnx.coded import Coded
from fervor._src.onnx.structure import Port
from fervor._src.tensor import Tensor


def _inner(type: str, kind: str) -> str | None:
    return type[len(kind) + 1 : -1] if type.startswith(f"{kind}(") else None


def _tensor(name: str, element: str | None, given: Any) -> Any:
    if isinstance(given, Tensor | Coded):
        x: Any = given
    elif isinstance(given, np.ndarray | np.generic):
        x = values.from_array(np.asarray(given))
    elif element is None or hasattr(given, "__dlpack__"):
        x = values.from_array(np.from_dlpack(given) if element else np.asarray(given))
    else:
        x = values.from_array(np.asarray(given, values.array_type(element)))
    if element is not None and (actual := values.element_of(x)) != element:
        raise TypeError(f"the input {name!r} must be a tensor({element}), not a tensor({actual})")
    return x


def _value(name: str, type: str, given: Any) -> Any:
    if (held := _inner(type, "optional")) is not None:
        return None if given is None else _value(name, held, given)
    if (item := _inner(type, "seq")) is not None:
        if not isinstance(given, list | tuple):
            raise TypeError(f"the input {name!r} is a {type}, so it must be given as a list")
        return [_value(name, item, each) for each in given]
    if type and not type.startswith("tensor("):
        raise NotImplementedError(f"the input {name!r} is a {type}, which is not supported")
    return _tensor(name, _inner(type, "tensor"), given)


def checked(port: Port, given: Any) -> Any:
    """A tensor, a list or None."""
    value = _value(port.name, port.type, given)
    if port.shape is not None and isinstance(value, Tensor | Coded):
        pairs = zip(port.shape, value.shape, strict=False)
        is_other_rank = len(value.shape) != len(port.shape)
        if is_other_rank or any(isinstance(a, int) and a != b for a, b in pairs):
            expected = ", ".join("?" if size is None else str(size) for size in port.shape)
            fault = "rank" if is_other_rank else "shape"
            raise ValueError(
                f"the input {port.name!r} has the wrong {fault}: its shape is "
                f"{tuple(value.shape)}, but must be ({expected})"
            )
    return value


def check_names(kind: str, given: Collection[str], known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            listed = ", ".join(map(repr, known)) or "none"
            raise ValueError(f"the model has no {kind} named {name!r}; it has {listed}")


def checked_feeds(
    required: list[Port], overridable: list[Port], feeds: Mapping[str, Any]
) -> dict[str, Any]:
    """In the order of the model's inputs."""
    if not isinstance(feeds, Mapping):
        raise TypeError(f"the inputs are a dict from names to arrays, not a {type(feeds).__name__}")
    ports = {port.name: port for port in required + overridable}
    check_names("input", feeds, ports)
    absent = [port for port in required if port.name not in feeds]
    if missing := [port.name for port in absent if not port.type.startswith("optional(")]:
        raise ValueError(f"these inputs are missing: {', '.join(map(repr, missing))}")
    return {
        name: checked(port, feeds.get(name))
        for name, port in ports.items()
        if name in feeds or port in absent
    }
