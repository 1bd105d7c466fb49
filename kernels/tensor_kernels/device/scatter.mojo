"""Writing to computed positions."""

from std.atomic import Atomic, Ordering
from std.sys.info import size_of
from tensor import InputTensor, OutputTensor
from ..lanes import ONE, Mask, _bits, _from_bits, _to_bits
from ..launch import Address
from ..loops import Combine, combine
from . import faults
from .grid import Grid, quotient, scratch_of, stage_of, thread_number

comptime _COPY = 0
comptime _CLEAR_CLAIMS = 1
comptime _CLAIM = 2
comptime _UPDATE = 3


@always_inline
def _combine_atomically[
    dtype: DType, //, name: StaticString
](place: Address[dtype], value: Scalar[dtype]):
    comptime if name == "add" and size_of[dtype]() >= 4:
        _ = Atomic.fetch_add[ordering=Ordering.RELAXED](place, value)
    else:
        # Not every device has narrow atomics. Buffers are padded, so the whole word is there.
        comptime Word = Scalar[DType.uint64 if size_of[dtype]() == 8 else DType.uint32]
        var word = Address[Word.dtype](unsafe_from_address=Int(place) & ~3)
        var shift = Word(8 * (Int(place) & 3))
        var seen = word[]
        while True:
            var old = (seen >> shift).cast[_bits[dtype]]()
            var new = _to_bits(combine[Combine.named(name)](_from_bits[dtype](old), value))
            if Atomic[Word].compare_exchange[
                success_ordering=Ordering.RELAXED, failure_ordering=Ordering.RELAXED
            ](word, seen, seen ^ ((old ^ new).cast[Word.dtype]() << shift)):
                return


struct Scatter[name: StaticString]:
    """`output[b, p, indices[b, i], q]` gets `updates[b, p, i, q]`, with a thread for each element.

    With a function, updates of one element are combined in any order. Without, each `i` first
    claims its position, so that the last wins.
    """

    @always_inline
    @staticmethod
    def enqueue(
        var grid: Grid,
        output: OutputTensor[rank=4],
        target: InputTensor[output.dtype, 4],
        indices: InputTensor[rank=2],
        updates: InputTensor[output.dtype, 4],
    ):
        grid.report = faults.watch(grid.launch)
        grid.run_threads(output.size(), _COPY)
        comptime if Self.name == "":
            var positions = output.dim_size[0]() * output.dim_size[2]()
            grid.reserve(8 * positions)
            grid.run_threads(positions, _CLEAR_CLAIMS)
            grid.run_threads(indices.size(), _CLAIM)
        grid.run_threads(updates.size(), _UPDATE)

    @always_inline
    @staticmethod
    def execute(
        output: OutputTensor[rank=4],
        target: InputTensor[output.dtype, 4],
        indices: InputTensor[rank=2],
        updates: InputTensor[output.dtype, 4],
    ):
        var launch = output._place.launch
        var stage = stage_of(launch)
        var thread = thread_number()
        var size = output.dim_size[2]()
        var count = indices.dim_size[1]()
        var claims = scratch_of[DType.int64](launch)
        var columns = 1 if stage == _CLAIM else output.dim_size[3]()._max(1)
        var row = quotient(thread, columns)
        var column = thread - row * columns
        if stage == _COPY:
            if thread < output.size():
                output._store(row, column, target._load[1](row, column))
            return
        if stage == _CLEAR_CLAIMS:
            if thread < output.dim_size[0]() * size:
                claims[unsafe_offset=thread] = 0
            return
        if thread >= (indices.size() if stage == _CLAIM else updates.size()):
            return

        var outer = quotient(row, count)
        var i = row - outer * count
        var batch = outer if stage == _CLAIM else quotient(outer, output.dim_size[1]())
        var position = Int(ONE.position(launch, indices._load[1](batch, i), size, Mask[1](True)))
        if position < 0:
            return
        comptime if Self.name == "":
            var claim = claims.unsafe_offset(batch * size + position)
            if stage == _CLAIM:
                Atomic.max[ordering=Ordering.RELAXED](claim, Int64(i))
            elif claim[] == Int64(i):
                output._store(outer * size + position, column, updates._load[1](row, column))
        else:
            var place = output.unsafe_ptr().unsafe_offset((outer * size + position) * columns)
            _combine_atomically[Self.name](
                place.unsafe_offset(column), updates._load[1](row, column)
            )
