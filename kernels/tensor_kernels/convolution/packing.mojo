"""Packs a filter into panels. This is compiled with a graph, so the filter may be a view."""

from tensor import InputTensor, OutputTensor
from ..loops import rows
from .interface import PANEL

comptime _ROWS = 16
"""The rows that are packed together, so that both reads and writes are in runs."""


struct Pack:
    """Turns `[rows, groups, features]` into `[groups, panels, rows, PANEL]`, padded with zeros."""

    @always_inline
    @staticmethod
    def execute(output: OutputTensor[rank=4], filter: InputTensor[output.dtype, 3]):
        @always_inline
        def piece(group: Int, begin: Int, end: Int) {var}:
            var groups, features = filter.dim_size[1](), filter.dim_size[2]()
            var panels, depth = output.dim_size[1](), output.dim_size[2]()
            for first in range(begin, end, _ROWS):
                for panel in range(panels):
                    var start = panel * PANEL
                    var offset = (group * panels + panel) * depth * PANEL
                    var target = output.unsafe_ptr().unsafe_offset(offset)
                    for row in range(first, min(first + _ROWS, end)):
                        var source = row * groups + group
                        if start + PANEL <= features:
                            target.unsafe_store(row * PANEL, filter._load[PANEL](source, start))
                            continue
                        target.unsafe_store(row * PANEL, SIMD[output.dtype, PANEL](0))
                        for j in range(features - start):
                            target.unsafe_store(row * PANEL + j, filter._load[1](source, start + j))

        rows(output.dim_size[0](), output.dim_size[2](), _ROWS, 4 * filter.dim_size[2](), piece)
