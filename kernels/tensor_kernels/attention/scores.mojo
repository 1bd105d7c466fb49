"""What both passes do with a block of queries and a block of keys.

Scores are held transposed, with a row for each key. So the vectors run along the queries, a softmax
needs no sums across lanes, and keys and values are never transposed.
"""

from std.math._vector.exponential import expm1_near_zero
from std.math._vector.parts import (
    LN2,
    at_least,
    exponent_bias,
    mul_add,
    rounder,
    with_exponent_field,
)
from std.math.constants import log2e
from ..launch import Address
from ..matmul import Block
from ..matmul.packing import copy_block
from ..matmul.strips import Sums
from ..matmul.vectors import LANES, Mask, Vector, first_lanes, opaque
from ..matmul.view import Extent, View
from ..room import Room, row_stride
from .interface import KEY, MASK, QUERY, SEEDS, VALUE, Problem
from ..products import multiply

comptime QUERIES = 64
comptime KEYS = 132
comptime STRIDE = QUERIES + 16
"""Of a transposed block. Without the extra line, its rows would share a few sets of the cache."""


@always_inline
def exp_of_negative(x: SIMD) -> type_of(x):
    """It gives zero in place of the subnormals, which saves most of the work of `exp`."""
    var bounded = at_least(x, exponent_bias(x) * -LN2)
    var shift = rounder(x) + exponent_bias(x)
    var rounded = mul_add(bounded, log2e, shift)
    var power = with_exponent_field(rounded)
    return mul_add(expm1_near_zero(mul_add(rounded - shift, -LN2, bounded)), power, power)


@always_inline
def transpose[
    dtype: DType, //
](source: View[dtype], rows: Int, columns: Int, target: Address[dtype]):
    """Copies the rows of some queries into a transposed block, with zeros in its spare lanes."""
    if rows % LANES[dtype] != 0:
        for column in range(columns):
            target.unsafe_store(column * STRIDE + rows - rows % LANES[dtype], Vector[dtype](0))
    copy_block(source.transposed(), columns, rows, target, STRIDE)


struct Scores[dtype: DType]:
    """One thread's copy of a head's keys and values, and of some of its queries."""

    var keys: View[Self.dtype]
    var values: View[Self.dtype]
    var queries: View[Self.dtype]
    """They have been scaled."""
    var transposed_queries: Address[Self.dtype]
    var block: Address[Self.dtype]
    var seeds: Address[DType.uint32]
    var _mask: Address[Self.dtype]

    @always_inline
    def __init__(out self, problem: Problem[Self.dtype], mut room: Room):
        comptime dtype = Self.dtype
        var stride = row_stride[dtype](problem.width)
        var value_stride = row_stride[dtype](problem.value_width)
        self.keys = View(room.take[dtype](problem.keys * stride), stride, 1)
        self.values = View(room.take[dtype](problem.keys * value_stride), value_stride, 1)
        self.queries = View(room.take[dtype](QUERIES * stride), stride, 1)
        self.transposed_queries = room.take[dtype](problem.width * STRIDE)
        self.block = room.take[dtype](KEYS * STRIDE)
        self.seeds = room.take[DType.uint32](QUERIES)
        self._mask = room.take[dtype](QUERIES * KEYS if problem.masked else 0)

    @always_inline
    def read_head(self, problem: Problem[Self.dtype], head: Int):
        var keys = Extent(head * problem.keys, problem.keys)
        read(problem, KEY, keys, problem.width, self.keys)
        read(problem, VALUE, keys, problem.value_width, self.values)

    @no_inline
    def read_queries(self, problem: Problem[Self.dtype], rows: Extent):
        comptime lanes = LANES[Self.dtype]
        read(problem, QUERY, rows, problem.width, self.queries)
        var queries, width, scale = self.queries, problem.width, problem.scale
        for row in range(rows.count):
            var address = queries.address(row, 0)
            for column in range(0, width, lanes):
                address.unsafe_store(column, address.unsafe_load[lanes](column) * scale)
        transpose(self.queries, rows.count, problem.width, self.transposed_queries)
        if problem.threshold > 0:
            var bits = self.seeds.unsafe_bitcast[Scalar[Self.dtype]]()
            var head, first = divmod(rows.start, problem.queries)
            problem.read(Block(SEEDS, head, first, 1, rows.count, bits, 0))

    @no_inline
    def compute(self, problem: Problem[Self.dtype], queries: Queries, part: Extent, keys: Extent):
        """Fills the first columns of `block`, for a part of the queries that have been read."""
        comptime lanes = LANES[Self.dtype]
        var block, count = self.block, part.count
        if problem.masked and problem.shares_mask:
            var terms = self._mask
            problem.read(Block(MASK, queries.rows.start, keys.start, 1, keys.count, terms, KEYS))
            for query in range(0, count, lanes):
                for key in range(keys.count):
                    var term = Vector[Self.dtype](terms[unsafe_offset=key])
                    block.unsafe_store(key * STRIDE + query, term)
        elif problem.masked:
            var row = queries.rows.start + part.start
            problem.read(Block(MASK, row, keys.start, count, keys.count, self._mask, KEYS))
            transpose(View(self._mask, KEYS, 1), count, keys.count, block)
        var sums = Sums(block, STRIDE, accumulates=problem.masked)
        var factor = View(self.transposed_queries.unsafe_offset(part.start), STRIDE, 1)
        multiply(
            self.keys.starting_at(keys.start, 0), factor, sums, keys.count, count, problem.width
        )
        if problem.causal:
            var first = queries.first + part.start
            for key in range(max(first + 1 - keys.start, 0), keys.count):
                var whole, rest = divmod(keys.start + key - first, lanes)
                var row = block.unsafe_offset(key * STRIDE)
                for i in range(whole):
                    row.unsafe_store(i * lanes, Vector[Self.dtype].MIN)
                # LLVM would make a masked store of it, which is slow on some processors.
                var scores = opaque(row.unsafe_load[lanes](whole * lanes))
                var hidden = first_lanes[lanes](rest)
                row.unsafe_store(whole * lanes, hidden.select(Vector[Self.dtype].MIN, scores))

    @always_inline
    def keeps(self, threshold: Int, key: Int, query: Int) -> Mask[Self.dtype]:
        """Tells which weights dropout leaves, by the finaliser of MurmurHash3."""
        var bits = self.seeds.unsafe_load[LANES[Self.dtype]](query) + UInt32(key) * 0x9E3779B9
        bits = (bits ^ (bits >> 16)) * 0x85EBCA6B
        bits = (bits ^ (bits >> 13)) * 0xC2B2AE35
        return (bits ^ (bits >> 16)).ge(UInt32(threshold))


