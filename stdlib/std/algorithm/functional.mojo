"""Loops over a closure."""


@always_inline
def vectorize[
    F: def[width: Int](Int) -> None, //, simd_width: Int, /, *, unroll_factor: Int = 1
](size: Int, closure: F):
    """Calls `closure[simd_width](i)` over `size` elements, and `closure[1](i)` for those left."""
    comptime assert simd_width > 0 and unroll_factor > 0, "the parameters must be positive"
    comptime stride = simd_width * unroll_factor
    var unrolled_end = max(size, 0) // stride * stride
    var vector_end = max(size, 0) // simd_width * simd_width
    for start in range(0, unrolled_end, stride):
        comptime for i in range(unroll_factor):
            closure[simd_width](start + i * simd_width)
    comptime if unroll_factor > 1:
        for start in range(unrolled_end, vector_end, simd_width):
            closure[simd_width](start)
    comptime if simd_width > 1:
        for i in range(vector_end, size):
            closure[1](i)


@always_inline
def vectorize[
    func: def[width: Int](Int) capturing -> None, simd_width: Int, /, *, unroll_factor: Int = 1
](size: Int):
    """Does the same with a legacy closure."""

    @always_inline
    def forward[width: Int](start: Int):
        func[width](start)

    vectorize[simd_width, unroll_factor=unroll_factor](size, forward)
