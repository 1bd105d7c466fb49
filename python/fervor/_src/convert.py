"""From Python numbers and host arrays to tensors, and back."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fervor._core import Buffer
from fervor._src import basic, tensor
from fervor._src import primitives as p
from fervor._src.core import bind, buffer_of, make_tensor
from fervor._src.devices import HOST, default, device_named
from fervor._src.dtypes import BY_CODE, DType, as_dtype, integer_range, promote
from fervor._src.shapes import TensorType, check_size
from fervor._src.sizes import Dim, Size
from fervor._src.staging import staging_into
from fervor._src.state import state
from fervor._src.symbolic_float import SymbolicFloat, SymbolicNumber

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor

TensorLike: TypeAlias = "Tensor | NDArray[Any] | np.generic | float | Size | Sequence[Any]"

# The numbers that adopt the dtype of the tensor they meet.
_WEAK_KINDS: dict[type, str] = {bool: "b", int: "i", Size: "i", float: "f", SymbolicFloat: "f"}


def is_array(value: object) -> bool:
    """Whether a leaf of a pytree is data for a transform, rather than a static setting."""
    if isinstance(value, np.ndarray | np.generic):
        return value.dtype.kind not in "OSU"
    return isinstance(value, tensor.Tensor) or hasattr(type(value), "__dlpack__")


def is_operand(value: object) -> bool:
    return isinstance(value, int | float | list | tuple | SymbolicNumber) or is_array(value)


def from_buffer(buffer: Buffer) -> Tensor:
    type = TensorType(BY_CODE[buffer.element], buffer.shape, device_named(buffer.device))
    return make_tensor(type, None, buffer)


def from_dlpack(source: Any) -> Tensor:
    """A tensor on the default device. On the CPU, it shares the memory of a dense array."""
    if isinstance(source, tensor.Tensor):
        return basic.cast(source, source.dtype)
    x = from_host_array(source)
    return x if default.name == "cpu" else from_buffer(x._data.to(str(device_named(default.name))))


def from_host_array(source: Any) -> Tensor:
    """A tensor on the CPU."""
    if isinstance(source, np.generic):
        source = np.asarray(source)
    if isinstance(source, np.ndarray):
        dtype = source.dtype
        if dtype.kind not in "buif" or dtype.itemsize > 8:
            # DLPack cannot carry the bfloat16 that ml_dtypes adds to NumPy.
            code = as_dtype(dtype).value
            return from_buffer(Buffer.from_dlpack(source.view(np.uint16)).view_as(code))
        if not (dtype.isnative and source.flags.aligned):
            source = source.astype(dtype.newbyteorder("="), order="C")
    elif not hasattr(source, "__dlpack__"):
        raise TypeError(f"from_dlpack needs an array with `__dlpack__`, not {_describe(source)}")
    result = from_buffer(Buffer.from_dlpack(source))
    if result.ndim > 8:
        check_size(result.type)
    return result


def _describe(value: object) -> str:
    return "None" if value is None else f"a value of type {type(value).__name__}"


def _captured_array(array: NDArray[Any]) -> Tensor:
    """A transform may read an array after its owner has changed it, so it takes a copy."""
    copies = {} if state.staging is None else state.staging.host_arrays
    if id(array) in copies:
        copy, x = copies[id(array)]
        if (copy.dtype, copy.shape, copy.tobytes()) == (array.dtype, array.shape, array.tobytes()):
            return basic.cast(x, x.dtype)
    copy = np.array(array, order="C")
    copies[id(array)] = copy, from_dlpack(copy)
    return from_dlpack(copies[id(array)][1])


def _default_type(kind: str) -> DType:
    return state.default_float if kind == "f" else DType.bool if kind == "b" else DType.int64


def holds(dtype: DType, value: Dim) -> bool:
    """Whether an integer type has room for a number. A symbolic one is guarded."""
    limits = integer_range(dtype)
    return limits.start <= value < limits.stop


def scalar(value: Any, dtype: DType) -> Tensor:
    """A Python number, perhaps symbolic, as a tensor."""
    if isinstance(value, SymbolicFloat):
        left, right = (scalar(x, DType.float64) for x in (value.left, value.right))
        return basic.cast(value.function(left, right), dtype)
    is_symbolic = isinstance(value, Size) and value.scope.is_open
    if is_symbolic and (not dtype.is_integral() or holds(dtype, value)):
        return basic.cast(bind(p.size, value=value), dtype)
    if dtype.kind == "f":
        return basic.constant(float(value), dtype)
    if dtype.kind == "b":
        return basic.constant(bool(value), dtype)
    if not holds(dtype, int(value)):
        raise OverflowError(f"{int(value)} is out of range for {dtype}")
    return basic.constant(int(value), dtype)


def _item_types(items: Sequence[Any], depth: int = 0) -> set[type]:
    if depth > 64:
        raise ValueError("this list is nested too deeply for a tensor, or contains itself")
    types = set(map(type, items))
    if any(issubclass(kind, list | tuple) for kind in types):
        for item in items:
            if isinstance(item, list | tuple):
                types |= _item_types(item, depth + 1)
    return types


def from_sequence(items: Sequence[Any], dtype: DType | None = None) -> Tensor:
    types = _item_types(items)
    if any(issubclass(kind, tensor.Tensor | SymbolicNumber) for kind in types):
        parts = promoted(items)
        stacked = basic.concat([basic.reshape(x, (1, *x.shape)) for x in parts], 0)
        return basic.cast(stacked, dtype or stacked.dtype)
    if dtype is None and not any(issubclass(kind, np.ndarray | np.generic) for kind in types):
        dtype = state.default_float if float in types or types <= {list, tuple} else None
    for kind in types:
        if not issubclass(kind, int | float | Iterable | np.number | np.bool_) or kind is str:
            raise TypeError(f"a list for a tensor holds nothing but numbers, not {kind.__name__}")
    array = np.array(items, dtype and dtype.to_numpy())
    if array.dtype.kind == "O" and types <= {int, list, tuple}:
        raise OverflowError("an integer in this list does not fit in 64 bits")
    x = from_dlpack(array)
    return basic.cast(x, dtype or x.dtype)


def as_tensor(value: TensorLike) -> Tensor:
    """A tensor is returned as it is, not as a new handle."""
    if isinstance(value, tensor.Tensor):
        return value
    if isinstance(value, np.ndarray):
        return _captured_array(value) if state.depth else from_dlpack(value)
    if isinstance(value, np.generic):
        return scalar(value.item(), as_dtype(value.dtype))
    if kind := _weak_kind(value):
        return scalar(value, _default_type(kind))
    if isinstance(value, list | tuple | range):
        return from_sequence(value)
    if is_array(value):
        return from_dlpack(value)
    raise TypeError(f"expected a tensor, an array or a number, but got {_describe(value)}")


def unshared(value: TensorLike) -> TensorLike:
    """The same value, which no later write to its owner's array can reach."""
    if not is_array(value) or isinstance(value, tensor.Tensor | np.generic):
        return value
    x = as_tensor(value)
    return basic.cast(as_tensor(x.to_numpy().copy()), x.dtype) if x.device is HOST else x


