"""The loop over all elements of an output."""

from tensor_kernels.device.grid import thread_number
from tensor_kernels.loops import rows, vectors
from runtime.asyncrt import DeviceContextPtr
from std.builtin._device import _ON_DEVICE
from std.sys.info import simd_width_of
from std.utils.index import IndexList
from . import ports
from .ports import get_index, mark, set_index, unset_index
from .view import OutputTensor

comptime _GUESSED_COST = 24


@always_inline
def foreach[
    dtype: DType,
    rank: Int,
    F: def[width: Int](IndexList[rank]) -> SIMD[dtype, width],
    //,
    *,
    target: StaticString = "cpu",
    simd_width: Int = 0,
](body: F, output: OutputTensor[dtype, rank]):
    """Stores `body[width](index)` over the whole output, in vectors along the last axis.

    The calls come in any order, on several threads. `width` is `simd_width` or 1, if that is given.
    """
    comptime port = output._port
    comptime if port.kind == ports.VECTOR:
        output._place.data.unsafe_bitcast[SIMD[dtype, port.lanes]]()[] = body[port.lanes](
            IndexList[rank]()
        )
    elif port.kind == ports.PROBE:
        # A body that was given its width may work at no other, so it keeps its own loop.
        comptime width = simd_width if simd_width else port.lanes
        comptime marker = StaticString("fervor_probe_write") if simd_width else "fervor_probe_store"
        _ = mark["fervor_probe_foreach"](port.number)
        var index = unset_index[rank]()
        comptime if rank == port.index_rank:
            index = output._place.data.unsafe_bitcast[IndexList[rank]]()[]
        else:
            index = ports.probe_index[rank]()
        var value = body[width](index)
        mark[marker](port.number).unsafe_bitcast[SIMD[dtype, width]]()[] = value
    elif port.kind == ports.DEVICE:
        comptime assert (
            False
        ), "on a GPU, a kernel that takes its device context cannot use 'foreach'"
    elif _ON_DEVICE:
        # Each thread runs the whole of `execute`, for one element of one batch.
        var offset = thread_number() - output._place.batch * output.size()
        var row = offset // output._columns()
        var column = offset - row * output._columns()
        var index = _index_of_row(output, row)
        comptime if rank > 0:
            set_index(index, rank - 1, column)
        output._store(row, column, body[1](index))
    else:
        _visit[simd_width if simd_width else simd_width_of[dtype]()](body, output)


@always_inline
def _index_of_row(output: OutputTensor, var row: Int, out index: IndexList[output.rank]):
    """Leaves the last entry unset."""
    comptime rank = output.rank
    index = unset_index[rank]()
    comptime for i in range(rank - 1):
        var size = get_index(output._shape, rank - 2 - i)
        set_index(index, rank - 2 - i, row % size)
        row = row // size


@always_inline
def _visit[
    dtype: DType,
    rank: Int,
    F: def[width: Int](IndexList[rank]) -> SIMD[dtype, width],
    //,
    width: Int,
](body: F, output: OutputTensor[dtype, rank]):
    @always_inline
    def piece(row: Int, begin: Int, end: Int) {imm body, var output}:
        var index = _index_of_row(output, row)

        @always_inline
        def step[lanes: Int](column: Int) {imm body, imm output, imm row, mut index}:
            comptime if rank > 0:
                set_index(index, rank - 1, column)
            output._store(row, column, body[lanes](index))

        vectors[width if rank > 0 else 1](begin, end, step)

    rows(output._rows(), output._columns(), width, _GUESSED_COST, piece)


@always_inline
def foreach[
    dtype: DType,
    rank: Int,
    F: def[width: Int](IndexList[rank]) -> SIMD[dtype, width],
    //,
    *,
    target: StaticString = "cpu",
    simd_width: Int = 0,
](body: F, output: OutputTensor[dtype, rank], ctx: DeviceContextPtr):
    foreach[simd_width=simd_width](body, output)


@always_inline
def foreach[
    dtype: DType,
    rank: Int,
    //,
    func: def[width: Int](IndexList[rank]) capturing -> SIMD[dtype, width],
    *,
    target: StaticString = "cpu",
    simd_width: Int = 0,
](output: OutputTensor[dtype, rank]):
    """Does the same with a legacy closure."""

    @always_inline
    def forward[width: Int](index: IndexList[rank]) -> SIMD[dtype, width]:
        return func[width](index)

    foreach[simd_width=simd_width](forward, output)


@always_inline
def foreach[
    dtype: DType,
    rank: Int,
    //,
    func: def[width: Int](IndexList[rank]) capturing -> SIMD[dtype, width],
    *,
    target: StaticString = "cpu",
    simd_width: Int = 0,
](output: OutputTensor[dtype, rank], ctx: DeviceContextPtr):
    foreach[func, simd_width=simd_width](output)
