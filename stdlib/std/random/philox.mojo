"""Philox 4x32, the counter-based generator of Salmon, Moraes, Dror and Shaw."""

from std.math import cos, log, pi, sin, sqrt

comptime _Block = SIMD[DType.uint32, 4]


def _scramble[rounds: Int](counter: UInt128, seed: UInt64) -> _Block:
    var block = _Block(
        UInt32(counter), UInt32(counter >> 32), UInt32(counter >> 64), UInt32(counter >> 96)
    )
    var key = SIMD[DType.uint32, 2](UInt32(seed), UInt32(seed >> 32))
    comptime for _ in range(rounds):
        var first = UInt64(block[0]) * 0xD2511F53
        var second = UInt64(block[2]) * 0xCD9E8D57
        block = _Block(
            UInt32(second >> 32) ^ block[1] ^ key[0],
            UInt32(second),
            UInt32(first >> 32) ^ block[3] ^ key[1],
            UInt32(first),
        )
        key += SIMD[DType.uint32, 2](0x9E3779B9, 0xBB67AE85)
    return block


struct Random[rounds: Int = 10](ImplicitlyCopyable):
    """A stream of random bits. Each seed and subsequence gives an independent one."""

    var _seed: UInt64
    var _counter: UInt128

    def __init__(out self, *, seed: UInt64 = 0, subsequence: UInt64 = 0, offset: UInt64 = 0):
        self._seed = seed
        self._counter = UInt128(subsequence) << 64 | UInt128(offset)

    def step(mut self) -> SIMD[DType.uint32, 4]:
        """Returns the next 128 bits."""
        self._counter += 1
        return _scramble[Self.rounds](self._counter - 1, self._seed)

    def step_uniform(mut self) -> SIMD[DType.float32, 4]:
        """Returns four numbers in `[0, 1)`."""
        return (self.step() >> 8).cast[DType.float32]() / (1 << 24)


struct NormalRandom[rounds: Int = 10](ImplicitlyCopyable):
    """A stream of normally distributed numbers."""

    var _bits: Random[Self.rounds]

    def __init__(out self, *, seed: UInt64 = 0, subsequence: UInt64 = 0, offset: UInt64 = 0):
        self._bits = {seed=seed, subsequence=subsequence, offset=offset}

    def step_normal(mut self, mean: Float32 = 0, stddev: Float32 = 1) -> SIMD[DType.float32, 8]:
        """Returns eight numbers, by the Box-Muller transform."""
        var radius = sqrt(-2 * log(1 - self._bits.step_uniform())) * stddev
        var angle = self._bits.step_uniform() * (2 * pi)
        return (radius * cos(angle)).join(radius * sin(angle)) + mean
