trait Shape:
    def area(self) -> Int:
        ...


@fieldwise_init
struct Square[scale: Int](Shape):
    var side: Int

    def area(self) -> Int:
        return self.side * Self.scale if self.side > 0 else 0


def total[n: Int](lanes: SIMD[DType.int8, n]) raises -> Int:
    var sum = 0
    for i in range(n):
        sum += Int(lanes[i])
    comptime if n > 4:
        raise Error("wide")
    return sum
