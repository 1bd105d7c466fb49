"""Writing to computed positions."""

from std.sys.info import simd_width_of
from tensor import InputTensor, OutputTensor, ports
from .lanes import ONE, Mask
from .loops import Combine, combine, rows, vectors

comptime _FEW_UPDATES = 1024
"""So many elements take less time than it does to describe them to the thread pool."""


struct Scatter[name: StaticString]:
    """`output[b, p, indices[b, i], q]` gets `updates[b, p, i, q]`, for each `i` in turn.

    That replaces the target's element, unless a function is named to combine them.
    """

    @always_inline
    @staticmethod
    def execute(
        output: OutputTensor[rank=4],
        target: InputTensor[output.dtype, 4],
        indices: InputTensor[rank=2],
        updates: InputTensor[output.dtype, 4],
    ):
        comptime width = simd_width_of[output.dtype]()
        var size = output.dim_size[2]()
        var count = indices.dim_size[1]()

        # A loop that carries the target may give it the output's memory.
        var copied = size
        comptime if target._port.kind == ports.MEMORY and output._port.kind == ports.MEMORY:
            copied = 0 if Int(target.unsafe_ptr()) == Int(output.unsafe_ptr()) else size

        @always_inline
        def update(outer: Int, begin: Int, end: Int) {var}:
            for i in range(count):
                var index = indices._load[1](outer // output.dim_size[1](), i)
                var position = Int(ONE.position(output._place.launch, index, size, Mask[1](True)))
                var row = outer * size + position

                @always_inline
                def write[lanes: Int](column: Int) {imm}:
                    var value = updates._load[lanes](outer * count + i, column)
                    comptime if Self.name != "":
                        var old = output._load[lanes](row, column)
                        value = combine[Combine.named(Self.name)](old, value)
                    output._store(row, column, value)

                if position >= 0:
                    vectors[width](begin, end, write)

        var outers = output.dim_size[0]() * output.dim_size[1]()
        var columns = output.dim_size[3]()
        if copied == 0 and columns > 0 and outers * count * columns <= _FEW_UPDATES:
            for outer in range(outers):
                update(outer, 0, columns)
            return

        # No two tasks share an element, so the order of the updates is kept.
        @always_inline
        def piece(outer: Int, begin: Int, end: Int) {var}:
            for row in range(outer * size, outer * size + copied):

                @always_inline
                def copy[lanes: Int](column: Int) {imm}:
                    output._store(row, column, target._load[lanes](row, column))

                vectors[width](begin, end, copy)
            update(outer, begin, end)

        rows(outers, columns, 4 * width, 4 * (copied + count), piece)
