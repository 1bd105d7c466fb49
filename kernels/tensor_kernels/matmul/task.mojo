"""One thread's part of a product, block by block."""

from std.ffi import external_call
from std.sys import size_of
from ..launch import Address, Failure, Launch
from ..room import TASK_SLOT, copy
from .blocking import Blocking
from .dots import multiply_dots
from .interface import Block, Product
from .packing import STRIP_PADDING, copy_block, pack_panels, pack_strips
from .strips import Panels, Sums, multiply_strips
from .vectors import PANEL_COLUMNS, STRIP_ROWS
from .view import Extent, View, fetch, pieces, round_up

comptime _LINE = 16
"""A number of elements that is a whole number of cache lines."""
comptime _FILLED_ROWS = 64
"""The rows of a computed right factor that are filled at a time, and then packed."""


@always_inline
def scratch[dtype: DType](launch: Launch, slot: Int, count: Int) -> Optional[Address[dtype]]:
    """Returns memory that this thread keeps, or makes the run fail."""
    if count == 0:
        return Address[dtype].unsafe_dangling()
    var address = external_call["fervor_thread_scratch", Int](slot, count * size_of[dtype]())
    if address == 0:
        launch.fail(Failure.MEMORY, "there is not enough memory for a matrix product")
        return None
    return Address[dtype](unsafe_from_address=address)


@fieldwise_init
struct Task(ImplicitlyCopyable):
    var batches: Extent
    var rows: Extent
    var columns: Extent
    var inner: Extent


