"""The gradient of a 3 x 3 filter, by the transposes of Winograd's transforms."""

from ..matmul.strips import Sums
from ..matmul.vectors import LANES, PANEL_COLUMNS
from ..matmul.view import Extent, View, pieces
from ..products import multiply
from ..room import row_stride
from ..window import Axes
from .boxes import Boxes, Buffers, list_offsets, patch_of
from .interface import Problem
from .transforms import COTANGENT, GRADIENT, POINTS, TILE, Grid, transform
from .winograd import DEPTH, TILE_SIZE, in_tiles, transform_image


@always_inline
def _cotangent_in_tiles[dtype: DType, //](var problem: Problem[dtype]) -> Problem[dtype]:
    """Returns a problem whose image is the cotangent, so that a last tile is padded with zeros."""
    var tiled = in_tiles(problem)
    tiled.image, tiled.image_size = problem.factor, problem.result_size
    tiled.channels = problem.features
    tiled.window.size, tiled.window.before = TILE_SIZE, Axes(0)
    return tiled


@no_inline
def sum_tiles[
    dtype: DType, //
](problem: Problem[dtype], boxes: Boxes, own: Extent, columns: Extent, var sums: Sums[dtype]):
    """Sums over some boxes of tiles, into rows for each channel of each tap."""
    comptime width = PANEL_COLUMNS[dtype]
    var tiled, cotangents = in_tiles(problem), _cotangent_in_tiles(problem)
    var depth = min(DEPTH, problem.channels)
    var image_plane = row_stride[dtype](boxes.pixels() * depth)
    var factor_plane = row_stride[dtype](boxes.pixels() * width)
    var product_plane = row_stride[dtype](depth * width)
    var image_size = pieces(problem.channels, depth) * POINTS * image_plane
    var size = image_size + POINTS * (factor_plane + product_plane)
    var patch_size = boxes.pixels() * TILE * TILE * problem.features
    var buffers = Buffers(tiled, boxes.size, size + patch_size, boxes.pixels() + 1, 0)
    if not buffers.exist:
        return
    var image = buffers.numbers
    var factor = image.unsafe_offset(image_size)
    var products = factor.unsafe_offset(POINTS * factor_plane)

    for index in range(own.start, own.end()):
        var box = boxes[index]
        _ = transform_image(tiled, box, buffers, depth, image_plane, image)
        var patch = patch_of(cotangents, box, image.unsafe_offset(size))
        var tiles = list_offsets(box.size, patch.strides * TILE_SIZE, buffers.rows)
        for first in range(0, columns.count, width):
            var part = columns.part(first, width)
            for tile in range(tiles):
                var corner = patch.data.unsafe_offset(buffers.rows[unsafe_offset=tile] + part.start)
                for j in range(0, part.count, LANES[dtype]):
                    var source = Grid(corner.unsafe_offset(j), patch.strides[2], patch.strides[3])
                    var target = Grid(factor.unsafe_offset(tile * width + j), factor_plane)
                    _ = transform[COTANGENT](source, target)
            for channel in range(0, problem.channels, depth):
                var channels = Extent(0, problem.channels).part(channel, depth)
                var planes = image.unsafe_offset(channel // depth * POINTS * image_plane)
                for point in range(POINTS):
                    var lhs = View(planes.unsafe_offset(point * image_plane), 1, depth)
                    var rhs = View(factor.unsafe_offset(point * factor_plane), width, 1)
                    var target = Sums(products.unsafe_offset(point * product_plane), width, False)
                    multiply(lhs, rhs, target, channels.count, part.count, tiles)
                _add_taps(Grid(products, product_plane), channels, part, problem.channels, sums)
        sums.accumulates = True


@no_inline
def _add_taps[
    dtype: DType, //
](products: Grid[dtype], channels: Extent, columns: Extent, tap_rows: Int, sums: Sums[dtype]):
    comptime lanes = LANES[dtype]
    var storage = Array[Scalar[dtype], 9 * lanes](uninitialized=True)
    var taps = Grid(storage.unsafe_ptr()._untracked(), 3 * lanes, lanes)
    for i in range(channels.count):
        for j in range(0, columns.count, lanes):
            var source = products
            source.data = products.data.unsafe_offset(i * PANEL_COLUMNS[dtype] + j)
            _ = transform[GRADIENT](source, taps)
            for tap in range(9):
                var total = taps.data.unsafe_load[lanes](tap * lanes)
                var target = sums.address(tap * tap_rows + channels.start + i, columns.start + j)
                if sums.accumulates:
                    total += target.unsafe_load[lanes]()
                target.unsafe_store(total)
    _ = storage^
