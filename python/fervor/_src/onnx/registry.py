"""The table of operators, and what an operator is told about its node."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from fervor._src.onnx.coded import Coded, Coding
from fervor._src.onnx.structure import Node
from fervor._src.tree import tree_map

if TYPE_CHECKING:
    from fervor._src.onnx.interpreter import Frame, Interpreter

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")
_REQUIRED: Any = object()
EVERY = 2**31
"""As a number of inputs."""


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

    def choice(self, name: str, meanings: Mapping[Any, T], default: Any = _REQUIRED) -> T:
        """What an attribute means. A value that has no meaning here is an error."""
        if (value := self.get(name, default)) not in meanings:
            known = ", ".join(map(repr, meanings))
            raise NotImplementedError(f"{name}={value!r} is not supported; there are {known}")
        return meanings[value]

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


def _on_codes(function: Callable[..., Any], moves: int) -> Callable[..., Any]:
    def run(call: Call, *inputs: Any) -> Any:
        if not (coded := [x for x in inputs if isinstance(x, Coded)]):
            return function(call, *inputs)
        if len(coded) != len(inputs[:moves]) or any(isinstance(x, Coded) for x in inputs[moves:]):
            raise NotImplementedError(f"it is not supported on tensors of {coded[0].element}")
        coding = Coding.common([x.coding for x in coded])
        results = function(call, *[x.codes for x in coded], *inputs[moves:])
        return tree_map(lambda codes: Coded(codes, coding), results)

    return run


def operator(
    *names: str,
    since: int = 1,
    sizes: Collection[int] = (),
    fixed: Collection[int] = (),
    raw: bool = False,
    folds: bool = True,
    moves: int = 0,
    coded: bool = False,
) -> Callable[[F], F]:
    """Registers `function(call, *inputs)`, which gives a value or a tuple of them.

    It serves opsets from `since` until another takes over. Inputs come as tensors, lists or None,
    but for these. Those at the positions `sizes` come as flat lists of sizes, which may be
    symbolic or negative. Those at `fixed` come as NumPy arrays, and other values would need
    another compilation. With `raw`, the rest come as they are.

    If all inputs are constants the node runs once, at load, unless `folds` is false.

    An input may be `Coded` only if `coded` is set, or if it is among the first `moves`, whose
    elements the operator only moves about.
    """

    def register(function: F) -> F:
        guarded = function if coded else _on_codes(function, moves)
        for name in names:
            versions = OPERATORS.setdefault(name, [])
            versions.append(Operator(guarded, since, sizes, fixed, raw, folds))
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
