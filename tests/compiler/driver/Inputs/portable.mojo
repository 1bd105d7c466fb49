# Reaches what differs between ways of linking: threads, libm, vectors and the compiler's builtins.
from std.algorithm import parallelize
from std.atomic import Atomic
from std.ffi import external_call
from std.sys import argv


def main():
    # The optimiser cannot know this.
    var one = len(argv())
    var total = Atomic[Int](0)

    def work(i: Int) {mut total}:
        total += i

    parallelize(work, 100)
    # CHECK: 4950
    print(total.load())

    var lanes = SIMD[DType.float32, 4](1, 2, 3, 4) * Float32(one)
    # CHECK-NEXT: [2.0, 6.0, 12.0, 20.0] 10.0
    print(lanes * lanes + lanes, lanes.reduce_add())
    # CHECK-NEXT: 2.5 3.0 0.25
    print(Float16(one) + 1.5, BFloat16(Float64(one)) * 3, Float16(Float64(one) / 4))
    # CHECK-NEXT: 422550200076076467165567735125
    print((Int128(one) << 100) // Int128(one + 2))
    # CHECK-NEXT: 1.0
    print(external_call["cbrt", Float64](Float64(one)))
