"""The places of the least or the greatest elements of each row, in order."""

from __future__ import annotations

from math import prod
from typing import TYPE_CHECKING, Any

from fervor._src import basic, library
from fervor._src import primitives as p
from fervor._src.backend.canonical import FORMS, Form, NewSymbol, Sizes
from fervor._src.basic import apply
from fervor._src.core import Primitive, bind
from fervor._src.dtypes import DType
from fervor._src.shapes import TensorType
from fervor._src.sizes import Dim, product
from fervor._src.transforms.batching import BATCH_RULES

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor


def _keys(x: Tensor) -> Tensor:
    """Unsigned integers in the order of the elements. The zeros are equal, and NaN is greatest."""
    unsigned = DType.uint64 if x.dtype.size_in_bytes == 8 else DType.uint32
    sign = 1 << (8 * unsigned.size_in_bytes - 1)
    if not x.dtype.is_float():
        return basic.cast(x, unsigned) ^ (sign if x.dtype.kind == "i" else 0)
    x = basic.widened(x)
    bits = bind(p.bitcast, x, dtype=unsigned)
    keys = apply("select", x < 0, ~bits, bits | sign)
    return apply("select", apply("is_nan", x), basic.constant(2 * sign - 1, unsigned), keys)


def _ranking(x: Tensor, *, count: Dim, descending: bool) -> Tensor:
    rows = product(x.shape[:-1])
    keys = basic.reshape(~_keys(x) if descending else _keys(x), (rows, x.shape[-1]))
    result = TensorType(DType.int64, (rows, count))
    (places,) = library.call("sorting::Ranking", [keys], [result], reads=("pointer",))
    return basic.reshape(places, (*x.shape[:-1], count))


def _form(new: NewSymbol, result: Sizes, x: Sizes, *, count: int, **params: Any) -> Form:
    return [(new(prod(x[:-1])), new(x[-1]))], {**params, "count": new(count)}


ranking = Primitive(
    "ranking",
    lambda x, count, descending: TensorType(DType.int64, (*x.shape[:-1], count)),
    _ranking,
)
BATCH_RULES[ranking] = lambda size, batched, x, **params: bind(ranking, x, **params)
FORMS[ranking] = _form
