"""Meshes, and the ways of saying how a tensor is split over one."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from math import gcd, prod
from typing import Any, Self, TypeAlias

import numpy as np

from fervor._src.sharding.world import world

Names: TypeAlias = tuple[str, ...]


class DeviceMesh:
    """A grid of logical devices with named axes. Each rank holds a box of them."""

    def __init__(
        self,
        name: str,
        shape: Sequence[int],
        axis_names: Sequence[str],
        devices: Sequence[int] | None = None,
        device_refs: Sequence[Any] | None = None,
        bandwidth: float = 1.0,
    ) -> None:
        self.name, self.shape = name, tuple(map(operator.index, shape))
        self.axis_names = as_names(axis_names)
        if len(self.shape) != len(self.axis_names) or min(self.shape, default=0) < 1:
            raise ValueError(
                f"a mesh needs a positive size for each of its axes {self.axis_names}, but its "
                f"shape is {self.shape}"
            )
        if len(set(self.axis_names)) != len(self.axis_names):
            raise ValueError(f"the axes of a mesh need different names, not {self.axis_names}")
        self.size, self.ndim = prod(self.shape), len(self.shape)
        self.devices = list(range(self.size) if devices is None else devices)
        if not len(self.devices) == len(set(self.devices)) == self.size:
            raise ValueError(f"a mesh of shape {self.shape} needs {self.size} different devices")
        if self.size % world.size:
            raise ValueError(
                f"the mesh {name!r} has {self.size} devices, which {world.size} ranks cannot share "
                "equally: its size must be a multiple of the number of ranks"
            )
        self.device_refs, self.bandwidth = device_refs, bandwidth
        self._ranks: dict[str, int] = {}
        """Over how many ranks each axis is spread."""
        left = world.size
        for axis, size in zip(self.axis_names, self.shape, strict=True):
            self._ranks[axis] = gcd(left, size)
            left //= self._ranks[axis]
        world.has_meshes = True

    def get_axis_size(self, axis_name: str) -> int:
        if axis_name not in self.axis_names:
            raise ValueError(f"the mesh has no axis {axis_name!r}, only {self.axis_names}")
        return self.shape[self.axis_names.index(axis_name)]

    def get_coordinate(self, device_id: int, axis_name: str) -> int:
        self.get_axis_size(axis_name)
        if device_id not in self.devices:
            raise ValueError(f"the mesh has no device {device_id}")
        place = np.unravel_index(self.devices.index(device_id), self.shape)
        return int(place[self.axis_names.index(axis_name)])

    def count(self, axes: Iterable[str]) -> int:
        """The number of devices along some axes."""
        return prod(map(self.get_axis_size, axes))

    def ranks(self, axes: Iterable[str]) -> int:
        """The number of ranks along some axes."""
        return prod(self._ranks[axis] for axis in axes)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, DeviceMesh):
            return NotImplemented
        return (self.shape, self.axis_names) == (other.shape, other.axis_names)

    def __hash__(self) -> int:
        return hash((self.shape, self.axis_names))

    def __repr__(self) -> str:
        return f"DeviceMesh({self.name!r}, {self.shape}, {self.axis_names})"


def as_names(value: Any) -> Names:
    names = () if value is None else value.axes if isinstance(value, DimSpec) else value
    names = tuple(names) if isinstance(names, list | tuple | set) else (names,)
    if not all(isinstance(name, str) for name in names):
        raise TypeError(f"expected the name of a mesh axis, several, or None, but got {value!r}")
    return tuple(sorted(names)) if isinstance(value, set) else names


class PartitionSpec(tuple[Any, ...]):
    """For each axis of a tensor, the mesh axis or axes that split it, or None."""

    __slots__ = ()

    def __new__(cls, *axes: Any) -> Self:
        return super().__new__(cls, axes)

    def __getnewargs__(self) -> tuple[Any, ...]:
        return tuple(self)

    def __repr__(self) -> str:
        return f"P({', '.join(map(repr, self))})"


P = PartitionSpec


@dataclass
class DimSpec:
    """The mesh axes that split one axis of a tensor, from the major to the minor."""

    axes: list[str] = field(default_factory=list)
    is_open: bool = False
    priority: int = 0
    partial: bool = False

    @staticmethod
    def from_raw(raw: Any) -> DimSpec:
        return raw if isinstance(raw, DimSpec) else DimSpec(list(as_names(raw)))

    def is_replicated(self) -> bool:
        return not self.axes

    def get_total_shards(self, mesh: DeviceMesh) -> int:
        return mesh.count(self.axes)


@dataclass
class ShardingSpec:
    """How a tensor is split over a mesh. It is replicated along the axes that go unnamed."""

    mesh: DeviceMesh
    dim_specs: list[DimSpec] = field(default_factory=list)
    replicated_axes: set[str] = field(default_factory=set)
    partial_sum_axes: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        if not isinstance(self.mesh, DeviceMesh):
            raise TypeError(f"expected a DeviceMesh, not a {type(self.mesh).__name__}")
        if not isinstance(self.dim_specs, list | tuple):
            raise TypeError(f'a sharding has the form P("dp", None), not {self.dim_specs!r}')
        self.dim_specs = [DimSpec.from_raw(raw) for raw in self.dim_specs]
        names = [name for spec in self.dim_specs for name in as_names(spec)]
        names += [*self.replicated_axes, *self.partial_sum_axes]
        for name in names:
            self.mesh.get_axis_size(name)
            if names.count(name) > 1:
                raise ValueError(f"a sharding uses the mesh axis {name!r} more than once")

    def is_fully_replicated(self) -> bool:
        return all(spec.is_replicated() for spec in self.dim_specs)

    @property
    def total_shards(self) -> int:
        return prod(spec.get_total_shards(self.mesh) for spec in self.dim_specs)


def compute_local_shape(
    global_shape: Sequence[int], sharding: ShardingSpec, device_id: int
) -> tuple[int, ...]:
    """The shape of one device's shard. Where a size does not divide, the last ones are smaller."""
    mesh, shape = sharding.mesh, list(global_shape)
    for axis, names in enumerate(Layout.of(sharding, len(shape)).dims):
        position = 0
        for name in names:
            position = position * mesh.get_axis_size(name) + mesh.get_coordinate(device_id, name)
        each = -(-shape[axis] // mesh.count(names))
        shape[axis] = max(0, min(each, shape[axis] - position * each))
    return tuple(shape)


def get_num_shards(sharding: ShardingSpec) -> int:
    """One for each device of the mesh, counting replicas."""
    return sharding.mesh.size


@dataclass(frozen=True)
class Layout:
    """A sharding that is checked, complete and hashable."""

    mesh: DeviceMesh
    dims: tuple[Names, ...]

    @staticmethod
    def of(spec: ShardingSpec, rank: int) -> Layout:
        dims = tuple(map(as_names, spec.dim_specs))
        if len(dims) > rank:
            raise ValueError(f"a sharding of {len(dims)} axes does not fit a tensor of {rank}")
        return Layout(spec.mesh, dims + ((),) * (rank - len(dims)))

    def spec(self) -> ShardingSpec:
        return ShardingSpec(self.mesh, [DimSpec(list(names)) for names in self.dims])

    def held(self, shape: Sequence[int]) -> tuple[Names, ...]:
        """How it lies in memory: an axis that does not divide evenly is kept whole."""
        pairs = zip(self.dims, shape, strict=True)
        return tuple(names if n and n % self.mesh.count(names) == 0 else () for names, n in pairs)

    def rank_shape(self, shape: Sequence[int]) -> tuple[int, ...]:
        if world.size == 1:
            return tuple(shape)
        pairs = zip(self.held(shape), shape, strict=True)
        return tuple(n // self.mesh.ranks(names) for names, n in pairs)
