# With AVX-512 a vector of `Bool` lives in a mask register, and travels in another kind.
# RUN: %fervor -O0 %s | FileCheck %s
# RUN: %fervor build -O0 --target-triple x86_64-linux-gnu --target-cpu x86-64-v4 --emit asm %s -o %t
# RUN: %fervor build -O0 --target-triple x86_64-linux-gnu --target-cpu knl --emit asm %s -o %t
from std.math import iota


@fieldwise_init
struct Both[width: Int](TrivialRegisterPassable):
    var mask: SIMD[DType.bool, Self.width]
    var count: Int


@no_inline
def odd_lanes[width: Int]() -> SIMD[DType.bool, width]:
    return (iota[DType.int16, width]() & 1).ne(0)


@no_inline
def inverted[width: Int](mask: SIMD[DType.bool, width]) -> Both[width]:
    return Both[width](~mask, width)


@no_inline
def count[width: Int](mask: SIMD[DType.bool, width]) -> Int:
    return mask.reduce_bit_count()


# Nothing but calls stands here, so that LLVM's fast selector takes it all.
@no_inline
def lanes[width: Int]() -> Int:
    return count(odd_lanes[width]()) + count(inverted(odd_lanes[width]()).mask)


def main():
    # CHECK: 2 4 8 16 32 64 128
    comptime for power in range(1, 8):
        print(lanes[1 << power](), end=" ")
