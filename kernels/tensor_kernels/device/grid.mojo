"""Starts a function of a `Launch` on every thread of a grid."""

from std.ffi import external_call
from std.gpu import block_idx, thread_idx
from std.gpu.host._runtime import _images
from std.memory.alloc import stack_allocation
from ..launch import Address, Launch, _Arguments, _Opaque

comptime THREADS = 256
"""In each block."""

comptime _Words = Pointer[Int, MutUntrackedOrigin]

# A kernel's arguments are these words, then its buffers, and then its sizes.
comptime _REPORT = 0
comptime _SCRATCH = 1
comptime _STAGE = 2
comptime _OWN_WORDS = 3

comptime _MOST_WORDS = 512
"""CUDA and HIP take 4 KiB of arguments."""


@always_inline
def quotient(count: Int, divisor: Int) -> Int:
    """Unlike `//`, this costs no test of signs. The divisor must be positive."""
    return Int(UInt(count) / UInt(divisor))


@always_inline
def covering(count: Int, size: Int) -> Int:
    """Returns how many pieces of a positive size hold `count` things."""
    return quotient(count + size - 1, size)


@always_inline
def thread_number() -> Int:
    return block_idx.x * THREADS + thread_idx.x


@always_inline
def scratch_of[dtype: DType](launch: Launch) -> Address[dtype]:
    return {unsafe_from_address=launch._arguments[].context[unsafe_offset=_SCRATCH]}


@always_inline
def stage_of(launch: Launch) -> Int:
    return launch._arguments[].context[unsafe_offset=_STAGE]


def _entry[work: def(Launch) thin -> None, buffers: Int](words: _Words) abi("C"):
    # Once `work` is inlined, this is gone, and each word is a register.
    var arguments = stack_allocation[1, _Arguments]()
    arguments[].buffers = words.unsafe_offset(_OWN_WORDS).unsafe_bitcast[_Opaque]()
    arguments[].sizes = words.unsafe_offset(_OWN_WORDS + buffers)
    arguments[].context = words
    work(Launch(arguments))


struct Grid[work: def(Launch) thin -> None, buffers: Int, sizes: Int](TrivialRegisterPassable):
    """The host's side of `work`, which sees the same buffers and sizes.

    Blocks cannot wait for each other, so work that needs that comes in stages, one launch each.
    """

    var launch: Launch
    var report: Int
    """The address to which threads report a fault, if they can meet any."""
    var scratch: Int

    @always_inline
    def __init__(out self, launch: Launch, report: Int = 0):
        self.launch = launch
        self.report = report
        self.scratch = 0

    @always_inline
    def reserve(mut self, bytes: Int):
        """Gives the stages memory to share, which lasts until the entry point returns."""
        self.scratch = external_call["fervor_run_scratch", Int](self.launch, bytes)

    @no_inline
    def run(self, blocks: Int, stage: Int = 0):
        comptime count = _OWN_WORDS + Self.buffers + Self.sizes
        comptime assert count <= _MOST_WORDS, "a kernel on a GPU has at most 509 buffers and sizes"
        comptime name = StaticString(
            StringLiteral[__mlir_op.`kgen.device_kernel`(_entry[Self.work, Self.buffers], count)]()
        )
        var words = stack_allocation[count, Int]()
        words[unsafe_offset=_REPORT] = self.report
        words[unsafe_offset=_SCRATCH] = self.scratch
        words[unsafe_offset=_STAGE] = stage
        for i in range(Self.buffers):
            words[unsafe_offset=_OWN_WORDS + i] = Int(self.launch.buffer[DType.uint8](i))
        for i in range(Self.sizes):
            words[unsafe_offset=_OWN_WORDS + Self.buffers + i] = self.launch.size(i)
        external_call["fervor_run_launch", NoneType](
            self.launch, _images(), name._data, name._length, blocks, THREADS, words, count
        )

    @always_inline
    def run_threads(self, count: Int, stage: Int = 0):
        """Those whose `thread_number()` is not below `count` must do nothing."""
        self.run(covering(count, THREADS), stage)
