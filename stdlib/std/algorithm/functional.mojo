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


@always_inline
def tile[
    F: def[width: Int](Int) -> None, //, tile_size_list: List[Int]
](offset: Int, upperbound: Int, closure: F):
    """Calls `closure[size](start)` for as many tiles of each size in turn as fit in a range."""
    var start = offset
    comptime for i in range(len(tile_size_list)):
        comptime size = tile_size_list[i]
        comptime assert size > 0, "the size of a tile must be positive"
        while start + size <= upperbound:
            closure[size](start)
            start += size


@always_inline
def tile[
    func: def[width: Int](Int) capturing -> None, tile_size_list: List[Int]
](offset: Int, upperbound: Int):
    """Does the same with a legacy closure."""

    @always_inline
    def forward[width: Int](start: Int):
        func[width](start)

    tile[tile_size_list](offset, upperbound, forward)


@always_inline
def unswitch[F: def[switch: Bool]() -> None, //](condition: Bool, closure: F):
    """Calls `closure[condition]()`, so that its loops need not test the condition."""
    if condition:
        closure[True]()
    else:
        closure[False]()


@always_inline
def unswitch[func: def[switch: Bool]() capturing -> None](condition: Bool):
    """Does the same with a legacy closure."""
    if condition:
        func[True]()
    else:
        func[False]()
