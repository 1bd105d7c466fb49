"""Meshes and shardings, where Nabla keeps them."""

from fervor._src.sharding.mesh import (
    DeviceMesh,
    DimSpec,
    P,
    PartitionSpec,
    ShardingSpec,
    compute_local_shape,
    get_num_shards,
)

__all__ = [
    "DeviceMesh",
    "DimSpec",
    "P",
    "PartitionSpec",
    "ShardingSpec",
    "compute_local_shape",
    "get_num_shards",
]
