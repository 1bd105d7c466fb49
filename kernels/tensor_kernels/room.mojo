"""Scratch memory and threads, for the precompiled kernels."""

from std.ffi import external_call
from std.runtime.asyncrt import parallelism_level
from std.sys import size_of
from .launch import Address, Failure, Launch
from .matmul.vectors import LINE
from .matmul.view import round_up

comptime TASK_SLOT = 2
comptime SHARED_SLOT = 3
comptime _THREAD_WORK = 1 << 15
"""The least work that is worth another thread, in multiplications of vectors."""


@always_inline
def threads_for(work: Int) -> Int:
    return 1 if work < 2 * _THREAD_WORK else min(parallelism_level(), work // _THREAD_WORK)


@always_inline
def row_stride[dtype: DType](width: Int) -> Int:
    """Returns room for `width` in an odd number of lines, so that rows spread over the cache."""
    return (round_up(width, LINE[dtype]) // LINE[dtype] | 1) * LINE[dtype]


struct Room:
    """Buffers in memory that this thread keeps.

    They are taken twice: before `allocate`, only to measure them, and then to use them.
    """

    var _launch: Launch
    var _next: Int

    @always_inline
    def __init__(out self, launch: Launch):
        self._launch = launch
        self._next = 64

    @always_inline
    def take[dtype: DType](mut self, count: Int) -> Address[dtype]:
        """Returns a buffer, after which one more line of the cache may be touched."""
        var start = self._next
        self._next += (count * size_of[dtype]() + 127) // 64 * 64
        return Address[dtype](unsafe_from_address=start)

    @always_inline
    def allocate(mut self, slot: Int = TASK_SLOT) -> Bool:
        """If there is no memory, it makes the run fail."""
        self._next = external_call["fervor_thread_scratch", Int](slot, self._next)
        if self._next == 0:
            self._launch.fail(Failure.MEMORY, "there is not enough memory for a kernel's work")
        return self._next != 0


@always_inline
def shared_buffer[dtype: DType](launch: Launch, count: Int) -> Optional[Address[dtype]]:
    """Returns memory for all the tasks that this thread is about to start."""
    var room = Room(launch)
    _ = room.take[dtype](count)
    if not room.allocate(SHARED_SLOT):
        return None
    return room.take[dtype](count)


@always_inline
def clear[dtype: DType, //](data: Address[dtype], count: Int):
    _ = external_call["memset", Int](data, Int32(0), count * size_of[dtype]())


@always_inline
def copy[dtype: DType, //](target: Address[dtype], source: Address[dtype], count: Int):
    _ = external_call["memcpy", Int](target, source, count * size_of[dtype]())
