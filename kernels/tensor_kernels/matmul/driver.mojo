"""Runs a product: stores the operands that are read repeatedly, and starts the tasks."""

from std.algorithm import parallelize
from std.sys import size_of
from ..launch import Address, Launch
from ..room import SHARED_SLOT
from .blocking import Blocking
from .interface import Block, Operand, Product, Result, _no_offset
from .sharing import Sharing
from .task import Task, finish, run_task, scratch
from .view import Extent, pieces

comptime _MOST_STORED_BYTES = 64 << 20
"""A computed matrix larger than this is never stored whole, even if it is then filled again."""
comptime _GROUP_BYTES = 8 << 20
"""The size of the computed matrices of the batches that are stored at one time."""
comptime _FILL_ELEMENTS = 1 << 14


@always_inline
def multiply[dtype: DType, //](mut product: Product[dtype]):
    if product.batches == 0 or product.m == 0 or product.n == 0:
        return
    var zero = Scalar[dtype](0)
    if product.k == 0:
        var address = Address[dtype](unsafe_from_address=Int(Pointer(to=zero)))
        product.lhs = product.rhs = Operand(address, 0, 0, _no_offset)
        product.k = 1
    if product.n == 1 and product.m > 1:
        product.lhs, product.rhs = _transposed(product.rhs), _transposed(product.lhs)
        product.m, product.n = 1, product.m
        product.is_transposed = True
    _settle_strides(product.lhs, product.m, product.k)
    _settle_strides(product.rhs, product.k, product.n)

    var block = Blocking(product)
    var sharing = Sharing(product, block)
    if sharing.count() == 1 and not (product.lhs.is_computed and block.columns < product.n):
        var m, n, k = Extent(0, product.m), Extent(0, product.n), Extent(0, product.k)
        run_task(product, block, Task(Extent(0, product.batches), m, n, k))
    else:
        _multiply_shared(product, block, sharing)
    _ = zero


@always_inline
def _transposed[dtype: DType, //](var operand: Operand[dtype]) -> Operand[dtype]:
    swap(operand.row_stride, operand.column_stride)
    operand.transposed = not operand.transposed
    return operand


@always_inline
def _settle_strides[dtype: DType, //](mut operand: Operand[dtype], rows: Int, columns: Int):
    """Gives a computed operand the strides of a dense one, and a side of 1 a stride of 1."""
    if operand.is_computed:
        operand.row_stride = 1 if operand.transposed else columns
        operand.column_stride = rows if operand.transposed else 1
    if rows == 1:
        operand.row_stride = 1
    if columns == 1:
        operand.column_stride = 1


@no_inline
def _multiply_shared[dtype: DType, //](product: Product[dtype], block: Blocking, sharing: Sharing):
    var m, n, k = product.m, product.n, product.k
    var lhs_size = _stored_size(product.lhs, m * k, sharing.columns > 1 or block.columns < n)
    var rhs_size = _stored_size(product.rhs, k * n, sharing.rows > 1)
    var group = product.batches
    if lhs_size + rhs_size > 0:
        group = min(group, pieces(_GROUP_BYTES, (lhs_size + rhs_size) * size_of[dtype]()))
    var part_size = product.batches * m * n if sharing.parts > 1 else 0
    var size = group * (lhs_size + rhs_size) + sharing.parts * part_size
    guard case .Some(memory) = scratch[dtype](product.launch, SHARED_SLOT, size) else:
        return
    var parts = memory.unsafe_offset(group * (lhs_size + rhs_size))

    for first in range(0, product.batches, group):
        var batches = Extent(0, product.batches).part(first, group)
        var current = product
        if lhs_size > 0:
            _store(product.launch, current.lhs, batches, m, k, memory, sharing.threads)
        if rhs_size > 0:
            var room = memory.unsafe_offset(group * lhs_size)
            _store(product.launch, current.rhs, batches, k, n, room, sharing.threads)

        def run(index: Int) {imm}:
            var own = current
            if sharing.parts > 1:
                var part = index // (sharing.count() // sharing.parts)
                own.result = Result(parts.unsafe_offset(part * part_size))
            run_task(own, block, sharing.task(product, batches, index))

        parallelize(run, sharing.count(), sharing.threads)
    if sharing.parts > 1:
        _add_parts(product, parts, sharing.parts)


@always_inline
def _stored_size[dtype: DType, //](operand: Operand[dtype], size: Int, is_reread: Bool) -> Int:
    var fits = size <= _MOST_STORED_BYTES // size_of[dtype]()
    return size if operand.is_computed and is_reread and fits else 0


@no_inline
def _store[
    dtype: DType, //
](
    launch: Launch,
    mut operand: Operand[dtype],
    batches: Extent,
    rows: Int,
    columns: Int,
    room: Address[dtype],
    threads: Int,
):
    """Computes the matrices of some batches into `room`, and makes `operand` refer to them."""
    var lines = Extent(0, columns if operand.transposed else rows)
    var length = rows if operand.transposed else columns
    var step = pieces(_FILL_ELEMENTS, length)
    var steps = pieces(lines.count, step)
    var fill = operand.fill

    def fill_lines(index: Int) {imm}:
        var batch, position = divmod(index, steps)
        var part = lines.part(position * step, step)
        var data = room.unsafe_offset((batch * lines.count + part.start) * length)
        fill(launch, Block(batches.start + batch, part.start, 0, part.count, length, data, length))

    parallelize(fill_lines, batches.count * steps, threads)
    operand.is_computed = False
    operand.batch_stride = rows * columns
    var before = batches.start * operand.batch_stride * size_of[dtype]()
    operand.data = Address[dtype](unsafe_from_address=Int(room) - before)


@always_inline
def _add_parts[dtype: DType, //](product: Product[dtype], parts: Address[dtype], count: Int):
    var m, n = product.m, product.n
    var size = product.batches * m * n
    var total = product.result.data if product.result.is_stored else parts
    for part in range(1, count):
        var earlier = parts if part == 1 else total
        for i in range(size):
            total.unsafe_store(i, earlier.unsafe_load(i) + parts.unsafe_load(part * size + i))
    if not product.result.is_stored:
        for batch in range(product.batches):
            finish(product, Block(batch, 0, 0, m, n, total.unsafe_offset(batch * m * n), n))
