"""Runs ONNX models. `import fervor.onnx as ort` stands in for ONNX Runtime."""

from fervor._src.onnx.function import ImportedModel, load
from fervor._src.onnx.session import (
    ExecutionMode,
    GraphOptimizationLevel,
    InferenceSession,
    SessionOptions,
    get_available_providers,
)
from fervor._src.onnx.structure import Port as NodeArg

__all__ = [
    "ExecutionMode",
    "GraphOptimizationLevel",
    "ImportedModel",
    "InferenceSession",
    "NodeArg",
    "SessionOptions",
    "get_available_providers",
    "load",
]
