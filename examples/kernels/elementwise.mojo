"""Kernels that read their inputs only where they write. They fuse with the work on both sides."""

import compiler
from runtime.asyncrt import DeviceContextPtr
from std.utils.index import IndexList
from tensor import InputTensor, OutputTensor, foreach


@compiler.register("softsign")
struct Softsign:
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
            var value = x.load[width](index)
            return value / (1 + abs(value))

        foreach[target=target](body, result, ctx)


@compiler.register("power")
struct Power[exponent: Int]:
    """The exponent is known at compile time, so the loop unrolls."""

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
            var base = x.load[width](index)
            var product = SIMD[result.dtype, width](1)
            comptime for _ in range(Self.exponent):
                product *= base
            return product

        foreach[target=target](body, result, ctx)
