# DEFINE: %{flags} =
# DEFINE: %{check} = %fervor build -Werror --emit object %{flags} \
# DEFINE:     %S/../../kernels/precompiled/convolution.mojo -o %t.convolution.o \
# DEFINE:   && %fervor build -Werror --emit object %{flags} \
# DEFINE:     %S/../../kernels/precompiled/attention.mojo -o %t.attention.o \
# DEFINE:   && %fervor build -Werror -O1 -I %S/Inputs -Xlinker %t.convolution.o \
# DEFINE:     -Xlinker %t.attention.o %s -o %t \
# DEFINE:   && env FERVOR_NUM_THREADS=7 %t > %t.shared \
# DEFINE:   && env FERVOR_NUM_THREADS=1 %t > %t.alone \
# DEFINE:   && diff %t.shared %t.alone
#
# The tests in Python cover this machine's own level.
# REDEFINE: %{flags} = --target-cpu x86-64-v2
# RUN: %if x86_64 %{ %{check} %}
# REDEFINE: %{flags} = -D MATMUL_VECTOR_BITS=512
# RUN: %{check}
"""Convolution and attention with the narrowest and the widest tiles, between unmapped pages.

It prints a hash of each result, which must not depend on the number of threads.
"""

from products import Fenced
from std.math import exp
from std.testing import assert_almost_equal
from tensor import ports
from tensor.view import Tensor
from tensor_kernels.attention.interface import Attention, AttentionGradient
from tensor_kernels.convolution.interface import PANEL, Convolution, FilterGradient
from tensor_kernels.launch import Launch
from tensor_kernels.window import Window

comptime F = DType.float32


struct Numbers:
    var memory: Fenced[F]
    var count: Int

    def __init__(out self, count: Int):
        self.memory = Fenced[F](count, at_end=True)
        self.count = count
        var state = UInt32(count)
        for i in range(count):
            state = state * 1664525 + 1013904223
            self.memory.data[unsafe_offset=i] = Float32(state >> 16) / 32768 - 1

    def __getitem__(self, index: Int) -> Float64:
        return Float64(self.memory.data[unsafe_offset=index])

    def tensor[
        rank: Int, is_output: Bool = False, dtype: DType = F
    ](self, *sizes: Int) -> Tensor[is_output, dtype, rank, _port=ports.Memory]:
        var shape = ports.unset_index[rank]()
        for axis in range(rank):
            ports.set_index(shape, axis, sizes[axis])
        # Only a failure would use the launch.
        var launch = self.memory.data.unsafe_bitcast[Launch]()[]
        return {ports.Place(launch, 0, self.memory.data), shape}

    def check(self, expected: List[Float64]) raises:
        var hash = UInt32(0)
        for i in range(self.count):
            assert_almost_equal(self[i], expected[i], atol=1e-3)
            hash = hash * 31 + self.memory.data[unsafe_offset=i].to_bits[DType.uint32]()
        print(hash)


def convolve[text: StaticString, depthwise: Bool = False](side: Int, g: Int, c: Int, f: Int) raises:
    comptime window = Window(text)
    var k, stride, before = window.size[3], window.strides[3], window.before[3]
    var out = (side + 2 * before - k) // stride + 1
    var panels = ((g if depthwise else f) + PANEL - 1) // PANEL
    var x = Numbers(2 * side * side * g * c)
    var filter = Numbers((1 if depthwise else g) * panels * k * k * c * PANEL)
    var y, cotangent = Numbers(2 * out * out * g * f), Numbers(2 * out * out * g * f)
    var slope = Numbers(k * k * c * g * f)
    var image = x.tensor[6](2, 1, side, side, g, c)
    Convolution[text, depthwise].execute(
        y.tensor[5, True](2, 1, out, out, g * f),
        image,
        filter.tensor[5](g, panels, k * k, c, PANEL),
    )
    FilterGradient[text, depthwise].execute(
        slope.tensor[2, True](k * k * c, g * f), image, cotangent.tensor[6](2, 1, out, out, g, f)
    )

    var sums = List[Float64](length=y.count, fill=0)
    var slopes = List[Float64](length=slope.count, fill=0)
    for i in range(y.count):
        var pixel, column = divmod(i, g * f)
        var group, feature = divmod(column, f)
        var lane = group if depthwise else group * panels * PANEL + feature
        for tap in range(k * k):
            var h = pixel // out % out * stride + tap // k - before
            var w = pixel % out * stride + tap % k - before
            for channel in range(c if 0 <= h < side and 0 <= w < side else 0):
                var place = (pixel // out // out * side + h) * side + w
                var value = x[(place * g + group) * c + channel]
                var row = tap * c + channel
                sums[i] += value * filter[(lane // PANEL * k * k * c + row) * PANEL + lane % PANEL]
                slopes[row * g * f + column] += value * cotangent[i]
    y.check(sums)
    slope.check(slopes)


def attend(n: Int, d: Int) raises:
    """One head, in which each of the three operands is `x`."""
    var x, y, statistics, one = Numbers(n * d), Numbers(n * d), Numbers(2 * n), Numbers(2)
    var dq, dk, dv = Numbers(n * d), Numbers(n * d), Numbers(n * d)
    var q, scale = x.tensor[4](1, 1, n, d), one.tensor[1](1)
    var seeds = one.tensor[3, dtype=DType.uint32](1, 1, 1)
    Attention[True, False, 0].execute(
        y.tensor[4, True](1, n, 1, d),
        statistics.tensor[4, True](1, n, 1, 2),
        scale,
        q,
        q,
        q,
        q,
        seeds,
    )
    AttentionGradient[True, False, 0].execute(
        dq.tensor[4, True](1, n, 1, d),
        dk.tensor[4, True](1, n, 1, d),
        dv.tensor[4, True](1, n, 1, d),
        scale,
        q,
        q,
        q,
        q,
        seeds,
        y.tensor[4](1, 1, n, d),
        statistics.tensor[4](1, 1, n, 2),
        q,
    )
    _ = statistics^

    var results = List[Float64](length=n * d, fill=0)
    var for_query, for_key, for_value = results.copy(), results.copy(), results.copy()
    for i in range(n):
        var dots = List[Float64](length=i + 1, fill=0)
        var total, mean = 0.0, 0.0
        for j in range(i + 1):
            for c in range(d):
                dots[j] += x[i * d + c] * x[j * d + c]
            total += exp(dots[j] * one[0])
            mean += exp(dots[j] * one[0]) * dots[j]
        for j in range(i + 1):
            var weight = exp(dots[j] * one[0]) / total
            var slope = weight * (dots[j] - mean / total) * one[0]
            for c in range(d):
                results[i * d + c] += weight * x[j * d + c]
                for_query[i * d + c] += slope * x[j * d + c]
                for_key[j * d + c] += slope * x[i * d + c]
                for_value[j * d + c] += weight * x[i * d + c]
    y.check(results)
    dq.check(for_query)
    dk.check(for_key)
    dv.check(for_value)


def main() raises:
    convolve["1 3 3 1 1 1 1 1 1 0 1 1"](22, 1, 32, 80)
    convolve["1 3 3 1 2 2 1 1 1 0 1 1"](19, 2, 64, 37)
    convolve["1 1 1 1 1 1 1 1 1 0 0 0"](15, 1, 300, 70)
    convolve["1 3 3 1 1 1 1 1 1 0 0 0", depthwise=True](30, 45, 1, 1)
    attend(277, 19)
    attend(16, 80)