def as_float(value: TensorLike) -> Tensor:
    x = as_tensor(value)
    return x if x._type.dtype.kind == "f" else basic.cast(x, state.default_float)


def as_type(value: TensorLike, dtype: DType) -> Tensor:
    """Numbers go straight to `dtype`, with no rounding to a default on the way."""
    if _weak_kind(value):
        return scalar(value, dtype)
    if isinstance(value, list | tuple | range):
        return from_sequence(value, dtype)
    return basic.cast(as_tensor(value), dtype)


def _weak_kind(value: object) -> str | None:
    kind = _WEAK_KINDS.get(type(value))
    if kind is None and isinstance(value, int | float) and not isinstance(value, np.generic):
        return "f" if isinstance(value, float) else "i"
    return kind


def promoted(values: Sequence[TensorLike], to_float: bool = False) -> list[Tensor]:
    """The values as tensors of one dtype. A Python number widens only the kind of that type."""
    dtype, weakest = None, ""
    items: list[Any] = []
    for value in values:
        if not isinstance(value, tensor.Tensor) and (kind := _weak_kind(value)):
            weakest += kind
        else:
            value = as_tensor(value)
            own = value._type.dtype
            dtype = own if dtype is None or dtype is own else promote(dtype, own)
        items.append(value)
    if dtype is None or dtype.kind != "f":
        if to_float or "f" in weakest:
            dtype = state.default_float
        elif dtype is None or dtype.kind == "b":
            dtype = _default_type("i" if "i" in weakest else "b")
    for position, item in enumerate(items):
        if not isinstance(item, tensor.Tensor):
            items[position] = scalar(item, dtype)
        elif item._type.dtype is not dtype:
            items[position] = basic.cast(item, dtype)
    return items


def to_numpy(x: Tensor, purpose: str) -> NDArray[Any]:
    buffer = x._data if x._trace is None else buffer_of(x, purpose)
    if x._type.dtype is DType.bfloat16:
        with staging_into(None):
            buffer = basic.cast(from_buffer(buffer.to("cpu")), DType.float32)._data
    array: NDArray[Any] = buffer.to_numpy()
    return array
