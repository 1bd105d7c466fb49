"""The window that slides over an image, in convolution and pooling."""

from tensor.view import Tensor

comptime Axes = SIMD[DType.int, 4]
"""A number for each of the batch, the depth, the height and the width."""


struct Window(ImplicitlyCopyable):
    """Tap `k` of result `o` lies at `o * strides + k * dilations - before`."""

    var size: Axes
    var strides: Axes
    var dilations: Axes
    var before: Axes

    def __init__(out self, text: StaticString):
        """Parses three numbers for each field, between spaces."""
        var numbers = SIMD[DType.int, 16](0)
        var index = 0
        var sign = 1
        for i in range(text.byte_length()):
            var byte = Int(text.unsafe_ptr()[unsafe_offset=i])
            if byte == 32:
                index += 1
                sign = 1
            elif byte == 45:
                sign = -1
            else:
                numbers[index] = numbers[index] * 10 + sign * (byte - 48)
        self.size = Axes(1, numbers[0], numbers[1], numbers[2])
        self.strides = Axes(1, numbers[3], numbers[4], numbers[5])
        self.dilations = Axes(1, numbers[6], numbers[7], numbers[8])
        self.before = Axes(0, numbers[9], numbers[10], numbers[11])

    @always_inline
    def taps(self) -> Int:
        return self.size.reduce_mul()


@always_inline
def axes_of(image: Tensor) -> Axes:
    return Axes(image.dim_size[0](), image.dim_size[1](), image.dim_size[2](), image.dim_size[3]())