@always_inline
def read[
    dtype: DType, //
](problem: Problem[dtype], operand: Int, rows: Extent, columns: Int, target: View[dtype]):
    if columns % LANES[dtype] != 0:
        for row in range(rows.count):
            target.address(row, columns - columns % LANES[dtype]).unsafe_store(Vector[dtype](0))
    problem.read(Block(operand, rows.start, 0, rows.count, columns, target.data, target.row_stride))


@always_inline
def dropout_gain[dtype: DType, //](problem: Problem[dtype]) -> Scalar[dtype]:
    return (Float64(1 << 32) / Float64((1 << 32) - problem.threshold)).cast[dtype]()


@fieldwise_init
struct Queries(ImplicitlyCopyable):
    """A block of the queries of one head."""

    var rows: Extent
    """In an operand."""
    var first: Int
    """Within the head."""
    var place: Int
    """The row of the first query in a result, where the next is `heads` rows further."""
    var keys: Int
    """How many keys any of them may see."""


@always_inline
def query_blocks[dtype: DType, //](problem: Problem[dtype]) -> Int:
    """Returns the number of blocks of queries that share one head of keys."""
    return problem.heads // problem.key_heads * ((problem.queries + QUERIES - 1) // QUERIES)


@always_inline
def query_block[dtype: DType, //](problem: Problem[dtype], key_head: Int, index: Int) -> Queries:
    var sharers = problem.heads // problem.key_heads
    var head = key_head * sharers + index % sharers
    var own = Extent(0, problem.queries).part(index // sharers * QUERIES, QUERIES)
    var batch = head // problem.heads
    return Queries(
        Extent(head * problem.queries + own.start, own.count),
        own.start,
        (batch * problem.queries + own.start) * problem.heads + head % problem.heads,
        min(problem.keys, own.end()) if problem.causal else problem.keys,
    )


@always_inline
def work_of[dtype: DType, //](problem: Problem[dtype]) -> Int:
    """Returns about how many multiplications of vectors the forward pass takes."""
    var vectors = problem.batches * problem.heads * (problem.queries // LANES[dtype] + 1)
    return vectors * (problem.keys + 16) * (problem.width + problem.value_width + 16)
