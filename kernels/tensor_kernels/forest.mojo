"""Walks decision trees. `python/fervor/_src/kernels/forest.py` describes the tables."""

from tensor import InputTensor, OutputTensor
from .loops import Combine, combine, rows

comptime _TOGETHER = 8
"""Trees that are walked in step, so that their loads overlap."""
comptime _BAND = 256
"""Examples that go through some trees before the next ones, which keeps those in the cache."""
comptime _TREE_COST = 200


struct Forest[name: StaticString]:
    """Combines with `first`, by the named function, the leaves that each example reaches."""

    @always_inline
    @staticmethod
    def execute(
        scores: OutputTensor[rank=2],
        keys: InputTensor[rank=2],
        nodes: InputTensor[keys.dtype, 2],
        roots: InputTensor[keys.dtype, 2],
        leaves: InputTensor[scores.dtype, 2],
        first: InputTensor[scores.dtype, 1],
    ):
        comptime function = Combine.named(Self.name)

        @always_inline
        def piece(unused: Int, begin: Int, end: Int) {var}:
            var table = nodes.unsafe_ptr()
            var targets = scores.dim_size[1]()
            var width = leaves.dim_size[1]()
            # Leaves come first in the table, and each leads to itself.
            var last_leaf = 4 * (leaves.dim_size[0]() - 1)

            for row in range(begin, end):
                for target in range(targets):
                    scores._store(row, target, first._load[1](0, target))

            for band in range(begin, end, _BAND):
                for group in range(roots.dim_size[0]()):
                    for row in range(band, min(band + _BAND, end)):
                        var example = keys.unsafe_ptr().unsafe_offset(row * keys.dim_size[1]())
                        var at = Array[Int, _TOGETHER](fill=0)
                        comptime for tree in range(_TOGETHER):
                            at[tree] = Int(roots._load[1](group, tree))

                        var furthest = last_leaf + 1
                        while furthest > last_leaf:
                            furthest = 0
                            comptime for tree in range(_TOGETHER):
                                var node = table.unsafe_offset(at[tree])
                                var key = example[unsafe_offset=Int(node[])]
                                var is_above = key > node[unsafe_offset=1]
                                at[tree] = Int(node[unsafe_offset=2 + Int(is_above)])
                                furthest = max(furthest, at[tree])

                        comptime for tree in range(_TOGETHER):
                            var start = Int(table[unsafe_offset=at[tree] + 1])
                            for i in range(width):
                                var old = scores._load[1](row, start + i)
                                var weight = leaves._load[1](at[tree] >> 2, i)
                                scores._store(row, start + i, combine[function](old, weight))

        var cost = _TREE_COST * _TOGETHER * roots.dim_size[0]()
        rows(1, scores.dim_size[0](), 1, cost, piece)
