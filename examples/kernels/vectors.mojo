"""Kernels of one vector. Under `vmap` they run once for each example."""

import compiler
from runtime.asyncrt import DeviceContextPtr
from std.utils.index import IndexList
from tensor import InputTensor, OutputTensor, foreach


@compiler.register("smooth")
struct Smooth:
    """Averages each three neighbours, so the result is shorter by two."""

    @staticmethod
    def execute[
        target: StaticString
    ](
        result: OutputTensor[rank=1],
        x: InputTensor[dtype=result.dtype, rank=1],
        ctx: DeviceContextPtr,
    ):
        @always_inline
        def body[width: Int](index: IndexList[1]) {imm x} -> SIMD[result.dtype, width]:
            var middle = x.load[width](IndexList[1](index[0] + 1))
            return (x.load[width](index) + middle + x.load[width](IndexList[1](index[0] + 2))) / 3

        foreach[target=target](body, result, ctx)


@compiler.register("running_peak")
struct RunningPeak:
    """Gives the largest value so far, and its position."""

    @staticmethod
    def execute(
        peaks: OutputTensor[rank=1],
        places: OutputTensor[dtype=DType.int64, rank=1],
        x: InputTensor[dtype=peaks.dtype, rank=1],
    ) raises:
        var best = 0
        for i in range(x.dim_size(0)):
            if x[i] != x[i]:
                raise Error("element ", i, " is not a number")
            if x[i] > x[best]:
                best = i
            peaks[i] = x[best]
            places[i] = Int64(best)
