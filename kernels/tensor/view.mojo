"""A kernel's view of a tensor. An index out of range fails the run, and touches no memory."""

from layout import Layout, LayoutTensor
from tensor_kernels.device import faults
from tensor_kernels.lanes import Lanes
from tensor_kernels.launch import Address
from std.builtin._device import _ON_DEVICE
from std.ffi import external_call
from std.utils.index import IndexList
from . import ports
from .ports import Place, Port, get_index, mark, set_index, unset_index


@fieldwise_init
struct Tensor[is_output: Bool, dtype: DType, rank: Int, *, _port: Port](TrivialRegisterPassable):
    """A dense tensor, or fused work that stands for one."""

    var _place: Place
    var _shape: IndexList[Self.rank]

    @always_inline
    def shape(self) -> IndexList[Self.rank]:
        return self._shape

    @always_inline
    def dim_size(self, axis: Int) -> Int:
        if UInt(axis) >= UInt(Self.rank):
            comptime if _ON_DEVICE:
                faults.note_axis(self._report(), axis, Self.rank)
            else:
                external_call["fervor_report_axis", NoneType](self._place.launch, axis, Self.rank)
            return 0
        return get_index(self._shape, axis)

    @always_inline
    def dim_size[axis: Int](self) -> Int:
        comptime assert 0 <= axis < Self.rank, "the tensor has no such axis"
        return get_index(self._shape, axis)

    @always_inline
    def size(self) -> Int:
        """Returns the number of elements."""
        return self._rows() * self._columns()

    @always_inline
    def strides(self, out strides: IndexList[Self.rank]):
        """Returns the distance between neighbours along each axis, for use with `unsafe_ptr`."""
        strides = unset_index[Self.rank]()
        var stride = 1
        comptime for i in range(Self.rank):
            set_index(strides, Self.rank - 1 - i, stride)
            stride *= get_index(self._shape, Self.rank - 1 - i)

    @always_inline
    def unsafe_ptr(self) -> Address[Self.dtype]:
        """Returns the first element in memory. Nothing can be fused with such a tensor."""
        comptime if Self._port.kind == ports.PROBE:
            var marked = mark["fervor_probe_pointer"](Self._port.number)
            return marked.unsafe_bitcast[Scalar[Self.dtype]]()
        else:
            return self._place.data.unsafe_bitcast[Scalar[Self.dtype]]()

    @always_inline
    def to_layout_tensor(
        self,
    ) -> LayoutTensor[Self.dtype, Layout.row_major[Self.rank](), UnsafeAnyOrigin[Self.is_output]]:
        """Returns a view of the memory. Nothing can be fused with such a tensor."""
        return {self.unsafe_ptr(), self._shape}

    @always_inline
    def load[width: Int](self, index: IndexList[Self.rank]) -> SIMD[Self.dtype, width]:
        """Reads `width` elements along the last axis."""
        return self._load_at[width](index)

    @always_inline
    def load[width: Int](self, index: IndexList) -> SIMD[Self.dtype, width]:
        """Does the same where the ranks are equal, though they are not declared so."""
        return self._load_at[width](index)

    @always_inline
    def _load_at[width: Int](self, index: IndexList) -> SIMD[Self.dtype, width]:
        comptime assert index.size == Self.rank, "an index needs one entry for each axis"
        comptime if Self._port.kind == ports.PROBE:
            if not self._is_probed[width](index):
                _ = mark["fervor_probe_elsewhere"](Self._port.number)
            var marked = mark["fervor_probe_load"](Self._port.number)
            return marked.unsafe_bitcast[SIMD[Self.dtype, width]]()[]
        elif Self._port.kind == ports.VECTOR:
            comptime if width == Self._port.lanes:
                return self._place.data.unsafe_bitcast[SIMD[Self.dtype, width]]()[]
            else:
                comptime assert not _ON_DEVICE, "the body of 'foreach' must load with its own width"
                external_call["fervor_report_width", NoneType](self._place.launch)
                return {}
        else:
            if not self._check(index, width):
                return {}
            return self._load[width](self._row_of(index), Self._column_of(index))

    @always_inline
    def store[
        width: Int
    ](self, index: IndexList[Self.rank], value: SIMD[Self.dtype, width]) where Self.is_output:
        """Writes `width` elements along the last axis."""
        comptime if Self._port.kind == ports.PROBE:
            mark["fervor_probe_write"](Self._port.number).unsafe_bitcast[type_of(value)]()[] = value
        else:
            if self._check(index, width):
                self._store(self._row_of(index), Self._column_of(index), value)

    @always_inline
    def __getitem__(self, index: IndexList[Self.rank]) -> Scalar[Self.dtype]:
        return self.load[1](index)

    @always_inline
    def __getitem__[*Ts: Intable](self, *indices: *Ts) -> Scalar[Self.dtype]:
        return self.load[1](Self._index_of(*indices))

    @always_inline
    def __setitem__(
        self, index: IndexList[Self.rank], value: Scalar[Self.dtype]
    ) where Self.is_output:
        self.store[1](index, value)

    @always_inline
    def __setitem__[
        *Ts: Intable
    ](self, *indices: *Ts, value: Scalar[Self.dtype]) where Self.is_output:
        self.store[1](Self._index_of(*indices), value)

    @always_inline
    @staticmethod
    def _index_of[*Ts: Intable](*indices: *Ts, out index: IndexList[Self.rank]):
        comptime assert Ts.length == Self.rank, "a subscript needs one index for each axis"
        index = unset_index[Self.rank]()
        comptime for axis in range(Ts.length):
            set_index(index, axis, Int(indices[axis]))

    @always_inline
    def _rows(self) -> Int:
        var rows = 1
        comptime for axis in range(Self.rank - 1):
            rows *= get_index(self._shape, axis)
        return rows

    @always_inline
    def _columns(self) -> Int:
        comptime if Self.rank == 0:
            return 1
        else:
            return get_index(self._shape, Self.rank - 1)

    @always_inline
    def _row_of(self, index: IndexList) -> Int:
        var row = 0
        comptime for axis in range(Self.rank - 1):
            row = row * get_index(self._shape, axis) + get_index(index, axis)
        return row

    @always_inline
    @staticmethod
    def _column_of(index: IndexList) -> Int:
        comptime if Self.rank == 0:
            return 0
        else:
            return get_index(index, Self.rank - 1)

    @always_inline
    def _check(self, index: IndexList, width: Int) -> Bool:
        var fits = UInt(Self._column_of(index)) < UInt((self._columns() - width + 1)._max(0))
        comptime for axis in range(Self.rank - 1):
            fits &= UInt(get_index(index, axis)) < UInt(get_index(self._shape, axis))
        if not fits:
            var given = unset_index[Self.rank]()
            comptime for axis in range(Self.rank):
                set_index(given, axis, get_index(index, axis))
            var shape = self._shape
            comptime if _ON_DEVICE:
                faults.note_access(self._report(), given, shape, width)
            else:
                external_call["fervor_report_access", NoneType](
                    self._place.launch, Pointer(to=given), Pointer(to=shape), Self.rank, width
                )
        return fits

    @always_inline
    def _report(self) -> Int:
        comptime if Self._port.kind == ports.DEVICE:
            return self._place.batch
        else:
            return faults.report_of(self._place.launch)

    @always_inline
    @staticmethod
    def _check_reach():
        comptime assert _ON_DEVICE or Self._port.kind != ports.DEVICE, (
            "this tensor is on a GPU, so only the kernels that 'execute' launches can use its"
            " elements"
        )

    @always_inline
    def _is_probed[width: Int](self, index: IndexList) -> Bool:
        comptime if width != Self._port.lanes or Self.rank != Self._port.index_rank:
            return False
        else:
            var probed = self._place.data.unsafe_bitcast[IndexList[Self.rank]]()[]
            var matches = True
            comptime for axis in range(Self.rank):
                matches &= get_index(index, axis) == get_index(probed, axis)
            return matches

    @always_inline
    def _load[width: Int](self, row: Int, column: Int) -> SIMD[Self.dtype, width]:
        Self._check_reach()
        comptime if Self._port.kind == ports.MEMORY or Self._port.kind == ports.DEVICE:
            var offset = row * self._columns() + column
            return Lanes[width, False](width).load(self.unsafe_ptr(), offset)
        else:
            return Self._port.load[Self.dtype, width](self._place, row, column)

    @always_inline
    def _store[width: Int, //](self, row: Int, column: Int, value: SIMD[Self.dtype, width]):
        Self._check_reach()
        comptime if Self._port.kind == ports.MEMORY or Self._port.kind == ports.DEVICE:
            var offset = row * self._columns() + column
            Lanes[width, False](width).store(self.unsafe_ptr(), offset, value)
        else:
            Self._port.store[Self.dtype, width](self._place, row, column, value)


comptime InputTensor = Tensor[False, ...]
"""An operand. A kernel that only loads from it lets its producer be fused in."""

comptime OutputTensor = Tensor[True, ...]
"""A result. A kernel that only stores to it lets its consumers be fused in."""
