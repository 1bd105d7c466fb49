# RUN: env FERVOR_DEVICE=cpu %fervor -D ASSERT=all %s
# RUN: %if opencl %{ %opencl %fervor %s %}
# RUN: %python %S/Inputs/check_targets.py %s %t
# A kernel's math against the host's, which mostly is the C library's.
from std import math
from std.gpu import global_idx
from std.gpu.host import DeviceContext
from std.random import random_float64, seed
from std.testing import assert_true
from std.utils.numerics import isnan, nextafter

comptime COUNT = 2048
comptime FUNCTIONS = 40
# The first of these functions have a bounded error, not a bounded relative one, near their zeros.
comptime WITH_ZEROS = 5


def evaluate[
    dtype: DType, //
](x: Scalar[dtype], y: Scalar[dtype]) -> Array[Scalar[dtype], FUNCTIONS]:
    var fraction, exponent = math.frexp(x)
    return [
        math.j0(x),
        math.j1(x),
        math.y0(x),
        math.y1(x),
        math.lgamma(x),
        math.exp(x),
        math.exp2(x),
        math.expm1(x),
        math.log(x),
        math.log2(x),
        math.log10(x),
        math.log1p(x),
        math.cbrt(x),
        math.sqrt(x),
        math.sin(x),
        math.cos(x),
        math.tan(x),
        math.asin(x),
        math.acos(x),
        math.atan(x),
        math.sinh(x),
        math.cosh(x),
        math.tanh(x),
        math.asinh(x),
        math.acosh(x),
        math.atanh(x),
        math.erf(x),
        math.erfc(x),
        math.gamma(x),
        x**y,
        math.atan2(x, y),
        math.hypot(x, y),
        math.remainder(x, y),
        nextafter(x, y),
        math.logb(x),
        math.scalb(x, math.floor(y)),
        math.ldexp(x, -130),
        fraction,
        exponent,
        math.floor(x),
    ]


def apply[
    dtype: DType
](
    inputs: Pointer[Scalar[dtype], MutUnsafeAnyOrigin],
    outputs: Pointer[Scalar[dtype], MutUnsafeAnyOrigin],
):
    var i = global_idx.x
    var results = evaluate(inputs[unsafe_offset=i], inputs[unsafe_offset=COUNT + i])
    comptime for function in range(FUNCTIONS):
        outputs[unsafe_offset=i * FUNCTIONS + function] = results[function]


def samples[dtype: DType](out values: List[Scalar[dtype]]):
    comptime infinity = Float64.MAX
    var special: List[Float64] = [
        0,
        -0.0,
        1,
        -1,
        2,
        -3,
        0.5,
        27,
        1e-40,
        1e-310,
        infinity,
        -infinity,
    ]
    special.append(infinity - infinity)
    values = []
    for i in range(2 * COUNT):
        var at = i % COUNT
        var value = random_float64(-1, 1)
        if at < len(special) ** 2:
            value = special[at % len(special) if i < COUNT else at // len(special)]
        elif i % 4 == 0:
            value *= math.exp2(random_float64(-1, 1) * Float64(DType.max_exponent[dtype]() - 1))
        elif i % 4 != 1:
            value *= 40
        values.append(value.cast[dtype]())


def check[dtype: DType]() raises:
    var values = samples[dtype]()
    var ctx = DeviceContext()
    var inputs = ctx.enqueue_create_buffer[dtype](2 * COUNT)
    var outputs = ctx.enqueue_create_buffer[dtype](COUNT * FUNCTIONS)
    inputs.enqueue_copy_from(values.unsafe_ptr())
    ctx.enqueue_function[apply[dtype]](inputs, outputs, grid_dim=COUNT // 64, block_dim=64)
    var failures = 0
    with outputs.map_to_host() as host:
        for i in range(COUNT):
            var expected = evaluate(values[i], values[COUNT + i])
            for function in range(FUNCTIONS):
                var got, wanted = host[i * FUNCTIONS + function], expected[function]
                var scale = max(abs(wanted), 1) if function < WITH_ZEROS else wanted
                var is_close = abs(got - wanted) <= 8 * math.ulp(scale) < Scalar[dtype].MAX
                if not (got == wanted or is_close or (isnan(got) and isnan(wanted))):
                    print("function", function, "of", values[i], values[COUNT + i], got, wanted)
                    failures += 1
    assert_true(failures == 0)


def main() raises:
    seed(1)
    check[DType.float32]()
    check[DType.float64]()
