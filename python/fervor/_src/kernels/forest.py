"""An ensemble of decision trees, applied to rows of integer keys.

A row of `nodes` is a column of the keys, a threshold, where to go if the key is not above it, and
where otherwise. A place is four times the number of a row. Leaves come first: each leads to itself,
and has in the place of a threshold the first of the scores that its row of `leaves` applies to.
`roots` has `TOGETHER` places in each row. The kernel trusts these tables.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from fervor._src import basic, library
from fervor._src.backend.canonical import FORMS, Form, NewSymbol, Sizes
from fervor._src.core import Primitive, bind
from fervor._src.shapes import TensorType
from fervor._src.sizes import Dim
from fervor._src.transforms.batching import BATCH_RULES, Batched

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor

TOGETHER = 8


def _type(keys: TensorType, *tables: TensorType, function: str) -> TensorType:
    return TensorType(tables[-1].dtype, (keys.shape[0], *tables[-1].shape))


def _expand(*operands: Tensor, function: str) -> Tensor:
    """The operands are `keys, nodes, roots, leaves, first`."""
    result = _type(*(x.type for x in operands), function=function)
    reads: Any = ["pointer"] * len(operands)
    return library.call(
        "forest::Forest", operands, [result], reads=reads, parameters={"name": function}
    )[0]


def _batched(size: Dim, batched: Batched, keys: Tensor, *tables: Tensor, function: str) -> Tensor:
    _, rows, columns = keys.shape
    scores = bind(forest, basic.reshape(keys, (size * rows, columns)), *tables, function=function)
    return basic.reshape(scores, (size, rows, scores.shape[1]))


def _form(new: NewSymbol, result: Sizes, *shapes: Sizes, **params: Any) -> Form:
    return [tuple(map(new, shape)) for shape in shapes], params


forest = Primitive("forest", _type, _expand)
BATCH_RULES[forest] = _batched
FORMS[forest] = _form
