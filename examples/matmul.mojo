"""Multiplies two square matrices three ways, and prints the speed of each."""

from std.algorithm.functional import vectorize
from std.sys import simd_width_of
from std.time import perf_counter_ns

comptime SIZE = 512
comptime LANES = simd_width_of[DType.float32]()
comptime TILE_ROWS = 4
comptime TILE_VECTORS = 2
comptime Matrix = List[Float32]
comptime Vector = SIMD[DType.float32, LANES]


def scalar(left: Matrix, right: Matrix, mut product: Matrix):
    """One dot product for each element."""
    for row in range(SIZE):
        for column in range(SIZE):
            var total: Float32 = 0
            for inner in range(SIZE):
                total += left[row * SIZE + inner] * right[inner * SIZE + column]
            product[row * SIZE + column] = total


def rows(left: Matrix, right: Matrix, mut product: Matrix):
    """Adds scaled rows of `right` to each row of the product, a vector at a time."""
    var source = right.unsafe_ptr()
    var target = product.unsafe_ptr()
    for row in range(SIZE):
        for inner in range(SIZE):
            var scale = left[row * SIZE + inner]
            var source_start = inner * SIZE
            var target_start = row * SIZE

            def add_scaled[width: Int](column: Int) {mut}:
                var term = scale * source.unsafe_load[width=width](source_start + column)
                var total = target.unsafe_load[width=width](target_start + column) + term
                target.unsafe_store[width=width](target_start + column, total)

            vectorize[LANES](SIZE, add_scaled)


def tiles(left: Matrix, right: Matrix, mut product: Matrix):
    """Keeps a tile of the product in registers. `comptime for` unrolls the loops over it."""
    var scales = left.unsafe_ptr()
    var source = right.unsafe_ptr()
    var target = product.unsafe_ptr()
    for top in range(0, SIZE, TILE_ROWS):
        for start in range(0, SIZE, TILE_VECTORS * LANES):
            var tile = Array[Vector, TILE_ROWS * TILE_VECTORS](fill=Vector(0))
            for inner in range(SIZE):
                comptime for r in range(TILE_ROWS):
                    var scale = Vector(scales.unsafe_load((top + r) * SIZE + inner))
                    comptime for v in range(TILE_VECTORS):
                        var part = source.unsafe_load[width=LANES](inner * SIZE + start + v * LANES)
                        tile[r * TILE_VECTORS + v] += scale * part
            comptime for r in range(TILE_ROWS):
                comptime for v in range(TILE_VECTORS):
                    var position = (top + r) * SIZE + start + v * LANES
                    target.unsafe_store[width=LANES](position, tile[r * TILE_VECTORS + v])


def measure[
    multiply: def(Matrix, Matrix, mut Matrix) thin -> None
](name: String, rounds: Int, left: Matrix, right: Matrix):
    var best_rate = 0.0
    var checksum = 0
    for _ in range(rounds):
        var product = Matrix(length=SIZE * SIZE, fill=0)
        var start = perf_counter_ns()
        multiply(left, right, product)
        var elapsed = Float64(perf_counter_ns() - start)
        best_rate = max(best_rate, Float64(2 * SIZE * SIZE * SIZE) / elapsed)
        checksum = 0
        for index in range(SIZE * SIZE):
            checksum += Int(product[index]) * (index % 7 + 1)
    print(name, Float64(Int(best_rate * 10)) / 10, "GFLOP/s, checksum", checksum)


def main():
    # Small whole numbers keep every sum exact, so the three checksums are equal.
    var left = Matrix(length=SIZE * SIZE, fill=0)
    var right = Matrix(length=SIZE * SIZE, fill=0)
    for index in range(SIZE * SIZE):
        left[index] = Float32(index % 5)
        right[index] = Float32(index % 9)
    measure[scalar]("scalar", 1, left, right)
    measure[rows]("rows", 10, left, right)
    measure[tiles]("tiles", 10, left, right)
