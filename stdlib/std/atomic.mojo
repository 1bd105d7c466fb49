"""Values that threads can share.

Each operation is sequentially consistent, whatever ordering it asks for. It takes a lock
that its address selects, unless the process has only one thread.
"""

from std.ffi.calls import _c_variable, _global_variable, external_call
from std.memory.blocks import unsafe_memcmp
from std.memory.pointer import _Address

comptime _LOCK_COUNT = 64
comptime _Mutex = Array[UInt64, 8]
"""A cache line, which has room for a `pthread_mutex_t`. Zeros are an unlocked one."""


@fieldwise_init
struct Ordering(Equatable, TrivialRegisterPassable):
    """What other memory accesses an atomic one is ordered with."""

    var _value: Int

    comptime NOT_ATOMIC = Self(0)
    comptime UNORDERED = Self(1)
    comptime RELAXED = Self(2)
    comptime ACQUIRE = Self(3)
    comptime RELEASE = Self(4)
    comptime ACQUIRE_RELEASE = Self(5)
    comptime SEQUENTIAL = Self(6)

    @deprecated("'MONOTONIC' is now 'RELAXED'")
    comptime MONOTONIC = Self.RELAXED


@deprecated(use=Ordering)
comptime Consistency = Ordering


struct _Lock(not Deinitable):
    var _mutex: Optional[_Address[_Mutex]]

    @always_inline
    def __init__(out self, address: Pointer):
        self._mutex = None
        if __is_run_in_comptime_interpreter or _c_variable["__libc_single_threaded", Bool]()[]:
            return
        var locks = _global_variable["std.atomic.locks", Array[_Mutex, _LOCK_COUNT]]()
        var mutex = locks[].unsafe_ptr().unsafe_offset(Int(address) // 8 % _LOCK_COUNT)
        _ = external_call["pthread_mutex_lock", Int32](mutex)
        self._mutex = mutex._untracked()

    @always_inline
    def release(deinit self):
        if self._mutex:
            _ = external_call["pthread_mutex_unlock", Int32](self._mutex)


def fence[ordering: Ordering = Ordering.SEQUENTIAL, *, scope: StaticString = ""]():
    """Orders the memory accesses before it with those after it."""
    _Lock(_Address[Int].unsafe_dangling()).release()


struct Atomic[T: TrivialRegisterPassable, *, scope: StaticString = ""]:
    """A scalar that changes in indivisible steps. The static methods work on any address."""

    var value: Self.T

    @always_inline
    def __init__(out self, value: Self.T):
        self.value = value

    @always_inline
    @staticmethod
    def load[*, ordering: Ordering = Ordering.SEQUENTIAL](ptr: Pointer[Self.T, _]) -> Self.T:
        """Returns the value."""
        var lock = _Lock(ptr)
        var value = ptr[]
        lock^.release()
        return value

    @always_inline
    def load[*, ordering: Ordering = Ordering.SEQUENTIAL](self) -> Self.T:
        return Self.load(Pointer(to=self.value))

    @always_inline
    @staticmethod
    def store[
        *, ordering: Ordering = Ordering.SEQUENTIAL
    ](ptr: Pointer[mut=True, Self.T, _], value: Self.T):
        """Replaces the value."""
        var lock = _Lock(ptr)
        ptr[] = value
        lock^.release()

    @always_inline
    def store[*, ordering: Ordering = Ordering.SEQUENTIAL](mut self, value: Self.T):
        Self.store(Pointer(to=self.value), value)

    @always_inline
    @staticmethod
    def compare_exchange[
        *,
        success_ordering: Ordering = Ordering.SEQUENTIAL,
        failure_ordering: Ordering = Ordering.SEQUENTIAL,
    ](ptr: Pointer[mut=True, Self.T, _], mut expected: Self.T, desired: Self.T) -> Bool:
        """Stores `desired` if the value has the bits of `expected`, and else loads `expected`."""
        var lock = _Lock(ptr)
        var found = ptr[]
        var matches = unsafe_memcmp(Pointer(to=found), Pointer(to=expected), 1) == 0
        if matches:
            ptr[] = desired
        lock^.release()
        expected = found
        return matches

    @always_inline
    def compare_exchange[
        *,
        success_ordering: Ordering = Ordering.SEQUENTIAL,
        failure_ordering: Ordering = Ordering.SEQUENTIAL,
    ](mut self, mut expected: Self.T, desired: Self.T) -> Bool:
        return Self.compare_exchange(Pointer(to=self.value), expected, desired)

    @always_inline
    @staticmethod
    def fetch_add[
        dtype: DType, //, *, ordering: Ordering = Ordering.SEQUENTIAL
    ](ptr: Pointer[mut=True, Scalar[dtype], _], rhs: Scalar[dtype]) -> Scalar[dtype]:
        """Adds, and returns the value from before."""
        var lock = _Lock(ptr)
        var old = ptr[]
        ptr[] = old + rhs
        lock^.release()
        return old

    @always_inline
    @__allow_legacy_custom_self_type
    def fetch_add[
        dtype: DType, //, *, ordering: Ordering = Ordering.SEQUENTIAL
    ](mut self: Atomic[Scalar[dtype], scope = Self.scope], rhs: Scalar[dtype]) -> Scalar[dtype]:
        return Self.fetch_add(Pointer(to=self.value), rhs)

    @always_inline
    @staticmethod
    def fetch_sub[
        dtype: DType, //, *, ordering: Ordering = Ordering.SEQUENTIAL
    ](ptr: Pointer[mut=True, Scalar[dtype], _], rhs: Scalar[dtype]) -> Scalar[dtype]:
        """Subtracts, and returns the value from before."""
        var lock = _Lock(ptr)
        var old = ptr[]
        ptr[] = old - rhs
        lock^.release()
        return old

    @always_inline
    @__allow_legacy_custom_self_type
    def fetch_sub[
        dtype: DType, //, *, ordering: Ordering = Ordering.SEQUENTIAL
    ](mut self: Atomic[Scalar[dtype], scope = Self.scope], rhs: Scalar[dtype]) -> Scalar[dtype]:
        return Self.fetch_sub(Pointer(to=self.value), rhs)

    @always_inline
    @staticmethod
    def min[
        dtype: DType, //, *, ordering: Ordering = Ordering.SEQUENTIAL
    ](ptr: Pointer[mut=True, Scalar[dtype], _], rhs: Scalar[dtype]):
        """Keeps the lesser value."""
        var lock = _Lock(ptr)
        var old = ptr[]
        ptr[] = old._min(rhs)
        lock^.release()

    @always_inline
    @__allow_legacy_custom_self_type
    def min[
        dtype: DType, //, *, ordering: Ordering = Ordering.SEQUENTIAL
    ](mut self: Atomic[Scalar[dtype], scope = Self.scope], rhs: Scalar[dtype]):
        Self.min(Pointer(to=self.value), rhs)

    @always_inline
    @staticmethod
    def max[
        dtype: DType, //, *, ordering: Ordering = Ordering.SEQUENTIAL
    ](ptr: Pointer[mut=True, Scalar[dtype], _], rhs: Scalar[dtype]):
        """Keeps the greater value."""
        var lock = _Lock(ptr)
        var old = ptr[]
        ptr[] = old._max(rhs)
        lock^.release()

    @always_inline
    @__allow_legacy_custom_self_type
    def max[
        dtype: DType, //, *, ordering: Ordering = Ordering.SEQUENTIAL
    ](mut self: Atomic[Scalar[dtype], scope = Self.scope], rhs: Scalar[dtype]):
        Self.max(Pointer(to=self.value), rhs)

    @always_inline
    @__allow_legacy_custom_self_type
    def __iadd__[
        dtype: DType, //
    ](mut self: Atomic[Scalar[dtype], scope = Self.scope], rhs: Scalar[dtype]):
        _ = self.fetch_add(rhs)

    @always_inline
    @__allow_legacy_custom_self_type
    def __isub__[
        dtype: DType, //
    ](mut self: Atomic[Scalar[dtype], scope = Self.scope], rhs: Scalar[dtype]):
        _ = self.fetch_sub(rhs)
