"""Sharding and the collectives, where Nabla keeps them."""

from fervor._src.sharding.collectives import (
    all_gather,
    all_reduce,
    all_to_all,
    axis_index,
    distributed_broadcast,
    pmean,
    ppermute,
    reduce_scatter,
)
from fervor._src.sharding.placing import reshard, shard

__all__ = [
    "all_gather",
    "all_reduce",
    "all_to_all",
    "axis_index",
    "distributed_broadcast",
    "pmean",
    "ppermute",
    "reduce_scatter",
    "reshard",
    "shard",
]
