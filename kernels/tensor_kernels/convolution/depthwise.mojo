"""A convolution in which each channel has a filter of its own. Vectors run along the channels."""

from std.algorithm import parallelize
from std.sys import size_of
from ..launch import Address
from ..matmul import Block
from ..matmul.vectors import LANES, Vector
from ..matmul.view import round_up
from .boxes import Box, Boxes, Buffers, Patch, list_offsets, patch_of
from .interface import PANEL, Problem

comptime _PIXELS = 7
"""The pixels of a tile. Their sums leave registers for a line of seven taps."""
comptime _BOX_BYTES = 96 << 10
comptime _LEAST_BOX = 64


@always_inline
def convolve_depthwise[dtype: DType, //](problem: Problem[dtype], threads: Int):
    var pixels = _BOX_BYTES // (problem.groups * size_of[dtype]())
    if threads > 1:
        pixels = min(pixels, problem.result_size.reduce_mul() // (2 * threads))
    var boxes = Boxes(problem.result_size, max(pixels, _LEAST_BOX))

    def run(index: Int) {imm}:
        _convolve_box(problem, boxes[index])

    parallelize(run, boxes.count(), threads)


@no_inline
def _convolve_box[dtype: DType, //](problem: Problem[dtype], box: Box):
    ref window = problem.window
    var stride = round_up(problem.groups, LANES[dtype])
    var buffers = Buffers(
        problem, box.size, _PIXELS * stride, box.pixels() + _PIXELS, window.taps()
    )
    if not buffers.exist:
        return
    # A last vector that is not full reads past its pixel, for which only a copy has room.
    var patch = patch_of(problem, box, buffers.patch, copies=stride != problem.groups)
    _ = list_offsets(box.size, patch.strides * window.strides, buffers.rows, _PIXELS)
    _ = list_offsets(window.size, patch.strides * window.dilations, buffers.runs)
    comptime if dtype == DType.float32:
        if window.dilations[3] == 1 and box.size[3] >= _PIXELS:
            comptime for taps in range(3, 8, 2):
                comptime for step in range(1, 3):
                    if window.size[3] == taps and window.strides[3] == step:
                        return _slide[taps, step](problem, box, patch, buffers)
    _gather(problem, box, patch, buffers)


@always_inline
def _weights[dtype: DType, //](problem: Problem[dtype], taps: Int, channel: Int) -> Address[dtype]:
    var panel, lane = divmod(UInt(channel), PANEL)
    return problem.factor.unsafe_offset(Int(panel) * taps * PANEL + Int(lane))


@no_inline
def _gather[
    dtype: DType, //
](problem: Problem[dtype], box: Box, patch: Patch[dtype], buffers: Buffers[dtype]):
    """For any window. The pixels of a tile need not lie in one line."""
    comptime lanes = LANES[dtype]
    var channels, pixels, taps = problem.groups, box.pixels(), problem.window.taps()
    var sums, offsets = buffers.numbers, buffers.runs
    var stride = round_up(channels, lanes)
    for row in range(0, pixels, _PIXELS):
        var starts = Array[Address[dtype], _PIXELS](fill=patch.data)
        comptime for i in range(_PIXELS):
            starts[i] = patch.data.unsafe_offset(buffers.rows[unsafe_offset=row + i])
        for channel in range(0, channels, lanes):
            var filter = _weights(problem, taps, channel)
            var tile = Array[Vector[dtype], _PIXELS](fill=0)
            for tap in range(taps):
                var weight = filter.unsafe_load[lanes](tap * PANEL)
                var offset = offsets[unsafe_offset=tap] + channel
                comptime for i in range(_PIXELS):
                    tile[i] += weight * starts[i].unsafe_load[lanes](offset)
            comptime for i in range(_PIXELS):
                sums.unsafe_store(i * stride + channel, tile[i])
        var count = min(_PIXELS, pixels - row)
        problem.finish(Block(0, box.first_pixel + row, 0, count, channels, sums, stride))


@no_inline
def _slide[
    dtype: DType, //, width: Int, step: Int
](problem: Problem[dtype], box: Box, patch: Patch[dtype], buffers: Buffers[dtype]):
    """Loads each pixel of a line once for all the windows of a tile, and adds as `_gather` does."""
    comptime lanes = LANES[dtype]
    var channels, length, taps = problem.groups, box.size[3], problem.window.taps()
    var sums, offsets = buffers.numbers, buffers.runs
    var stride = round_up(channels, lanes)
    for line in range(0, box.pixels(), length):
        for first in range(line, line + length, _PIXELS):
            # The last tile of a line overlaps the one before it.
            var row = min(first, line + length - _PIXELS)
            var corner = patch.data.unsafe_offset(buffers.rows[unsafe_offset=row])
            for channel in range(0, channels, lanes):
                var filter = _weights(problem, taps, channel)
                var tile = Array[Vector[dtype], _PIXELS](fill=0)
                for tap in range(0, taps, width):
                    var weights = Array[Vector[dtype], width](fill=0)
                    comptime for k in range(width):
                        weights[k] = filter.unsafe_load[lanes]((tap + k) * PANEL)
                    var source = corner.unsafe_offset(offsets[unsafe_offset=tap] + channel)
                    comptime for j in range((_PIXELS - 1) * step + width):
                        var value = source.unsafe_load[lanes](j * channels)
                        comptime for i in range(_PIXELS):
                            comptime if 0 <= j - i * step < width:
                                tile[i] += weights[j - i * step] * value
                comptime for i in range(_PIXELS):
                    sums.unsafe_store(i * stride + channel, tile[i])
            var count = row + _PIXELS - first
            var fresh = sums.unsafe_offset((first - row) * stride)
            problem.finish(Block(0, box.first_pixel + first, 0, count, channels, fresh, stride))
