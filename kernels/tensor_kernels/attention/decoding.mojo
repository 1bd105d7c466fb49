"""Attention for so few queries that they would not fill a vector. Vectors run along the keys."""

from std.algorithm import parallelize
from ..launch import Address
from ..matmul import Block
from ..matmul.dots import multiply_dots
from ..matmul.strips import Sums
from ..matmul.vectors import LANES, Vector
from ..matmul.view import Extent, View, pieces
from ..products import multiply
from ..room import Room, clear, row_stride, threads_for
from .interface import KEY, MASK, QUERY, VALUE, Problem
from .scores import exp_of_negative, read

comptime _KEYS = 64
comptime _ROWS = 24
"""The queries of a task, which come from all the heads that share its keys."""


@always_inline
def suits_decoding[dtype: DType, //](problem: Problem[dtype]) -> Bool:
    var is_plain = problem.threshold == 0 and not problem.causal and not problem.differentiated
    return is_plain and problem.width > 0 and 2 * problem.queries <= LANES[dtype]


@no_inline
def decode[
    dtype: DType, //
](problem: Problem[dtype], output: Address[dtype], statistics: Address[dtype]):
    var sharers = problem.heads // problem.key_heads * problem.queries
    var parts = pieces(sharers, _ROWS)
    var tasks = problem.batches * problem.key_heads * parts
    var work = tasks * problem.keys * (problem.width + problem.value_width) * (sharers + 4)

    def run(index: Int) {imm}:
        var head, part = divmod(index, parts)
        var room = Room(problem.launch)
        _ = _Decoder(problem, room)
        if room.allocate():
            var rows = Extent(head * sharers, sharers).part(part * _ROWS, _ROWS)
            var decoder = _Decoder(problem, room)
            decoder.run(problem, head, rows)
            decoder.store(problem, rows, output, statistics)

    parallelize(run, tasks, threads_for(work // LANES[dtype]))


struct _Decoder[dtype: DType]:
    var queries: View[Self.dtype]
    var entries: View[Self.dtype]
    """A block of keys, and then their values."""
    var sums: Sums[Self.dtype]
    var scores: Address[Self.dtype]
    var peaks: Address[Self.dtype]
    var totals: Address[Self.dtype]

    @always_inline
    def __init__(out self, problem: Problem[Self.dtype], mut room: Room):
        comptime dtype = Self.dtype
        var stride = row_stride[dtype](max(problem.width, problem.value_width))
        self.queries = View(room.take[dtype](_ROWS * stride), stride, 1)
        self.entries = View(room.take[dtype](_KEYS * stride), stride, 1)
        self.sums = Sums(room.take[dtype](_ROWS * stride), stride, accumulates=True)
        self.scores = room.take[dtype](_ROWS * _KEYS)
        self.peaks = room.take[dtype](_ROWS)
        self.totals = room.take[dtype](_ROWS)

    @always_inline
    def run(self, problem: Problem[Self.dtype], head: Int, rows: Extent):
        read(problem, QUERY, rows, problem.width, self.queries)
        clear(self.sums.data, rows.count * self.sums.row_stride)
        for row in range(rows.count):
            _scale(self.queries.address(row, 0), problem.width, problem.scale)
            self.peaks[unsafe_offset=row] = Scalar[Self.dtype].MIN_FINITE
            self.totals[unsafe_offset=row] = 0
        var scores = Sums(self.scores, _KEYS, accumulates=problem.masked)
        for key in range(0, problem.keys, _KEYS):
            var keys = Extent(head * problem.keys, problem.keys).part(key, _KEYS)
            var m, n = rows.count, keys.count
            if problem.masked:
                problem.read(Block(MASK, rows.start, key, m, n, self.scores, _KEYS))
            read(problem, KEY, keys, problem.width, self.entries)
            multiply_dots(self.queries, self.entries.transposed(), scores, m, n, problem.width)
            for row in range(m):
                self._weigh(row, n, problem.value_width)
            read(problem, VALUE, keys, problem.value_width, self.entries)
            var weights = View(self.scores, _KEYS, 1)
            multiply(weights, self.entries, self.sums, m, problem.value_width, n)

    @always_inline
    def _weigh(self, row: Int, keys: Int, value_width: Int):
        comptime lanes = LANES[Self.dtype]
        var scores = self.scores.unsafe_offset(row * _KEYS)
        for key in range(keys, pieces(keys, lanes) * lanes):
            scores[unsafe_offset=key] = Scalar[Self.dtype].MIN
        var earlier = self.peaks[unsafe_offset=row]
        var peaks = Vector[Self.dtype](earlier)
        for key in range(0, keys, lanes):
            var score = scores.unsafe_load[lanes](key)
            peaks = score.gt(peaks).select(score, peaks)
        var peak = peaks.reduce_max()
        var total = Vector[Self.dtype](0)
        for key in range(0, keys, lanes):
            var weight = exp_of_negative(scores.unsafe_load[lanes](key) - peak)
            scores.unsafe_store(key, weight)
            total += weight
        var decay = exp_of_negative(earlier - peak)
        self.peaks[unsafe_offset=row] = peak
        self.totals[unsafe_offset=row] = self.totals[unsafe_offset=row] * decay + total.reduce_add()
        _scale(self.sums.address(row, 0), value_width, decay)

    @always_inline
    def store(
        self,
        problem: Problem[Self.dtype],
        rows: Extent,
        output: Address[Self.dtype],
        statistics: Address[Self.dtype],
    ):
        var width = problem.value_width
        for row in range(rows.count):
            var head, query = divmod(rows.start + row, problem.queries)
            var batch, own = divmod(head, problem.heads)
            var place = (batch * problem.queries + query) * problem.heads + own
            var total = self.totals[unsafe_offset=row]
            var reciprocal = total if total == 0 else 1 / total
            statistics[unsafe_offset=2 * place] = self.peaks[unsafe_offset=row]
            statistics[unsafe_offset=2 * place + 1] = reciprocal
            for i in range(width):
                output[unsafe_offset=place * width + i] = self.sums.address(row, i)[] * reciprocal


@always_inline
def _scale[dtype: DType, //](row: Address[dtype], width: Int, factor: Scalar[dtype]):
    for i in range(0, width, LANES[dtype]):
        row.unsafe_store(i, row.unsafe_load[LANES[dtype]](i) * factor)
