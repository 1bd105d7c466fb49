"""Sorting in place."""

from std.bit import bit_width
from std.memory._elements import _allocate, _move_elements
from std.memory.pointer import _Address
from std.sys.info import size_of
from std.traits.lifecycle import IsTriviallyMovable

comptime _INSERTION_LIMIT = 16
comptime _NINTHER_LIMIT = 128
comptime _CHEAP_MOVE_BYTES = 32


def sort[T: Comparable & Movable, //, *, stable: Bool = False](span: Span[mut=True, T, _]):
    """Sorts in ascending order; if `stable`, equal elements keep their order."""

    def less(a: T, b: T) -> Bool:
        return a < b

    sort[stable=stable](span, less)


def sort[
    T: Movable, Less: def(T, T) -> Bool, //, *, stable: Bool = False
](span: Span[mut=True, T, _], less: Less):
    """Sorts so that no element is `less` than the one before it."""
    var data = span._data._untracked()
    comptime if stable:
        var scratch = _allocate[T](len(span) // 2)
        _merge_sort(data, len(span), scratch, less)
        scratch.unsafe_free()
    else:
        _quicksort(data, len(span), 2 * bit_width(len(span)), False, less)


def sort[
    T: Movable, //, cmp_fn: def(T, T) capturing -> Bool, *, stable: Bool = False
](span: Span[mut=True, T, _]):
    """Sorts by a legacy closure."""

    def less(a: T, b: T) -> Bool:
        return cmp_fn(a, b)

    sort[stable=stable](span, less)


def _insertion_sort[
    T: Movable, Less: def(T, T) -> Bool, //
](data: _Address[T], count: Int, less: Less):
    for i in range(1, count):
        var element = data.unsafe_offset(i)._take()
        var gap = i
        while gap > 0 and less(element, data[unsafe_offset=gap - 1]):
            data.unsafe_offset(gap)._move_from(data.unsafe_offset(gap - 1))
            gap -= 1
        data.unsafe_offset(gap)._put(element^)


@always_inline
def _order_pair[
    T: Movable, Less: def(T, T) -> Bool, //
](first: _Address[T], second: _Address[T], less: Less):
    if less(second[], first[]):
        first._swap(second)


def _take_median[
    T: Movable, Less: def(T, T) -> Bool, //
](target: _Address[T], first_offset: Int, second_offset: Int, less: Less):
    """Leaves at `target` the median of its element and two others."""
    var first = target.unsafe_offset(first_offset)
    _order_pair(first, target, less)
    _order_pair(target, target.unsafe_offset(second_offset), less)
    _order_pair(first, target, less)


def _choose_pivot[
    T: Movable, Less: def(T, T) -> Bool, //
](data: _Address[T], count: Int, less: Less):
    """Moves a median of three to the front, which in a long run are such medians themselves."""
    if count > _NINTHER_LIMIT:
        var step = count // 8
        _take_median(data, step, 2 * step, less)
        _take_median(data.unsafe_offset(count // 2), -step, step, less)
        _take_median(data.unsafe_offset(count - 1), -2 * step, -step, less)
    _take_median(data, count // 2, count - 1, less)


def _partition[
    T: Movable, Less: def(T, T) -> Bool, //
](data: _Address[T], count: Int, less: Less) -> Int:
    """Splits around the first element, and returns where that ends up."""
    # Both scans stop at equal elements, so that a run of them splits evenly.
    var low = 1
    var high = count - 1
    while True:
        while low <= high and less(data[unsafe_offset=low], data[]):
            low += 1
        while low <= high and less(data[], data[unsafe_offset=high]):
            high -= 1
        if low >= high:
            break
        data.unsafe_offset(low)._swap(data.unsafe_offset(high))
        low += 1
        high -= 1
    if high > 0:
        data._swap(data.unsafe_offset(high))
    return high


def _gather_without_branches[
    T: Movable, Less: def(T, T) -> Bool, //, *, or_equal: Bool
](data: _Address[T], count: Int, less: Less) -> Int:
    """Moves to the front what is less than the first element, and that after them.

    Every element is moved whatever the comparison says, so no branch can be mispredicted.
    """
    var pivot = data._take()
    var front = 0
    # The gap starts where the pivot was, and trails the element that is looked at.
    for i in range(1, count):
        var element = data.unsafe_offset(i)
        var belongs = not less(pivot, element[]) if or_equal else less(element[], pivot)
        _move_elements(data.unsafe_offset(i - 1), data.unsafe_offset(front), 1)
        data.unsafe_offset(front)._move_from(element)
        front += Int(belongs)
    _move_elements(data.unsafe_offset(count - 1), data.unsafe_offset(front), 1)
    data.unsafe_offset(front)._put(pivot^)
    return front


def _settle_single_run[
    T: Movable, Less: def(T, T) -> Bool, //
](data: _Address[T], count: Int, less: Less) -> Bool:
    """Sorts elements that only rise or only fall. Others soon show that they do neither."""
    var falls = less(data[unsafe_offset=1], data[])
    for i in range(2, count):
        if less(data[unsafe_offset=i], data[unsafe_offset=i - 1]) != falls:
            return False
    if falls:
        Span(ptr=data, length=count).reverse()
    return True


def _break_pattern[T: Movable, //](data: _Address[T], count: Int):
    """Changes the elements that the next pivot is chosen from, after a lopsided split."""
    if count > _INSERTION_LIMIT:
        data._swap(data.unsafe_offset(count // 4))
        data.unsafe_offset(count - 1)._swap(data.unsafe_offset(count - 1 - count // 3))


def _quicksort[
    T: Movable, Less: def(T, T) -> Bool, //
](var data: _Address[T], var count: Int, var depth_left: Int, var has_floor: Bool, less: Less):
    """If `has_floor`, the element before `data` is no greater than any of these."""
    while count > _INSERTION_LIMIT:
        if depth_left == 0:
            _heapsort(data, count, less)
            return
        depth_left -= 1
        if _settle_single_run(data, count, less):
            return
        _choose_pivot(data, count, less)
        var pivot: Int
        comptime if IsTriviallyMovable[T] and size_of[T]() <= _CHEAP_MOVE_BYTES:
            if has_floor and not less(data[unsafe_offset=-1], data[]):
                # The pivot is the least, so its equals need no more sorting.
                var equals = _gather_without_branches[or_equal=True](data, count, less) + 1
                data = data.unsafe_offset(equals)
                count -= equals
                continue
            pivot = _gather_without_branches[or_equal=False](data, count, less)
        else:
            pivot = _partition(data, count, less)
        if min(pivot, count - pivot) < count // 8:
            _break_pattern(data, pivot)
            _break_pattern(data.unsafe_offset(pivot + 1), count - pivot - 1)
        _quicksort(data, pivot, depth_left, has_floor, less)
        has_floor = True
        data = data.unsafe_offset(pivot + 1)
        count -= pivot + 1
    _insertion_sort(data, count, less)


def _sift_down[
    T: Movable, Less: def(T, T) -> Bool, //
](heap: _Address[T], var parent: Int, count: Int, less: Less):
    while 2 * parent + 1 < count:
        var child = 2 * parent + 1
        if child + 1 < count and less(heap[unsafe_offset=child], heap[unsafe_offset=child + 1]):
            child += 1
        if not less(heap[unsafe_offset=parent], heap[unsafe_offset=child]):
            return
        heap.unsafe_offset(parent)._swap(heap.unsafe_offset(child))
        parent = child


def _heapsort[T: Movable, Less: def(T, T) -> Bool, //](data: _Address[T], count: Int, less: Less):
    for parent in range(count // 2 - 1, -1, -1):
        _sift_down(data, parent, count, less)
    for end in range(count - 1, 0, -1):
        data._swap(data.unsafe_offset(end))
        _sift_down(data, 0, end, less)


def _merge_sort[
    T: Movable, Less: def(T, T) -> Bool, //
](data: _Address[T], count: Int, scratch: _Address[T], less: Less):
    if count <= _INSERTION_LIMIT:
        _insertion_sort(data, count, less)
        return
    var half = count // 2
    _merge_sort(data, half, scratch, less)
    _merge_sort(data.unsafe_offset(half), count - half, scratch, less)
    _move_elements(scratch, data, half)
    var left = 0
    var right = half
    while left < half:
        var target = data.unsafe_offset(left + right - half)
        if right < count and less(data[unsafe_offset=right], scratch[unsafe_offset=left]):
            target._move_from(data.unsafe_offset(right))
            right += 1
        else:
            target._move_from(scratch.unsafe_offset(left))
            left += 1


def partition[
    T: Movable, Less: def(T, T) -> Bool, //
](span: Span[mut=True, T, _], k: Int, less: Less):
    """Moves the `k` least elements to the front, in no particular order."""
    var data = span.unsafe_ptr()._untracked()
    if not 0 < k < len(span):
        return
    # The front is kept as a heap, with its greatest element on top.
    for root in reversed(range(k // 2)):
        _sift_down(data, root, k, less)
    for i in range(k, len(span)):
        if less(data[unsafe_offset=i], data[]):
            data._swap(data.unsafe_offset(i))
            _sift_down(data, 0, k, less)


def partition[T: Comparable & Movable, //](span: Span[mut=True, T, _], k: Int):
    def less(a: T, b: T) -> Bool:
        return a < b

    partition(span, k, less)
