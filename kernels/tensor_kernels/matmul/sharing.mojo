"""Divides a product into tasks for the threads."""

from std.sys import size_of
from ..room import threads_for
from .blocking import Blocking
from .interface import Product
from .task import Task
from .vectors import LANES, PANEL_COLUMNS, STRIP_ROWS
from .view import Extent, pieces

# Work is counted in multiplications of vectors.
comptime _TASK_WORK = 1 << 20
"""The least work that is worth another task, which evens out threads of unequal speed."""
comptime _TASKS_PER_THREAD = 4
comptime _WORK_PER_EXTRA_COPY = 50
"""Finer tasks pack more. An element takes about as long as a multiplication."""

comptime _KEPT_SUMS_BYTES = 4 << 20
"""The most unfinished sums that a task keeps for an epilogue."""
comptime _LEAST_PART_DEPTH = 512
comptime _MOST_PARTS = 32
comptime _SMALL_RESULT = 128 * 128
"""A result up to this size may be summed in parts of the inner dimension."""


struct Sharing(ImplicitlyCopyable):
    """The number of shares along each dimension."""

    var threads: Int
    var batches: Int
    var rows: Int
    var columns: Int
    var parts: Int
    """Along the inner dimension. It orders the sums, so it depends on the shape alone."""

    @always_inline
    def __init__[dtype: DType, //](out self, product: Product[dtype], block: Blocking):
        var m, n, k = product.m, product.n, product.k
        self.threads = self.batches = self.rows = self.columns = self.parts = 1
        if product.batches * m * n <= _SMALL_RESULT:
            var least_depth = max(4 * block.depth, _LEAST_PART_DEPTH)
            while self.parts < _MOST_PARTS and k >= 2 * self.parts * least_depth:
                self.parts *= 2
        if not product.result.is_stored and k > block.depth:
            self.rows = pieces(m * block.columns * size_of[dtype](), _KEPT_SUMS_BYTES)

        # With few rows, the time goes into reading the right factor.
        var work = product.batches * max(m, 4) * (n * (k + 8) // LANES[dtype] + 1)
        self.threads = threads_for(work)
        if self.threads > 1:
            var whole = self
            self._divide(product, block, self.threads)
            var most_copied = self._copied(product, block) + work // _WORK_PER_EXTRA_COPY
            var most = min(pieces(work, self.threads * _TASK_WORK), _TASKS_PER_THREAD)
            for each in range(2, most + 1):
                var finer = whole
                finer._divide(product, block, self.threads * each)
                if finer._copied(product, block) <= most_copied:
                    self = finer

    @always_inline
    def count(self) -> Int:
        return self.batches * self.rows * self.columns * self.parts

    @always_inline
    def _copied[dtype: DType, //](self, product: Product[dtype], block: Blocking) -> Int:
        """Counts the elements that all tasks pack. One that is only read again counts a quarter."""
        var columns = max(self.columns, pieces(product.n, block.columns))
        var left = product.m * columns * (4 if block.copies_lhs else 1)
        var right = product.n * self.rows * (4 if block.copies_rhs else 1)
        return product.batches * product.k * (left + right) // 4

    @no_inline
    def _divide[dtype: DType, //](mut self, product: Product[dtype], block: Blocking, tasks: Int):
        var m, n = product.m, product.n
        var plenty = 2 * _TASKS_PER_THREAD * self.threads
        self.batches = min(product.batches, tasks)
        if product.batches % self.batches != 0:
            self.batches = min(product.batches, plenty)
        if self.count() < tasks:
            self.columns = min(pieces(n, block.columns), plenty)

        # Each share of the rows reads or packs the right factor again, and likewise for columns.
        var row_cost = 2 if block.copies_rhs else 1
        var column_cost = 4 if block.copies_lhs or product.lhs.is_computed else 1
        while self.count() < tasks or (self.count() < plenty and self.count() % self.threads != 0):
            var has_rows = self.rows < pieces(m, STRIP_ROWS)
            var has_columns = self.columns < pieces(n, PANEL_COLUMNS[dtype])
            var rows_are_cheaper = row_cost * n * self.rows < column_cost * m * self.columns
            if has_rows and (rows_are_cheaper or not has_columns):
                self.rows += 1
            elif has_columns:
                self.columns += 1
            else:
                break

    @always_inline
    def task[dtype: DType, //](self, product: Product[dtype], batches: Extent, index: Int) -> Task:
        """The index counts the parts last."""
        var rest, row = divmod(index, self.rows)
        var outer, column = divmod(rest, self.columns)
        var part, batch = divmod(outer, self.batches)
        return Task(
            batches.share(batch, self.batches, 1),
            Extent(0, product.m).share(row, self.rows, STRIP_ROWS),
            Extent(0, product.n).share(column, self.columns, PANEL_COLUMNS[dtype]),
            Extent(0, product.k).share(part, self.parts, LANES[dtype]),
        )
