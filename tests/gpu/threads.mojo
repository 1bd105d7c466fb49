# RUN: env FERVOR_DEVICE=cpu %fervor -D ASSERT=all %s
# RUN: %if opencl %{ %opencl %fervor %s %}
# RUN: %python %S/Inputs/check_targets.py %s %t
# RUN: %fervor build --emit device-asm --target-accelerator opencl %s | FileCheck %s

# PoCL goes by this name to give each block its own copy.
# CHECK: OpName %{{[0-9]+}} "kernel_{{[0-9]+}}.shared.
from max.gpu import WARP_SIZE, barrier, block_dim, block_idx, global_idx, grid_dim, thread_idx
from max.gpu import lane_id, syncwarp, warp_id
from max.gpu.host import DeviceContext
from max.gpu.memory import AddressSpace
from std.atomic import Atomic, Ordering
from std.bit import count_trailing_zeros, pop_count
from std.memory import stack_allocation
from std.sys import is_amd_gpu, is_gpu, is_nvidia_gpu
from std.testing import TestSuite, assert_equal, assert_false

comptime Ints = Pointer[Int32, MutUnsafeAnyOrigin]


def write_places(places: Ints):
    comptime assert is_gpu() and not (is_amd_gpu() and is_nvidia_gpu())
    var row = global_idx.z * grid_dim.y * block_dim.y + global_idx.y
    var own = places.unsafe_offset(3 * (row * grid_dim.x * block_dim.x + global_idx.x))
    own[] = Int32(thread_idx.x + 10 * thread_idx.y + 100 * thread_idx.z + 1000 * block_dim.z)
    own[unsafe_offset=1] = Int32(
        block_idx.x + 10 * block_idx.y + 100 * block_idx.z + 1000 * grid_dim.z
    )
    own[unsafe_offset=2] = Int32(warp_id() * WARP_SIZE + lane_id())


def test_indices() raises:
    assert_false(is_gpu())
    var ctx = DeviceContext()
    var places = ctx.enqueue_create_buffer[DType.int32](3 * 10 * 12 * 16)
    ctx.enqueue_function[write_places](places, grid_dim=(2, 3, 4), block_dim=(5, 4, 4))
    with places.map_to_host() as host:
        for i in range(10 * 12 * 16):
            var x, y, z = i % 10, i // 10 % 12, i // 120
            assert_equal(Int(host[3 * i]), x % 5 + 10 * (y % 4) + 100 * (z % 4) + 4000)
            assert_equal(Int(host[3 * i + 1]), x // 5 + 10 * (y // 4) + 100 * (z // 4) + 4000)
            assert_equal(Int(host[3 * i + 2]), x % 5 + 5 * (y % 4) + 20 * (z % 4))


def mirror(values: Ints):
    var first = stack_allocation[1024, Int32, address_space=AddressSpace.SHARED]()
    var second = stack_allocation[1024, Int32, address_space=AddressSpace.SHARED]()
    var me = thread_idx.x
    first[unsafe_offset=me] = Int32(global_idx.x)
    barrier()
    second[unsafe_offset=me] = 2 * first[unsafe_offset=1023 - me]
    syncwarp()
    values[unsafe_offset=global_idx.x] = second[unsafe_offset=me ^ 1] + first[unsafe_offset=me]


def test_each_call_site_and_block_has_its_own_shared_memory() raises:
    var ctx = DeviceContext()
    var values = ctx.enqueue_create_buffer[DType.int32](64 * 1024)
    # Often enough that some blocks run side by side.
    for _ in range(30):
        ctx.enqueue_function[mirror](values, grid_dim=64, block_dim=1024)
        with values.map_to_host() as host:
            for i in range(len(host)):
                assert_equal(Int(host[i]), 2 * (i ^ 1022) + i)


def count(totals: Ints, weight: Pointer[Float32, MutUnsafeAnyOrigin]):
    var bins = stack_allocation[4, Int32, address_space=AddressSpace.SHARED]()
    if thread_idx.x < 4:
        bins[unsafe_offset=thread_idx.x] = 0
    barrier()
    _ = Atomic.fetch_add[ordering=Ordering.RELAXED](bins.unsafe_offset(thread_idx.x % 3), 1)
    Atomic.max(bins.unsafe_offset(3), Int32(global_idx.x))
    _ = Atomic.fetch_add(weight, 0.5)
    barrier()
    if thread_idx.x == 0:
        _ = Atomic.fetch_sub(totals, bins[])
        Atomic.min(totals.unsafe_offset(1), -bins[unsafe_offset=3])
        var seen = Atomic[Int32].load(totals.unsafe_offset(2))
        while not Atomic[Int32].compare_exchange(totals.unsafe_offset(2), seen, 2 * seen + 1):
            pass


def test_atomics() raises:
    var ctx = DeviceContext()
    var totals = ctx.enqueue_create_buffer[DType.int32](3)
    var weight = ctx.enqueue_create_buffer[DType.float32](1)
    totals.enqueue_fill(0)
    weight.enqueue_fill(0)
    ctx.enqueue_function[count](totals, weight, grid_dim=20, block_dim=100)
    with totals.map_to_host() as host:
        assert_equal(host[0], -20 * 34)
        assert_equal(host[1], -1999)
        assert_equal(host[2], (1 << 20) - 1)
    with weight.map_to_host() as host:
        assert_equal(host[0], 1000)


def use_std(values: Ints):
    var me = Int32(thread_idx.x)
    var table = Array[Int32, 4](fill=me)
    table[thread_idx.x % 4] = pop_count(me) + count_trailing_zeros(me + 1)
    assert table[0] >= 0, "a count is negative"
    debug_assert(me < 16, "thread ", me, " is one too many")

    def weighted(i: Int) {imm table} -> Int32:
        return table[i] * Int32(i + 1)

    var lanes = SIMD[DType.int32, 4](weighted(0), weighted(1), weighted(2), weighted(3))
    values[unsafe_offset=me] = lanes.reduce_add()


def test_arrays_closures_and_assertions() raises:
    var ctx = DeviceContext()
    var values = ctx.enqueue_create_buffer[DType.int32](16)
    ctx.enqueue_function[use_std](values, grid_dim=1, block_dim=16)
    with values.map_to_host() as host:
        for i in range(16):
            var bits = pop_count(i) + count_trailing_zeros(i + 1)
            assert_equal(Int(host[i]), 10 * i + (bits - i) * (i % 4 + 1))


def main() raises:
    TestSuite.discover_tests[__functions_in_module()]().run()
