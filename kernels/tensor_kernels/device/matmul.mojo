"""Matrix products, tiled through shared memory and then through registers."""

from std.gpu import barrier, block_idx, thread_idx
from std.memory.alloc import stack_allocation
from std.sys.info import _ACCELERATOR, size_of
from ..launch import Launch
from .grid import THREADS, Grid, covering, quotient, scratch_of, stage_of

comptime _SIDE = 16
"""A block's threads form a square."""
comptime _PADDING = 4
"""Spreads a tile's columns over the banks of shared memory, and keeps vectors aligned."""
comptime _BLOCKS_THAT_FILL = 256
comptime _LEAST_PART = 512
"""With too few tiles, the inner axis is cut into parts of at least this length."""


def _reach(size: Int, other: Int, bytes: Int) -> Int:
    """Returns the extent of a thread's tile along an axis. A size of 0 is not known yet."""
    if 0 < size <= 2 * _SIDE:
        return 1 if size <= _SIDE else 2
    # 64 sums need more registers than AMD's GPUs and OpenCL promise to a thread.
    var is_large = size >= 1024 and other >= 1024 and bytes == 4
    return 8 if is_large and _ACCELERATOR.startswith("sm_") else 4


struct Tiles[dtype: DType, known_m: Int, known_n: Int](TrivialRegisterPassable):
    """Shares out `[m, k]` times `[k, n]` for each batch. A block makes one tile of a result."""

    comptime _rows = _reach(Self.known_m, Self.known_n, size_of[Self.dtype]())
    comptime _columns = _reach(Self.known_n, Self.known_m, size_of[Self.dtype]())
    comptime _depth = 8 if Self._rows == 8 else 16

    var batches: Int
    var m: Int
    var n: Int
    var k: Int
    var down: Int
    var across: Int
    var parts: Int

    @always_inline
    def __init__(out self, batches: Int, m: Int, n: Int, k: Int):
        self.batches = batches
        self.m = m
        self.n = n
        self.k = k
        self.down = covering(m, _SIDE * Self._rows)
        self.across = covering(n, _SIDE * Self._columns)
        var tiles = (batches * self.down * self.across)._max(1)
        self.parts = quotient(_BLOCKS_THAT_FILL, tiles)._min(quotient(k, _LEAST_PART))._max(1)

    @always_inline
    def run(self, var grid: Grid):
        """With parts, stage 0 multiplies each, and stage 1 adds them in order."""
        var tiles = self.batches * self.down * self.across
        comptime tile_bytes = THREADS * Self._rows * Self._columns * size_of[Self.dtype]()
        if self.parts > 1:
            grid.reserve(tiles * self.parts * tile_bytes)
            grid.run(tiles * self.parts, 0)
        grid.run(tiles, 1)

    @always_inline
    def multiply[
        L: def(Int, Int, Int) -> Scalar[Self.dtype],
        R: def(Int, Int, Int) -> Scalar[Self.dtype],
        F: def(Int, Int, Int, Scalar[Self.dtype]) -> None,
        //,
        lhs_runs_down: Bool,
        rhs_runs_down: Bool,
    ](self, launch: Launch, lhs: L, rhs: R, finish: F):
        """Each closure takes a batch, a row and a column. One that runs down has its columns
        contiguous in memory."""
        comptime rows = Self._rows
        comptime columns = Self._columns
        comptime Row = SIMD[Self.dtype, columns]
        var makes_part = (self.parts > 1) & (stage_of(launch) == 0)
        var adds_parts = (self.parts > 1) & ~makes_part
        var tile = quotient(block_idx.x, self.parts) if makes_part else block_idx.x
        var part = block_idx.x - tile * self.parts if makes_part else 0
        var band = quotient(tile, self.across)
        var batch = quotient(band, self.down)
        var top = (band - batch * self.down) * _SIDE * rows
        var left = (tile - band * self.across) * _SIDE * columns
        var length = covering(covering(self.k, Self._depth), self.parts) * Self._depth
        var begin = part * length
        var end = 0 if adds_parts else (begin + length)._min(self.k)

        var sums = stack_allocation[rows, Row]()
        comptime for i in range(rows):
            sums[unsafe_offset=i] = 0
        var a = _Panel[Self.dtype, rows, Self._depth, lhs_runs_down]()
        var b = _Panel[Self.dtype, columns, Self._depth, not rhs_runs_down]()
        var y = quotient(thread_idx.x, _SIDE)
        var x = thread_idx.x - y * _SIDE
        var m = self.m
        var n = self.n
        var start = begin
        while start < end:

            @always_inline
            def of_lhs(row: Int, step: Int) {imm} -> Scalar[Self.dtype]:
                var is_inside = (top + row < m) & (start + step < end)
                return lhs(batch, top + row, start + step) if is_inside else 0

            @always_inline
            def of_rhs(column: Int, step: Int) {imm} -> Scalar[Self.dtype]:
                var is_inside = (left + column < n) & (start + step < end)
                return rhs(batch, start + step, left + column) if is_inside else 0

            a.fill(of_lhs)
            b.fill(of_rhs)
            barrier()
            comptime for step in range(Self._depth):
                var factors = a.own(step, y)
                var terms = b.own(step, x)
                comptime for i in range(rows):
                    sums[unsafe_offset=i] = terms.fma(Row(factors._lane(i)), sums[unsafe_offset=i])
            barrier()
            start += Self._depth

        var kept = scratch_of[Self.dtype](launch).unsafe_offset(thread_idx.x * columns)
        comptime row_stride = THREADS * columns
        if makes_part:
            comptime for i in range(rows):
                kept.unsafe_store((block_idx.x * rows + i) * row_stride, sums[unsafe_offset=i])
            return
        for each in range(self.parts if adds_parts else 0):
            var block = tile * self.parts + each
            comptime for i in range(rows):
                sums[unsafe_offset=i] += kept.unsafe_load[columns]((block * rows + i) * row_stride)

        # The rows take turns in one register, so that the epilogue is not copied for each.
        for i in range(rows):
            var row = top + a.place(y, i)
            comptime for j in range(columns):
                var column = left + b.place(x, j)
                if (row < m) & (column < n):
                    finish(batch, row, column, sums[]._lane(j))
            comptime for later in range(1, rows):
                sums[unsafe_offset=later - 1] = sums[unsafe_offset=later]


