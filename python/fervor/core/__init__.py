"""Tensors, tracing and sharding, where Nabla keeps them."""

from fervor._src.tensor import Tensor
from fervor._src.transforms.tracing import trace
from fervor.core import sharding

__all__ = ["Tensor", "sharding", "trace"]
