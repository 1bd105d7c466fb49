"""Operations across a block of exactly `block_size` threads, all of which must make the call.

On a vector they work element by element.
"""

from std.builtin._checks import _abort_at_with, _user_location
from std.builtin._device import _ON_CPU_DEVICE
from std.builtin._raw import _RawBytes
from std.memory.alloc import stack_allocation
from std.memory.pointer import _Address
from ..id import _MAX_BLOCK_THREADS, WARP_SIZE, _block_threads, _thread_rank, lane_id, warp_id
from ..sync import _barrier
from . import _folds


def _share[
    dtype: DType, width: SIMDLength, //, block_size: Int
](total: SIMD[dtype, width], location: _RawBytes) -> _Address[SIMD[dtype, width]]:
    """Returns the `total` of the last lane of each warp. A barrier must follow their use."""
    comptime assert 0 < block_size <= _MAX_BLOCK_THREADS, "a block has from 1 to 1024 threads"
    comptime if _ON_CPU_DEVICE:
        if _block_threads() != block_size:
            _abort_at_with(
                location, "block_size is ", block_size, ", but the block has ", _block_threads()
            )
    var totals = stack_allocation[
        _warps[block_size], SIMD[dtype, width], address_space=AddressSpace.SHARED
    ]()._untracked()
    if lane_id() == WARP_SIZE - 1 or _thread_rank() == block_size - 1:
        totals.unsafe_offset(warp_id())[] = total
    _barrier(location)
    return totals


comptime _warps[block_size: Int] = (block_size + WARP_SIZE - 1) // WARP_SIZE


@always_inline
def _reduce[
    operation: Int, block_size: Int, broadcast: Bool
](value: SIMD, location: _RawBytes, out result: type_of(value)):
    var totals = _share[block_size](_folds.reduce[operation](value, location), location)
    result = totals[]
    if broadcast or _thread_rank() == 0:
        for warp in range(1, _warps[block_size]):
            result = _folds.combine[operation](result, totals.unsafe_offset(warp)[])
    _barrier(location)


@always_inline
def sum[*, block_size: Int, broadcast: Bool = True](value: SIMD) -> type_of(value):
    """Returns the sum over the block; only to its first thread, unless `broadcast`."""
    return _reduce[_folds.SUM, block_size, broadcast](value, _user_location())


@always_inline
def max[*, block_size: Int, broadcast: Bool = True](value: SIMD) -> type_of(value):
    """Returns the greatest value in the block; only to its first thread, unless `broadcast`."""
    return _reduce[_folds.MAX, block_size, broadcast](value, _user_location())


@always_inline
def min[*, block_size: Int, broadcast: Bool = True](value: SIMD) -> type_of(value):
    """Returns the least value in the block; only to its first thread, unless `broadcast`."""
    return _reduce[_folds.MIN, block_size, broadcast](value, _user_location())


@always_inline
def prefix_sum[*, block_size: Int, exclusive: Bool = False](value: SIMD) -> type_of(value):
    """Returns the sum over the threads before, and over this one unless `exclusive`."""
    var location = _user_location()
    var within_warp = _folds.scan[exclusive](value, location)
    var totals = _share[block_size](within_warp + value if exclusive else within_warp, location)
    var before = type_of(value)()
    for warp in range(warp_id()):
        before += totals.unsafe_offset(warp)[]
    _barrier(location)
    return before + within_warp
