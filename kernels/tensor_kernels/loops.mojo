"""The loops of elementwise kernels and reductions, with the fused work as closures."""

from std.ffi import external_call
from std.memory.alloc import stack_allocation
from . import functions
from .lanes import Lanes
from .launch import Address
from .matmul import Block
from .tasks import MAX_PARTS, STRIP_COLUMNS, Task, TaskFunction, _Opaque


@fieldwise_init
struct Combine(TrivialRegisterPassable):
    """The function of a reduction."""

    var _code: Int

    comptime add = Self(0)
    comptime mul = Self(1)
    comptime max = Self(2)
    comptime min = Self(3)

    @staticmethod
    def named(name: StaticString) -> Self:
        if name == "add" or name == "mul":
            return Self.add if name == "add" else Self.mul
        return Self.max if name == "max" else Self.min


@always_inline
def combine[function: Combine](a: SIMD, b: type_of(a)) -> type_of(a):
    comptime if function._code == Combine.add._code:
        return functions.add(a, b)
    elif function._code == Combine.mul._code:
        return functions.mul(a, b)
    elif function._code == Combine.max._code:
        return functions.max(a, b)
    else:
        return functions.min(a, b)


@always_inline
def _combine_lanes[
    dtype: DType, width: SIMDLength, //, function: Combine
](vector: SIMD[dtype, width]) -> Scalar[dtype]:
    comptime if width == 1:
        return vector._lane(0)
    elif width == 4:
        # Narrower vectors would pass through the registers for integers.
        var pairs = combine[function](vector, vector.shuffle[2, 3, 0, 1]())
        return combine[function](pairs, pairs.shuffle[1, 0, 3, 2]())._lane(0)
    else:
        comptime half = width // 2
        return _combine_lanes[function](
            combine[function](vector.slice[half](), vector.slice[half, offset=half]())
        )


@always_inline
def _run_rows[
    F: ImplicitlyCopyable & def(Int, Int, Int) -> None
](task: _Opaque, first: Int, last: Int, begin: Int, end: Int):
    # A copy cannot alias what the kernel stores, so its captures stay in registers.
    var row = task.unsafe_bitcast[Task]()[].closure.unsafe_bitcast[F]()[]
    var index = first
    while index < last:
        row(index, begin, end)
        index += 1


@always_inline
def rows[
    F: ImplicitlyCopyable & def(Int, Int, Int) -> None, //, strips: Bool = False
](count: Int, columns: Int, granule: Int, cost: Int, row: F):
    """Calls `row(index, begin, end)` for pieces of each row, on several threads if that pays.

    A piece starts at a multiple of `granule`. `cost` is the work in one column of one row.
    With `strips` the pieces are short, and many rows take turns.
    """
    var captures = __mlir_op.`kgen.captures`[function=_run_rows[F], _type=_Opaque._mlir_type]()
    var work = __mlir_op.`kgen.entry_point`[function=_run_rows[F], _type=TaskFunction]()
    var closure = Pointer(to=row)._untracked().unsafe_bitcast[NoneType]()
    var task = Task(_Opaque(mlir_value=captures), closure, work, STRIP_COLUMNS if strips else 0)
    external_call["fervor_share_rows", NoneType](count, columns, granule, cost, Pointer(to=task))
    _ = row


@always_inline
def local[dtype: DType, count: Int]() -> Address[dtype]:
    """Returns room on the stack, which lasts until the caller returns."""
    return stack_allocation[count, dtype, alignment=16]()


@always_inline
def _lanes[width: Int, partial: Bool](left: Int) -> Lanes[width, partial]:
    comptime if partial:
        return {left._min(width)}
    else:
        return {width}


@always_inline
def sweep[
    width: Int, partial: Bool, F: def(Int, Lanes[width, partial]) -> None
](begin: Int, end: Int, body: F):
    """Calls `body(index, lanes)` for each vector of a range."""
    var index = begin
    while index < end:
        body(index, _lanes[width, partial](end - index))
        index += width


