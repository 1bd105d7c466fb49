"""The gradient of a filter: a sum over all pixels, in parts that depend only on the shapes."""

from std.algorithm import parallelize
from std.sys import size_of
from ..launch import Address
from ..loops import vectors
from ..matmul import Block
from ..matmul.strips import Sums
from ..matmul.vectors import LANES, PANEL_COLUMNS, first_lanes, masked_load
from ..matmul.view import Extent, pieces, round_up
from ..room import clear, row_stride, shared_buffer, threads_for
from ..window import Axes
from .boxes import Boxes, Buffers, Patch, dense_strides, list_offsets, patch_of, span, volume
from .interface import PANEL, Problem
from .tiles import Gathered, multiply_rows
from .winograd import TILES, in_tiles, suits_winograd
from .winograd_gradient import sum_tiles

comptime _PIXELS = 256
comptime _SPREAD_CHANNELS = 64
"""With this many, the pixels of one channel would share a few sets of the cache."""
comptime _LARGEST_PLANE = 1 << 17
comptime _MOST_PARTS = 16
comptime _PARTS_BYTES = 1 << 20
comptime _PART_WORK = 1 << 17
comptime _FINISHED_ROWS = 32


@no_inline
def filter_gradient[dtype: DType, //](problem: Problem[dtype]):
    comptime unit = max(PANEL, PANEL_COLUMNS[dtype])
    var groups = 1 if problem.depthwise else problem.groups
    var features = problem.groups if problem.depthwise else problem.features
    var rows = problem.window.taps() * problem.channels
    var stride = round_up(features, PANEL)
    var group_size = (rows + 1) * stride
    var size = groups * group_size
    var pixels = problem.result_size.reduce_mul()
    var boxes = Boxes(max(problem.result_size, Axes(1)), _PIXELS)
    var work = pixels * size // LANES[dtype]
    var uses_tiles = False
    comptime if dtype == DType.float32:
        uses_tiles = pixels > 0 and features % LANES[dtype] == 0 and suits_winograd(problem)
    if uses_tiles:
        boxes = Boxes(in_tiles(problem).result_size, TILES)
        work //= 3
    var most = min(_PARTS_BYTES // (size * size_of[dtype]()), work // _PART_WORK, boxes.count())
    var parts = 1
    while 2 * parts <= min(most, _MOST_PARTS):
        parts *= 2

    guard case .Some(sums) = shared_buffer[dtype](problem.launch, parts * size) else:
        return
    var threads = threads_for(work)
    var shares = 1
    if not problem.depthwise:
        var wanted = pieces(threads if uses_tiles else 2 * threads, parts * groups)
        shares = min(wanted, pieces(features, unit)) if threads > 1 else 1

    def run(index: Int) {imm}:
        var rest, share = divmod(index, shares)
        var part, group = divmod(rest, groups)
        var own = Extent(0, boxes.count()).share(part, parts, 1)
        var columns = Extent(0, features).share(share, shares, unit)
        var target = Sums(sums.unsafe_offset(rest * group_size), stride, accumulates=False)
        comptime if dtype == DType.float32:
            if uses_tiles:
                return sum_tiles(problem, boxes, own, columns, target)
        _sum_boxes(problem, boxes, own, group, columns, target)

    if pixels == 0:
        clear(sums, size)
    else:
        parallelize(run, parts * groups * shares, threads)

    var bands = pieces(rows, _FINISHED_ROWS)

    def finish(index: Int) {imm}:
        var group, band = divmod(index, bands)
        var own = Extent(0, rows).part(band * _FINISHED_ROWS, _FINISHED_ROWS)
        var top = sums.unsafe_offset(group * group_size + own.start * stride)
        for part in range(1, parts):
            for i in range(0, own.count * stride, PANEL):
                var term = top.unsafe_load[PANEL](part * size + i)
                top.unsafe_store(i, top.unsafe_load[PANEL](i) + term)
        problem.finish(Block(0, own.start, group * features, own.count, features, top, stride))

    parallelize(finish, groups * bands, threads_for(4 * parts * size // LANES[dtype]))


@no_inline
def _sum_boxes[
    dtype: DType, //
](
    problem: Problem[dtype],
    boxes: Boxes,
    own: Extent,
    group: Int,
    columns: Extent,
    var sums: Sums[dtype],
):
    comptime unit = max(PANEL, PANEL_COLUMNS[dtype])
    ref window = problem.window
    var entries = window.taps() * problem.channels + 1
    var is_spread = problem.channels >= _SPREAD_CHANNELS and problem.channels % PANEL == 0
    var plane = row_stride[dtype](volume(span(window, boxes.size), PANEL))
    is_spread &= plane < _LARGEST_PLANE
    var size = boxes.pixels() * unit + (problem.channels // PANEL * plane if is_spread else 0)
    var buffers = Buffers(problem, boxes.size, size, entries, boxes.pixels())
    if not buffers.exist:
        return
    var panels, rows, runs = buffers.numbers, buffers.rows, buffers.runs
    var all_features = problem.groups * problem.features
    if problem.depthwise:
        clear(sums.data, window.taps() * sums.row_stride)

    for index in range(own.start, own.end()):
        var box = boxes[index]
        var patch = patch_of(problem, box, buffers.patch)
        patch.data = patch.data.unsafe_offset(group * problem.channels)
        if is_spread:
            var room = panels.unsafe_offset(boxes.pixels() * unit)
            patch = _in_planes(patch, span(window, box.size), problem.channels, plane, room)
        var y = problem.factor.unsafe_offset(box.first_pixel * all_features)
        var taps = patch.strides * window.dilations
        var grid = Axes(window.size[1], window.size[2], window.size[3], problem.channels)
        var row_count = list_offsets(grid, Axes(taps[1], taps[2], taps[3], 1), rows)
        if is_spread:
            for row in range(row_count):
                rows[unsafe_offset=row] += row % problem.channels // PANEL * (plane - PANEL)
        var steps = patch.strides * window.strides
        var lines = box.size
        var length = 1
        # Lines that follow each other without a gap are one run.
        for axis in range(3, -1, -1):
            if steps[axis] != length * steps[3]:
                break
            length *= lines[axis]
            lines[axis] = 1
        var run_count = list_offsets(lines, steps, runs)
        var lhs = Gathered(patch.data, rows, row_count, runs, run_count, length, steps[3])
        if problem.depthwise:
            _sum_channels(lhs, y, all_features, sums)
            continue

        var panel_stride = box.pixels() * PANEL
        for first in range(columns.start, columns.end(), unit):
            var count = min(unit, columns.end() - first)
            var source = y.unsafe_offset(group * problem.features + first)
            _pack(source, all_features, box.pixels(), count, panels)
            for column in range(0, count, PANEL_COLUMNS[dtype]):
                var rhs = panels.unsafe_offset(column // PANEL * panel_stride + column % PANEL)
                var target = Sums(
                    sums.address(0, first + column), sums.row_stride, sums.accumulates
                )
                multiply_rows(lhs, rhs, panel_stride, target, count - column)
        sums.accumulates = True


@no_inline
def _in_planes[
    dtype: DType, //
](patch: Patch[dtype], size: Axes, channels: Int, plane: Int, room: Address[dtype]) -> Patch[dtype]:
    """Copies each `PANEL` channels into a plane of their own, where the pixels are neighbours."""
    var target = room
    for line in range(size[0] * size[1] * size[2]):
        var index = Axes(line // size[2] // size[1], line // size[2] % size[1], line % size[2], 0)
        var source = patch.data.unsafe_offset((index * patch.strides).reduce_add())
        for _ in range(size[3]):
            for i in range(channels // PANEL):
                target.unsafe_store(i * plane, source.unsafe_load[PANEL](i * PANEL))
            source = source.unsafe_offset(patch.strides[3])
            target = target.unsafe_offset(PANEL)
    return Patch(dense_strides(size, PANEL), room)


@always_inline
def _pack[
    dtype: DType, //
](source: Address[dtype], stride: Int, rows: Int, columns: Int, var panel: Address[dtype]):
    for column in range(0, columns, PANEL):
        var mask = first_lanes[PANEL](columns - column)
        for row in range(rows):
            var values = masked_load(source.unsafe_offset(row * stride + column), mask)
            panel.unsafe_store(row * PANEL, values)
        panel = panel.unsafe_offset(rows * PANEL)


@always_inline
def _sum_channels[
    dtype: DType, //
](x: Gathered[dtype], y: Address[dtype], channels: Int, sums: Sums[dtype]):
    """For a depthwise filter, where each row is a tap of all the channels."""
    for run in range(x.run_count):
        var cotangents = y.unsafe_offset(run * x.length * channels)
        for tap in range(x.row_count):
            var line = x.data.unsafe_offset(x.runs[unsafe_offset=run] + x.rows[unsafe_offset=tap])

            @always_inline
            def add[lanes: Int](channel: Int) {imm}:
                var total = SIMD[dtype, lanes](0)
                for k in range(x.length):
                    var value = line.unsafe_load[lanes](k * x.step + channel)
                    total += value * cotangents.unsafe_load[lanes](k * channels + channel)
                var target = sums.address(tap, channel)
                target.unsafe_store(target.unsafe_load[lanes]() + total)

            comptime wide = 4 * LANES[dtype]
            for channel in range(0, channels - wide + 1, wide):
                add[wide](channel)
            vectors[LANES[dtype]](channels - channels % wide, channels, add)
