"""Pooling and its transposes, over images `[batch, depth, height, width, channels]`."""

from std.sys.info import simd_width_of
from tensor import InputTensor, OutputTensor
from . import functions
from .loops import rows, vectors
from .window import Window

comptime _Taps[lanes: Int] = SIMD[DType.int32, lanes]


struct _Axis[window: Window, axis: Int, transposed: Bool]:
    comptime size = Self.window.size[Self.axis]
    comptime stride = Self.window.strides[Self.axis]
    comptime dilation = Self.window.dilations[Self.axis]
    comptime before = Self.window.before[Self.axis]
    comptime skips = Self.transposed and Self.dilation == 1
    """Whether the taps that reach one pixel lie a stride apart."""
    comptime count = (Self.size + Self.stride - 1) // Self.stride if Self.skips else Self.size

    @always_inline
    @staticmethod
    def join(place: Int, index: Int) -> Tuple[Int, Int]:
        """Returns a tap, and the place that it joins to this one. That is -1 if there is none."""
        comptime if Self.skips:
            var padded = UInt(place + Self.before)
            var tap = Int(padded % UInt(Self.stride)) + index * Self.stride
            return tap, Int(padded // UInt(Self.stride)) - index if tap < Self.size else -1
        elif Self.transposed:
            var start = place + Self.before - index * Self.dilation
            return index, start // Self.stride if start % Self.stride == 0 else -1
        else:
            return index, place * Self.stride + index * Self.dilation - Self.before


@always_inline
def _slide[
    dtype: DType,
    F: ImplicitlyCopyable
    & def[lanes: Int](mut SIMD[dtype, lanes], mut _Taps[lanes], Int, Int) -> None,
    //,
    text: StaticString,
    transposed: Bool = False,
    gives_winners: Bool = False,
](output: OutputTensor[rank=5], x: InputTensor[dtype, 5], first: Scalar[dtype], visit: F):
    """Calls `visit(total, winner, tap, offset)` for each element of `x` that a tap joins to one
    of `output`, and stores the total or the winner. If `transposed`, `output` is the image.
    """
    comptime window = Window(text)
    comptime width = simd_width_of[dtype]()
    comptime Depth = _Axis[window, 1, transposed]
    comptime Height = _Axis[window, 2, transposed]
    comptime Width = _Axis[window, 3, transposed]
    comptime taps = Depth.count * Height.count * Width.count

    @always_inline
    def piece(line: Int, begin: Int, end: Int) {var}:
        var plane, h = divmod(line, output.dim_size[2]())
        var image, d = divmod(plane, output.dim_size[1]())
        var channels = x.dim_size[4]()
        for w in range(begin, end):

            @always_inline
            def run[lanes: Int](channel: Int) {imm}:
                var total = SIMD[dtype, lanes](first)
                var winner = _Taps[lanes](-1)
                for i in range(Depth.count):
                    var tap_d, at_d = Depth.join(d, i)
                    if UInt(at_d) >= UInt(x.dim_size[1]()):
                        continue
                    for j in range(Height.count):
                        var tap_h, at_h = Height.join(h, j)
                        if UInt(at_h) >= UInt(x.dim_size[2]()):
                            continue
                        var row = (image * x.dim_size[1]() + at_d) * x.dim_size[2]() + at_h
                        var tap = (tap_d * Height.size + tap_h) * Width.size
                        for k in range(Width.count):
                            var tap_w, at_w = Width.join(w, k)
                            if UInt(at_w) < UInt(x.dim_size[3]()):
                                var offset = (row * x.dim_size[3]() + at_w) * channels + channel
                                visit[lanes](total, winner, tap + tap_w, offset)
                var pixel = line * output.dim_size[3]() + w
                comptime if gives_winners:
                    output._store(pixel, channel, winner.cast[output.dtype]())
                else:
                    output._store(pixel, channel, total.cast[output.dtype]())

            if channels >= 2 * width and channels % (2 * width) == 0:
                for channel in range(0, channels, 2 * width):
                    run[2 * width](channel)
            else:
                vectors[width](0, channels, run)

    var lines = output.dim_size[0]() * output.dim_size[1]() * output.dim_size[2]()
    rows(lines, output.dim_size[3](), 1, 4 * taps * x.dim_size[4](), piece)


struct Maximum[window: StaticString]:
    @always_inline
    @staticmethod
    def execute(output: OutputTensor[rank=5], x: InputTensor[output.dtype, 5]):
        @always_inline
        def visit[
            lanes: Int
        ](mut total: SIMD[x.dtype, lanes], mut winner: _Taps[lanes], tap: Int, at: Int) {var}:
            total = functions.max(total, x.unsafe_ptr().unsafe_load[lanes](at))

        _slide[Self.window](output, x, Scalar[x.dtype].MIN, visit)


struct Winner[window: StaticString]:
    """The first tap that has the maximum or a NaN. A window that has only padding gives -1."""

    @always_inline
    @staticmethod
    def execute(output: OutputTensor[DType.int32, 5], x: InputTensor[rank=5]):
        @always_inline
        def visit[
            lanes: Int
        ](mut total: SIMD[x.dtype, lanes], mut winner: _Taps[lanes], tap: Int, at: Int) {var}:
            var value = x.unsafe_ptr().unsafe_load[lanes](at)
            var wins = winner.lt(0) | (~value.le(total) & total.eq(total))
            total = wins.select(value, total)
            winner = wins.select(type_of(winner)(Int32(tap)), winner)

        _slide[Self.window, gives_winners=True](output, x, 0, visit)


struct Sum[window: StaticString, transposed: Bool]:
    @always_inline
    @staticmethod
    def execute(output: OutputTensor[rank=5], x: InputTensor[output.dtype, 5]):
        @always_inline
        def visit[
            lanes: Int
        ](mut total: SIMD[x.dtype, lanes], mut winner: _Taps[lanes], tap: Int, at: Int) {var}:
            total += x.unsafe_ptr().unsafe_load[lanes](at)

        _slide[Self.window, Self.transposed](output, x, 0, visit)


struct SpreadToWinners[window: StaticString]:
    """Adds each element of `x` to the place in the image of its window's winner."""

    @always_inline
    @staticmethod
    def execute(
        output: OutputTensor[rank=5],
        x: InputTensor[output.dtype, 5],
        winners: InputTensor[DType.int32, 5],
    ):
        @always_inline
        def visit[
            lanes: Int
        ](mut total: SIMD[x.dtype, lanes], mut winner: _Taps[lanes], tap: Int, at: Int) {var}:
            var wins = winners.unsafe_ptr().unsafe_load[lanes](at).eq(Int32(tap))
            total += wins.select(x.unsafe_ptr().unsafe_load[lanes](at), type_of(total)(0))

        _slide[Self.window, transposed=True](output, x, 0, visit)
