"""Runs of elements in raw memory. Each caller states the bounds that its elements need."""

from std.builtin._checks import _abort
from std.builtin._raw import _RawBytes
from std.sys.info import align_of, size_of
from std.sys.intrinsics import llvm_intrinsic
from std.traits.lifecycle import IsTriviallyCopyable, IsTriviallyDeinitable, IsTriviallyMovable
from .pointer import _Address, _address_from


@inline(.never)
def _allocate_bytes(count: Int, size: Int, alignment: Int) -> _RawBytes:
    if count < 0:
        _abort("", "cannot allocate a negative number of elements")
    var total = UInt128(count) * UInt128(size)
    if total >> 63 == 0:
        # Even an empty allocation has an address of its own, at which an element fits.
        var bytes = max(Int(total), max(size, 1))
        var memory = __mlir_op.`pop.alloc`[_type=_RawBytes](
            bytes._mlir_value, alignment._mlir_value
        )
        if _address_from[Byte](memory).__int__() != 0:
            return memory
    _abort("", "out of memory")


@always_inline
def _allocate[T: AnyType](count: Int) -> _Address[T]:
    return _address_from[T](_allocate_bytes(count, size_of[T](), align_of[T]()))


@always_inline
def _copy_bytes(target: Pointer, source: Pointer, count: Int):
    __mlir_op.`pop.memcpy`(target._mlir_value, source._mlir_value, count._mlir_value)


@always_inline
def _copy_volatile[count: Int](target: Pointer, source: Pointer):
    """Copies bytes in a way that the optimiser may neither remove nor repeat."""
    if __is_run_in_comptime_interpreter:
        _copy_bytes(target, source, count)
    else:
        llvm_intrinsic["llvm.memcpy.inline", NoneType](target, source, count, True)


@always_inline
def _move_bytes(target: Pointer, source: Pointer, count: Int):
    """Copies bytes between ranges that may overlap."""
    __mlir_op.`pop.memmove`(target._mlir_value, source._mlir_value, count._mlir_value)


@always_inline
def _fill_bytes(target: Pointer, value: Byte, count: Int):
    __mlir_op.`pop.memset`(target._mlir_value, value._mlir_value, count._mlir_value)


def _compare_bytes(first: _Address[Byte], second: _Address[Byte], count: Int) -> Int:
    """Returns -1, 0 or 1, by the first byte that differs."""
    var index = 0
    while index + 8 <= count:
        if _load_word(first.unsafe_offset(index)) != _load_word(second.unsafe_offset(index)):
            break
        index += 8
    while index < count:
        if first[unsafe_offset=index] != second[unsafe_offset=index]:
            return -1 if first[unsafe_offset=index] < second[unsafe_offset=index] else 1
        index += 1
    return 0


@always_inline
def _load_word(bytes: _Address[Byte]) -> UInt64:
    return bytes.unsafe_bitcast[UInt64]().unsafe_load[alignment=1]()


@always_inline
def _load_partial_word(bytes: _Address[Byte], count: Int) -> UInt64:
    """Returns 1 to 7 bytes, lowest first, from loads that overlap."""
    if count >= 4:
        var low = bytes.unsafe_bitcast[UInt32]().unsafe_load[alignment=1]()
        var end = bytes.unsafe_offset(count - 4)
        var high = end.unsafe_bitcast[UInt32]().unsafe_load[alignment=1]()
        return UInt64(low) | UInt64(high) << UInt64(8 * (count - 4))
    var middle = UInt64(bytes[unsafe_offset=count >> 1]) << UInt64(8 * (count >> 1))
    var last = UInt64(bytes[unsafe_offset=count - 1]) << UInt64(8 * (count - 1))
    return UInt64(bytes[]) | middle | last


def _equal_bytes(first: _Address[Byte], second: _Address[Byte], count: Int) -> Bool:
    if count < 8:
        return count == 0 or _load_partial_word(first, count) == _load_partial_word(second, count)
    var index = 0
    while index + 8 < count:
        if _load_word(first.unsafe_offset(index)) != _load_word(second.unsafe_offset(index)):
            return False
        index += 8
    return _load_word(first.unsafe_offset(count - 8)) == _load_word(second.unsafe_offset(count - 8))


@always_inline
def _destroy_elements[T: AnyType, //](data: _Address[T], count: Int):
    comptime if not IsTriviallyDeinitable[T]:
        for i in range(count):
            data.unsafe_offset(i)._destroy()


@always_inline
def _copy_elements[T: AnyType, //](target: _Address[T], source: _Address[T], count: Int):
    """Copies into uninitialised memory that does not overlap the source."""
    comptime if IsTriviallyCopyable[T]:
        if count > 0:
            _copy_bytes(target, source, count * size_of[T]())
    else:
        for i in range(count):
            target.unsafe_offset(i)._put_copy(source[unsafe_offset=i])


@always_inline
def _move_elements[T: AnyType, //](target: _Address[T], source: _Address[T], count: Int):
    """Moves into uninitialised memory, which may overlap the source from below."""
    comptime if IsTriviallyMovable[T]:
        if count > 0:
            _move_bytes(target, source, count * size_of[T]())
    else:
        for i in range(count):
            target.unsafe_offset(i)._move_from(source.unsafe_offset(i))


@always_inline
def _move_elements_up[T: AnyType, //](target: _Address[T], source: _Address[T], count: Int):
    """Moves into uninitialised memory, which may overlap the source from above."""
    comptime if IsTriviallyMovable[T]:
        _move_elements(target, source, count)
    else:
        for i in range(count - 1, -1, -1):
            target.unsafe_offset(i)._move_from(source.unsafe_offset(i))


@always_inline
def _fill_elements[T: AnyType, //](target: _Address[T], value: T, count: Int):
    for i in range(count):
        target.unsafe_offset(i)._put_copy(value)


@inline(.never)
def _reallocate_bytes(
    old: _RawBytes, used: Int, old_capacity: Int, capacity: Int, size: Int, alignment: Int
) -> _RawBytes:
    var memory = _allocate_bytes(capacity, size, alignment)
    if old_capacity > 0:
        _copy_bytes(_address_from[Byte](memory), _address_from[Byte](old), used * size)
        __mlir_op.`pop.free`(old)
    return memory


@always_inline
def _reallocate[
    T: AnyType, //
](old: _Address[T], used: Int, old_capacity: Int, capacity: Int) -> _Address[T]:
    """Moves `used` elements to a new allocation. With no capacity, `old` is not one."""
    comptime if IsTriviallyMovable[T]:
        return _address_from[T](
            _reallocate_bytes(
                old._bytes(), used, old_capacity, capacity, size_of[T](), align_of[T]()
            )
        )
    else:
        var memory = _allocate[T](capacity)
        _move_elements(memory, old, used)
        if old_capacity > 0:
            old.unsafe_free()
        return memory
