"""Values that threads can share.

Operations on a value of 1, 2, 4 or 8 bytes that is aligned to its size are lock-free. Any other
takes a lock that its address selects. An ordering that an operation cannot have is strengthened.
"""

from std.builtin._device import _ON_DEVICE, _poll
from std.ffi.calls import _c_variable, _global_variable, external_call
from std.memory.bits import _dtype_for_bits
from std.memory.blocks import unsafe_memcmp
from std.memory.pointer import _Address
from std.sys.info import align_of, size_of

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


# These give the codes that the `pop` operations take.
comptime _updating[ordering: Ordering] = (
    ordering._value if ordering._value > Ordering.RELAXED._value else Ordering.RELAXED._value
)
comptime _without[ordering: Ordering, half: Ordering] = (
    Ordering.SEQUENTIAL._value if ordering._value == half._value
    or ordering._value == Ordering.ACQUIRE_RELEASE._value else _updating[ordering]
)
comptime _reading[ordering: Ordering] = _without[ordering, Ordering.RELEASE]
comptime _writing[ordering: Ordering] = _without[ordering, Ordering.ACQUIRE]

comptime _is_lock_free[T: AnyType] = size_of[T]() <= 8 and size_of[T]() == align_of[T]()
comptime _Bits[T: AnyType] = Scalar[_dtype_for_bits[8 * size_of[T]()]]


@always_inline
def _reinterpret[To: TrivialRegisterPassable](var value: Some[TrivialRegisterPassable]) -> To:
    return Pointer(to=value).unsafe_bitcast[To]()[]


struct _Lock(not Deinitable):
    var _mutex: Optional[_Address[_Mutex]]

    @always_inline
    def __init__(out self, address: Pointer):
        comptime assert not _ON_DEVICE, "an atomic value in a kernel has 1, 2, 4 or 8 bytes"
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
    comptime if _updating[ordering] != Ordering.RELAXED._value:
        __mlir_op.`pop.atomic.fence`[ordering=_updating[ordering]]()


@always_inline
def _update[
    dtype: DType, //, combine: StaticString, ordering: Ordering
](ptr: Pointer[mut=True, Scalar[dtype], _, address_space=_], rhs: Scalar[dtype]) -> Scalar[dtype]:
    """Returns the value from before."""
    comptime if dtype == DType.bool:
        comptime assert combine == "min" or combine == "max", "an atomic sum needs a number"
        return _update[combine, ordering](
            ptr.unsafe_bitcast[UInt8](), rhs.cast[DType.uint8]()
        ).cast[dtype]()
    elif _is_lock_free[Scalar[dtype]]:
        _poll()
        return Scalar[dtype](
            mlir_value=__mlir_op.`pop.atomic.update`[combine=combine, ordering=_updating[ordering]](
                rhs._mlir_value, ptr._mlir_value
            )
        )
    else:
        var lock = _Lock(ptr)
        var old = ptr[]
        comptime if combine == "add":
            ptr[] = old + rhs
        elif combine == "sub":
            ptr[] = old - rhs
        elif combine == "min":
            ptr[] = old._min(rhs)
        else:
            ptr[] = old._max(rhs)
        lock^.release()
        return old