struct _Room:
    """Where each buffer lies in a task's scratch memory, in elements."""

    var size: Int
    var filled_lhs: Int
    var copied_lhs: Int
    var filled_rhs: Int
    var copied_rhs: Int
    var sums: Int
    var strip_stride: Int
    var panel_stride: Int

    @always_inline
    def __init__[dtype: DType, //](out self, product: Product[dtype], block: Blocking, task: Task):
        self.strip_stride = block.depth * STRIP_ROWS + STRIP_PADDING
        # Without the extra line, the panels would start in the same set of the cache.
        self.panel_stride = block.depth * PANEL_COLUMNS[dtype] + _LINE
        var size = 0

        @always_inline
        def take(count: Int, is_needed: Bool) {mut size} -> Int:
            var start = size
            size += round_up(count, _LINE) if is_needed else 0
            return start

        self.filled_lhs = take(block.rows * block.depth, product.lhs.is_computed)
        self.copied_lhs = take(pieces(block.rows, STRIP_ROWS) * self.strip_stride, block.copies_lhs)
        self.filled_rhs = take(block.depth * block.columns, product.rhs.is_computed)
        var panels = pieces(block.columns, PANEL_COLUMNS[dtype])
        self.copied_rhs = take(panels * self.panel_stride, block.copies_rhs)
        var kept_rows = task.rows.count if task.inner.count > block.depth else block.rows
        self.sums = take(kept_rows * _sums_stride(block), not _sums_in_place(product, block))
        self.size = size


@always_inline
def _sums_stride(block: Blocking) -> Int:
    if block.columns < _LINE:
        return block.columns
    # In an odd number of lines, the rows spread over the cache.
    return round_up(block.columns, _LINE) | _LINE


@always_inline
def _sums_in_place[dtype: DType, //](product: Product[dtype], block: Blocking) -> Bool:
    """Streamed sums are visited so often that they must not share sets of the cache."""
    return product.result.is_stored and not (block.streams and product.m > 1)


@always_inline
def finish[dtype: DType, //](product: Product[dtype], var block: Block[dtype]):
    if product.is_transposed:
        block = Block(block.batch, block.column, 0, block.columns, 1, block.data, 1)
    if not product.result.is_stored:
        return product.result.finish(product.launch, block)
    for row in range(block.rows):
        var at = (block.batch * product.m + block.row + row) * product.n + block.column
        var source = block.data.unsafe_offset(row * block.stride)
        copy(product.result.data.unsafe_offset(at), source, block.columns)


@always_inline
def _packed_rhs[
    dtype: DType, //
](
    product: Product[dtype],
    batch: Int,
    inner: Extent,
    columns: Extent,
    room: Address[dtype],
    target: Panels[dtype],
) -> Panels[dtype]:
    """Packs a computed factor in parts, so that the room for them stays in the cache."""
    comptime panel = PANEL_COLUMNS[dtype]
    ref rhs = product.rhs
    var most_depth = _FILLED_ROWS if rhs.is_computed and not rhs.transposed else inner.count
    var most_columns = _FILLED_ROWS if rhs.is_computed and rhs.transposed else columns.count
    for row in range(0, inner.count, most_depth):
        for column in range(0, columns.count, most_columns):
            var part_rows = inner.part(row, most_depth)
            var part_columns = columns.part(column, most_columns)
            var source = fetch(product.launch, rhs, batch, part_rows, part_columns, room)
            var part = target
            part.data = part.data.unsafe_offset(row * panel + column // panel * part.panel_stride)
            pack_panels(source, part_rows.count, part_columns.count, part)
    return target


@always_inline
def _prepare_rhs[
    dtype: DType, //
](
    product: Product[dtype],
    block: Blocking,
    room: _Room,
    memory: Address[dtype],
    batch: Int,
    inner: Extent,
    columns: Extent,
) -> Panels[dtype]:
    """For the dot kernel, a panel is one column."""
    comptime panel = PANEL_COLUMNS[dtype]
    var filled = memory.unsafe_offset(room.filled_rhs)
    var copied = memory.unsafe_offset(room.copied_rhs)
    if block.copies_rhs and not block.uses_dots:
        var target = Panels(copied, panel, room.panel_stride)
        return _packed_rhs(product, batch, inner, columns, filled, target)
    var rhs = fetch(product.launch, product.rhs, batch, inner, columns, filled)
    if not block.copies_rhs:
        return Panels(rhs.data, rhs.row_stride, rhs.column_stride if block.uses_dots else panel)
    copy_block(rhs.transposed(), columns.count, inner.count, copied, inner.count)
    return Panels(copied, 1, inner.count)


@always_inline
def _multiply_block[
    dtype: DType, //
](
    var lhs: View[dtype],
    rhs: Panels[dtype],
    sums: Sums[dtype],
    rows: Int,
    columns: Int,
    depth: Int,
    block: Blocking,
    room: _Room,
    memory: Address[dtype],
):
    var copied = memory.unsafe_offset(room.copied_lhs)
    if block.uses_dots:
        if block.copies_lhs:
            copy_block(lhs, rows, depth, copied, depth)
            lhs = View(copied, depth, 1)
        multiply_dots(lhs, View(rhs.data, 1, rhs.panel_stride), sums, rows, columns, depth)
        return
    var strip_stride = STRIP_ROWS * lhs.row_stride
    if block.copies_lhs:
        strip_stride = room.strip_stride
        pack_strips(lhs, rows, depth, copied, strip_stride)
        lhs = View(copied, 1, STRIP_ROWS)
    multiply_strips(lhs, strip_stride, rhs, sums, rows, columns, depth)


@no_inline
def run_task[dtype: DType, //](product: Product[dtype], block: Blocking, task: Task):
    var room = _Room(product, block, task)
    guard case .Some(memory) = scratch[dtype](product.launch, TASK_SLOT, room.size) else:
        return
    ref result = product.result
    var filled = memory.unsafe_offset(room.filled_lhs)
    var is_in_place = _sums_in_place(product, block)
    var stride = product.n if is_in_place else _sums_stride(block)
    var keeps_rows = is_in_place or task.inner.count > block.depth

    for batch in range(task.batches.start, task.batches.end()):
        for column in range(0, task.columns.count, block.columns):
            var columns = task.columns.part(column, block.columns)
            var top = memory.unsafe_offset(room.sums)
            if is_in_place:
                var first_row = batch * product.m + task.rows.start
                top = result.data.unsafe_offset(first_row * stride + columns.start)
            for step in range(0, task.inner.count, block.depth):
                var inner = task.inner.part(step, block.depth)
                var rhs = _prepare_rhs(product, block, room, memory, batch, inner, columns)
                for row in range(0, task.rows.count, block.rows):
                    var rows = task.rows.part(row, block.rows)
                    var lhs = fetch(product.launch, product.lhs, batch, rows, inner, filled)
                    var data = top.unsafe_offset(row * stride if keeps_rows else 0)
                    var sums = Sums(data, stride, accumulates=step > 0)
                    var m, n = rows.count, columns.count
                    _multiply_block(lhs, rhs, sums, m, n, inner.count, block, room, memory)
                    if not is_in_place and inner.end() == task.inner.end():
                        finish(product, Block(batch, rows.start, columns.start, m, n, data, stride))
