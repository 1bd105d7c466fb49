"""The kernels that a graph calls, which describe their work to the precompiled code.

An image is `[batch, depth, height, width, groups, channels]`.
"""

from std.ffi import external_call
from tensor import InputTensor, OutputTensor
from ..callbacks import Callback, callback, write_block
from ..launch import Address, Launch
from ..matmul import Block
from ..window import Axes, Window, axes_of

comptime PANEL = 16
"""The features in one panel of a packed filter. It is the same for every CPU."""


@fieldwise_init
struct Problem[dtype: DType](ImplicitlyCopyable):
    var window: Window
    var image_size: Axes
    var result_size: Axes
    var launch: Launch
    var image: Address[Self.dtype]
    var factor: Address[Self.dtype]
    """The packed filter, or for a filter's gradient the cotangent of the result."""
    var groups: Int
    var channels: Int
    var features: Int
    """Like `channels`, of one group."""
    var depthwise: Bool
    var finish: Callback[Self.dtype]


@always_inline
def _solve[
    name: StaticString, text: StaticString, depthwise: Bool
](
    output: OutputTensor,
    x: InputTensor[output.dtype, 6],
    factor: Address[output.dtype],
    result_size: Axes,
):
    @always_inline
    def finish(block: Block[output.dtype]) {var}:
        write_block(output, block)

    if output.size() == 0:
        return
    var groups = x.dim_size[4]()
    var problem = Problem(
        comptime (Window(text)),
        axes_of(x),
        result_size,
        output._place.launch,
        x.unsafe_ptr(),
        factor,
        groups,
        x.dim_size[5](),
        output._columns() // groups,
        depthwise,
        callback[output.dtype](finish),
    )
    external_call[name, NoneType](Pointer(to=problem))
    _ = finish


struct Convolution[window: StaticString, depthwise: Bool]:
    """The filter is `[groups, panels, taps, channels, PANEL]`.

    If `depthwise`, each group has one channel and one feature, and the panels run over the groups.
    """

    @always_inline
    @staticmethod
    def execute(
        output: OutputTensor[rank=5],
        x: InputTensor[output.dtype, 6],
        filter: InputTensor[output.dtype, 5],
    ):
        comptime name: StaticString = (
            "fervor_convolve_f32" if output.dtype == DType.float32 else "fervor_convolve_f64"
        )
        _solve[name, Self.window, Self.depthwise](output, x, filter.unsafe_ptr(), axes_of(output))


struct FilterGradient[window: StaticString, depthwise: Bool]:
    """Gives `[taps * channels, groups * features]`, from an image and a result's cotangent."""

    @always_inline
    @staticmethod
    def execute(
        output: OutputTensor[rank=2],
        x: InputTensor[output.dtype, 6],
        y: InputTensor[output.dtype, 6],
    ):
        comptime name: StaticString = (
            "fervor_filter_gradient_f32" if output.dtype
            == DType.float32 else "fervor_filter_gradient_f64"
        )
        _solve[name, Self.window, Self.depthwise](output, x, y.unsafe_ptr(), axes_of(y))