struct Atomic[T: TrivialRegisterPassable = Int, *, scope: StaticString = ""]:
    """A scalar that changes in indivisible steps. The static methods work on any address.

    Those that do arithmetic take their type from the pointer, and the default lets `T` be left out.
    """

    var value: Self.T

    @always_inline
    def __init__(out self, value: Self.T):
        self.value = value

    @always_inline
    @staticmethod
    def load[
        *, ordering: Ordering = Ordering.SEQUENTIAL
    ](ptr: Pointer[Self.T, _, address_space=_]) -> Self.T:
        """Returns the value."""
        comptime if _is_lock_free[Self.T]:
            _poll()
            var bits = __mlir_op.`pop.atomic.load`[
                ordering=_reading[ordering], _type=_Bits[Self.T]._mlir_type
            ](ptr._mlir_value)
            return _reinterpret[Self.T](_Bits[Self.T](mlir_value=bits))
        else:
            var lock = _Lock(ptr)
            var value = ptr[]
            lock^.release()
            return value

    @always_inline
    def load[*, ordering: Ordering = Ordering.SEQUENTIAL](self) -> Self.T:
        return Self.load[ordering=ordering](Pointer(to=self.value))

    @always_inline
    @staticmethod
    def store[
        *, ordering: Ordering = Ordering.SEQUENTIAL
    ](ptr: Pointer[mut=True, Self.T, _, address_space=_], value: Self.T):
        """Replaces the value."""
        comptime if _is_lock_free[Self.T]:
            __mlir_op.`pop.atomic.store`[ordering=_writing[ordering]](
                _reinterpret[_Bits[Self.T]](value)._mlir_value, ptr._mlir_value
            )
        else:
            var lock = _Lock(ptr)
            ptr[] = value
            lock^.release()

    @always_inline
    def store[*, ordering: Ordering = Ordering.SEQUENTIAL](mut self, value: Self.T):
        Self.store[ordering=ordering](Pointer(to=self.value), value)

    @always_inline
    @staticmethod
    def compare_exchange[
        *,
        success_ordering: Ordering = Ordering.SEQUENTIAL,
        failure_ordering: Ordering = Ordering.SEQUENTIAL,
    ](
        ptr: Pointer[mut=True, Self.T, _, address_space=_], mut expected: Self.T, desired: Self.T
    ) -> Bool:
        """Stores `desired` if the value has the bits of `expected`, and else loads `expected`."""
        comptime if _is_lock_free[Self.T]:
            comptime Bits = _Bits[Self.T]
            _poll()
            var wanted = _reinterpret[Bits](expected)
            var found = Bits(
                mlir_value=__mlir_op.`pop.atomic.compare_exchange`[
                    ordering=_updating[success_ordering],
                    failure_ordering=_reading[failure_ordering],
                ](wanted._mlir_value, _reinterpret[Bits](desired)._mlir_value, ptr._mlir_value)
            )
            expected = _reinterpret[Self.T](found)
            return found == wanted
        else:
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
        return Self.compare_exchange[
            success_ordering=success_ordering, failure_ordering=failure_ordering
        ](Pointer(to=self.value), expected, desired)

    @always_inline
    @staticmethod
    def fetch_add[
        dtype: DType, //, *, ordering: Ordering = Ordering.SEQUENTIAL
    ](ptr: Pointer[mut=True, Scalar[dtype], _, address_space=_], rhs: Scalar[dtype]) -> Scalar[
        dtype
    ]:
        """Adds, and returns the value from before."""
        return _update["add", ordering](ptr, rhs)

    @always_inline
    @__allow_legacy_custom_self_type
    def fetch_add[
        dtype: DType, //, *, ordering: Ordering = Ordering.SEQUENTIAL
    ](mut self: Atomic[Scalar[dtype], scope=Self.scope], rhs: Scalar[dtype]) -> Scalar[dtype]:
        return Self.fetch_add[ordering=ordering](Pointer(to=self.value), rhs)

    @always_inline
    @staticmethod
    def fetch_sub[
        dtype: DType, //, *, ordering: Ordering = Ordering.SEQUENTIAL
    ](ptr: Pointer[mut=True, Scalar[dtype], _, address_space=_], rhs: Scalar[dtype]) -> Scalar[
        dtype
    ]:
        """Subtracts, and returns the value from before."""
        return _update["sub", ordering](ptr, rhs)

    @always_inline
    @__allow_legacy_custom_self_type
    def fetch_sub[
        dtype: DType, //, *, ordering: Ordering = Ordering.SEQUENTIAL
    ](mut self: Atomic[Scalar[dtype], scope=Self.scope], rhs: Scalar[dtype]) -> Scalar[dtype]:
        return Self.fetch_sub[ordering=ordering](Pointer(to=self.value), rhs)

    @always_inline
    @staticmethod
    def min[
        dtype: DType, //, *, ordering: Ordering = Ordering.SEQUENTIAL
    ](ptr: Pointer[mut=True, Scalar[dtype], _, address_space=_], rhs: Scalar[dtype]):
        """Keeps the lesser value."""
        _ = _update["min", ordering](ptr, rhs)

    @always_inline
    @__allow_legacy_custom_self_type
    def min[
        dtype: DType, //, *, ordering: Ordering = Ordering.SEQUENTIAL
    ](mut self: Atomic[Scalar[dtype], scope=Self.scope], rhs: Scalar[dtype]):
        Self.min[ordering=ordering](Pointer(to=self.value), rhs)

    @always_inline
    @staticmethod
    def max[
        dtype: DType, //, *, ordering: Ordering = Ordering.SEQUENTIAL
    ](ptr: Pointer[mut=True, Scalar[dtype], _, address_space=_], rhs: Scalar[dtype]):
        """Keeps the greater value."""
        _ = _update["max", ordering](ptr, rhs)

    @always_inline
    @__allow_legacy_custom_self_type
    def max[
        dtype: DType, //, *, ordering: Ordering = Ordering.SEQUENTIAL
    ](mut self: Atomic[Scalar[dtype], scope=Self.scope], rhs: Scalar[dtype]):
        Self.max[ordering=ordering](Pointer(to=self.value), rhs)

    @always_inline
    @__allow_legacy_custom_self_type
    def __iadd__[
        dtype: DType, //
    ](mut self: Atomic[Scalar[dtype], scope=Self.scope], rhs: Scalar[dtype]):
        _ = self.fetch_add(rhs)

    @always_inline
    @__allow_legacy_custom_self_type
    def __isub__[
        dtype: DType, //
    ](mut self: Atomic[Scalar[dtype], scope=Self.scope], rhs: Scalar[dtype]):
        _ = self.fetch_sub(rhs)
