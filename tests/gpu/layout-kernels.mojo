# RUN: env FERVOR_DEVICE=cpu %fervor -D ASSERT=all %s
# RUN: %if opencl %{ %opencl %fervor %s %}
# RUN: %python %S/Inputs/check_targets.py %s %t
from layout import Layout, LayoutTensor
from std.gpu import barrier, block_idx, thread_idx
from std.gpu.host import DeviceContext
from std.gpu.memory import AddressSpace
from std.testing import TestSuite, assert_equal
from std.utils.index import Index

comptime ROWS = 16
comptime COLUMNS = 32
comptime Source = LayoutTensor[DType.int32, Layout.row_major(ROWS, COLUMNS), ImmUnsafeAnyOrigin]
comptime Target = LayoutTensor[DType.int32, Layout.row_major(COLUMNS, ROWS)]


def transpose(target: Target, source: Source):
    comptime threads = Layout.row_major(4, 2)
    var me = thread_idx.x
    var staged = LayoutTensor[
        DType.int32, Layout.row_major(8, 8), address_space=AddressSpace.SHARED
    ].stack_allocation()
    var vectors = source.tile[8, 8](block_idx.y, block_idx.x).vectorize[1, 4]()
    staged.vectorize[1, 4]().distribute[threads](me).copy_from(vectors.distribute[threads](me))
    barrier()
    var share = target.tile[8, 8](block_idx.x, block_idx.y).distribute[threads](me)
    share.copy_from(staged.transpose().distribute[threads](me))


def test_a_transpose_through_shared_memory() raises:
    var ctx = DeviceContext()
    var source = ctx.enqueue_create_buffer[DType.int32](ROWS * COLUMNS)
    var target = ctx.enqueue_create_buffer[DType.int32](ROWS * COLUMNS)
    with source.map_to_host() as host:
        for i in range(len(host)):
            host[i] = Int32(i)
    ctx.enqueue_function[transpose](
        Target(target), Source(source), grid_dim=(COLUMNS // 8, ROWS // 8), block_dim=8
    )
    with target.map_to_host() as host:
        var result = Target(host)
        for i in range(ROWS * COLUMNS):
            assert_equal(result[i % COLUMNS, i // COLUMNS], Int32(i))


def mark(matrix: LayoutTensor[DType.int32, Layout.row_major[2]()]):
    var tile = matrix.tile[4, 4](block_idx.y, block_idx.x)
    var number = 100 * block_idx.y + 10 * block_idx.x + thread_idx.x
    tile.distribute[Layout.row_major(2, 2)](thread_idx.x).fill(Int32(number))


def test_tiles_end_at_the_edges() raises:
    var ctx = DeviceContext()
    var buffer = ctx.enqueue_create_buffer[DType.int32](5 * 7 + 1)
    buffer.enqueue_fill(-1)
    var matrix = LayoutTensor[DType.int32, Layout.row_major[2]()](buffer, Index(5, 7))
    ctx.enqueue_function[mark](matrix, grid_dim=(2, 2), block_dim=4)
    with buffer.map_to_host() as host:
        for i in range(5):
            for j in range(7):
                var expected = 100 * (i // 4) + 10 * (j // 4) + 2 * (i % 2) + j % 2
                assert_equal(Int(host[7 * i + j]), expected)
        assert_equal(host[35], -1)


def main() raises:
    TestSuite.discover_tests[__functions_in_module()]().run()
