"""Collectives over the parts that ranks hold, and with them the change of a tensor's layout.

Every rank runs the same plan. What differs between ranks is in tensors that the plan captures.
"""

from __future__ import annotations

import ctypes
import functools
from collections.abc import Sequence
from math import prod
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from fervor._src import basic, library
from fervor._src.backend.canonical import FORMS, Form, NewSymbol, Sizes
from fervor._src.convert import from_host_array
from fervor._src.core import Primitive, bind_all
from fervor._src.devices import HOST
from fervor._src.dtypes import DType, working_type
from fervor._src.shapes import TensorType, replaced
from fervor._src.sharding.mesh import DeviceMesh, Layout, Names
from fervor._src.sharding.world import group, signature, world
from fervor._src.sizes import Dim

if TYPE_CHECKING:
    from fervor._src.tensor import Tensor

MAX_COUNT = 2**30
"""MPI counts in 32 bits, so more than this goes in several messages."""

_SUMMED = {
    DType.float32: "FLOAT",
    DType.float64: "DOUBLE",
    DType.int32: "INT32_T",
    DType.int64: "INT64_T",
    DType.uint32: "UINT32_T",
    DType.uint64: "UINT64_T",
}
# The kernel also uses it as scratch, for the handshake and for an MPI_Status.
_TURN = TensorType(DType.int64, (8,))


class Route(NamedTuple):
    """Addresses of MPI's functions, its handles, and this rank's part in one collective."""

    allreduce: int
    bcast: int
    sendrecv: int
    world: int
    group: int
    byte: int
    int64: int
    element: int
    max: int
    sum: int
    limit: int
    signature: int
    size: int
    rank: int
    source: int
    destination: int


def _types(x: TensorType, *_: TensorType, kind: str, count: Dim) -> list[TensorType]:
    return [TensorType(x.dtype, (count,)), _TURN]


def _expand(x: Tensor, *others: Tensor, kind: str, count: Dim) -> list[Tensor]:
    return library.call(
        "exchange::Exchange",
        [x, *others],
        _types(x.type, kind=kind, count=count),
        reads=["pointer"] * 3,
        parameters={"kind": kind, "width": x.dtype.size_in_bytes},
    )


def _form(new: NewSymbol, result: Sizes, x: Sizes, *others: Sizes, kind: str, count: int) -> Form:
    return [(new(x[0]),), *others], {"kind": kind, "count": new(count)}


_exchange = Primitive("exchange", _types, _expand)
FORMS[_exchange] = _form


@functools.cache
def _functions() -> list[int]:
    mpi = ctypes.CDLL(world.mpi.__file__)
    functions = mpi.MPI_Allreduce, mpi.MPI_Bcast, mpi.MPI_Sendrecv
    return [ctypes.cast(function, ctypes.c_void_p).value or 0 for function in functions]


def _integers(values: Any) -> Tensor:
    return from_host_array(np.array(values, np.int64))


class Ranks(NamedTuple):
    """Those that lie along some axes of a grid of all ranks."""

    grid: tuple[int, ...]
    axes: tuple[int, ...]

    @staticmethod
    def all() -> Ranks:
        return Ranks((world.size,), (0,))

    @staticmethod
    def along(mesh: DeviceMesh, names: Sequence[str]) -> Ranks:
        grid = tuple(mesh.ranks([name]) for name in mesh.axis_names)
        return Ranks(grid, tuple(map(mesh.axis_names.index, names)))

    @property
    def size(self) -> int:
        return prod(self.grid[axis] for axis in self.axes)


