"""Reads a model, and makes it ready to trace."""

from __future__ import annotations

from typing import Any

from fervor._src.onnx.interpreter import check_operators
from fervor._src.onnx.reading import read
from fervor._src.onnx.structure import Network


def load_network(content: Any, path: str | None) -> Network:
    """`content` is bytes, a `ModelProto`, or the descriptor of an open file."""
    network = read(content, path)
    check_operators(network)
    return network
