"""The kernel for thin products, whose vectors run along the inner dimension."""

from .strips import Sums
from .vectors import LANES, Mask, Vector, first_lanes, masked_load
from .view import View

comptime _TILE_ROWS = 3
comptime _TILE_COLUMNS = 4


@no_inline
def _multiply_tile[
    dtype: DType, //, rows: Int, columns: Int
](lhs: View[dtype], rhs: View[dtype], sums: Sums[dtype], depth: Int):
    comptime lanes = LANES[dtype]
    var tile = Array[Vector[dtype], rows * columns](fill=0)

    @always_inline
    def add_products(inner: Int, mask: Mask[dtype]) {mut tile, imm}:
        var factors = Array[Vector[dtype], rows](fill=0)
        comptime for r in range(rows):
            factors[r] = masked_load(lhs.address(r, 0).unsafe_offset(inner), mask)
        comptime for c in range(columns):
            var right = masked_load(rhs.address(0, c).unsafe_offset(inner), mask)
            comptime for r in range(rows):
                tile[r * columns + c] += factors[r] * right

    var whole, first = depth - depth % lanes, 0
    comptime if rows * columns == 1:
        # A single sum would wait for each of its own additions.
        comptime wide = 4 * lanes
        var total = SIMD[dtype, wide](0)
        first = depth - depth % wide
        for inner in range(0, first, wide):
            total += lhs.data.unsafe_load[wide](inner) * rhs.data.unsafe_load[wide](inner)
        comptime for part in range(4):
            tile[0] += total.slice[lanes, offset=part * lanes]()
    for inner in range(first, whole, lanes):
        add_products(inner, Mask[dtype](fill=True))
    if whole < depth:
        add_products(whole, first_lanes[lanes](depth - whole))

    comptime for i in range(rows * columns):
        var address = sums.address(i // columns, i % columns)
        address[] = tile[i].reduce_add() + (address[] if sums.accumulates else 0)


@always_inline
def _multiply_columns[
    dtype: DType, //, columns: Int
](var lhs: View[dtype], rhs: View[dtype], var sums: Sums[dtype], var rows: Int, depth: Int):
    while rows >= _TILE_ROWS:
        _multiply_tile[_TILE_ROWS, columns](lhs, rhs, sums, depth)
        lhs = lhs.starting_at(_TILE_ROWS, 0)
        sums.data = sums.address(_TILE_ROWS, 0)
        rows -= _TILE_ROWS
    comptime for rest in range(1, _TILE_ROWS):
        if rows == rest:
            _multiply_tile[rest, columns](lhs, rhs, sums, depth)


@no_inline
def multiply_dots[
    dtype: DType, //
](
    lhs: View[dtype],
    var rhs: View[dtype],
    var sums: Sums[dtype],
    rows: Int,
    var columns: Int,
    depth: Int,
):
    """Needs contiguous rows in `lhs`, and contiguous columns in `rhs`."""
    while columns >= _TILE_COLUMNS:
        _multiply_columns[_TILE_COLUMNS](lhs, rhs, sums, rows, depth)
        rhs = rhs.starting_at(0, _TILE_COLUMNS)
        sums.data = sums.data.unsafe_offset(_TILE_COLUMNS)
        columns -= _TILE_COLUMNS
    comptime for rest in range(1, _TILE_COLUMNS):
        if columns == rest:
            _multiply_columns[rest](lhs, rhs, sums, rows, depth)
