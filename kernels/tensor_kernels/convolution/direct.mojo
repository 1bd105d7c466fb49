"""A convolution, box by box. The order of each sum depends only on the filter."""

from std.algorithm import parallelize
from std.sys import size_of
from ..launch import Address
from ..matmul import Block
from ..matmul.strips import Sums
from ..matmul.vectors import LANES, PANEL_COLUMNS, STRIP_ROWS
from ..matmul.view import Extent, pieces, round_up
from ..room import clear, row_stride, threads_for
from .boxes import Box, Boxes, Buffers, list_offsets, patch_of
from .depthwise import convolve_depthwise
from .interface import PANEL, Problem
from .tiles import Gathered, multiply_rows

comptime _DEPTH = 256
"""A panel this deep stays in the first cache while the strips pass by."""
comptime _PATCH_BYTES = 192 << 10
comptime _LEAST_PIXELS = 64
comptime _MOST_PIXELS = 128
comptime _FINISHED_COLUMNS = 1024
"""The columns that go to the epilogue at one time. Short rows would defeat the prefetcher."""
comptime _CACHED_FILTER_BYTES = 128 << 10
comptime _SUMS_BYTES = 12 << 10
"""With a filter that stays in the second cache, the sums are so few that they stay in the first."""
comptime _TASKS_PER_THREAD = 4


@no_inline
def convolve_directly[dtype: DType, //](problem: Problem[dtype]):
    var pixels = problem.result_size.reduce_mul()
    var depth = problem.window.taps() * problem.channels
    var work = max(pixels, 4) * problem.groups * (depth + 8)
    if problem.depthwise:
        return convolve_depthwise(problem, threads_for(2 * work // LANES[dtype]))
    var threads = threads_for(work * pieces(problem.features, LANES[dtype]))
    var fitting = _PATCH_BYTES // (max(problem.channels, 1) * size_of[dtype]())
    var boxes = Boxes(problem.result_size, fitting.clamp(_LEAST_PIXELS, _MOST_PIXELS))

    comptime unit = max(PANEL, PANEL_COLUMNS[dtype])
    var wanted = pieces(_TASKS_PER_THREAD * threads, boxes.count()) if threads > 1 else 1
    var group_shares = min(wanted, problem.groups)
    var column_shares = min(pieces(wanted, group_shares), pieces(problem.features, unit))

    def run(index: Int) {imm}:
        var share, box = divmod(index, boxes.count())
        var groups = Extent(0, problem.groups).share(share // column_shares, group_shares, 1)
        var columns = Extent(0, problem.features).share(share % column_shares, column_shares, unit)
        convolve_box(problem, boxes[box], groups, columns)

    parallelize(run, boxes.count() * group_shares * column_shares, threads)


@no_inline
def convolve_box[
    dtype: DType, //
](problem: Problem[dtype], box: Box, groups: Extent, columns: Extent):
    ref window = problem.window
    var pixels = box.pixels()
    var width = min(columns.count, _FINISHED_COLUMNS)
    var filter_bytes = width * window.taps() * problem.channels * size_of[dtype]()
    var height = pixels
    if filter_bytes <= _CACHED_FILTER_BYTES:
        height = min(round_up(pieces(_SUMS_BYTES, width * size_of[dtype]()), STRIP_ROWS), pixels)
    var stride = row_stride[dtype](width)
    var buffers = Buffers(problem, box.size, (height + 1) * stride, pixels + 1, window.taps())
    if not buffers.exist:
        return
    var sums, rows, runs = buffers.numbers, buffers.rows, buffers.runs
    var patch = patch_of(problem, box, buffers.patch)

    # The taps of one line are a single run, if nothing lies between their channels.
    var grid = window.size
    var length = problem.channels
    if problem.groups == 1 and window.dilations[3] == 1:
        length *= grid[3]
        grid[3] = 1
    _ = list_offsets(box.size, patch.strides * window.strides, rows)
    var run_count = list_offsets(grid, patch.strides * window.dilations, runs)
    if length == 0:
        clear(sums, height * stride)

    var panel_stride = run_count * length * PANEL
    var group_stride = pieces(problem.features, PANEL) * panel_stride
    for group in range(groups.start, groups.end()):
        var data = patch.data.unsafe_offset(group * problem.channels)
        var filter = problem.factor.unsafe_offset(group * group_stride)
        for first in range(0, columns.count, width):
            var part = columns.part(first, width)
            var column = group * problem.features + part.start
            for row in range(0, pixels, height):
                var count = min(height, pixels - row)
                var lhs = Gathered(data, rows.unsafe_offset(row), count, runs, run_count, length, 1)
                if length > 0:
                    _multiply_packed(lhs, filter, panel_stride, part, sums, stride)
                var pixel = box.first_pixel + row
                problem.finish(Block(0, pixel, column, count, part.count, sums, stride))


@always_inline
def _multiply_packed[
    dtype: DType, //
](
    lhs: Gathered[dtype],
    filter: Address[dtype],
    panel_stride: Int,
    columns: Extent,
    sums: Address[dtype],
    stride: Int,
):
    """Reads each panel from its start to its end, in parts of about `_DEPTH`."""
    var most_runs = pieces(lhs.run_count, pieces(lhs.run_count, max(_DEPTH // lhs.length, 1)))
    var most_length = pieces(lhs.length, pieces(lhs.length, _DEPTH))
    for column in range(columns.start, columns.end(), PANEL_COLUMNS[dtype]):
        var rhs = filter.unsafe_offset(column // PANEL * panel_stride + column % PANEL)
        var target = Sums(sums.unsafe_offset(column - columns.start), stride, accumulates=False)
        for run in range(0, lhs.run_count, most_runs):
            for start in range(0, lhs.length, most_length):
                var part = lhs
                part.data = lhs.data.unsafe_offset(start)
                part.runs = lhs.runs.unsafe_offset(run)
                part.run_count = min(most_runs, lhs.run_count - run)
                part.length = min(most_length, lhs.length - start)
                multiply_rows(part, rhs, panel_stride, target, columns.end() - column)
                rhs = rhs.unsafe_offset(part.run_count * part.length * PANEL)
                target.accumulates = True
