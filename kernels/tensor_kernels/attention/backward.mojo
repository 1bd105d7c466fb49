"""The gradient of attention, which computes each block of weights again."""

from std.algorithm import parallelize
from ..launch import Address
from ..matmul import Block
from ..matmul.packing import copy_block
from ..matmul.strips import Sums
from ..matmul.vectors import LANES, Vector
from ..matmul.view import Extent, View, pieces
from ..room import Room, clear, copy, row_stride, shared_buffer, threads_for
from .interface import COTANGENT, RESULT, STATISTICS, Problem
from ..products import multiply
from .scores import (
    KEYS,
    QUERIES,
    STRIDE,
    Queries,
    Scores,
    dropout_gain,
    exp_of_negative,
    query_block,
    query_blocks,
    read,
    transpose,
    work_of,
)

comptime _LEAST_TASKS = 8
"""With fewer heads than this, the sums for a head's keys are taken in parts."""
comptime _LEAST_BLOCKS = 2


@no_inline
def attention_gradient[
    dtype: DType, //
](
    problem: Problem[dtype],
    for_query: Address[dtype],
    for_key: Address[dtype],
    for_value: Address[dtype],
):
    var heads = problem.batches * problem.key_heads
    if heads == 0:
        return
    var blocks = query_blocks(problem)
    var threads = threads_for(2 * work_of(problem))
    # The parts order the sums, so they depend on the shapes alone.
    var parts = max(min(pieces(_LEAST_TASKS, heads), blocks // _LEAST_BLOCKS), 1)
    var key_stride = row_stride[dtype](problem.width)
    var value_stride = row_stride[dtype](problem.value_width)
    var size = problem.keys * (key_stride + value_stride)
    var shared_size = heads * parts * size if parts > 1 else 0
    guard case .Some(part_sums) = shared_buffer[dtype](problem.launch, shared_size) else:
        return

    @always_inline
    def store(head: Int, sums: Address[dtype]) {imm}:
        var batch, own = divmod(head, problem.key_heads)
        var value_sums = sums.unsafe_offset(problem.keys * key_stride)
        for key in range(problem.keys):
            var row = (batch * problem.keys + key) * problem.key_heads + own
            var width = problem.width
            copy(for_key.unsafe_offset(row * width), sums.unsafe_offset(key * key_stride), width)
            width = problem.value_width
            copy(
                for_value.unsafe_offset(row * width),
                value_sums.unsafe_offset(key * value_stride),
                width,
            )

    def run(index: Int) {imm}:
        var head, part = divmod(index, parts)
        var room = Room(problem.launch)
        _ = _Backward(problem, room)
        _ = room.take[dtype](size if parts == 1 else 0)
        if not room.allocate():
            return
        var backward = _Backward(problem, room)
        var sums = room.take[dtype](size) if parts == 1 else part_sums.unsafe_offset(index * size)
        clear(sums, size)
        backward.scores.read_head(problem, head)
        var key_sums = Sums(sums, key_stride, accumulates=True)
        var value_sums = Sums(key_sums.address(problem.keys, 0), value_stride, accumulates=True)
        for block in range(part, blocks, parts):
            backward.run(
                problem, query_block(problem, head, block), for_query, key_sums, value_sums
            )
        if parts == 1:
            store(head, sums)

    parallelize(run, heads * parts, threads)

    def add_parts(head: Int) {imm}:
        var sums = part_sums.unsafe_offset(head * parts * size)
        for part in range(1, parts):
            for i in range(0, size, LANES[dtype]):
                var term = sums.unsafe_load[LANES[dtype]](part * size + i)
                sums.unsafe_store(i, sums.unsafe_load[LANES[dtype]](i) + term)
        store(head, sums)

    if parts > 1:
        parallelize(add_parts, heads, threads)


struct _Backward[dtype: DType]:
    var scores: Scores[Self.dtype]
    var cotangents: View[Self.dtype]
    var transposed_cotangents: Address[Self.dtype]
    var results: View[Self.dtype]
    var slopes: Address[Self.dtype]
    """The cotangents of a block of weights, and then those of its scores."""
    var query_sums: Address[Self.dtype]
    var pairs: Address[Self.dtype]
    var per_query: Address[Self.dtype]
    """Three rows: the peaks, the reciprocals of the sums, and the means of the slopes."""

    @always_inline
    def __init__(out self, problem: Problem[Self.dtype], mut room: Room):
        comptime dtype = Self.dtype
        var stride = row_stride[dtype](problem.value_width)
        self.scores = Scores(problem, room)
        self.cotangents = View(room.take[dtype](QUERIES * stride), stride, 1)
        self.transposed_cotangents = room.take[dtype](problem.value_width * STRIDE)
        self.results = View(room.take[dtype](QUERIES * stride), stride, 1)
        self.slopes = room.take[dtype](KEYS * STRIDE)
        self.query_sums = room.take[dtype](problem.width * STRIDE)
        self.pairs = room.take[dtype](2 * QUERIES)
        self.per_query = room.take[dtype](3 * QUERIES)

    @always_inline
    def _read(self, problem: Problem[Self.dtype], rows: Extent):
        comptime lanes = LANES[Self.dtype]
        var width = problem.value_width
        self.scores.read_queries(problem, rows)
        read(problem, COTANGENT, rows, width, self.cotangents)
        read(problem, RESULT, rows, width, self.results)
        problem.read(Block(STATISTICS, rows.start, 0, rows.count, 2, self.pairs, 2))
        transpose(self.cotangents, rows.count, width, self.transposed_cotangents)
        clear(self.per_query, 3 * QUERIES)
        for query in range(rows.count):
            var products = Vector[Self.dtype](0)
            for i in range(0, width, lanes):
                var result = self.results.address(query, i).unsafe_load[lanes]()
                products += result * self.cotangents.address(query, i).unsafe_load[lanes]()
            var column = self.per_query.unsafe_offset(query)
            column[] = self.pairs[unsafe_offset=2 * query]
            column[unsafe_offset=QUERIES] = self.pairs[unsafe_offset=2 * query + 1]
            column[unsafe_offset=2 * QUERIES] = products.reduce_add()

    @no_inline
    def run(
        self,
        problem: Problem[Self.dtype],
        queries: Queries,
        for_query: Address[Self.dtype],
        var key_sums: Sums[Self.dtype],
        var value_sums: Sums[Self.dtype],
    ):
        comptime lanes = LANES[Self.dtype]
        var count = queries.rows.count
        var width, value_width = problem.width, problem.value_width
        var weights = View(self.scores.block, STRIDE, 1)
        var slopes = View(self.slopes, STRIDE, 1)
        var cotangents = View(self.transposed_cotangents, STRIDE, 1)
        self._read(problem, queries.rows)
        for key in range(0, queries.keys, KEYS):
            var keys = Extent(0, queries.keys).part(key, KEYS)
            self.scores.compute(problem, queries, Extent(0, count), keys)
            var values = self.scores.values.starting_at(key, 0)
            multiply(
                values, cotangents, Sums(self.slopes, STRIDE, False), keys.count, count, value_width
            )
            for query in range(0, count, lanes):
                if problem.threshold > 0:
                    self._differentiate[drops=True](problem, keys, query)
                else:
                    self._differentiate[drops=False](problem, keys, query)
            multiply(weights, self.cotangents, value_sums, keys.count, value_width, count)
            multiply(slopes, self.scores.queries, key_sums, keys.count, width, count)
            var sums = Sums(self.query_sums, STRIDE, accumulates=key > 0)
            multiply(
                self.scores.keys.starting_at(key, 0).transposed(),
                slopes,
                sums,
                width,
                count,
                keys.count,
            )
            key_sums.data = key_sums.address(KEYS, 0)
            value_sums.data = value_sums.address(KEYS, 0)

        var query_sums, scale = self.query_sums, problem.scale
        for i in range(width):
            for query in range(0, count, lanes):
                var address = query_sums.unsafe_offset(i * STRIDE + query)
                address.unsafe_store(address.unsafe_load[lanes]() * scale)
        var target = for_query.unsafe_offset(queries.place * width)
        copy_block(View(self.query_sums, 1, STRIDE), count, width, target, problem.heads * width)

    @always_inline
    def _differentiate[drops: Bool](self, problem: Problem[Self.dtype], keys: Extent, query: Int):
        """Turns scores into weights, and the cotangents of the weights into those of the scores."""
        comptime lanes = LANES[Self.dtype]
        var peak = self.per_query.unsafe_load[lanes](query)
        var reciprocal = self.per_query.unsafe_load[lanes](QUERIES + query)
        var mean = self.per_query.unsafe_load[lanes](2 * QUERIES + query)
        var gain = Vector[Self.dtype](dropout_gain(problem))
        var scores = self.scores.block.unsafe_offset(query)
        var slopes = self.slopes.unsafe_offset(query)
        for key in range(keys.count):
            var weight = (
                exp_of_negative(scores.unsafe_load[lanes](key * STRIDE) - peak) * reciprocal
            )
            var slope = slopes.unsafe_load[lanes](key * STRIDE)
            var kept = weight
            comptime if drops:
                var keeps = self.scores.keeps(problem.threshold, keys.start + key, query)
                var factor = keeps.select(gain, Vector[Self.dtype](0))
                kept *= factor
                slope *= factor
            scores.unsafe_store(key * STRIDE, kept)
            slopes.unsafe_store(key * STRIDE, weight * (slope - mean))
