"""Attention over a cache in pages of 16 tokens.

A head's part of a page has its keys as `[width, 16]`, and then its values as `[16, width]`, with
that width rounded up to 16.
"""

from std.algorithm import parallelize
from std.math import ceildiv, iota, sqrt
from std.math._vector.parts import mul_add
from ..attention.scores import exp_of_negative
from ..room import Room, copy, threads_for
from .formats import Row, store_row
from .interface import Floats, Paged

comptime _PAGE = 16
comptime _QUERIES = 6
"""The queries of a tile, which come from one sequence and share their keys."""
comptime _POSITION = 0
comptime _VISIBLE = 1
comptime _TABLE = 2


@always_inline
def _place(problem: Paged, token: Int, field: Int) -> Int:
    return Int(problem.places[unsafe_offset=3 * token + field])


@always_inline
def _page(problem: Paged, table: Int, index: Int, head: Int) -> Floats:
    var page = Int(problem.table[unsafe_offset=table + index])
    return problem.cache.unsafe_offset((page * problem.key_heads + head) * problem.head_floats)


@always_inline
def _projection(problem: Paged, token: Int, head: Int) -> Floats:
    var heads = problem.heads + 2 * problem.key_heads
    return problem.projected.unsafe_offset((token * heads + head) * problem.width)


@always_inline
def _value_stride(problem: Paged) -> Int:
    return (problem.width + 15) & -16


@always_inline
def _rotate[stride: Int](problem: Paged, token: Int, head: Int, target: Floats):
    var source = _projection(problem, token, head)
    if not problem.rotates:
        for i in range(problem.width):
            target[unsafe_offset=i * stride] = source[unsafe_offset=i]
        return
    var half = problem.width // 2
    var turns = problem.turns.unsafe_offset(token * problem.width)
    for i in range(half):
        var a, b = source[unsafe_offset=i], source[unsafe_offset=half + i]
        var cosine, sine = turns[unsafe_offset=i], turns[unsafe_offset=half + i]
        target[unsafe_offset=i * stride] = mul_add(a, cosine, -(b * sine))
        target[unsafe_offset=(half + i) * stride] = mul_add(b, cosine, a * sine)


def _remember(problem: Paged, token: Int, head: Int):
    var index, slot = divmod(_place(problem, token, _POSITION), _PAGE)
    var page = _page(problem, _place(problem, token, _TABLE), index, head)
    _rotate[_PAGE](problem, token, problem.heads + head, page.unsafe_offset(slot))
    copy(
        page.unsafe_offset(_PAGE * problem.width + slot * _value_stride(problem)),
        _projection(problem, token, problem.heads + problem.key_heads + head),
        problem.width,
    )


@no_inline
def _weigh(scores: Floats, visible: Int, pages: Int, scale: Float32) -> Float32:
    """Turns scores, whose pages lie a tile apart, into weights. Returns their sum."""
    var peaks = Row(Float32.MIN_FINITE)
    for page in range(pages):
        var seen = iota[DType.int32, _PAGE]().lt(Int32(visible - page * _PAGE))
        var at = page * _QUERIES * _PAGE
        var row = seen.select(scores.unsafe_load[_PAGE](at), Row(Float32.MIN))
        scores.unsafe_store(at, row)
        peaks = row.gt(peaks).select(row, peaks)
    var peak = peaks.reduce_max()
    var total = Row(0)
    for page in range(pages):
        var at = page * _QUERIES * _PAGE
        var weights = exp_of_negative((scores.unsafe_load[_PAGE](at) - peak) * scale)
        scores.unsafe_store(at, weights)
        total += weights
    return total.reduce_add()


@no_inline
def _attend_tile[
    count: Int
](problem: Paged, head: Int, first: Int, queries: Floats, scores: Floats):
    """Queries are numbered by token, and then by their place among those that share `head`."""
    var group = problem.heads // problem.key_heads
    var width = problem.width
    var table = _place(problem, first // group, _TABLE)
    var keys = _place(problem, (first + count - 1) // group, _VISIBLE)
    var pages = ceildiv(keys, _PAGE)
    for q in range(count):
        var token, member = divmod(first + q, group)
        _rotate[1](problem, token, head * group + member, queries.unsafe_offset(q * width))

    for index in range(pages):
        var page = _page(problem, table, index, head)
        var sums = Array[Row, count](fill=0)
        for i in range(width):
            var row = page.unsafe_load[_PAGE](i * _PAGE)
            comptime for q in range(count):
                sums[q] = mul_add(Row(queries[unsafe_offset=q * width + i]), row, sums[q])
        comptime for q in range(count):
            scores.unsafe_store((index * _QUERIES + q) * _PAGE, sums[q])

    var totals = Array[Float32, count](fill=0)
    var scale = 1 / sqrt(Float32(width))
    comptime for q in range(count):
        var visible = _place(problem, (first + q) // group, _VISIBLE)
        totals[q] = _weigh(scores.unsafe_offset(q * _PAGE), visible, pages, scale)

    var stride = _value_stride(problem)
    for column in range(0, width, 16):
        var sums = Array[Row, count](fill=0)
        for index in range(pages):
            var values = _page(problem, table, index, head).unsafe_offset(_PAGE * width + column)
            var weights = scores.unsafe_offset(index * _QUERIES * _PAGE)
            for slot in range(min(_PAGE, keys - index * _PAGE)):
                var row = values.unsafe_load[16](slot * stride)
                comptime for q in range(count):
                    sums[q] = mul_add(Row(weights[unsafe_offset=q * _PAGE + slot]), row, sums[q])
        comptime for q in range(count):
            var token, member = divmod(first + q, group)
            var at = (token * problem.heads + head * group + member) * width + column
            store_row(problem.output.unsafe_offset(at), sums[q] / totals[q], width - column)


def _attend_tokens(problem: Paged, head: Int, start: Int, end: Int, longest: Int):
    var room = Room(problem.launch)
    var floats = _QUERIES * (longest + _PAGE)
    _ = room.take[DType.float32](_QUERIES * problem.width)
    _ = room.take[DType.float32](floats)
    if not room.allocate():
        return
    var queries = room.take[DType.float32](_QUERIES * problem.width)
    var scores = room.take[DType.float32](floats)
    var group = problem.heads // problem.key_heads
    var token = start
    while token < end:
        var stop = token + 1
        while stop < end and _place(problem, stop, _TABLE) == _place(problem, token, _TABLE):
            stop += 1
        for first in range(token * group, stop * group, _QUERIES):
            comptime for count in range(1, _QUERIES + 1):
                if min(stop * group - first, _QUERIES) == count:
                    _attend_tile[count](problem, head, first, queries, scores)
        token = stop


def attend_pages(problem: Paged):
    var longest = 0
    var seen = 0
    for token in range(problem.tokens):
        longest = max(longest, _place(problem, token, _VISIBLE))
        seen += _place(problem, token, _VISIBLE)

    def remember(head: Int) {imm}:
        for token in range(problem.tokens):
            _remember(problem, token, head)

    var written = problem.tokens * problem.key_heads * problem.width
    parallelize(remember, problem.key_heads, threads_for(4 * written))

    var run = _QUERIES if problem.tokens > 4 * _QUERIES else 1
    var runs = ceildiv(problem.tokens, run)

    def attend(task: Int) {imm}:
        var head, index = divmod(task, runs)
        _attend_tokens(problem, head, index * run, min((index + 1) * run, problem.tokens), longest)

    parallelize(attend, problem.key_heads * runs, threads_for(seen * problem.heads * problem.width))
