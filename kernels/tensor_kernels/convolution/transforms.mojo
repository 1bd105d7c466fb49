"""The transforms of Winograd's F(4 x 4, 3 x 3), for a vector of channels or features at a time.

They evaluate polynomials at 0, a, -a, b, -b and infinity. These points lose about a third as much
to rounding as 1 and 2 do.
"""

from ..launch import Address
from ..matmul.vectors import LANES, Vector

comptime TILE = 4
comptime SIDE = 6
comptime POINTS = SIDE * SIDE

comptime _A = 0.625
comptime _B = 1.5
comptime _AA = _A * _A
comptime _BB = _B * _B
# The weights of the interpolation.
comptime _AT_0 = 1 / (_AA * _BB)
comptime _AT_A = 1 / (2 * _AA * (_AA - _BB))
comptime _AT_B = 1 / (2 * _BB * (_BB - _AA))

comptime _Line[dtype: DType] = Array[Vector[dtype], SIDE]

comptime IMAGE = 0
comptime FILTER = 1
comptime RESULT = 2
comptime COTANGENT = 3
"""The transpose of `RESULT`."""
comptime GRADIENT = 4
"""The transpose of `FILTER`."""

comptime _INPUTS[kind: Int] = 3 if kind == FILTER else (TILE if kind == COTANGENT else SIDE)
comptime _OUTPUTS[kind: Int] = 3 if kind == GRADIENT else (TILE if kind == RESULT else SIDE)


@always_inline
def _transform_line[dtype: DType, //, kind: Int](x: _Line[dtype], out y: _Line[dtype]):
    y = _Line[dtype](fill=0)

    @always_inline
    def set_pair(
        mut y: _Line[dtype], index: Int, even: Vector[dtype], odd: Vector[dtype], by: Vector[dtype]
    ):
        y[index] = even + odd * by
        y[index + 1] = even - odd * by

    comptime if kind == IMAGE:
        y[0] = x[4] + x[0] * (_AA * _BB) - x[2] * (_AA + _BB)
        set_pair(y, 1, x[4] - x[2] * _BB, x[3] - x[1] * _BB, _A)
        set_pair(y, 3, x[4] - x[2] * _AA, x[3] - x[1] * _AA, _B)
        y[5] = x[5] + x[1] * (_AA * _BB) - x[3] * (_AA + _BB)
    elif kind == FILTER:
        y[0] = x[0] * _AT_0
        set_pair(y, 1, x[0] * _AT_A + x[2] * (_AA * _AT_A), x[1], _A * _AT_A)
        set_pair(y, 3, x[0] * _AT_B + x[2] * (_BB * _AT_B), x[1], _B * _AT_B)
        y[5] = x[2]
    elif kind == COTANGENT:
        y[0] = x[0]
        set_pair(y, 1, x[0] + x[2] * _AA, x[1] + x[3] * _AA, _A)
        set_pair(y, 3, x[0] + x[2] * _BB, x[1] + x[3] * _BB, _B)
        y[5] = x[3]
    else:
        var even_a, odd_a, even_b, odd_b = x[1] + x[2], x[1] - x[2], x[3] + x[4], x[3] - x[4]
        comptime if kind == RESULT:
            y[0] = x[0] + even_a + even_b
            y[1] = odd_a * _A + odd_b * _B
            y[2] = even_a * _AA + even_b * _BB
            y[3] = x[5] + odd_a * (_A * _AA) + odd_b * (_B * _BB)
        else:
            y[0] = x[0] * _AT_0 + even_a * _AT_A + even_b * _AT_B
            y[1] = odd_a * (_A * _AT_A) + odd_b * (_B * _AT_B)
            y[2] = x[5] + even_a * (_AA * _AT_A) + even_b * (_BB * _AT_B)


@fieldwise_init
struct Grid[dtype: DType](TrivialRegisterPassable):
    """A square of vectors in memory."""

    var data: Address[Self.dtype]
    var row_stride: Int
    var column_stride: Int

    @always_inline
    def __init__(out self, data: Address[Self.dtype], stride: Int):
        """The points lie `stride` apart."""
        self = Self(data, SIDE * stride, stride)


@always_inline
def transform[
    dtype: DType, //, kind: Int
](source: Grid[dtype], target: Grid[dtype]) -> Vector[dtype]:
    """Returns a sum that every element of `source` takes part in, for `IMAGE`."""
    comptime lanes = LANES[dtype]
    comptime inputs = _INPUTS[kind]
    comptime outputs = _OUTPUTS[kind]
    var storage = Array[Vector[dtype], POINTS](uninitialized=True)
    var halfway = storage.unsafe_ptr()._untracked()
    var row = source.data
    for i in range(inputs):
        var line = _Line[dtype](fill=0)
        comptime for j in range(inputs):
            line[j] = row.unsafe_load[lanes](j * source.column_stride)
        var transformed = _transform_line[kind](line)
        comptime for j in range(outputs):
            halfway[unsafe_offset=j * SIDE + i] = transformed[j]
        row = row.unsafe_offset(source.row_stride)
    var total = Vector[dtype](0)
    var column = target.data
    for j in range(outputs):
        var line = _Line[dtype](fill=0)
        comptime for i in range(inputs):
            line[i] = halfway[unsafe_offset=j * SIDE + i]
        var transformed = _transform_line[kind](line)
        comptime for i in range(outputs):
            column.unsafe_store(i * target.row_stride, transformed[i])
        comptime if kind == IMAGE:
            total += transformed[0] + transformed[5]
        column = column.unsafe_offset(target.column_stride)
    _ = storage^
    return total
