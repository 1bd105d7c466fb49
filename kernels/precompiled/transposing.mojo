"""Transposition, compiled ahead of time for each level of CPU. Floats stand for any bits."""

from tensor_kernels.launch import Address
from tensor_kernels.matmul.packing import copy_block
from tensor_kernels.matmul.view import View
from tensor_kernels.tiles import TILE_COLUMNS


@export
def fervor_fill_tile_32(
    tile: Address[DType.float32],
    rows: Int,
    columns: Int,
    source: Address[DType.float32],
    stride: Int,
) abi("C"):
    copy_block(View(source, 1, stride), rows, columns, tile, TILE_COLUMNS)


@export
def fervor_fill_tile_64(
    tile: Address[DType.float64],
    rows: Int,
    columns: Int,
    source: Address[DType.float64],
    stride: Int,
) abi("C"):
    copy_block(View(source, 1, stride), rows, columns, tile, TILE_COLUMNS)
