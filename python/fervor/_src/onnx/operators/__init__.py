"""The operators, by family. Importing this fills in the registry."""

from fervor._src.onnx.operators import (
    activations,
    arithmetic,
    casts,
    control,
    generators,
    indexing,
    layout,
    norms,
    products,
    reductions,
    shapes,
    windows,
)

__all__ = [
    "activations",
    "arithmetic",
    "casts",
    "control",
    "generators",
    "indexing",
    "layout",
    "norms",
    "products",
    "reductions",
    "shapes",
    "windows",
]
