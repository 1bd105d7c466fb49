"""Sums of outer products whose left factor is read through tables of offsets.

That covers a convolution, where a row is a pixel, and its filter's gradient, where a row is a tap
of a channel.
"""

from std.sys import size_of
from std.sys.intrinsics import prefetch
from ..launch import Address
from ..matmul.strips import Sums
from ..matmul.vectors import LANES, PANEL_VECTORS, STRIP_ROWS, Vector
from ..matmul.view import pieces
from .interface import PANEL


@fieldwise_init
struct Gathered[dtype: DType](ImplicitlyCopyable):
    """Step `k` of run `r` of row `i` is `data[rows[i] + runs[r] + k * step]`."""

    var data: Address[Self.dtype]
    var rows: Address[DType.int]
    """It has one spare entry, and the sums one spare row, since rows are taken in pairs."""
    var row_count: Int
    var runs: Address[DType.int]
    var run_count: Int
    var length: Int
    var step: Int


@always_inline
def _multiply_tile[
    dtype: DType, //, rows: Int, vectors: Int
](
    lhs: Gathered[dtype],
    row: Int,
    rhs: Address[dtype],
    panel_stride: Int,
    sums: Sums[dtype],
    mut ahead: Int,
    advance: Int,
):
    comptime lanes = LANES[dtype]
    var tile = Array[Vector[dtype], rows * vectors](fill=0)
    var starts = Array[Address[dtype], rows](fill=lhs.data)
    comptime for r in range(rows):
        starts[r] = lhs.data.unsafe_offset(lhs.rows[unsafe_offset=row + r])
    var right = rhs
    var step = lhs.step
    for run in range(lhs.run_count):
        var offset = lhs.runs[unsafe_offset=run]
        var end = Int(right.unsafe_offset(lhs.length * PANEL))
        while Int(right) != end:
            var factors = Array[Vector[dtype], vectors](fill=0)
            comptime for v in range(vectors):
                comptime panel = v * lanes // PANEL
                factors[v] = right.unsafe_load[lanes](panel * panel_stride + v * lanes % PANEL)
                comptime if v * lanes % PANEL == 0:
                    var next = Address[dtype](unsafe_from_address=ahead)
                    prefetch(next.unsafe_offset(panel * panel_stride))
            comptime for r in range(rows):
                var scale = Vector[dtype](starts[r][unsafe_offset=offset])
                comptime for v in range(vectors):
                    tile[r * vectors + v] += scale * factors[v]
            offset += step
            ahead += advance
            right = right.unsafe_offset(PANEL)

    var top = sums.address(row, 0)
    var stride = sums.row_stride
    if sums.accumulates:
        comptime for i in range(rows * vectors):
            tile[i] += top.unsafe_load[lanes](i // vectors * stride + i % vectors * lanes)
    comptime for i in range(rows * vectors):
        top.unsafe_store(i // vectors * stride + i % vectors * lanes, tile[i])


@no_inline
def _multiply_rows[
    dtype: DType, //, vectors: Int
](var lhs: Gathered[dtype], rhs: Address[dtype], panel_stride: Int, sums: Sums[dtype]):
    # Between them, the strips ask for the part of the panel that comes next.
    var ahead = Int(rhs.unsafe_offset(lhs.run_count * lhs.length * PANEL))
    var advance = pieces(PANEL * size_of[dtype](), pieces(lhs.row_count, STRIP_ROWS))
    var row = 0
    var end = lhs.row_count + lhs.row_count % 2
    # Two strips of four keep the multipliers busier than one of six and one of two.
    while end - row >= STRIP_ROWS and end - row != 8:
        _multiply_tile[STRIP_ROWS, vectors](lhs, row, rhs, panel_stride, sums, ahead, advance)
        row += STRIP_ROWS
    while end - row >= 4:
        _multiply_tile[4, vectors](lhs, row, rhs, panel_stride, sums, ahead, advance)
        row += 4
    if row < end:
        _multiply_tile[2, vectors](lhs, row, rhs, panel_stride, sums, ahead, advance)


@always_inline
def multiply_rows[
    dtype: DType, //
](lhs: Gathered[dtype], rhs: Address[dtype], panel_stride: Int, sums: Sums[dtype], columns: Int):
    """Computes one tile's width of `columns`, rounded up to whole vectors."""
    var vectors = min(pieces(columns, LANES[dtype]), PANEL_VECTORS)
    comptime for count in range(1, PANEL_VECTORS + 1):
        if vectors == count:
            _multiply_rows[count](lhs, rhs, panel_stride, sums)