@always_inline
def vectors[F: def[lanes: Int](Int) -> None, //, width: Int](begin: Int, end: Int, body: F):
    """Calls `body[width](index)` for each whole vector of a range, and `body[1]` for the rest."""
    var index = begin
    comptime if width > 1:
        while index + width <= end:
            body[width](index)
            index += width
    while index < end:
        body[1](index)
        index += 1


comptime _BLOCK = 128
"""A long sum is added up in blocks of this many steps, so that its error grows more slowly."""


@always_inline
def fold[
    dtype: DType,
    width: SIMDLength,
    F: def(Int) -> SIMD[dtype, width],
    //,
    function: Combine,
    blocked: Bool,
    step: Int = 1,
](begin: Int, end: Int, identity: SIMD[dtype, width], term: F) -> SIMD[dtype, width]:
    """Combines `term(index)` over a range, each lane for itself."""
    var total = identity
    var index = begin
    comptime if blocked:
        while index < end:
            var stop = end._min(index + _BLOCK * step)
            var block = fold[function, False, step](index, stop, identity, term)
            total = combine[function](total, block)
            index = stop
    else:
        while index < end:
            total = combine[function](total, term(index))
            index += step
    return total


@always_inline
def reduce[
    dtype: DType,
    //,
    function: Combine,
    blocked: Bool,
    width: Int,
    partial: Bool,
    F: def(Int, Lanes[width, partial]) -> SIMD[dtype, width],
](begin: Int, end: Int, identity: Scalar[dtype], terms: F) -> Scalar[dtype]:
    """Combines all lanes of `terms(index, lanes)`, for each vector of a range."""

    @always_inline
    def padded(index: Int) {imm} -> SIMD[dtype, width]:
        var lanes = _lanes[width, partial](end - index)
        comptime if partial:
            return lanes.active().select(terms(index, lanes), SIMD[dtype, width](identity))
        else:
            return terms(index, lanes)

    return _combine_lanes[function](
        fold[function, blocked, width](begin, end, SIMD[dtype, width](identity), padded)
    )


@always_inline
def reduce_ragged[
    dtype: DType,
    //,
    function: Combine,
    blocked: Bool,
    width: Int,
    F: def(Int, Lanes[width, False]) -> SIMD[dtype, width],
    G: def(Int, Lanes[width, True]) -> SIMD[dtype, width],
](size: Int, identity: Scalar[dtype], terms: F, last_terms: G) -> Scalar[dtype]:
    """Like `reduce`, with code of its own for the last vector, which is partial."""
    var start = SIMD[dtype, width](identity)
    var rest = Lanes[width, True](size & (width - 1))

    @always_inline
    def whole(index: Int) {imm} -> SIMD[dtype, width]:
        return terms(index, Lanes[width, False](width))

    var total = fold[function, blocked, width](0, size - rest.count, start, whole)
    var last = rest.active().select(last_terms(size - rest.count, rest), start)
    return _combine_lanes[function](combine[function](total, last))


@always_inline
def reduce_parts[
    dtype: DType, F: ImplicitlyCopyable & def(Int, Int) -> Scalar[dtype], //, function: Combine
](size: Int, granule: Int, cost: Int, part: F) -> Scalar[dtype]:
    """Combines `part(begin, end)` over a range that is cut alike for any number of threads."""
    var length = external_call["fervor_part_length", Int](size, granule, cost)
    var count = ((size + length - 1) / length)._max(1)
    var storage = Array[Scalar[dtype], MAX_PARTS](uninitialized=True)
    var results = storage.unsafe_ptr()._untracked()

    @always_inline
    def compute(index: Int, begin: Int, end: Int) {var part, var results, var length, var size}:
        results[unsafe_offset=index] = part(index * length, size._min((index + 1) * length))

    rows(count, 1, 1, length * cost, compute)
    var total = results[]
    for index in range(1, count):
        total = combine[function](total, results[unsafe_offset=index])
    _ = storage^
    return total


@always_inline
def fill_block[
    dtype: DType, //, width: Int, F: def(Int, Int, Lanes[width, True]) -> SIMD[dtype, width]
](block: Block[dtype], prologue: F):
    """Sets a block of a matmul's operand to `prologue(row, column, lanes)`."""
    var data = block.data
    var stride = block.stride
    var first_row = block.row
    var first_column = block.column
    var columns = block.columns
    for i in range(block.rows):
        for j in range(0, columns, width):
            var lanes = _lanes[width, True](columns - j)
            lanes.store(data, i * stride + j, prologue(first_row + i, first_column + j, lanes))


@always_inline
def finish_block[
    dtype: DType, //, width: Int, F: def(Int, Int, Lanes[width, True], SIMD[dtype, width]) -> None
](block: Block[dtype], epilogue: F):
    """Hands a block of a matmul's result to `epilogue(row, column, lanes, elements)`."""
    var data = block.data
    var stride = block.stride
    var first_row = block.row
    var first_column = block.column
    var columns = block.columns
    for i in range(block.rows):
        for j in range(0, columns, width):
            var lanes = _lanes[width, True](columns - j)
            epilogue(first_row + i, first_column + j, lanes, lanes.load(data, i * stride + j))
