"""Calling a Mojo kernel."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias, overload

import numpy as np

from fervor._src import basic
from fervor._src import primitives as p
from fervor._src.convert import TensorLike, as_tensor
from fervor._src.core import bind_all
from fervor._src.devices import HOST, Device, as_device
from fervor._src.dtypes import DType, as_dtype, integer_range
from fervor._src.shapes import TensorType, as_shape
from fervor._src.staging import StagingTrace
from fervor._src.symbolic_float import SymbolicNumber
from fervor._src.tensor import Tensor

Path: TypeAlias = str | os.PathLike[str]
Paths: TypeAlias = Path | Sequence[Path]
Values: TypeAlias = "TensorLike | Sequence[TensorLike]"


class _TracedTensors(type):
    def __instancecheck__(cls, value: object) -> bool:
        return isinstance(value, Tensor) and isinstance(value._trace, StagingTrace)


class TensorValue(Tensor, metaclass=_TracedTensors):
    """A tensor in a graph, such as `Operation.kernel` is given: it has a `type`, but no values."""

    __slots__ = ()

    def __init__(self) -> None:
        raise TypeError("a TensorValue comes only from tracing; to hold values, make a Tensor")


def _path(path: Path) -> str:
    absolute = os.path.abspath(os.fsdecode(path))
    if not os.path.exists(absolute):
        raise FileNotFoundError(f"there is no kernel file or folder at {absolute}")
    return absolute


def _parameter(name: Any, value: Any) -> tuple[str, str, Any]:
    """The `repr` keeps 1, 1.0 and True apart where parameters are a key."""
    if not isinstance(name, str) or not name.isidentifier():
        raise ValueError(f"{name!r} cannot be the name of a kernel's parameter")
    if isinstance(value, SymbolicNumber):
        value = value.pin()
    elif isinstance(value, np.generic):
        value = value.item()
    elif isinstance(value, np.dtype | type):
        value = as_dtype(value)
    if not isinstance(value, int | float | str | DType):
        raise TypeError(
            f"the parameter {name!r} must be a bool, an int, a float, a string or a DType, "
            f"not a {type(value).__name__}"
        )
    if isinstance(value, int) and not isinstance(value, bool):
        value = int(value)
        if value not in integer_range(DType.int64):
            raise OverflowError(f"the parameter {name!r} does not fit in 64 bits")
    return name, repr(value), value


def _result_type(type: Any, device: Device) -> TensorType:
    if not isinstance(type, TensorType):
        raise TypeError(
            f"out_types must be a TensorType, such as `x.type`, or a list, not {type!r}"
        )
    return TensorType(as_dtype(type.dtype), as_shape(type.shape), device)


@overload
def call_custom_kernel(
    func_name: str,
    kernel_path: Paths,
    values: Values,
    out_types: TensorType,
    device: Device | None = None,
    *,
    parameters: Mapping[str, Any] | None = None,
) -> Tensor: ...
@overload
def call_custom_kernel(
    func_name: str,
    kernel_path: Paths,
    values: Values,
    out_types: Sequence[TensorType],
    device: Device | None = None,
    *,
    parameters: Mapping[str, Any] | None = None,
) -> list[Tensor]: ...
def call_custom_kernel(
    func_name: str,
    kernel_path: Paths,
    values: Values,
    out_types: TensorType | Sequence[TensorType],
    device: Device | None = None,
    *,
    parameters: Mapping[str, Any] | None = None,
) -> Tensor | list[Tensor]:
    """Runs the kernel that `@compiler.register(func_name)` marks, on a tensor or a list of them.

    `kernel_path` is a Mojo file, a package folder or a `.mojoc`, or a list of such. There is one
    result for one type and a list for a list. `parameters` are the kernel's compile-time ones.
    """
    if not isinstance(func_name, str):
        raise TypeError(f"the name of a kernel is a string, not {func_name!r}")
    paths = kernel_path if isinstance(kernel_path, list | tuple) else [kernel_path]
    types = out_types if isinstance(out_types, list | tuple) else [out_types]
    if not paths or not types:
        raise ValueError(f"the kernel {func_name!r} needs at least one path and one result type")
    operands = [as_tensor(x) for x in (values if isinstance(values, list | tuple) else [values])]
    if device is not None:
        operands = [basic.transfer(x, as_device(device)) for x in operands]
    # The kernel runs where its operands are. With none, it goes where a new tensor would.
    place = HOST if operands else as_device(device)
    params = {
        "name": func_name,
        "paths": tuple(map(_path, paths)),
        "parameters": tuple(sorted(_parameter(*item) for item in (parameters or {}).items())),
        "batch": 0,
        "results": tuple(_result_type(type, place) for type in types),
    }
    results = bind_all(p.custom, operands, params)
    return results[0] if isinstance(out_types, TensorType) else results
