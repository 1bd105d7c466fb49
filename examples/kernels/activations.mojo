"""The activation of examples/char_transformer.py. It fuses into the product before it."""

import compiler
from runtime.asyncrt import DeviceContextPtr
from std.utils.index import IndexList
from tensor import InputTensor, OutputTensor, foreach


@compiler.register("squared_relu")
struct SquaredReLU:
    @staticmethod
    def execute[
        target: StaticString
    ](
        result: OutputTensor,
        x: InputTensor[dtype=result.dtype, rank=result.rank],
        ctx: DeviceContextPtr,
    ):
        @always_inline
        def body[width: Int](index: IndexList[result.rank]) {imm x} -> SIMD[result.dtype, width]:
            var positive = max(x.load[width](index), 0)
            return positive * positive

        foreach[target=target](body, result, ctx)
