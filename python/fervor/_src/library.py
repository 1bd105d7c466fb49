"""Calls of the kernels in `kernels/tensor_kernels`, for use in the `expand` of a primitive."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Literal

from fervor._src import primitives as p
from fervor._src.core import bind_all
from fervor._src.dtypes import DType
from fervor._src.shapes import TensorType

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor

Access = Literal["pointer", "load", "repeated"]


def call(
    name: str,
    operands: Sequence[Tensor],
    results: Sequence[TensorType],
    *,
    reads: Sequence[Access],
    epilogue: bool = False,
    parameters: Mapping[str, bool | int | float | str | DType] | None = None,
) -> list[Tensor]:
    """Runs `execute` of the struct that `name`, as in "sort::Sort", gives with its module.

    `reads` says how it reaches each operand: through a pointer, by a few loads for each element,
    or by loads in a loop. With `epilogue` it stores each element of its one result exactly once,
    and never fails.
    """
    params = {
        "name": name,
        "reads": tuple(reads),
        "epilogue": epilogue,
        "parameters": tuple((key, repr(value), value) for key, value in (parameters or {}).items()),
        "results": tuple(results),
    }
    return bind_all(p.library, operands, params)
