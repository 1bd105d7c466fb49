"""Recovers attention from a product, a softmax and another product.

It looks at the primitives that have been traced, not at the nodes, so it does not matter how an
exporter spelt the scale and the mask.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from fervor._src import basic, composites
from fervor._src import primitives as p
from fervor._src.core import alias, make_tensor
from fervor._src.ops.attention import scaled_dot_product_attention
from fervor._src.shapes import same_shape
from fervor._src.sizes import same
from fervor._src.staging import Node, StagingTrace, Variable
from fervor._src.tensor import Tensor

if TYPE_CHECKING:
    from fervor._src.onnx.interpreter import Interpreter

_MOST_STEPS = 8
"""Of scaling and masking, between the first product and the softmax."""
_ABSORBING = -1e30
"""Adding a score to a number below this leaves it as it is."""


class Producers:
    """The node of a trace that made each variable."""

    def __init__(self, trace: StagingTrace) -> None:
        self.trace, self._count = trace, 0
        self._nodes: dict[Variable, Node] = {}

    def of(self, variable: Variable) -> Node | None:
        for node in self.trace.nodes[self._count :]:
            self._nodes.update(dict.fromkeys(node.results, node))
        self._count = len(self.trace.nodes)
        return self._nodes.get(variable)

    def tensor(self, variable: Variable) -> Tensor:
        return make_tensor(variable.type, self.trace, variable)

    def number(self, variable: Variable) -> float | None:
        """The value throughout a constant tensor."""
        node = self.of(variable)
        while node is not None and node.primitive in (p.reshape, p.broadcast):
            node = self.of(node.operands[0])
        return node.params["value"] if node and node.primitive is p.constant else None


class _Scores(NamedTuple):
    """`lhs @ rhs * scale + mask`."""

    lhs: Tensor
    rhs: Tensor
    scale: Tensor | float
    mask: Tensor | None


def _scores(made: Producers, variable: Variable, steps: int = 0) -> _Scores | None:
    node = made.of(variable)
    if node is None or steps > _MOST_STEPS:
        return None
    if node.primitive is p.matmul:
        return _Scores(made.tensor(node.operands[0]), made.tensor(node.operands[1]), 1.0, None)
    name = node.primitive.name
    if name not in ("add", "mul", "div", "select"):
        return None
    for position in {"div": [0], "select": [1, 2]}.get(name, [0, 1]):
        source = node.operands[position]
        if not same_shape(source.type.shape, variable.type.shape):
            continue
        if (found := _scores(made, source, steps + 1)) is None:
            continue
        other = node.operands[(3 if name == "select" else 1) - position]
        number, x = made.number(other), made.tensor(other)
        if name in ("mul", "div") and same(x.numel(), 1) and found.mask is None and number != 0:
            factor = basic.reshape(x, ()) if number is None else number
            return found._replace(scale=found.scale * (factor if name == "mul" else 1 / factor))
        if name == "select" and number is not None and number <= _ABSORBING:
            terms = [x, x]
            terms[position - 1] = basic.constant(0, x.dtype)
            x = basic.apply("select", made.tensor(node.operands[0]), *terms)
        elif name != "add":
            return None
        return found._replace(mask=x if found.mask is None else found.mask + x)
    return None


def _softmax_of(made: Producers, weights: Variable) -> Variable | None:
    node = made.of(weights)
    # PyTorch turns the NaNs of a row that is all masked into zeros, as our kernel does.
    if node and node.primitive.name == "select" and made.number(node.operands[1]) == 0:
        test, kept = made.of(node.operands[0]), node.operands[2]
        if test and test.primitive.name == "is_nan" and test.operands[0] is kept:
            node = made.of(kept)
    is_softmax = node is not None and node.primitive is composites.softmax
    if node is None or not is_softmax or node.params["axis"] != weights.type.rank - 1:
        return None
    return node.operands[0]


def recovered_attention(interpreter: Interpreter, weights: Tensor, values: Tensor) -> Tensor | None:
    """`weights @ values` as one kernel that holds no scores, if it is attention."""
    made = interpreter.producers
    if made is None or weights._trace is not made.trace or weights.ndim < 3:
        return None
    logits = _softmax_of(made, weights._data)
    found = None if logits is None else _scores(made, logits)
    if found is None or not all(
        x.ndim == weights.ndim and x.shape[:-2] == weights.shape[:-2]
        for x in (found.lhs, found.rhs, values)
    ):
        return None
    keys = basic.transpose_matrices(found.rhs)
    return scaled_dot_product_attention(
        found.lhs, keys, alias(values), found.mask, scale=found.scale
    )
