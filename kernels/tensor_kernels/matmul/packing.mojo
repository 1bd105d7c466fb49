"""Copies of blocks, in the order in which a kernel reads them."""

from std.sys import size_of
from std.sys.intrinsics import prefetch
from ..launch import Address
from .strips import Panels
from .vectors import LANES, LINE, PANEL_COLUMNS, STRIP_ROWS, first_lanes, masked_load, opaque
from .view import View

comptime _SIDE[dtype: DType] = 16 // size_of[dtype]()
"""The elements in 128 bits. Shuffles within such a group are the cheap ones."""
comptime STRIP_PADDING = 8
"""The elements after a packed strip that packing may overwrite."""
comptime _ROWS_AHEAD = 8
"""How far ahead short rows are asked for, since the processor would not foresee them."""


@always_inline
def _prefetch_row[dtype: DType, //](address: Address[dtype], length: Int):
    for offset in range(0, length + LINE[dtype] - 1, LINE[dtype]):
        prefetch(address.unsafe_offset(offset))


@always_inline
def _load_groups[
    dtype: DType, //, width: Int
](address: Address[dtype], step: Int) -> SIMD[dtype, width]:
    """Fills a vector with groups that lie `step` apart."""
    comptime if width == _SIDE[dtype]:
        return address.unsafe_load[width]()
    else:
        var second = address.unsafe_offset(width // 2 // _SIDE[dtype] * step)
        var low = _load_groups[width // 2](address, step)
        return rebind[SIMD[dtype, width]](low.join(_load_groups[width // 2](second, step)))


@always_inline
def _zip_groups[half: Int](a: SIMD, b: type_of(a)) -> type_of(a):
    """Within each group, takes the lanes of one half of `a` and of `b` in turn."""
    comptime side = _SIDE[a.dtype]
    var result = a
    comptime for i in range(a.length):
        result[i] = (b if i % 2 else a)[i - i % side + half * side // 2 + i % side // 2]
    return opaque(result)


@always_inline
def _transpose_columns[
    dtype: DType, //, width: Int
](source: View[dtype], rows: Int, target: Address[dtype], stride: Int):
    """Copies `width` contiguous columns into rows. `rows` is a multiple of a group."""
    comptime side = _SIDE[dtype]
    var step = source.column_stride
    for row in range(0, rows, side):
        var vectors = Array[SIMD[dtype, width], side](fill=0)
        comptime for i in range(side):
            var address = source.data.unsafe_offset(row + i * step)
            vectors[i] = opaque(_load_groups[width](address, side * step))
        # Each round of zips moves one bit from the lane's number to the vector's.
        comptime for _ in range(side // 2):
            var earlier = vectors.copy()
            comptime for i in range(side):
                vectors[i] = _zip_groups[i % 2](earlier[i // 2], earlier[i // 2 + side // 2])
        comptime for i in range(side):
            target.unsafe_store((row + i) * stride, vectors[i])


@no_inline
def _copy_elements[
    dtype: DType, //
](source: View[dtype], rows: Int, columns: Int, target: Address[dtype], stride: Int):
    for row in range(rows):
        var address = source.address(row, 0)
        for column in range(columns):
            target[unsafe_offset=row * stride + column] = address[]
            address = address.unsafe_offset(source.column_stride)


@no_inline
def copy_block[
    dtype: DType, //
](source: View[dtype], rows: Int, columns: Int, target: Address[dtype], stride: Int):
    """Copies a block with any strides into contiguous rows."""
    comptime side = _SIDE[dtype]
    # More columns at once could all fall into one set of the cache.
    comptime wide = min(LANES[dtype], 8)
    var column = 0
    if source.row_stride == 1 and rows >= side:
        var whole = rows - rows % side
        while column + wide <= columns:
            var part = source.starting_at(0, column)
            _transpose_columns[wide](part, whole, target.unsafe_offset(column), stride)
            column += wide
        while column + side <= columns:
            var part = source.starting_at(0, column)
            _transpose_columns[side](part, whole, target.unsafe_offset(column), stride)
            column += side
        var below = target.unsafe_offset(whole * stride)
        _copy_elements(source.starting_at(whole, 0), rows - whole, column, below, stride)
    if column < columns:
        var rest = source.starting_at(0, column)
        _copy_elements(rest, rows, columns - column, target.unsafe_offset(column), stride)


@no_inline
def pack_panels[
    dtype: DType, //
](source: View[dtype], depth: Int, columns: Int, target: Panels[dtype]):
    comptime panel = PANEL_COLUMNS[dtype]
    var address = target.data
    if source.column_stride != 1:
        for column in range(0, columns, panel):
            var part = source.starting_at(0, column)
            copy_block(part, depth, min(panel, columns - column), address, panel)
            address = address.unsafe_offset(target.panel_stride)
        return
    var whole = columns - columns % panel
    var mask = first_lanes[panel](columns - whole)
    for inner in range(depth):
        var row = source.address(inner, 0)
        if inner + _ROWS_AHEAD < depth:
            _prefetch_row(source.address(inner + _ROWS_AHEAD, 0), columns)
        address = target.data.unsafe_offset(inner * panel)
        for column in range(0, whole, panel):
            address.unsafe_store(row.unsafe_load[panel](column))
            address = address.unsafe_offset(target.panel_stride)
        if whole < columns:
            address.unsafe_store(masked_load(row.unsafe_offset(whole), mask))


@no_inline
def pack_strips[
    dtype: DType, //
](source: View[dtype], rows: Int, depth: Int, target: Address[dtype], strip_stride: Int):
    """Packs a left factor whose columns are contiguous.

    Each store is wider than a strip, and the next one overwrites the excess.
    """
    var whole = max(rows - (STRIP_PADDING - STRIP_ROWS), 0) // STRIP_ROWS * STRIP_ROWS
    var mask = first_lanes[STRIP_PADDING](rows - whole)
    var last_mask = first_lanes[STRIP_PADDING](rows - whole - STRIP_ROWS)
    for inner in range(depth):
        var column = source.address(0, inner)
        if inner + _ROWS_AHEAD < depth:
            _prefetch_row(source.address(0, inner + _ROWS_AHEAD), rows)
        var address = target.unsafe_offset(inner * STRIP_ROWS)
        for row in range(0, whole, STRIP_ROWS):
            address.unsafe_store(column.unsafe_load[STRIP_PADDING](row))
            address = address.unsafe_offset(strip_stride)
        address.unsafe_store(masked_load(column.unsafe_offset(whole), mask))
        if whole + STRIP_ROWS < rows:
            var last = masked_load(column.unsafe_offset(whole + STRIP_ROWS), last_mask)
            address.unsafe_store(strip_stride, last)
