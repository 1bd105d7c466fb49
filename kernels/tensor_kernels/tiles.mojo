"""The loops of a kernel that reads a transposed operand, which it turns a tile at a time."""

from std.ffi import external_call
from std.memory.alloc import stack_allocation
from std.sys import size_of
from .launch import Address, _Opaque
from .tasks import STRIP_HEIGHT, Task, TaskFunction

comptime TILE_COLUMNS = 64


struct Tile[dtype: DType](TrivialRegisterPassable):
    """For elements of four or eight bytes."""

    var _data: Address[Self.dtype]

    @always_inline
    def __init__(out self):
        self._data = stack_allocation[STRIP_HEIGHT * TILE_COLUMNS, Self.dtype, alignment=64]()

    @always_inline
    def row(self, index: Int) -> Address[Self.dtype]:
        return self._data.unsafe_offset(index * TILE_COLUMNS)

    @always_inline
    def fill(self, first: Int, rows: Int, columns: Int, source: Address[Self.dtype], stride: Int):
        """In `source`, each column is contiguous, and the next lies `stride` further."""
        comptime name: StaticString = (
            "fervor_fill_tile_32" if size_of[Self.dtype]() == 4 else "fervor_fill_tile_64"
        )
        external_call[name, NoneType](self.row(first), rows, columns, source, stride)


@always_inline
def _run_tile[
    F: ImplicitlyCopyable & def(Int, Int, Int, Int) -> None
](task: _Opaque, first: Int, last: Int, begin: Int, end: Int):
    var tile = task.unsafe_bitcast[Task]()[].closure.unsafe_bitcast[F]()[]
    tile(first, last, begin, end)


@always_inline
def share[
    F: ImplicitlyCopyable & def(Int, Int, Int, Int) -> None
](count: Int, columns: Int, cost: Int, tile: F):
    """Like `loops.rows`, but calls `tile(first, last, begin, end)` for rows and columns."""
    var captures = __mlir_op.`kgen.captures`[function=_run_tile[F], _type=_Opaque._mlir_type]()
    var work = __mlir_op.`kgen.entry_point`[function=_run_tile[F], _type=TaskFunction]()
    var closure = Pointer(to=tile)._untracked().unsafe_bitcast[NoneType]()
    var task = Task(_Opaque(mlir_value=captures), closure, work, TILE_COLUMNS)
    external_call["fervor_share_rows", NoneType](
        count, columns, TILE_COLUMNS, cost, Pointer(to=task)
    )
    _ = tile
