"""A model, in a form of our own that no longer needs its protobuf."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from fervor._src.onnx.values import Value

MAX_DEPTH = 32
"""Of subgraphs, and of calls of functions."""


class Reference(NamedTuple):
    """An attribute that takes its value from the call of the function around it."""

    name: str


@dataclass(eq=False)
class Node:
    op: str
    """With its domain, as in "ai.onnx.ml.Scaler", unless that is the default one."""
    inputs: list[str]
    outputs: list[str]
    attributes: dict[str, Any] = field(default_factory=dict)
    """Numbers, strings, values, graphs, and lists of those."""
    version: int = 0
    """The opset of its domain."""
    name: str = ""

    def __str__(self) -> str:
        return f"node {self.name or next(iter(self.outputs), '')!r} ({self.op})"

    def subgraphs(self) -> Iterator[Graph]:
        return (value for value in self.attributes.values() if isinstance(value, Graph))

    def reads(self) -> list[str]:
        """Its inputs, and what its subgraphs take from around them."""
        captured = [name for graph in self.subgraphs() for name in graph.free_names()]
        return [name for name in self.inputs if name] + captured


@dataclass
class Port:
    """An input or an output, with the fields of ONNX Runtime's `NodeArg`."""

    name: str
    type: str
    """As in "tensor(float)" or "seq(tensor(int64))"."""
    shape: list[int | str | None] | None
    """None if not even the rank is declared."""


@dataclass(eq=False)
class Graph:
    inputs: list[Port]
    outputs: list[Port]
    nodes: list[Node]
    constants: dict[str, Value] = field(default_factory=dict)

    def free_names(self) -> list[str]:
        own = {port.name for port in self.inputs} | self.constants.keys()
        own.update(name for node in self.nodes for name in node.outputs)
        used = [name for node in self.nodes for name in node.reads()]
        return [name for name in used + [port.name for port in self.outputs] if name not in own]

    def walk(self) -> Iterator[Node]:
        for node in self.nodes:
            yield node
            for graph in node.subgraphs():
                yield from graph.walk()


class Function(NamedTuple):
    body: Graph
    defaults: dict[str, Any]


@dataclass(eq=False)
class Network:
    graph: Graph
    functions: dict[str, Function]
    about: dict[str, Any]
    """The fields of ONNX Runtime's `ModelMetadata`."""
    files: list[str]
    """Those of its external data."""
    is_disposable: bool = False
    """Whether it serves only one trace, which may then free its weights."""
    derived: dict[Any, Any] = field(default_factory=dict)
    """What has been computed from its constants, which all of its traces share."""
