"""Making and ending runs of values in raw memory."""

from ._elements import _copy_elements, _destroy_elements, _move_elements, _move_elements_up


@always_inline
def unsafe_uninit_copy_n[
    T: Copyable, //, *, overlapping: Bool = False
](*, dest: Pointer[mut=True, T, _], src: Pointer[T, _], count: Int):
    """Copies values into uninitialised memory."""
    comptime if overlapping:
        var backwards = Int(dest) > Int(src)
        for step in range(count):
            var i = count - 1 - step if backwards else step
            dest.unsafe_offset(i)._put(src[unsafe_offset=i].copy())
    else:
        _copy_elements(dest._untracked(), src._untracked(), count)


@always_inline
def unsafe_uninit_move_n[
    T: Movable, //, *, overlapping: Bool = False
](*, dest: Pointer[mut=True, T, _], src: Pointer[mut=True, T, _], count: Int):
    """Moves values into uninitialised memory."""
    if overlapping and Int(dest) > Int(src):
        _move_elements_up(dest._untracked(), src._untracked(), count)
    elif Int(dest) != Int(src):
        _move_elements(dest._untracked(), src._untracked(), count)


@always_inline
def unsafe_destroy_n[T: Deinitable, //](pointer: Pointer[mut=True, T, _], count: Int):
    """Destroys values, which leaves the memory uninitialised."""
    _destroy_elements(pointer._untracked(), count)


@deprecated(use=unsafe_uninit_copy_n)
comptime uninit_copy_n = unsafe_uninit_copy_n


@deprecated(use=unsafe_uninit_move_n)
comptime uninit_move_n = unsafe_uninit_move_n


@deprecated(use=unsafe_destroy_n)
comptime destroy_n = unsafe_destroy_n
