"""Writing to computed positions."""

from std.sys.info import simd_width_of
from tensor import InputTensor, OutputTensor, ports
from .lanes import ONE, Mask
from .loops import Combine, combine, rows, vectors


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

        # No two tasks share an element, so the order of the updates is kept.
        @always_inline
        def piece(outer: Int, begin: Int, end: Int) {var}:
            for row in range(outer * size, outer * size + copied):

                @always_inline
                def copy[lanes: Int](column: Int) {imm}:
                    output._store(row, column, target._load[lanes](row, column))

                vectors[width](begin, end, copy)

            for i in range(count):
                var index = indices._load[1](outer // output.dim_size[1](), i)
                var position = Int(ONE.position(output._place.launch, index, size, Mask[1](True)))
                var row = outer * size + position

                @always_inline
                def update[lanes: Int](column: Int) {imm}:
                    var value = updates._load[lanes](outer * count + i, column)
                    comptime if Self.name != "":
                        var old = output._load[lanes](row, column)
                        value = combine[Combine.named(Self.name)](old, value)
                    output._store(row, column, value)

                if position >= 0:
                    vectors[width](begin, end, update)

        var outers = output.dim_size[0]() * output.dim_size[1]()
        rows(outers, output.dim_size[3](), 4 * width, 4 * (copied + count), piece)
