"""Locks for short critical sections."""

from std.atomic import Atomic, Ordering
from std.ffi.calls import external_call

comptime _SPINS_BEFORE_YIELDING = 100


struct SpinWaiter(Defaultable):
    """The pause in a loop that waits for another thread."""

    def __init__(out self):
        pass

    def wait(self):
        """Lets another thread have the core."""
        _ = external_call["sched_yield", Int32]()


struct BlockingSpinLock(Defaultable):
    """A lock that records a number for its owner. It is not fair, and not re-entrant."""

    comptime UNLOCKED = -1
    """The one number that no owner can have."""

    var counter: Atomic[Int64]

    def __init__(out self):
        self.counter = Atomic[Int64](Int64(Self.UNLOCKED))

    def lock(mut self, owner: Int):
        """Waits until the lock is free, and takes it."""
        var spins = 0
        while True:
            var expected = Int64(Self.UNLOCKED)
            if self.counter.load[ordering=Ordering.RELAXED]() == expected:
                if self.counter.compare_exchange(expected, Int64(owner)):
                    return
            spins += 1
            if spins > _SPINS_BEFORE_YIELDING:
                SpinWaiter().wait()

    def unlock(mut self, owner: Int) -> Bool:
        """Frees the lock if `owner` holds it, and returns whether it did."""
        var expected = Int64(owner)
        return self.counter.compare_exchange(expected, Int64(Self.UNLOCKED))


struct BlockingScopedLock[origin: MutOrigin, //]:
    """Holds a lock for the length of a `with` block."""

    comptime LockType = BlockingSpinLock

    var lock: Pointer[BlockingSpinLock, Self.origin]

    def __init__(out self, lock: Pointer[BlockingSpinLock, Self.origin]):
        self.lock = lock

    def __init__(out self, ref[Self.origin] lock: BlockingSpinLock):
        self.lock = Pointer(to=lock)

    def __enter__(mut self):
        self.lock[].lock(Int(Pointer(to=self)))

    def __exit__(mut self):
        _ = self.lock[].unlock(Int(Pointer(to=self)))
