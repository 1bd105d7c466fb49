import compiler
from runtime.asyncrt import DeviceContextPtr
from std.gpu import global_idx
from std.math import ceildiv
from std.utils.index import IndexList
from tensor import InputTensor, OutputTensor, foreach


@compiler.register("rotated")
struct Rotated:
    @staticmethod
    def execute[
        target: StaticString
    ](y: OutputTensor[rank=1], x: InputTensor[y.dtype, 1], ctx: DeviceContextPtr) raises:
        @parameter
        def body[width: Int](index: IndexList[1]) -> SIMD[y.dtype, width]:
            return x[(index[0] + 1) % y.size()]

        foreach[body, target=target, simd_width=1](y, ctx)


@compiler.register("shifted")
struct Shifted:
    """Reads beyond the end."""

    @staticmethod
    def execute(y: OutputTensor[rank=1], x: InputTensor[y.dtype, 1]):
        def body[width: Int](index: IndexList[1]) {imm x} -> SIMD[y.dtype, width]:
            return x.load[width](IndexList[1](index[0] + 1))

        foreach(body, y)


@compiler.register("target")
struct Target:
    @staticmethod
    def execute[target: StaticString](y: OutputTensor, x: InputTensor[y.dtype, y.rank]):
        def body[width: Int](index: IndexList[y.rank]) {imm x} -> SIMD[y.dtype, width]:
            return x.load[width](index) + Scalar[y.dtype](comptime (Int(target == "gpu")))

        foreach[target=target](body, y)


@compiler.register("sevens")
struct Sevens:
    @staticmethod
    def execute(y: OutputTensor[rank=1]):
        def body[width: Int](index: IndexList[1]) -> SIMD[y.dtype, width]:
            return 7

        foreach(body, y)


@compiler.register("mirrored")
struct Mirrored:
    @staticmethod
    def execute(y: OutputTensor[rank=1], x: InputTensor[y.dtype, 1], ctx: DeviceContextPtr) raises:
        def mirror(y: type_of(y), x: type_of(x)):
            if global_idx.x < y.size():
                y[global_idx.x] = x[x.size() - 1 - global_idx.x]

        ctx.get_device_context().enqueue_function[mirror](
            y, x, grid_dim=ceildiv(y.size(), 64), block_dim=64
        )


@compiler.register("running_total")
struct RunningTotal:
    @staticmethod
    def execute(y: OutputTensor[rank=1], x: InputTensor[y.dtype, 1]) raises:
        var total = Scalar[y.dtype](0)
        for i in range(x.size()):
            if x[i] != x[i]:
                raise Error("element ", i, " is not a number")
            total += x[i]
            y[i] = total
