"""Operations across the lanes of a warp. On a vector they work element by element.

Every lane that has not returned must make the call. On OpenCL, every thread of the block must.
"""

from std.builtin._checks import _user_location
from std.builtin._raw import _RawBytes
from std.sys.info import bit_width_of
from ..id import WARP_SIZE, lane_id
from . import _folds
from ._exchange import HAS_SHUFFLES, Exchange, ballot, shuffle

comptime _MASK_DTYPE = DType.uint64 if WARP_SIZE == 64 else DType.uint32


@always_inline
def _from_lane(value: SIMD, lane: Int, location: _RawBytes, out result: type_of(value)):
    """A lane outside the warp stands for the caller's own."""
    var source = lane if UInt(lane) < UInt(WARP_SIZE) else lane_id()
    result = value
    comptime for i in range(value.length):
        comptime if HAS_SHUFFLES:
            result._set_lane(i, shuffle(value._lane(i), source))
        else:
            var values = Exchange(value._lane(i), location)
            if values.has(source):
                result._set_lane(i, values.get(source))
            values^.finish()


@always_inline
def shuffle_idx(value: SIMD, lane: Some[Indexer]) -> type_of(value):
    """Returns the `value` of `lane`, which is taken modulo `WARP_SIZE`."""
    return _from_lane(value, lane.__index__() & (WARP_SIZE - 1), _user_location())


@always_inline
def shuffle_up(value: SIMD, offset: Some[Indexer]) -> type_of(value):
    """Returns the `value` from `offset` lanes below. The lowest lanes keep their own."""
    return _from_lane(value, lane_id() - offset.__index__(), _user_location())


@always_inline
def shuffle_down(value: SIMD, offset: Some[Indexer]) -> type_of(value):
    """Returns the `value` from `offset` lanes above. The highest lanes keep their own."""
    return _from_lane(value, lane_id() + offset.__index__(), _user_location())


@always_inline
def shuffle_xor(value: SIMD, mask: Some[Indexer]) -> type_of(value):
    """Returns the `value` of the lane whose number differs in the bits of `mask`."""
    return _from_lane(value, lane_id() ^ mask.__index__(), _user_location())


@always_inline
def broadcast(value: SIMD) -> type_of(value):
    """Returns the `value` of lane 0."""
    return _from_lane(value, 0, _user_location())


@always_inline
def sum(value: SIMD) -> type_of(value):
    """Returns the sum over the warp, to every lane."""
    return _folds.reduce[_folds.SUM](value, _user_location())


@always_inline
def max(value: SIMD) -> type_of(value):
    """Returns the greatest value in the warp, to every lane."""
    return _folds.reduce[_folds.MAX](value, _user_location())


@always_inline
def min(value: SIMD) -> type_of(value):
    """Returns the least value in the warp, to every lane."""
    return _folds.reduce[_folds.MIN](value, _user_location())


@always_inline
def prefix_sum[*, exclusive: Bool = False](value: SIMD) -> type_of(value):
    """Returns the sum over the lanes below, and over this one unless `exclusive`."""
    return _folds.scan[exclusive](value, _user_location())


@always_inline
def vote[dtype: DType = _MASK_DTYPE](condition: Bool) -> Scalar[dtype]:
    """Returns a mask with a bit for each lane whose `condition` holds."""
    comptime assert (
        dtype.is_integral() and bit_width_of[dtype]() >= WARP_SIZE
    ), "'vote' needs an integer type with a bit for each lane"
    return ballot(condition, _user_location()).cast[dtype]()


@always_inline
def match_any[dtype: DType, //](value: Scalar[dtype]) -> Scalar[_MASK_DTYPE]:
    """Returns a mask of the lanes whose `value` has the same bits as this lane's."""
    comptime if dtype == DType.bool:
        return _lanes_equal_to(value.cast[DType.uint8](), _user_location())
    else:
        return _lanes_equal_to(value.to_bits(), _user_location())


def _lanes_equal_to[
    dtype: DType, //
](bits: Scalar[dtype], location: _RawBytes) -> Scalar[_MASK_DTYPE]:
    var values = Exchange(bits, location)
    var mask = UInt64(0)
    for lane in range(WARP_SIZE):
        mask |= UInt64(Int(values.get(lane) == bits)) << UInt64(lane)
    mask &= values.lanes
    values^.finish()
    return mask.cast[_MASK_DTYPE]()
