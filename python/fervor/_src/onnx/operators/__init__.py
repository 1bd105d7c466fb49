"""The operators, by family. Importing this fills in the registry."""

from fervor._src.onnx.operators import arithmetic, control, indexing, layers, shapes

__all__ = ["arithmetic", "control", "indexing", "layers", "shapes"]
