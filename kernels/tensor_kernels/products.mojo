"""Products of blocks that are in the cache, and whose rows have room for whole vectors."""

from .launch import Address
from .matmul.strips import Sums
from .matmul.vectors import LANES, PANEL_COLUMNS, PANEL_VECTORS, STRIP_ROWS, Vector
from .matmul.view import View, pieces


@fieldwise_init
struct _Strip[dtype: DType](TrivialRegisterPassable):
    var view: View[Self.dtype]
    var offsets: Address[DType.int]
    """Of each row. If LLVM saw that they are evenly spaced, it would chain their additions."""


@always_inline
def _multiply_tile[
    dtype: DType, //, rows: Int, vectors: Int
](
    lhs: _Strip[dtype],
    var rhs: Address[dtype],
    stride: Int,
    sums: Sums[dtype],
    row: Int,
    depth: Int,
):
    comptime lanes = LANES[dtype]
    var tile = Array[Vector[dtype], rows * vectors](fill=0)
    var top = sums.address(row, 0)
    var left = lhs.view.address(row, 0)
    var step = lhs.view.column_stride
    for _ in range(depth):
        var factors = Array[Vector[dtype], vectors](fill=0)
        comptime for v in range(vectors):
            factors[v] = rhs.unsafe_load[lanes](v * lanes)
        comptime for r in range(rows):
            var scale = Vector[dtype](
                left[unsafe_offset=0 if r == 0 else lhs.offsets[unsafe_offset=r]]
            )
            comptime for v in range(vectors):
                tile[r * vectors + v] += scale * factors[v]
        left = left.unsafe_offset(step)
        rhs = rhs.unsafe_offset(stride)
    if sums.accumulates:
        comptime for i in range(rows * vectors):
            tile[i] += top.unsafe_load[lanes](i // vectors * sums.row_stride + i % vectors * lanes)
    comptime for i in range(rows * vectors):
        top.unsafe_store(i // vectors * sums.row_stride + i % vectors * lanes, tile[i])


@no_inline
def _multiply_panel[
    dtype: DType, //, vectors: Int
](lhs: _Strip[dtype], rhs: Address[dtype], stride: Int, sums: Sums[dtype], rows: Int, depth: Int):
    var row = 0
    # Two strips of four keep the multipliers busier than one of six and one of two.
    while rows - row >= STRIP_ROWS and rows - row != 8:
        _multiply_tile[STRIP_ROWS, vectors](lhs, rhs, stride, sums, row, depth)
        row += STRIP_ROWS
    while rows - row >= 4:
        _multiply_tile[4, vectors](lhs, rhs, stride, sums, row, depth)
        row += 4
    while row < rows:
        _multiply_tile[1, vectors](lhs, rhs, stride, sums, row, depth)
        row += 1


@no_inline
def multiply[
    dtype: DType, //
](lhs: View[dtype], rhs: View[dtype], sums: Sums[dtype], rows: Int, columns: Int, depth: Int):
    """The rows of `rhs` are contiguous."""
    var offsets = Array[Int, STRIP_ROWS](fill=0)
    comptime for r in range(STRIP_ROWS):
        offsets[r] = r * lhs.row_stride
    var strip = _Strip(lhs, offsets.unsafe_ptr()._untracked())
    for column in range(0, columns, PANEL_COLUMNS[dtype]):
        var vectors = min(pieces(columns - column, LANES[dtype]), PANEL_VECTORS)
        var target = Sums(sums.address(0, column), sums.row_stride, sums.accumulates)
        var panel = rhs.data.unsafe_offset(column)
        comptime for count in range(1, PANEL_VECTORS + 1):
            if vectors == count:
                _multiply_panel[count](strip, panel, rhs.row_stride, target, rows, depth)
    _ = offsets^
