"""Cuts a result into boxes of consecutive pixels, and finds the part of an image that one reads."""

from ..launch import Address
from ..matmul.view import pieces
from ..room import Room, clear, copy
from ..window import Axes, Window
from .interface import Problem


@fieldwise_init
struct Box(ImplicitlyCopyable):
    var start: Axes
    var size: Axes
    var first_pixel: Int

    @always_inline
    def pixels(self) -> Int:
        return self.size.reduce_mul()


struct Boxes(ImplicitlyCopyable):
    var whole: Axes
    var size: Axes
    """Of the largest box."""
    var counts: Axes

    def __init__(out self, whole: Axes, most_pixels: Int):
        self.whole = whole
        self.size = self.counts = Axes(1)
        var room = most_pixels
        comptime for axis in range(3, -1, -1):
            self.size[axis] = pieces(whole[axis], pieces(whole[axis], max(room, 1)))
            self.counts[axis] = pieces(whole[axis], self.size[axis])
            room //= whole[axis]

    @always_inline
    def count(self) -> Int:
        return self.counts.reduce_mul()

    @always_inline
    def pixels(self) -> Int:
        return self.size.reduce_mul()

    def __getitem__(self, index: Int) -> Box:
        """Along an axis the boxes are nearly equal, so that threads finish together."""
        var start, end = Axes(0), Axes(0)
        var rest = index
        comptime for axis in range(3, -1, -1):
            var count = self.counts[axis]
            start[axis] = (rest % count * self.whole[axis] + count - 1) // count
            end[axis] = ((rest % count + 1) * self.whole[axis] + count - 1) // count
            rest //= count
        var first = (start * dense_strides(self.whole, 1)).reduce_add()
        return Box(start, end - start, first)


@always_inline
def dense_strides(size: Axes, channels: Int) -> Axes:
    var line = size[3] * channels
    return Axes(size[1] * size[2] * line, size[2] * line, line, channels)


@always_inline
def span(window: Window, results: Axes) -> Axes:
    """Returns the size of the part of an image that some results read, with its padding."""
    return (results - 1) * window.strides + (window.size - 1) * window.dilations + 1


@always_inline
def volume(size: Axes, channels: Int) -> Int:
    """Counts elements. Padding could make that overflow, so it stops at more than memory holds."""
    return Int(min(size.cast[DType.float64]().reduce_mul() * Float64(channels), Float64(1 << 50)))


@always_inline
def _is_inside(start: Axes, size: Axes, whole: Axes) -> Bool:
    return start.reduce_min() >= 0 and (whole - start - size).reduce_min() >= 0


@fieldwise_init
struct Patch[dtype: DType](ImplicitlyCopyable):
    """The part of an image that a box reads. Its padding is real zeros."""

    var strides: Axes
    var data: Address[Self.dtype]


@always_inline
def _patch_room[dtype: DType, //](problem: Problem[dtype], size: Axes) -> Int:
    """Returns how many elements `patch_of` may copy."""
    var reach = span(problem.window, problem.result_size)
    if not problem.depthwise and _is_inside(-problem.window.before, reach, problem.image_size):
        return 0
    return volume(span(problem.window, size), problem.groups * problem.channels)


@no_inline
def patch_of[
    dtype: DType, //
](problem: Problem[dtype], box: Box, room: Address[dtype], copies: Bool = False) -> Patch[dtype]:
    """Gives the patch where it lies, or copies it into `room` if it has padding."""
    var start = box.start * problem.window.strides - problem.window.before
    var size = span(problem.window, box.size)
    var whole = problem.image_size
    var channels = problem.groups * problem.channels
    var strides = dense_strides(whole, channels)
    if not copies and _is_inside(start, size, whole):
        return Patch(strides, problem.image.unsafe_offset((start * strides).reduce_add()))

    var left = (-start[3]).clamp(0, size[3]) * channels
    var right = max((whole[3] - start[3]).clamp(0, size[3]) * channels, left)
    var length = size[3] * channels
    var line = room
    for n in range(start[0], start[0] + size[0]):
        for d in range(start[1], start[1] + size[1]):
            for h in range(start[2], start[2] + size[2]):
                if 0 <= d < whole[1] and 0 <= h < whole[2] and left < right:
                    var offset = (Axes(n, d, h, start[3]) * strides).reduce_add() + left
                    clear(line, left)
                    copy(
                        line.unsafe_offset(left), problem.image.unsafe_offset(offset), right - left
                    )
                    clear(line.unsafe_offset(right), length - right)
                else:
                    clear(line, length)
                line = line.unsafe_offset(length)
    return Patch(dense_strides(size, channels), room)


@no_inline
def list_offsets(size: Axes, strides: Axes, table: Address[DType.int], spare: Int = 1) -> Int:
    """Writes the offset of each point of a grid, then `spare` zeros. Returns how many points."""
    var count = 0
    for i in range(size[0]):
        for j in range(size[1]):
            for k in range(size[2]):
                var first = i * strides[0] + j * strides[1] + k * strides[2]
                for l in range(size[3]):
                    table[unsafe_offset=count + l] = first + l * strides[3]
                count += size[3]
    for i in range(spare):
        table[unsafe_offset=count + i] = 0
    return count


struct Buffers[dtype: DType]:
    """What a task needs for a box of `size`."""

    var numbers: Address[Self.dtype]
    var rows: Address[DType.int]
    var runs: Address[DType.int]
    var patch: Address[Self.dtype]
    var exist: Bool

    @always_inline
    def __init__(
        out self, problem: Problem[Self.dtype], size: Axes, numbers: Int, rows: Int, runs: Int
    ):
        var room = Room(problem.launch)
        var patch = _patch_room(problem, size)
        _ = room.take[Self.dtype](numbers + patch)
        _ = room.take[DType.int](rows + runs)
        self.exist = room.allocate()
        self.numbers = room.take[Self.dtype](numbers + patch)
        self.patch = self.numbers.unsafe_offset(numbers)
        self.rows = room.take[DType.int](rows + runs)
        self.runs = self.rows.unsafe_offset(rows)
