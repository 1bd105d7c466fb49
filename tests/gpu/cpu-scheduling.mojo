# RUN: env FERVOR_DEVICE=cpu FERVOR_NUM_THREADS=1 %fervor %s
# RUN: env FERVOR_DEVICE=cpu FERVOR_NUM_THREADS=4 %fervor %s
# RUN: %python %S/Inputs/check_targets.py %s %t sm_90 gfx942
# What the CPU promises beyond OpenCL: threads may return early, and may spin.
from std.atomic import Atomic
from std.gpu import WARP_SIZE, barrier, block_idx, global_idx, lane_id, thread_idx, warp_id
from std.gpu.host import DeviceContext
from std.gpu.primitives import warp
from std.testing import TestSuite, assert_equal

comptime Ints = Pointer[Int, MutUnsafeAnyOrigin]


def run[kernel: def(Ints) thin -> None](blocks: Int, threads: Int, out values: List[Int]) raises:
    var ctx = DeviceContext()
    values = List[Int](length=blocks * threads, fill=0)
    var buffer = ctx.enqueue_create_buffer[DType.int](len(values))
    buffer.enqueue_fill(0)
    ctx.enqueue_function[kernel](buffer, grid_dim=blocks, block_dim=threads)
    buffer.enqueue_copy_to(values.unsafe_ptr())
    ctx.synchronize()


def without_some(values: Ints):
    if thread_idx.x % 4 == 0 or thread_idx.x > 61:
        return
    barrier()
    var count = warp.sum(1)
    if thread_idx.x % 4 == 3:
        return
    values[unsafe_offset=global_idx.x] = 100 * count + warp.prefix_sum(1)
    barrier()


def test_threads_that_have_returned_hold_up_nothing() raises:
    var values = run[without_some](3, 100)
    assert_equal(values[201], 2401)
    assert_equal(values[230], 2416)
    assert_equal(values[261], 2215)


def in_one_warp(values: Ints):
    if warp_id() == 1:
        values[unsafe_offset=thread_idx.x] = warp.sum(lane_id())
    barrier()
    if thread_idx.x == 0:
        values[] = values[unsafe_offset=WARP_SIZE]


def test_warps_are_independent() raises:
    assert_equal(run[in_one_warp](1, 128)[0], WARP_SIZE * (WARP_SIZE - 1) // 2)


def after_earlier_block(values: Ints):
    var previous = 0
    while block_idx.x > 0 and previous == 0:
        previous = values.unsafe_load[volatile=True](global_idx.x - 8)
    barrier()
    Atomic[Int].store(values.unsafe_offset(global_idx.x), previous + 1)


def test_a_block_may_spin_on_an_earlier_one() raises:
    assert_equal(run[after_earlier_block](200, 8)[1599], 200)


def after_later_thread(values: Ints):
    var next = 0
    while thread_idx.x < 99 and next == 0:
        next = Atomic[Int].load(values.unsafe_offset(global_idx.x + 1))
    Atomic[Int].store(values.unsafe_offset(global_idx.x), next + 1)


def test_a_thread_may_spin_on_one_of_its_block() raises:
    assert_equal(run[after_later_thread](2, 100)[100], 100)


def wide_and_narrow(values: Ints):
    var wide = warp.shuffle_xor(UInt128(lane_id()) << 100, 1) >> 100
    values[unsafe_offset=global_idx.x] = 100 * Int(wide) + Int(warp.sum(BFloat16(1)))


def test_dtypes_that_opencl_lacks() raises:
    assert_equal(run[wide_and_narrow](1, 16)[6], 716)


def main() raises:
    TestSuite.discover_tests[__functions_in_module()]().run()
