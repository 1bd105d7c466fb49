"""Chooses a kernel, and blocks that suit the caches.

The choice depends only on shapes and strides, and it fixes the order of every sum. So the number
of threads does not change a result.
"""

from std.sys import size_of
from .interface import Product
from .strips import GROUP_BYTES
from .vectors import LANES, PANEL_COLUMNS, STRIP_ROWS
from .view import pieces, round_up

comptime _FIRST_CACHE = 32 << 10
comptime _LHS_BYTES = 192 << 10
comptime _RHS_BYTES = 2 << 20
"""The size of a packed block of the right factor, when many blocks of rows use it."""

comptime _PACKED_DEPTH = 512
comptime _STREAMED_DEPTH = 8
"""The rows of a large right factor that are read side by side, when it is not packed."""
comptime _STREAMED_ROWS = 12
"""With more rows than this, packing the right factor pays."""
comptime _FEW = 96
"""With no more rows or columns than this, packing the other factor takes much of the time."""
comptime _SHALLOW_DEPTH = 128
"""The depth for that case, which leaves room for longer and so faster copies."""
comptime _DOT_DEPTH = 4096
comptime _DOT_ROWS = 48
comptime _DOT_COLUMNS = 4


struct Blocking(ImplicitlyCopyable):
    var uses_dots: Bool
    var streams: Bool
    var copies_lhs: Bool
    var copies_rhs: Bool
    var rows: Int
    var columns: Int
    var depth: Int

    @always_inline
    def __init__[dtype: DType, //](out self, product: Product[dtype]):
        comptime size = size_of[dtype]()
        var m, n, k = product.m, product.n, product.k
        ref lhs = product.lhs
        ref rhs = product.rhs
        var most_depth = _PACKED_DEPTH
        var rhs_bytes = _RHS_BYTES if m > _FEW else 2 * GROUP_BYTES

        self.uses_dots = _suits_dots(product)
        self.streams = False
        if self.uses_dots:
            self.copies_lhs = lhs.column_stride != 1
            self.copies_rhs = rhs.row_stride != 1
            most_depth = _DOT_DEPTH
            rhs_bytes = 2 * GROUP_BYTES
        else:
            var lhs_is_spread = k * abs(lhs.column_stride) * size > _FIRST_CACHE
            self.copies_lhs = lhs.row_stride == 1 and lhs_is_spread and m > STRIP_ROWS
            var rhs_is_spread = k * abs(rhs.row_stride) * size > _FIRST_CACHE and (
                abs(rhs.row_stride) > PANEL_COLUMNS[dtype]
            )
            self.copies_rhs = rhs.column_stride != 1 or (rhs_is_spread and m > _STREAMED_ROWS)
            if rhs_is_spread and not self.copies_rhs:
                self.streams = True
                most_depth = _STREAMED_DEPTH
                rhs_bytes = GROUP_BYTES
            elif (m <= _FEW and rhs.column_stride == 1) or (n <= _FEW and self.copies_lhs):
                most_depth = _SHALLOW_DEPTH

        self.depth = _even_size(k, most_depth, LANES[dtype] if self.uses_dots else 1)
        self.columns = _fitting_size(n, max(self.depth, 8) * size, rhs_bytes, PANEL_COLUMNS[dtype])
        # A block of sums is small enough for an epilogue to find it in the cache, unless more
        # rows are needed to make up for fetching the right factor from further away.
        var is_far = self.depth * self.columns * size > 2 * GROUP_BYTES
        var row_bytes = max(self.depth, self.columns // 2 if is_far else 3 * self.columns) * size
        self.rows = _fitting_size(m, row_bytes, _LHS_BYTES, STRIP_ROWS)
        if self.uses_dots and m <= _DOT_ROWS:
            self.rows = m


@always_inline
def _suits_dots[dtype: DType, //](product: Product[dtype]) -> Bool:
    """Summing the lanes of each result must cost less than transposing, or than idle lanes."""
    var m, n, k = product.m, product.n, product.k
    if product.rhs.row_stride == 1 and m <= _DOT_ROWS and k >= 2 * (m - 1) * LANES[dtype] + 2:
        return True
    var is_thin = n <= _DOT_COLUMNS and 2 * n <= LANES[dtype]
    return product.lhs.column_stride == 1 and is_thin and k >= 4 * n * LANES[dtype]


@always_inline
def _even_size(count: Int, most: Int, unit: Int) -> Int:
    """Returns a block size near `most`, and a multiple of `unit`, that leaves no sliver over."""
    return count if count <= most else round_up(pieces(count, pieces(count, most)), unit)


@always_inline
def _fitting_size(count: Int, bytes_each: Int, bytes: Int, unit: Int) -> Int:
    if count * bytes_each <= bytes:
        return count
    return _even_size(count, max(bytes // bytes_each, unit), unit)
