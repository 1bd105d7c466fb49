"""Copying, filling and comparing memory as bytes. Each `count` is in elements."""

from std.sys.info import size_of
from ._elements import _compare_bytes, _copy_bytes, _fill_bytes, _move_bytes


@always_inline
def unsafe_memcpy[
    T: AnyType, //
](
    *,
    dest: Pointer[mut=True, T, _, address_space=_],
    src: Pointer[T, _, address_space=_],
    count: Int,
):
    """Copies between ranges that do not overlap."""
    if count > 0:
        _copy_bytes(dest, src, count * size_of[T]())


@always_inline
def unsafe_memmove[
    T: AnyType, //
](
    *,
    dest: Pointer[mut=True, T, _, address_space=_],
    src: Pointer[T, _, address_space=_],
    count: Int,
):
    """Copies between ranges that may overlap."""
    if count > 0:
        _move_bytes(dest, src, count * size_of[T]())


@always_inline
def unsafe_memset[
    T: AnyType, //
](ptr: Pointer[mut=True, T, _, address_space=_], value: Byte, count: Int):
    """Sets every byte to `value`."""
    if count > 0:
        _fill_bytes(ptr, value, count * size_of[T]())


@always_inline
def unsafe_memset_zero[T: AnyType, //](ptr: Pointer[mut=True, T, _, address_space=_], count: Int):
    """Sets every byte to zero."""
    unsafe_memset(ptr, 0, count)


@always_inline
def unsafe_memcmp[T: AnyType, //](s1: Pointer[T, _], s2: Pointer[T, _], count: Int) -> Int:
    """Returns -1, 0 or 1, by the first byte that differs."""
    return _compare_bytes(
        s1.unsafe_bitcast[Byte]()._untracked(),
        s2.unsafe_bitcast[Byte]()._untracked(),
        count * size_of[T](),
    )


@deprecated("'memcpy' is now 'unsafe_memcpy'")
@always_inline
def memcpy[T: AnyType, //](dest: Pointer[mut=True, T, _], src: Pointer[T, _], count: Int):
    unsafe_memcpy(dest=dest, src=src, count=count)


@deprecated("'memset' is now 'unsafe_memset'")
@always_inline
def memset[T: AnyType, //](ptr: Pointer[mut=True, T, _], value: Byte, count: Int):
    unsafe_memset(ptr, value, count)


@deprecated("'memset_zero' is now 'unsafe_memset_zero'")
@always_inline
def memset_zero[T: AnyType, //](ptr: Pointer[mut=True, T, _], count: Int):
    unsafe_memset(ptr, 0, count)


@deprecated("'memcmp' is now 'unsafe_memcmp'")
@always_inline
def memcmp[T: AnyType, //](s1: Pointer[T, _], s2: Pointer[T, _], count: Int) -> Int:
    return unsafe_memcmp(s1, s2, count)
