"""Convolution by 3 x 3 filters with a quarter of the multiplications.

The filter is transformed piece by piece as it is needed. That costs little, and weights that were
transformed beforehand would be four times as large to keep and to fetch.
"""

from std.algorithm import parallelize
from std.sys.intrinsics import prefetch
from ..launch import Address
from ..matmul import Block
from ..matmul.strips import Sums
from ..matmul.vectors import LANES, LINE, PANEL_COLUMNS, Vector
from ..matmul.view import Extent, View, pieces
from ..products import multiply
from ..room import row_stride, threads_for
from ..window import Axes
from .boxes import Box, Boxes, Buffers, dense_strides, list_offsets, patch_of
from .direct import convolve_box
from .interface import PANEL, Problem
from .transforms import FILTER, IMAGE, POINTS, RESULT, SIDE, TILE, Grid, transform

comptime TILES = 56
comptime DEPTH = 64
"""The channels of one product."""
comptime _LEAST_CHANNELS = 16
comptime TILE_SIZE = Axes(1, 1, TILE, TILE)


@always_inline
def suits_winograd[dtype: DType, //](problem: Problem[dtype]) -> Bool:
    """It ignores the batch, so that an image gives the same result in any."""
    ref window = problem.window
    if window.size != Axes(1, 1, 3, 3) or (window.strides * window.dilations).reduce_max() != 1:
        return False
    if problem.groups != 1 or problem.channels % LANES[dtype] != 0:
        return False
    var height, width = problem.result_size[2], problem.result_size[3]
    var cost = POINTS * (pieces(height, TILE) * pieces(width, TILE) + 2)
    return min(problem.channels, problem.features) >= _LEAST_CHANNELS and cost <= 7 * height * width


@always_inline
def in_tiles[dtype: DType, //](var problem: Problem[dtype]) -> Problem[dtype]:
    """Returns the problem in which each tile is one pixel of the result."""
    problem.window.size = Axes(1, 1, SIDE, SIDE)
    problem.window.strides = TILE_SIZE
    problem.result_size = (problem.result_size + TILE_SIZE - 1) // TILE_SIZE
    return problem


@no_inline
def convolve_tiles[dtype: DType, //](problem: Problem[dtype]):
    comptime unit = max(PANEL, PANEL_COLUMNS[dtype])
    var tiled = in_tiles(problem)
    var boxes = Boxes(tiled.result_size, TILES)
    var tiles = tiled.result_size.reduce_mul()
    var threads = threads_for(tiles * POINTS * problem.channels * problem.features // LANES[dtype])
    # Each share of the features transforms the image again.
    var shares = 1
    var most_shares = min(pieces(problem.features, unit), 2 * threads)
    while shares < most_shares and shares * boxes.count() < 4 * threads:
        if shares * boxes.count() % threads == 0:
            break
        shares += 1

    def run(index: Int) {imm}:
        var share, box = divmod(index, boxes.count())
        var columns = Extent(0, problem.features).share(share, shares, unit)
        _convolve_box(problem, tiled, boxes[box], columns)

    parallelize(run, boxes.count() * shares, threads)


@no_inline
def transform_image[
    dtype: DType, //
](
    tiled: Problem[dtype],
    box: Box,
    buffers: Buffers[dtype],
    depth: Int,
    plane: Int,
    target: Address[dtype],
) -> Bool:
    """Writes `[channels / depth, POINTS, tiles, depth]`, and tells whether all of it is finite."""
    var patch = patch_of(tiled, box, buffers.patch)
    var total = Vector[dtype](0)
    for tile in range(list_offsets(box.size, patch.strides * TILE_SIZE, buffers.rows)):
        var corner = patch.data.unsafe_offset(buffers.rows[unsafe_offset=tile])
        var part = target.unsafe_offset(tile * depth)
        for first in range(0, tiled.channels, depth):
            for channel in range(0, min(depth, tiled.channels - first), LANES[dtype]):
                var source = Grid(
                    corner.unsafe_offset(first + channel), patch.strides[2], patch.strides[3]
                )
                total += 0 * transform[IMAGE](source, Grid(part.unsafe_offset(channel), plane))
            part = part.unsafe_offset(POINTS * plane)
    return total.reduce_add() == 0


@no_inline
def _transform_filter[
    dtype: DType, //
](problem: Problem[dtype], channels: Extent, columns: Extent, plane: Int, target: Address[dtype]):
    var tap = problem.channels * PANEL
    for channel in range(channels.count):
        for column in range(0, columns.count, LANES[dtype]):
            var panel, lane = divmod(columns.start + column, PANEL)
            var offset = panel * 9 * tap + (channels.start + channel) * PANEL + lane
            var source = Grid(problem.factor.unsafe_offset(offset), 3 * tap, tap)
            var first = target.unsafe_offset(channel * PANEL_COLUMNS[dtype] + column)
            _ = transform[FILTER](source, Grid(first, plane))


@always_inline
def _prefetch_filter[
    dtype: DType, //
](problem: Problem[dtype], var channel: Int, var column: Int, depth: Int, point: Int):
    """Asks for one point's share of the piece of the filter from `channel` on."""
    if channel == problem.channels:
        channel, column = 0, column + PANEL_COLUMNS[dtype]
    var tap, quarter = divmod(point, 4)
    var end = min(column + PANEL_COLUMNS[dtype], problem.features)
    for panel in range(column // PANEL, pieces(end, PANEL)):
        var first = (panel * 9 + tap) * problem.channels + channel + quarter * depth // 4
        for offset in range(0, depth // 4 * PANEL, LINE[dtype]):
            prefetch(problem.factor.unsafe_offset(first * PANEL + offset))


@no_inline
def _convolve_box[
    dtype: DType, //
](problem: Problem[dtype], tiled: Problem[dtype], box: Box, columns: Extent):
    comptime width = PANEL_COLUMNS[dtype]
    var tiles = box.pixels()
    var depth = min(DEPTH, problem.channels)
    var image_plane = row_stride[dtype](tiles * depth)
    var filter_plane = row_stride[dtype](depth * width)
    var sums_plane = row_stride[dtype](tiles * width)
    var image_size = pieces(problem.channels, depth) * POINTS * image_plane
    var size = image_size + POINTS * (filter_plane + sums_plane) + TILE * TILE * box.size[3] * width
    var buffers = Buffers(tiled, box.size, size, tiles + 1, 0)
    if not buffers.exist:
        return
    var image = buffers.numbers
    var filter = image.unsafe_offset(image_size)
    var sums = filter.unsafe_offset(POINTS * filter_plane)
    if not transform_image(tiled, box, buffers, depth, image_plane, image):
        return _convolve_directly(problem, box, columns)

    for first in range(0, columns.count, width):
        var part = columns.part(first, width)
        for channel in range(0, problem.channels, depth):
            var channels = Extent(0, problem.channels).part(channel, depth)
            _transform_filter(problem, channels, part, filter_plane, filter)
            var planes = image.unsafe_offset(channel // depth * POINTS * image_plane)
            for point in range(POINTS):
                _prefetch_filter(problem, channels.end(), part.start, depth, point)
                var lhs = View(planes.unsafe_offset(point * image_plane), depth, 1)
                var rhs = View(filter.unsafe_offset(point * filter_plane), width, 1)
                var target = Sums(sums.unsafe_offset(point * sums_plane), width, channel > 0)
                multiply(lhs, rhs, target, tiles, part.count, channels.count)
        _finish(problem, box, part, sums, sums_plane, sums.unsafe_offset(POINTS * sums_plane))


@always_inline
def lines_of(box: Box, band: Int, whole: Axes) -> Box:
    """Returns the pixels of one row of a box of tiles. Only each line of them is consecutive."""
    var plane, h = divmod(band, box.size[2])
    var n, d = divmod(plane, box.size[1])
    var start = (box.start + Axes(n, d, h, 0)) * TILE_SIZE
    var size = min(Axes(1, 1, TILE, TILE * box.size[3]), whole - start)
    return Box(start, size, (start * dense_strides(whole, 1)).reduce_add())


@no_inline
def _finish[
    dtype: DType, //
](
    problem: Problem[dtype],
    box: Box,
    columns: Extent,
    sums: Address[dtype],
    plane: Int,
    room: Address[dtype],
):
    comptime width = PANEL_COLUMNS[dtype]
    var line = TILE * box.size[3] * width
    for band in range(box.pixels() // box.size[3]):
        for tile in range(box.size[3]):
            var source = sums.unsafe_offset((band * box.size[3] + tile) * width)
            for column in range(0, columns.count, LANES[dtype]):
                var target = Grid(room.unsafe_offset(tile * TILE * width + column), line, width)
                _ = transform[RESULT](Grid(source.unsafe_offset(column), plane), target)
        var lines = lines_of(box, band, problem.result_size)
        var count, pixels = lines.size[2], lines.size[3]
        if pixels == problem.result_size[3] == TILE * box.size[3]:
            count, pixels = 1, count * pixels
        for i in range(count):
            var first = lines.first_pixel + i * problem.result_size[3]
            var data = room.unsafe_offset(i * line)
            problem.finish(Block(0, first, columns.start, pixels, columns.count, data, width))


@no_inline
def _convolve_directly[dtype: DType, //](problem: Problem[dtype], box: Box, columns: Extent):
    """A transform would spread an infinity or a NaN over its whole tile."""
    for band in range(box.pixels() // box.size[3]):
        var line = lines_of(box, band, problem.result_size)
        var count = line.size[2]
        line.size[2] = 1
        for _ in range(count):
            convolve_box(problem, line, Extent(0, 1), columns)
            line.start[2] += 1
            line.first_pixel += problem.result_size[3]
