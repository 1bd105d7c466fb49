"""The mesh axes inside `shard_map`, and the collectives that name one.

The body is batched once for each axis, over blocks that are sharded along it. A collective is then
an ordinary operation on the batch. It takes the axis's index as an operand: the batching that this
index belongs to is the one to carry it out, and any other passes it on.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from fervor._src import basic
from fervor._src.core import Params, Primitive, Trace, alias, bind, known_value
from fervor._src.dtypes import DType
from fervor._src.shapes import TensorType
from fervor._src.sharding.mesh import DeviceMesh
from fervor._src.sharding.primitives import inverse_sources, permute, place
from fervor._src.sizes import Dim
from fervor._src.staging import StagingTrace
from fervor._src.state import state
from fervor._src.transforms.batching import BATCH_RULES, Batched, BatchTrace, as_batch
from fervor._src.transforms.forward import JVP_RULES, Tangents
from fervor._src.transforms.reverse import TRANSPOSE_RULES

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor

# After these, every block has the same value.
AGREEING = "sum", "stack"


def _type(x: TensorType, index: TensorType, *, kind: str, **params: Any) -> TensorType:
    size = params["mesh"].get_axis_size(params["name"])
    return replace(x, shape=(*x.shape, size)) if kind == "stack" else x


collective = Primitive("collective", _type)
"""Its kinds are "sum"; "stack", along a new last axis; "swap", of the last axis with the mesh's;
"permute"; and "vary", which changes nothing but has "sum" as its transpose."""


class MeshAxis(BatchTrace):
    def __init__(self, mesh: DeviceMesh, axis_name: str) -> None:
        super().__init__("shard_map", mesh.get_axis_size(axis_name))
        self.mesh, self.axis_name = mesh, axis_name
        positions = basic.cast(basic.iota(self.size), DType.int32)
        self.index = self.examples(place(positions, mesh, [(axis_name,)]))

    def run(self, kind: str, x: Tensor, sources: tuple[int, ...] = ()) -> Tensor:
        params = {"kind": kind, "mesh": self.mesh, "name": self.axis_name, "sources": sources}
        return bind(collective, x, self.index, **params)

    def process(
        self, primitive: Primitive, operands: Sequence[Tensor], params: Params
    ) -> list[Tensor]:
        with self.outside(self.level):
            if primitive is not collective or operands[1]._trace is not self:
                return super().process(primitive, operands, params)
            y = _carry_out(as_batch(*self.split(operands[0]), self.size), **params)
            return [y if params["kind"] in AGREEING else self.examples(y)]

    @staticmethod
    @contextlib.contextmanager
    def outside(level: float) -> Iterator[None]:
        """Hides the axes that a trace of this level lies outside of."""
        axes, state.axes = state.axes, tuple(axis for axis in state.axes if axis.level < level)
        try:
            yield
        finally:
            state.axes = axes

    def varies(self, x: Tensor) -> bool:
        """Whether the blocks may differ. In the body of a loop or a branch, all values may."""
        x = known_value(x)
        while isinstance(x._trace, BatchTrace) and x._trace is not self:
            x = known_value(x._data)
        return x._trace is self or self.is_around(x._trace)

    def is_around(self, trace: Trace | None) -> bool:
        """Whether that is a graph which is being recorded within the body."""
        return isinstance(trace, StagingTrace) and trace.level > self.level

    def spread(
        self, primals: Sequence[Tensor], tangents: Tangents, is_nested: bool
    ) -> tuple[Sequence[Tensor], Tangents]:
        """Marks where a shared value meets one that varies: its cotangents are summed there.

        A rule that differentiates a whole function must not mark it again, so there the value
        itself is made to vary. The operands of a loop or a branch were marked on the way in.
        """
        varying = [self.varies(x) for x in primals]
        if not any(varying) or self.is_around(state.staging):
            return primals, tangents
        marks = [t is not None and not flag for t, flag in zip(tangents, varying, strict=True)]

        def marked(values: Sequence[Any]) -> list[Tensor]:
            pairs = zip(values, marks, strict=True)
            return [self.run("vary", x) if mark else x for x, mark in pairs]

        return marked(primals) if is_nested else primals, marked(tangents)


def _carry_out(
    blocks: Tensor, *, kind: str, mesh: DeviceMesh, name: str, sources: tuple[int, ...]
) -> Tensor:
    last = blocks.ndim - 1
    if kind == "sum":
        return basic.reduce("add", blocks, [0])
    if kind == "stack":
        return place(basic.move_axis(blocks, 0, last), mesh, [*[None] * last, ()])
    if kind == "swap":
        return place(basic.transpose(blocks, [last, *range(1, last), 0]), mesh, [(name,)])
    if kind == "permute":
        return bind(permute, place(blocks, mesh, [(name,)]), axis=0, sources=sources)
    return alias(blocks)


def _batch(size: Dim, batched: Batched, x: Tensor, index: Tensor, **params: Any) -> Tensor:
    if not batched[1]:
        return bind(collective, x, index, **params)
    y = _carry_out(as_batch(x, batched[0], size), **params)
    return as_batch(y, params["kind"] not in AGREEING, size)


def _jvp(tangents: Tangents, y: Tensor, x: Tensor, index: Tensor, **params: Any) -> Tensor:
    assert tangents[0] is not None
    if params["kind"] == "vary":
        return tangents[0]  # `spread` has marked it.
    tangent = bind(collective, tangents[0], index, **params)
    axes = [axis for axis in state.axes if axis.axis_name == params["name"]]
    if params["kind"] in AGREEING and axes and axes[-1].varies(y):
        return bind(collective, tangent, index, **{**params, "kind": "vary"})
    return tangent


def own_part(x: Tensor, index: Tensor) -> Tensor:
    """Each block's own place along the last axis."""
    return basic.gather(x, basic.cast(index, DType.int64), x.ndim - 1)


def _transpose(g: Tensor, x: Any, index: Tensor, *, kind: str, **params: Any) -> Tangents:
    if kind == "stack":
        return [own_part(g, index), None]
    params["kind"] = {"sum": "vary", "vary": "sum"}.get(kind, kind)
    params["sources"] = inverse_sources(params["sources"])
    return [bind(collective, g, index, **params), None]


BATCH_RULES[collective], JVP_RULES[collective] = _batch, _jvp
TRANSPOSE_RULES[collective] = _transpose
