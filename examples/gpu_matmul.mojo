"""Multiplies two matrices through tiles in shared memory, and sums the product, on a GPU."""

from layout import Layout, LayoutTensor
from std.atomic import Atomic
from std.gpu import barrier, block_dim, global_idx, grid_dim, thread_idx
from std.gpu.host import DeviceContext
from std.gpu.memory import AddressSpace
from std.gpu.primitives import block
from std.math import ceildiv
from std.utils.index import Index

comptime TILE = 16
comptime SUM_THREADS = 256

comptime Matrix = LayoutTensor[DType.float32, Layout.row_major[2]()]
comptime SharedTile = LayoutTensor[
    DType.float32, Layout.row_major(TILE, TILE), address_space=AddressSpace.SHARED
]
comptime Floats = Pointer[Float32, MutUnsafeAnyOrigin]


def element_or_zero(matrix: Matrix, row: Int, column: Int) -> Float32:
    return matrix[row, column] if row < matrix.dim[0]() and column < matrix.dim[1]() else 0


def matmul(product: Matrix, a: Matrix, b: Matrix):
    """A block computes a tile of the product, and reads each element that it needs once."""
    var a_tile = SharedTile.stack_allocation()
    var b_tile = SharedTile.stack_allocation()
    var i, j = thread_idx.y, thread_idx.x
    var row, column = global_idx.y, global_idx.x
    var total = Float32(0)
    for start in range(0, a.dim[1](), TILE):
        a_tile[i, j] = element_or_zero(a, row, start + j)
        b_tile[i, j] = element_or_zero(b, start + i, column)
        barrier()
        comptime for k in range(TILE):
            total += a_tile[i, k] * b_tile[k, j]
        barrier()
    if row < product.dim[0]() and column < product.dim[1]():
        product[row, column] = total


def add_up(total: Floats, values: Floats, count: Int):
    """Threads stride over the values, and each block adds its sum once."""
    var own = Float32(0)
    for i in range(global_idx.x, count, grid_dim.x * block_dim.x):
        own += values[unsafe_offset=i]
    var of_block = block.sum[block_size=SUM_THREADS, broadcast=False](own)
    if thread_idx.x == 0:
        _ = Atomic.fetch_add(total, of_block)


def main() raises:
    var m, n, k = 100, 70, 50
    var ctx = DeviceContext()
    var a = ctx.enqueue_create_buffer[DType.float32](m * k)
    var b = ctx.enqueue_create_buffer[DType.float32](k * n)
    var product = ctx.enqueue_create_buffer[DType.float32](m * n)
    var total = ctx.enqueue_create_buffer[DType.float32](1)
    with a.map_to_host() as host:
        for i in range(m * k):
            host[i] = Float32(i % 7)
    with b.map_to_host() as host:
        for i in range(k * n):
            host[i] = Float32(i % 3)
    total.enqueue_fill(0)

    ctx.enqueue_function[matmul](
        Matrix(product, Index(m, n)),
        Matrix(a, Index(m, k)),
        Matrix(b, Index(k, n)),
        grid_dim=(ceildiv(n, TILE), ceildiv(m, TILE)),
        block_dim=(TILE, TILE),
    )
    ctx.enqueue_function[add_up](total, product, m * n, grid_dim=8, block_dim=SUM_THREADS)

    with product.map_to_host() as host:
        print("corners:", host[0], host[m * n - 1])
    with total.map_to_host() as host:
        print("sum:", host[0])
