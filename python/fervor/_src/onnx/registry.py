"""The table of operators, and what an operator is told about its node."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from fervor._src.onnx.structure import Node

if TYPE_CHECKING:
    from fervor._src.onnx.interpreter import Frame, Interpreter

F = TypeVar("F", bound=Callable[..., Any])
_REQUIRED: Any = object()


class Call:
    """One run of a node."""

    def __init__(self, node: Node, attributes: dict[str, Any], frame: Frame) -> None:
        self.node, self.attributes, self.frame = node, attributes, frame
        self.version = node.version
        self.interpreter: Interpreter = frame.interpreter

    def get(self, name: str, default: Any = _REQUIRED) -> Any:
        """An attribute."""
        if name not in self.attributes and default is _REQUIRED:
            raise ValueError(f"the attribute {name!r} is missing")
        return self.attributes.get(name, default)

    def wants(self, output: int) -> bool:
        return output < len(self.node.outputs) and self.node.outputs[output] != ""


class Operator(NamedTuple):
    function: Callable[..., Any]
    since: int
    sizes: Collection[int]
    fixed: Collection[int]
    raw: bool
    folds: bool


OPERATORS: dict[str, list[Operator]] = {}
SHAPE_RULES: dict[str, Callable[..., Any]] = {}
"""`rule(call, *inputs)` serves when every input is `Sizes` or None. It may give None to decline."""


def operator(
    *names: str,
    since: int = 1,
    sizes: Collection[int] = (),
    fixed: Collection[int] = (),
    raw: bool = False,
    folds: bool = True,
) -> Callable[[F], F]:
    """Registers `function(call, *inputs)`, which gives a value or a tuple of them.

    It serves opsets from `since` until another takes over. Inputs come as tensors, lists or None,
    but for these. Those at the positions `sizes` come as flat lists of sizes, which may be
    symbolic or negative. Those at `fixed` come as NumPy arrays, and other values would need
    another compilation. With `raw`, the rest come as they are.

    If all inputs are constants the node runs once, at load, unless `folds` is false.
    """

    def register(function: F) -> F:
        for name in names:
            versions = OPERATORS.setdefault(name, [])
            versions.append(Operator(function, since, sizes, fixed, raw, folds))
            versions.sort(key=lambda each: -each.since)
        return function

    return register


def shape_rule(*names: str) -> Callable[[F], F]:
    def register(function: F) -> F:
        SHAPE_RULES.update(dict.fromkeys(names, function))
        return function

    return register


def operator_for(node: Node) -> Operator | None:
    return next((each for each in OPERATORS.get(node.op, ()) if each.since <= node.version), None)
