"""Attention with a running maximum and a running sum for each query."""

from std.algorithm import parallelize
from ..launch import Address
from ..matmul.packing import copy_block
from ..matmul.strips import Sums
from ..matmul.vectors import LANES, PANEL_COLUMNS, Vector
from ..matmul.view import Extent, View, pieces
from ..room import Room, threads_for
from .decoding import decode, suits_decoding
from .interface import Problem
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
    work_of,
)

comptime _TASKS_PER_THREAD = 4


@no_inline
def attend[
    dtype: DType, //
](problem: Problem[dtype], output: Address[dtype], statistics: Address[dtype]):
    if problem.batches * problem.heads * problem.queries == 0:
        return
    if suits_decoding(problem):
        return decode(problem, output, statistics)
    var heads = problem.batches * problem.key_heads
    var blocks = query_blocks(problem)
    var threads = threads_for(work_of(problem))
    var parts = min(pieces(_TASKS_PER_THREAD * threads, heads), blocks) if threads > 1 else 1

    def run(index: Int) {imm}:
        var head, part = divmod(index, parts)
        var room = Room(problem.launch)
        _ = _Forward(problem, room)
        if not room.allocate():
            return
        var forward = _Forward(problem, room)
        forward.scores.read_head(problem, head)
        for block in range(part, blocks, parts):
            forward.run(problem, query_block(problem, head, block), output, statistics)

    parallelize(run, heads * parts, threads)


struct _Forward[dtype: DType]:
    var scores: Scores[Self.dtype]
    var sums: Address[Self.dtype]
    """The transposed result, before it is divided by `totals`."""
    var peaks: Address[Self.dtype]
    var totals: Address[Self.dtype]

    @always_inline
    def __init__(out self, problem: Problem[Self.dtype], mut room: Room):
        self.scores = Scores(problem, room)
        self.sums = room.take[Self.dtype](problem.value_width * STRIDE)
        self.peaks = room.take[Self.dtype](QUERIES)
        self.totals = room.take[Self.dtype](QUERIES)

    @no_inline
    def run(
        self,
        problem: Problem[Self.dtype],
        queries: Queries,
        output: Address[Self.dtype],
        statistics: Address[Self.dtype],
    ):
        comptime lanes = LANES[Self.dtype]
        comptime panel = PANEL_COLUMNS[Self.dtype]
        var count = queries.rows.count
        var width = problem.value_width
        self.scores.read_queries(problem, queries.rows)
        for query in range(0, count, lanes):
            self.peaks.unsafe_store(query, Vector[Self.dtype].MIN_FINITE)
            self.totals.unsafe_store(query, Vector[Self.dtype](0))
        for key in range(0, queries.keys, KEYS):
            # One panel of scores stays in the first cache, and sees few keys in vain.
            for first in range(0, count, panel):
                var part = Extent(0, count).part(first, panel)
                var seen = queries.first + part.end() if problem.causal else queries.keys
                var keys = Extent(0, min(seen, queries.keys)).part(key, KEYS)
                if keys.count <= 0:
                    continue
                self.scores.compute(problem, queries, part, keys)
                for query in range(0, part.count, lanes):
                    self._weigh(
                        problem, keys, first + query, self.scores.block.unsafe_offset(query)
                    )
                var values = self.scores.values.starting_at(key, 0).transposed()
                var weights = View(self.scores.block, STRIDE, 1)
                var sums = Sums(self.sums.unsafe_offset(first), STRIDE, accumulates=key > 0)
                multiply(values, weights, sums, width, part.count, keys.count)

        for query in range(0, count, lanes):
            var total = self.totals.unsafe_load[lanes](query)
            var reciprocal = total.eq(0).select(total, 1 / total)
            self.totals.unsafe_store(query, reciprocal)
            self._scale_sums(width, query, reciprocal * dropout_gain(problem))
        var target = output.unsafe_offset(queries.place * width)
        copy_block(View(self.sums, 1, STRIDE), count, width, target, problem.heads * width)
        for query in range(count):
            var pair = statistics.unsafe_offset(2 * (queries.place + query * problem.heads))
            pair[] = self.peaks[unsafe_offset=query]
            pair[unsafe_offset=1] = self.totals[unsafe_offset=query]

    @always_inline
    def _scale_sums(self, width: Int, query: Int, factor: Vector[Self.dtype]):
        var column = self.sums.unsafe_offset(query)
        for i in range(width):
            column.unsafe_store(
                i * STRIDE, column.unsafe_load[LANES[Self.dtype]](i * STRIDE) * factor
            )

    @always_inline
    def _weigh(
        self, problem: Problem[Self.dtype], keys: Extent, query: Int, column: Address[Self.dtype]
    ):
        """Turns the scores of one vector of queries into weights, relative to their new peaks."""
        comptime lanes = LANES[Self.dtype]
        var earlier = self.peaks.unsafe_load[lanes](query)
        var peak = earlier
        for key in range(keys.count):
            var score = column.unsafe_load[lanes](key * STRIDE)
            peak = score.gt(peak).select(score, peak)
        var total = Vector[Self.dtype](0)
        for key in range(keys.count):
            var weight = exp_of_negative(column.unsafe_load[lanes](key * STRIDE) - peak)
            column.unsafe_store(key * STRIDE, weight)
            total += weight
        if problem.threshold > 0:
            for key in range(keys.count):
                var keeps = self.scores.keeps(problem.threshold, keys.start + key, query)
                var weight = column.unsafe_load[lanes](key * STRIDE)
                column.unsafe_store(key * STRIDE, keeps.select(weight, Vector[Self.dtype](0)))
        var decay = exp_of_negative(earlier - peak)
        self.peaks.unsafe_store(query, peak)
        self.totals.unsafe_store(query, self.totals.unsafe_load[lanes](query) * decay + total)
        if keys.start > 0 and peak != earlier:
            self._scale_sums(problem.value_width, query, decay)