class Channel:
    """Issues collectives, which run in the order in which they were issued."""

    def __init__(self, turn: Tensor | None = None) -> None:
        self.turn = turn

    def _run(self, kind: str, x: Tensor, ranks: Ranks, peers: Sequence[int] = ()) -> Tensor:
        """`peers` has the rank that each one receives from, or -1."""
        if x.device is not HOST:
            raise NotImplementedError(f"ranks exchange tensors on the CPU only, not on {x.device}")
        mpi, members = world.mpi, group(*ranks)
        own = members.Get_rank()
        route = Route._make(
            [
                *_functions(),
                world.communicator.handle,
                members.handle,
                mpi.BYTE.handle,
                mpi.INT64_T.handle,
                getattr(mpi, _SUMMED.get(x.dtype, "BYTE")).handle,
                mpi.MAX.handle,
                mpi.SUM.handle,
                MAX_COUNT,
                signature(kind, x.type, ranks, peers),
                ranks.size,
                own,
                peers[own] if peers and peers[own] >= 0 else mpi.PROC_NULL,
                peers.index(own) if own in peers else mpi.PROC_NULL,
            ]
        )
        shape = (ranks.size, *x.shape) if kind == "gather" else x.shape
        turn = _integers([0] * 8) if self.turn is None else self.turn
        operands = [basic.reshape(x, (x.numel(),)), _integers(route), turn]
        y, self.turn = bind_all(_exchange, operands, {"kind": kind, "count": prod(shape)})
        return basic.reshape(y, shape)

    def stack(self, x: Tensor, ranks: Ranks) -> Tensor:
        return self._run("gather", x, ranks)

    def broadcast(self, x: Tensor, ranks: Ranks, root: int) -> Tensor:
        return self._run("broadcast", x, ranks, [root] * ranks.size)

    def permute(self, x: Tensor, ranks: Ranks, sources: Sequence[int]) -> Tensor:
        return self._run("permute", x, ranks, sources)

    def reduce(self, function: str, x: Tensor, ranks: Ranks) -> Tensor:
        if ranks.size == 1:
            return x
        wide = working_type(x.dtype) if x.dtype.is_float() else x.dtype
        if function == "add" and wide in _SUMMED:
            return basic.cast(self._run("sum", basic.cast(x, wide), ranks), x.dtype)
        # MPI's maximum loses NaN, and its sums of small integers may saturate.
        return basic.reduce(function, self.stack(x, ranks), [0])

    def move(self, x: Tensor, shape: Sizes, old: Layout | None, new: Layout | None) -> Tensor:
        """From this rank's part of a tensor in one layout to its part in another."""
        if old == new or world.size == 1:
            return x
        if old is not None and new is not None and old.mesh != new.mesh:
            return self.move(self.move(x, shape, old, None), shape, None, new)
        mesh = (old or new).mesh  # type: ignore[union-attr]
        whole: list[Names] = [()] * len(shape)
        now, goal = (list(each.held(shape) if each else whole) for each in (old, new))
        for axis in range(len(shape)):
            while now[axis] != goal[axis][: len(now[axis])]:
                name, now[axis] = now[axis][-1], now[axis][:-1]
                ranks = Ranks.along(mesh, [name])
                if ranks.size == 1:
                    continue
                takers = [i for i, n in enumerate(now) if goal[i][: len(n) + 1] == (*n, name)]
                if takers and (taker := takers[0]) != axis:
                    parts = self._run("scatter", _split(x, taker, mesh, now[taker], ranks), ranks)
                    now[taker] += (name,)
                else:
                    parts = self.stack(x, ranks)
                x = _join(parts, axis, mesh, now[axis])
        for axis in range(len(shape)):
            for name in goal[axis][len(now[axis]) :]:
                if (ranks := Ranks.along(mesh, [name])).size > 1:
                    own = np.unravel_index(world.rank, ranks.grid)[ranks.axes[0]]
                    x = basic.gather(_split(x, axis, mesh, now[axis], ranks), _integers(own), 0)
                now[axis] += (name,)
        return x


def _rows(shape: Sizes, axis: int, mesh: DeviceMesh, major: Names) -> tuple[int, int]:
    """The sizes before and after the place where the next mesh axis cuts a rank's part."""
    blocks = mesh.count(major) // mesh.ranks(major)
    return prod(shape[:axis]) * blocks, prod(shape[axis:]) // blocks


def _split(x: Tensor, axis: int, mesh: DeviceMesh, major: Names, ranks: Ranks) -> Tensor:
    """A stack of each rank's share of an axis."""
    before, after = _rows(x.shape, axis, mesh, major)
    parts = basic.move_axis(basic.reshape(x, (before, ranks.size, after // ranks.size)), 1, 0)
    return basic.reshape(parts, (ranks.size, *replaced(x.shape, axis, x.shape[axis] // ranks.size)))


def _join(parts: Tensor, axis: int, mesh: DeviceMesh, major: Names) -> Tensor:
    count, shape = parts.shape[0], parts.shape[1:]
    rows = basic.reshape(parts, (count, *_rows(shape, axis, mesh, major)))
    return basic.reshape(basic.move_axis(rows, 0, 1), replaced(shape, axis, shape[axis] * count))