struct _Panel[dtype: DType, reach: Int, depth: Int, fills_across: Bool](TrivialRegisterPassable):
    """A few steps of an operand's inner axis, for the whole width of a tile, in shared memory."""

    comptime _width = _SIDE * Self.reach
    comptime _stride = Self._width + _PADDING
    comptime _run = min(Self.reach, 4)
    """A thread owns runs of this length, so that a warp's vectors do not share banks."""

    var _data: Pointer[Scalar[Self.dtype], MutUntrackedOrigin]

    @always_inline
    def __init__(out self):
        self._data = stack_allocation[
            Self.depth * Self._stride, Scalar[Self.dtype], 32, AddressSpace.SHARED
        ]()._untracked()

    @always_inline
    def fill[F: def(Int, Int) -> Scalar[Self.dtype]](self, element: F):
        """Stores `element(place, step)`. Neighbouring threads fetch neighbours in memory."""
        comptime count = Self._width * Self.depth // THREADS
        comptime fast = Self._width if Self.fills_across else Self.depth
        var values = SIMD[Self.dtype, count]()
        var outer = quotient(thread_idx.x, fast)
        var inner = thread_idx.x - outer * fast
        # All loads start before the first store, so that they wait for memory together.
        comptime for i in range(count):
            var slow = outer + i * (THREADS // fast)
            values._set_lane(i, element(inner, slow) if Self.fills_across else element(slow, inner))
        comptime for i in range(count):
            var slow = outer + i * (THREADS // fast)
            var offset = (
                slow * Self._stride + inner if Self.fills_across else inner * Self._stride + slow
            )
            self._data[unsafe_offset=offset] = values._lane(i)

    @always_inline
    def place(self, thread: Int, index: Int) -> Int:
        """Returns where in the tile a thread's row or column lies."""
        var run = quotient(index, Self._run)
        return (run * (_SIDE - 1) + thread) * Self._run + index

    @always_inline
    def own(self, step: Int, thread: Int, out values: SIMD[Self.dtype, Self.reach]):
        comptime alignment = Self._run * size_of[Self.dtype]()
        values = 0
        comptime for first in range(0, Self.reach, Self._run):
            var offset = step * Self._stride + self.place(thread, first)
            var run = self._data.unsafe_load[Self._run, alignment=alignment](offset)
            comptime for i in range(Self._run):
                values._set_lane(first + i, run._lane(i))
