"""The primitives and their type rules. Most are the rmo operations of the same names.

Operands already share a dtype. Elementwise primitives and matmul broadcast.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from fervor._src.core import Primitive
from fervor._src.devices import Device
from fervor._src.dtypes import DType
from fervor._src.shapes import TensorType, broadcast_shapes, is_stretched, replaced
from fervor._src.sizes import Dim, Shape, product

if TYPE_CHECKING:
    from fervor._src.staging import Graph
    from fervor._src.tensor import Tensor

_DOMAINS = {"any": "buif", "numbers": "uif", "floats": "f", "integers": "ui", "bits": "bui"}


class Elementwise(Primitive):
    """A function of Functions.def, or a composite of them."""

    def __init__(
        self,
        name: str,
        domain: str,
        result: DType | None = None,
        expand: Callable[..., Tensor] | None = None,
    ) -> None:
        def infer(*operands: TensorType) -> TensorType:
            dtype = operands[-1].dtype
            if dtype.kind not in _DOMAINS[domain]:
                raise TypeError(f"{name} is not defined for tensors of {dtype}")
            return TensorType(result or dtype, broadcast_shapes([x.shape for x in operands], name))

        super().__init__(name, infer, expand)


FUNCTIONS = {
    name: Elementwise(name, domain, result)
    for domain, result, names in [
        ("floats", None, "floor ceil round trunc sqrt rsqrt exp exp2 expm1 log log2 log10 log1p"),
        ("floats", None, "sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh"),
        ("floats", None, "erf erfc sigmoid"),
        ("floats", DType.bool, "is_nan is_inf"),
        ("numbers", None, "neg abs sign sub div floor_div mod pow"),
        ("any", None, "add mul max min select"),
        ("any", DType.bool, "equal not_equal less less_equal"),
        ("bits", None, "bit_not bit_and bit_or bit_xor"),
        ("integers", None, "shift_left shift_right"),
    ]
    for name in names.split()
}


def _defines(infer: Callable[..., TensorType | list[TensorType]]) -> Primitive:
    return Primitive(infer.__name__, infer)


@_defines
def constant(*, value: float, dtype: DType) -> TensorType:
    return TensorType(dtype, ())


@_defines
def size(*, value: Dim) -> TensorType:
    return TensorType(DType.int64, ())


@_defines
def iota(*, count: Dim) -> TensorType:
    return TensorType(DType.int64, (count,))


@_defines
def stop_gradient(x: TensorType) -> TensorType:
    return x


@_defines
def transfer(x: TensorType, *, device: Device) -> TensorType:
    return TensorType(x.dtype, x.shape, device)


@_defines
def cast(x: TensorType, *, dtype: DType) -> TensorType:
    return TensorType(dtype, x.shape)


@_defines
def bitcast(x: TensorType, *, dtype: DType) -> TensorType:
    if x.dtype.size_in_bytes != dtype.size_in_bytes or dtype.size_in_bytes < 4:
        raise TypeError(f"bitcast: {x.dtype} and {dtype} must both have 32 bits, or both 64")
    return TensorType(dtype, x.shape)


@_defines
def broadcast(x: TensorType, *, shape: Shape) -> TensorType:
    pairs = zip(reversed(x.shape), reversed(shape), strict=False)
    if x.rank > len(shape) or any(is_stretched(a, b) and a != 1 for a, b in pairs):
        raise ValueError(f"cannot broadcast the shape {x.shape} to {shape}")
    return TensorType(x.dtype, shape)


@_defines
def reshape(x: TensorType, *, shape: Shape) -> TensorType:
    if product(x.shape) != product(shape):
        raise ValueError(f"cannot reshape a tensor of shape {x.shape} to {shape}")
    return TensorType(x.dtype, shape)


@_defines
def transpose(x: TensorType, *, order: tuple[int, ...]) -> TensorType:
    return TensorType(x.dtype, tuple(x.shape[axis] for axis in order))


@_defines
def slice(x: TensorType, *, starts: Shape, steps: tuple[int, ...], shape: Shape) -> TensorType:
    return TensorType(x.dtype, shape)


@_defines
def update(
    target: TensorType, values: TensorType, *, starts: Shape, steps: tuple[int, ...]
) -> TensorType:
    return target


@_defines
def concat(*parts: TensorType, axis: int) -> TensorType:
    first = parts[0].shape
    total: Dim = 0
    for part in parts:
        if part.rank != len(first) or replaced(part.shape, axis) != replaced(first, axis):
            raise ValueError(
                f"cannot join the shapes {first} and {part.shape}: they may differ only in axis "
                f"{axis}"
            )
        total += part.shape[axis]
    return TensorType(parts[0].dtype, replaced(first, axis, total))


@_defines
def reduce(x: TensorType, *, function: str, axes: tuple[int, ...]) -> TensorType:
    if function in ("max", "min") and any(x.shape[axis] == 0 for axis in axes):
        raise ValueError(f"an empty axis has no {function}imum, and the shape is {x.shape}")
    return TensorType(x.dtype, tuple(n for axis, n in enumerate(x.shape) if axis not in axes))


@_defines
def cumulate(x: TensorType, *, function: str, axis: int) -> TensorType:
    return x


@_defines
def matmul(lhs: TensorType, rhs: TensorType) -> TensorType:
    operation = f"matmul of {lhs.shape} and {rhs.shape}"
    if lhs.shape[-1] != rhs.shape[-2]:
        raise ValueError(f"{operation}: the inner sizes differ")
    batch = broadcast_shapes([lhs.shape[:-2], rhs.shape[:-2]], operation)
    return TensorType(lhs.dtype, (*batch, lhs.shape[-2], rhs.shape[-1]))


@_defines
def index(x: TensorType, *, size: Dim) -> TensorType:
    return TensorType(DType.int64, x.shape)


@_defines
def gather(x: TensorType, indices: TensorType, *, axis: int, batch: int) -> TensorType:
    return TensorType(x.dtype, replaced(x.shape, axis, *indices.shape[batch:]))


@_defines
def scatter(
    target: TensorType,
    indices: TensorType,
    updates: TensorType,
    *,
    axis: int,
    batch: int,
    add: bool,
) -> TensorType:
    return target


@_defines
def custom(*operands: TensorType, results: tuple[TensorType, ...], **_: Any) -> list[TensorType]:
    """A Mojo kernel. The other settings are its `name`, `paths`, `parameters` and `batch`."""
    return list(results)


@_defines
def library(*operands: TensorType, results: tuple[TensorType, ...], **_: Any) -> list[TensorType]:
    """A kernel of our own. It has no rules, so it appears only when a composite is expanded."""
    return list(results)


@_defines
def branch(*operands: TensorType, bodies: tuple[Graph, ...]) -> list[TensorType]:
    """The first operand is an int32 that names the body to run on the others."""
    return [output.type for output in bodies[0].outputs]


@_defines
def scan(
    *operands: TensorType, step: Graph, shared: int, carried: int, length: Dim, reverse: bool
) -> list[TensorType]:
    """Operands that every step sees, then those that are carried, then those that are sliced."""
    slices = [output.type for output in step.outputs[carried:]]
    stacked = [replace(type, shape=(length, *type.shape)) for type in slices]
    return [output.type for output in step.outputs[:carried]] + stacked


@_defines
def repeat(*operands: TensorType, step: Graph, shared: int) -> list[TensorType]:
    """A flag, shared operands and carried ones. The step gives the next flag, and the carried."""
    return [output.type for output in step.outputs[1:]]


@_defines
def call(*operands: TensorType, body: Graph) -> list[TensorType]:
    """A graph that runs as one plan."""
    return [output.type for output in body.outputs]


@_defines
def operation(*operands: TensorType, body: Graph, rules: Any) -> list[TensorType]:
    """A graph whose derivatives and batching are a user's."""
    return [output.type for output in body.outputs]


@_defines
def pullback(
    *tangents: TensorType, results: list[TensorType], transpose: Callable[..., Any]
) -> list[TensorType]:
    """A linear map of which only the transpose is known. It appears only on a tape."""
    return results


transfer.places_results = call.places_results = True
