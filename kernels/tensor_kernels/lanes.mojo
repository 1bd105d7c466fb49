"""Reading and writing a vector of elements, of which the last may lie past the end of a row."""

from std.builtin._device import _ON_DEVICE
from std.builtin.dtype import _unsigned_dtype
from std.ffi import external_call
from std.sys.info import simd_width_of, size_of
from std.sys.intrinsics import llvm_intrinsic
from .device import faults
from .launch import Address, Launch

comptime _MASKS_ARE_CHEAP = simd_width_of[DType.uint8]() >= 64
"""Vectors of 512 bits come with mask registers."""
comptime Mask[width: Int] = SIMD[DType.bool, width]
comptime _bits[dtype: DType] = _unsigned_dtype[dtype]
"""Elements move as integers, since LLVM handles bools and half floats in memory poorly."""


def _count_up[dtype: DType, width: Int](out steps: SIMD[dtype, width]):
    steps = 0
    for i in range(width):
        steps._set_lane(i, Scalar[dtype](i))


@always_inline
def _from_bits[width: Int, //, dtype: DType](bits: SIMD[_bits[dtype], width]) -> SIMD[dtype, width]:
    comptime if dtype == DType.bool:
        return bits.cast[dtype]()
    else:
        return SIMD[dtype, width](from_bits=bits)


@always_inline
def _to_bits[dtype: DType, width: Int, //](value: SIMD[dtype, width]) -> SIMD[_bits[dtype], width]:
    comptime if dtype == DType.bool:
        return value.cast[_bits[dtype]]()
    else:
        return SIMD[_bits[dtype], width](from_bits=value)


@always_inline
def _addresses[
    dtype: DType, width: Int, //
](data: Address[dtype], offsets: SIMD[DType.int, width]) -> SIMD[DType.int, width]:
    """Unlike `unsafe_offset`, this may leave the tensor, as a lane that is masked off does."""
    return offsets * size_of[dtype]() + Int(data)


@always_inline
def _load_masked[
    dtype: DType, width: Int, //
](data: Address[dtype], offset: Int, mask: Mask[width]) -> SIMD[dtype, width]:
    """At least one lane must be selected."""
    comptime Bits = SIMD[_bits[dtype], width]
    var first = Address[_bits[dtype]](unsafe_from_address=_addresses(data, offset))
    comptime if width == 1:
        return _from_bits[dtype](first.unsafe_load[width]())
    else:
        return _from_bits[dtype](llvm_intrinsic["llvm.masked.load", Bits](first, mask, Bits(0)))


@always_inline
def _store_first[
    dtype: DType, width: SIMDLength, //
](data: Address[dtype], value: SIMD[dtype, width], count: Int):
    """Stores fewer than all lanes, in halves. On AMD's cores a masked store takes much longer."""
    comptime half = width // 2
    var next, rest = data, value.slice[half]()
    if count & half:
        data.unsafe_store(rest)
        next, rest = data.unsafe_offset(half), value.slice[half, offset=half]()
    comptime if half > 1:
        _store_first(next, rest, count)


@fieldwise_init
struct Lanes[width: Int, partial: Bool](TrivialRegisterPassable):
    """The first `count` lanes of a vector; all of them, unless it is `partial`."""

    comptime _Index = SIMD[DType.int, Self.width]

    var count: Int

    @always_inline
    def indices(self, first: Int) -> Self._Index:
        return comptime (_count_up[DType.int, Self.width]()) + first

    @always_inline
    def active(self) -> Mask[Self.width]:
        comptime if Self.partial:
            return comptime (_count_up[DType.int32, Self.width]()).lt(Int32(self.count))
        else:
            return Mask[Self.width](fill=True)

    @always_inline
    def within(self, first: Int, size: Int) -> Mask[Self.width]:
        """Tells which of the indices from `first` on lie between 0 and `size`."""
        var steps = comptime (_count_up[DType.int32, Self.width]())
        var begin = Int32((-first).clamp(0, Self.width))
        return steps.ge(begin) & steps.lt(Int32((size - first).clamp(0, Self.width)))

    @always_inline
    def _is_whole(self) -> Bool:
        return not Self.partial or self.count == Self.width

    @always_inline
    def load[dtype: DType, //](self, data: Address[dtype], offset: Int) -> SIMD[dtype, Self.width]:
        var bits = data.unsafe_offset(offset).unsafe_bitcast[Scalar[_bits[dtype]]]()
        comptime if not Self.partial and size_of[dtype]() >= 4:
            # As an integer, a float that a loop carries would end up in the wrong registers.
            return data.unsafe_load[Self.width](offset)
        elif not Self.partial:
            return _from_bits[dtype](bits.unsafe_load[Self.width]())
        else:
            comptime if not _MASKS_ARE_CHEAP:
                if self._is_whole():
                    return _from_bits[dtype](bits.unsafe_load[Self.width]())
            return _load_masked(data, offset, self.active())

    @always_inline
    def load[
        dtype: DType, //
    ](self, data: Address[dtype], offset: Int, mask: Mask[Self.width]) -> SIMD[dtype, Self.width]:
        """Gives zero where `mask` is false."""
        # With no lane selected the address may be far away, which is very slow if it is unmapped.
        var wanted = mask & self.active()
        return _load_masked(data, offset, wanted) if wanted else {}

    @always_inline
    def load_if[
        dtype: DType, //
    ](self, data: Address[dtype], offset: Int, condition: Mask[1]) -> SIMD[dtype, Self.width]:
        return self.load(data, offset) if condition else {}

    @always_inline
    def load_strided[
        dtype: DType, //
    ](self, data: Address[dtype], offset: Int, stride: Int) -> SIMD[dtype, Self.width]:
        var first = data.unsafe_offset(offset).unsafe_bitcast[Scalar[_bits[dtype]]]()
        var bits = SIMD[_bits[dtype], Self.width](0)
        if self._is_whole() and stride == -1:
            bits = first.unsafe_load[Self.width](1 - Self.width).reversed()
        elif self._is_whole():
            comptime for lane in range(Self.width):
                bits._set_lane(lane, first[unsafe_offset=lane * stride])
        else:
            for lane in range(self.count):
                bits._set_lane(lane, first[unsafe_offset=lane * stride])
        return _from_bits[dtype](bits)

    @always_inline
    def gather[
        dtype: DType, //
    ](self, data: Address[dtype], offsets: Self._Index, mask: Mask[Self.width]) -> SIMD[
        dtype, Self.width
    ]:
        var bits = SIMD[_bits[dtype], Self.width](0)
        var addresses = _addresses(data, offsets)
        var wanted = mask & self.active()
        comptime if _MASKS_ARE_CHEAP and size_of[dtype]() >= 4 and Self.width >= 8:
            bits = llvm_intrinsic["llvm.masked.gather", type_of(bits)](addresses, wanted, bits)
        else:
            addresses = wanted.select(addresses, Self._Index(0))
            var source = Pointer(to=addresses).unsafe_bitcast[Int]()
            var target = Pointer(to=bits).unsafe_bitcast[Scalar[_bits[dtype]]]()
            for lane in range(Self.width):
                var address = source[unsafe_offset=lane]
                if address != 0:
                    var element = Address[_bits[dtype]](unsafe_from_address=address)
                    target[unsafe_offset=lane] = element[]
        return _from_bits[dtype](bits)

    @always_inline
    def store[
        dtype: DType, //
    ](self, data: Address[dtype], offset: Int, value: SIMD[dtype, Self.width]):
        var bits = data.unsafe_offset(offset).unsafe_bitcast[Scalar[_bits[dtype]]]()
        comptime if not Self.partial and size_of[dtype]() >= 4:
            data.unsafe_store(offset, value)
        elif not Self.partial or Self.width == 1:
            bits.unsafe_store(_to_bits(value))
        else:
            comptime if _MASKS_ARE_CHEAP:
                llvm_intrinsic["llvm.masked.store", NoneType](_to_bits(value), bits, self.active())
            else:
                if self._is_whole():
                    return bits.unsafe_store(_to_bits(value))
                _store_first(bits, _to_bits(value), self.count)

    @always_inline
    def scatter[
        dtype: DType, //
    ](self, data: Address[dtype], offsets: Self._Index, value: SIMD[dtype, Self.width]):
        var bits = _to_bits(value)
        var places = offsets
        var source = Pointer(to=bits).unsafe_bitcast[Scalar[_bits[dtype]]]()
        var target = data.unsafe_bitcast[Scalar[_bits[dtype]]]()
        for lane in range(self.count):
            var offset = Pointer(to=places).unsafe_bitcast[Int]()[unsafe_offset=lane]
            target[unsafe_offset=offset] = source[unsafe_offset=lane]

    @always_inline
    def position[
        dtype: DType, //
    ](
        self, launch: Launch, index: SIMD[dtype, Self.width], size: Int, mask: Mask[Self.width]
    ) -> SIMD[DType.int64, Self.width]:
        """Counts a negative index from the end. One out of range fails the run, and gives -1."""
        var given = index.cast[DType.int64]()
        var position = given
        comptime if dtype.is_signed():
            position = given.lt(0).select(given + Int64(size), given)
        var is_outside = position.cast[DType.uint64]().ge(UInt64(size))
        var is_wrong = is_outside & mask & self.active()
        if is_wrong:
            var worst = is_wrong.select(given, type_of(given).MIN).reduce_max()
            comptime if _ON_DEVICE:
                faults.note_index(faults.report_of(launch), worst, dtype.is_signed(), size)
            else:
                external_call["fervor_report_index", NoneType](
                    launch, worst, dtype.is_signed(), size
                )
        return is_outside.select(type_of(given)(-1), position)


comptime ONE = Lanes[1, False](1)
"""For what is the same in all lanes."""
