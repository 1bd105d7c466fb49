"""The package fuzzer's seed: one declaration of each kind."""

from std.math import *
from .shapes import Square

comptime Pair[T: Copyable] = Tuple[T, T]


@always_inline("builtin")
def twice(n: Int) -> Int:
    return n * 2
