"""Your own operations and Mojo kernels. docs/custom-kernels.md is the guide."""

from typing import Any

import fervor
from fervor._src.custom.kernels import call_custom_kernel
from fervor._src.custom.operation import (
    BinaryOperation,
    CreationOperation,
    Operation,
    ReduceOperation,
    UnaryOperation,
)
from fervor.ops import communication

__all__ = [
    "BinaryOperation",
    "CreationOperation",
    "Operation",
    "ReduceOperation",
    "UnaryOperation",
    "call_custom_kernel",
    "communication",
]


def __getattr__(name: str) -> Any:
    """`ops.relu` is `fervor.relu`, and so on for every function of tensors."""
    value = getattr(fervor, name, None) if name in getattr(fervor, "__all__", ()) else None
    if not callable(value):
        raise AttributeError(f"module 'fervor.ops' has no attribute {name!r}")
    return value
