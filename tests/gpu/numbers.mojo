# RUN: %on_each_device %fervor %s
# RUN: %python %S/Inputs/check_targets.py %s %t
# Integer and vector operations give in a kernel what they give on the host.
from std import bit
from std.gpu import global_idx
from std.gpu.host import DeviceContext
from std.math import ceildiv, exp, iota, sqrt
from std.testing import assert_equal

comptime COUNT = 64
comptime RESULTS = 20


def evaluate(i: Int) -> Array[Int, RESULTS]:
    var x = UInt32(i) * 2654435761
    var signed = i - 20
    var lanes = iota[DType.float32, 8](Float32(signed))
    var stepped = 0
    for value in range(signed, -30, -(i % 5) - 1):
        stepped += value
    return [
        Int(bit.pop_count(x)),
        Int(bit.count_leading_zeros(x)),
        Int(bit.count_trailing_zeros(UInt8(x))),
        Int(bit.bit_reverse(x)),
        Int(bit.byte_swap(x)),
        Int(bit.rotate_bits_left[7](x)),
        bit.next_power_of_two(i),
        signed // 7 + 100 * (signed % (i + 1)),
        ceildiv(abs(signed), 3),
        signed**3,
        stepped,
        Int(max(x, 1 << 31) - (1 << 31)),
        Int(Float32(signed) % 3.5 * 2),
        Int(round(Float64(signed) / 4)),
        Int(Float16(signed) * 0.5),
        Int((lanes * lanes).reduce_add()),
        Int(lanes.gt(0).select(lanes, -2 * lanes).reduce_max()),
        Int(lanes[i % 8]),
        Int(lanes.cast[DType.int16]().reduce_min()),
        Int(round(sqrt(exp(lanes / 8)).reduce_add())),
    ]


def apply(outputs: Pointer[Int, MutUnsafeAnyOrigin]):
    var results = evaluate(global_idx.x)
    for i in range(RESULTS):
        outputs[unsafe_offset=global_idx.x * RESULTS + i] = results[i]


def main() raises:
    var ctx = DeviceContext()
    var outputs = ctx.enqueue_create_buffer[DType.int](COUNT * RESULTS)
    ctx.enqueue_function[apply](outputs, grid_dim=1, block_dim=COUNT)
    with outputs.map_to_host() as host:
        for i in range(COUNT * RESULTS):
            var expected = evaluate(i // RESULTS)[i % RESULTS]
            assert_equal(host[i], expected, String("result ", i % RESULTS, " of ", i // RESULTS))
