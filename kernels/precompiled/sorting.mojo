"""Sorting, compiled ahead of time for each level of CPU."""

from tensor_kernels.launch import Address, Launch
from tensor_kernels.ranking import rank


@export
def fervor_rank_u32(
    launch: Launch,
    keys: Address[DType.uint32],
    rows: Int,
    size: Int,
    places: Address[DType.int64],
    wanted: Int,
) abi("C"):
    rank(launch, keys, rows, size, places, wanted)


@export
def fervor_rank_u64(
    launch: Launch,
    keys: Address[DType.uint64],
    rows: Int,
    size: Int,
    places: Address[DType.int64],
    wanted: Int,
) abi("C"):
    rank(launch, keys, rows, size, places, wanted)
