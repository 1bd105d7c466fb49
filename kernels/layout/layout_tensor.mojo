"""Views of memory through a layout."""

from std.builtin._checks import (
    _abort_at,
    _ALL_ASSERTIONS_ENABLED,
    _CHECKS_ENABLED,
    _refuse_index,
    _user_location,
)
from std.builtin._device import _ON_CPU_DEVICE, _ON_DEVICE
from std.builtin._raw import _RawBytes
from std.gpu.host import DeviceBuffer, HostBuffer
from std.memory import stack_allocation
from std.sys.info import align_of
from std.utils.index import IndexList
from std.utils.static_tuple import StaticTuple
from .int_tuple import UNKNOWN_VALUE, IntTuple, _tuple_of
from .layout import Layout

comptime _IS_CHECKED = _ALL_ASSERTIONS_ENABLED or (
    _CHECKS_ENABLED and (_ON_CPU_DEVICE or not _ON_DEVICE)
)
"""A GPU cannot name a fault, so there the checks cost time only on request."""


@always_inline
def _require(condition: Bool, message: StaticString, location: _RawBytes):
    comptime if _IS_CHECKED:
        if not condition:
            _abort_at(location, message)


@always_inline
def _require_index(index: Int, length: Int, location: _RawBytes):
    comptime if _IS_CHECKED:
        if UInt(index) >= UInt(length):
            _refuse_index(index, length, location)


@fieldwise_init
struct _Axis(TrivialRegisterPassable):
    var size: Int
    var stride: Int
    var lane_stride: Int
    """The stride within an element that is a vector."""


struct LayoutTensor[
    mut: Bool = True,
    //,
    dtype: DType,
    layout: Layout,
    origin: Origin[mut=mut] = UnsafeAnyOrigin[mut],
    *,
    address_space: AddressSpace = AddressSpace.GENERIC,
    element: Layout = Layout.row_major(),
    element_size: Int = 1,
](TrivialRegisterPassable, Writable):
    """Elements that lie where `layout` says. It owns nothing, and a kernel can take it as it is.

    `element` is the layout of the scalars in an element, and `element_size` their number.
    `vectorize` sets both.
    """

    comptime rank = Self.layout.rank()
    comptime Element = SIMD[Self.dtype, Self.element_size]
    comptime _Pointer = Pointer[Scalar[Self.dtype], Self.origin, address_space=Self.address_space]
    comptime _View[
        layout: Layout, element: Layout = Self.element, element_size: Int = Self.element_size
    ] = LayoutTensor[
        Self.dtype,
        layout,
        Self.origin,
        address_space=Self.address_space,
        element=element,
        element_size=element_size,
    ]
    comptime _Vectors[sizes: IntTuple, lanes: Int] = Self._View[
        Self.layout._every(sizes), Self.layout._with_shape(sizes), lanes
    ]
    comptime _axis_count = Self.layout.flat_rank()

    var ptr: Self._Pointer
    var _axes: StaticTuple[_Axis, max(Self._axis_count, 1)]
    """One for each integer of the shape. What the layout knows is never read from here."""

    # Making a view

    @always_inline
    def __init__(out self, *, _start: Self._Pointer):
        self.ptr = _start
        self._axes = {fill=_Axis(0, 0, 0)}

    @always_inline
    def __init__(
        out self, pointer: Pointer[Scalar[Self.dtype], _, address_space=Self.address_space]
    ):
        """Views memory through a layout that is all known."""
        comptime assert Self.layout.all_dims_known(), "this layout needs a shape at run time"
        self = Self(_start=Self._adopt(pointer))

    @always_inline
    def __init__(
        out self,
        pointer: Pointer[Scalar[Self.dtype], _, address_space=Self.address_space],
        shape: IndexList,
    ):
        """Takes the sizes at run time. The layout must be row-major or column-major."""
        self = Self(Self._adopt(pointer), shape, Self._dense_strides(shape), _user_location())

    @always_inline
    def __init__(
        out self,
        pointer: Pointer[Scalar[Self.dtype], _, address_space=Self.address_space],
        shape: IndexList,
        strides: type_of(shape),
    ):
        """Takes the sizes and the strides at run time."""
        self = Self(Self._adopt(pointer), shape, strides, _user_location())

    @always_inline
    def __init__(
        out self,
        start: Self._Pointer,
        shape: IndexList,
        strides: type_of(shape),
        location: _RawBytes,
    ):
        comptime assert shape.size == Self._axis_count, "a shape needs a size for each axis"
        self = Self(_start=start)
        comptime for axis in range(Self._axis_count):
            self._axes[axis] = _Axis(shape[axis], strides[axis], 0)
            _require(
                shape[axis] >= 0
                and self._size[axis]() == shape[axis]
                and self._stride[axis]() == strides[axis],
                "the shape or the strides do not fit the layout",
                location,
            )

    @always_inline
    def __init__(out self, buffer: DeviceBuffer[Self.dtype]):
        """Views a buffer, which must be long enough. Only a kernel may use the elements."""
        self = Self(buffer.unsafe_ptr().unsafe_address_space_cast[Self.address_space]())
        self._require_room(len(buffer), _user_location())

    @always_inline
    def __init__(out self, buffer: DeviceBuffer[Self.dtype], shape: IndexList):
        var start = Self._adopt(buffer.unsafe_ptr())
        self = Self(start, shape, Self._dense_strides(shape), _user_location())
        self._require_room(len(buffer), _user_location())

    @always_inline
    def __init__(out self, buffer: HostBuffer[Self.dtype]):
        self = Self(buffer.unsafe_ptr().unsafe_address_space_cast[Self.address_space]())
        self._require_room(len(buffer), _user_location())

    @always_inline
    def __init__(out self, buffer: HostBuffer[Self.dtype], shape: IndexList):
        var start = Self._adopt(buffer.unsafe_ptr())
        self = Self(start, shape, Self._dense_strides(shape), _user_location())
        self._require_room(len(buffer), _user_location())

    @always_inline
    @implicit
    def __init__(
        out self,
        other: LayoutTensor[
            Self.dtype,
            Self.layout,
            _,
            address_space=Self.address_space,
            element=Self.element,
            element_size=Self.element_size,
        ],
    ) where not Self.mut:
        """Drops write access."""
        self.ptr = Self._adopt(other.ptr)
        self._axes = rebind[type_of(self._axes)](other._axes)

    @always_inline
    @staticmethod
    def stack_allocation[*, alignment: Int = align_of[Scalar[Self.dtype]]()]() -> Self:
        """Returns uninitialised elements, which in `AddressSpace.SHARED` the block shares."""
        comptime assert Self.layout.all_dims_known(), "only a known layout can be allocated"
        comptime assert Self.element_size == 1, "allocate scalars, and then vectorize them"
        comptime count = Self.layout.cosize()
        return Self(stack_allocation[count, Self.dtype, alignment, Self.address_space]())

    @always_inline
    @staticmethod
    def _adopt(pointer: Pointer[Scalar[Self.dtype], _, address_space=_]) -> Self._Pointer:
        comptime assert pointer.mut or not Self.mut, "a mutable tensor needs a mutable pointer"
        return pointer.unsafe_address_space_cast[Self.address_space]().unsafe_origin_cast[
            Self.origin
        ]()

    @always_inline
    @staticmethod
    def _dense_strides(shape: IndexList, out strides: type_of(shape)):
        comptime by_rows = Self.layout == Layout._dense(Self.layout.shape, last_is_fastest=True)
        comptime assert by_rows or Self.layout == Layout._dense(
            Self.layout.shape, last_is_fastest=False
        ), "this layout needs its strides at run time too"
        strides = shape
        var step = 1
        comptime for i in range(shape.size):
            comptime axis = shape.size - 1 - i if by_rows else i
            strides[axis] = step
            step *= shape[axis]

    @always_inline
    def _require_room(self, length: Int, location: _RawBytes):
        var last = 0
        comptime for axis in range(Self._axis_count):
            last += (self._size[axis]() - 1) * self._stride[axis]()
        var fits = self.size() == 0 or last < length
        _require(fits, "the buffer is too short for the layout", location)

    # Sizes

    @always_inline
    def _size[axis: Int](self) -> Int:
        comptime known = Self.layout.shape._leaves[axis]
        return self._axes[axis].size if known == UNKNOWN_VALUE else known

    @always_inline
    def _stride[axis: Int](self) -> Int:
        comptime known = Self.layout.stride._leaves[axis]
        return self._axes[axis].stride if known == UNKNOWN_VALUE else known

    @always_inline
    def _axis[axis: Int](self) -> _Axis:
        return _Axis(self._size[axis](), self._stride[axis](), self._axes[axis].lane_stride)

    @always_inline
    def dim[mode: Int](self) -> Int:
        """Returns the size of a mode."""
        comptime assert 0 <= mode < Self.rank, "the tensor has no such mode"
        var size = 1
        comptime shape = Self.layout.shape
        comptime for axis in range(shape._start_of(mode), shape._start_of(mode + 1)):
            size *= self._size[axis]()
        return size

    @always_inline
    def dim(self, mode: Int) -> Int:
        _require_index(mode, Self.rank, _user_location())
        comptime for candidate in range(Self.rank):
            if mode == candidate:
                return self.dim[candidate]()
        return 0

    @always_inline
    def size(self) -> Int:
        """Returns the number of elements."""
        var size = 1
        comptime for axis in range(Self._axis_count):
            size *= self._size[axis]()
        return size

    # Elements

    @always_inline
    def _offset_in[first: Int, end: Int](self, var index: Int) -> Int:
        """Splits an index over some axes, the first of which runs fastest."""
        var offset = 0
        comptime for axis in range(first, end - 1):
            offset += Int(UInt(index) % UInt(self._size[axis]())) * self._stride[axis]()
            index = Int(UInt(index) // UInt(self._size[axis]()))
        return offset + index * self._stride[end - 1]()

    @always_inline
    def _offset[*Ts: Indexer](self, *indices: *Ts, location: _RawBytes) -> Int:
        comptime assert Ts.length == Self.rank, "a subscript needs one index for each mode"
        comptime shape = Self.layout.shape
        var offset = 0
        comptime for mode in range(Ts.length):
            var index = indices[mode].__index__()
            _require_index(index, self.dim[mode](), location)
            offset += self._offset_in[shape._start_of(mode), shape._start_of(mode + 1)](index)
        return offset

    @always_inline
    def _offset_of_number(self, var number: Int) -> Int:
        """Counts the elements with the last mode running fastest."""
        comptime shape = Self.layout.shape
        var offset = 0
        comptime for mode in range(Self.rank - 1, -1, -1):
            var index = number if mode == 0 else Int(UInt(number) % UInt(self.dim[mode]()))
            offset += self._offset_in[shape._start_of(mode), shape._start_of(mode + 1)](index)
            number = Int(UInt(number) // UInt(self.dim[mode]()))
        return offset

    @always_inline
    def _lane_offset(self, var lane: Int) -> Int:
        var offset = 0
        comptime for axis in range(Self.element.flat_rank() - 1, -1, -1):
            comptime size = Self.element.shape._leaves[axis]
            comptime known = Self.element.stride._leaves[axis]
            var stride = self._axes[axis].lane_stride if known == UNKNOWN_VALUE else known
            offset += lane % size * stride
            lane //= size
        return offset

    @always_inline
    def _read(self, offset: Int, out value: Self.Element):
        comptime if Self.element._is_row_major():
            value = self.ptr.unsafe_load[Self.element_size](offset)
        else:
            value = {}
            comptime for lane in range(Self.element_size):
                value[lane] = self.ptr.unsafe_load(offset + self._lane_offset(lane))

    @always_inline
    def _write(self, offset: Int, value: Self.Element):
        comptime if Self.element._is_row_major():
            self.ptr._untracked().unsafe_store(offset, value)
        else:
            comptime for lane in range(Self.element_size):
                self.ptr._untracked().unsafe_store(offset + self._lane_offset(lane), value[lane])

    @always_inline
    def __getitem__[*Ts: Indexer](self, *indices: *Ts) -> Self.Element:
        return self._read(self._offset(*indices, location=_user_location()))

    @always_inline
    def __setitem__[*Ts: Indexer](self, *indices: *Ts, value: Self.Element) where Self.mut:
        self._write(self._offset(*indices, location=_user_location()), value)

    @always_inline
    def _run[
        width: Int, *Ts: Indexer
    ](self, *indices: *Ts, location: _RawBytes) -> Pointer[Scalar[Self.dtype], MutUntrackedOrigin]:
        """Returns the first of `width` scalars along the last mode."""
        comptime assert Self.element_size == 1, "subscript a vectorized tensor instead"
        comptime assert (
            Self.rank > 0 and Self.layout[Self.rank - 1].flat_rank() == 1
        ), "'load' and 'store' need a last mode that is not nested"
        var offset = self._offset(*indices, location=location)
        var last = indices[Ts.length - 1].__index__() + width - 1
        _require_index(last, self.dim[Self.rank - 1](), location)
        return self.ptr._untracked().unsafe_offset(offset)

    @always_inline
    def load[width: Int, *Ts: Indexer](self, *indices: *Ts) -> SIMD[Self.dtype, width]:
        """Reads `width` scalars along the last mode."""
        var start = self._run[width](*indices, location=_user_location())
        var stride = self._stride[Self._axis_count - 1]()
        if stride == 1:
            return start.unsafe_load[width]()
        return start.unsafe_strided_load[width](stride)

    @always_inline
    def store[width: Int](self, i: Int, value: SIMD[Self.dtype, width]) where Self.mut:
        """Writes `width` scalars along the last mode."""
        self._store(self._run[width](i, location=_user_location()), value)

    @always_inline
    def store[width: Int](self, i: Int, j: Int, value: SIMD[Self.dtype, width]) where Self.mut:
        self._store(self._run[width](i, j, location=_user_location()), value)

    @always_inline
    def store[
        width: Int
    ](self, i: Int, j: Int, k: Int, value: SIMD[Self.dtype, width]) where Self.mut:
        self._store(self._run[width](i, j, k, location=_user_location()), value)

    @always_inline
    def store[
        width: Int, *Ts: Indexer
    ](self, *indices: *Ts, value: SIMD[Self.dtype, width]) where Self.mut:
        self._store(self._run[width](*indices, location=_user_location()), value)

    @always_inline
    def _store[
        width: Int, //
    ](self, start: Pointer[Scalar[Self.dtype], MutUntrackedOrigin], value: SIMD[Self.dtype, width]):
        var stride = self._stride[Self._axis_count - 1]()
        if stride == 1:
            start.unsafe_store(value)
        else:
            start.unsafe_strided_store(value, stride)

    @always_inline
    def fill(self, value: Scalar[Self.dtype]) where Self.mut:
        """Sets every scalar."""
        for number in range(self.size()):
            self._write(self._offset_of_number(number), Self.Element(value))

    @always_inline
    def copy_from(self, source: LayoutTensor) where Self.mut:
        """Copies a tensor of the same dtype and sizes, which must not overlap this one."""
        comptime assert source.dtype == Self.dtype, "'copy_from' needs equal dtypes"
        comptime assert source.rank == Self.rank, "'copy_from' needs equal ranks"
        comptime assert source.element_size == Self.element_size, "'copy_from' needs equal elements"
        comptime for mode in range(Self.rank):
            _require(
                source.dim[mode]() == self.dim[mode](),
                "'copy_from' needs equal sizes",
                _user_location(),
            )
        for number in range(self.size()):
            var value = source._read(source._offset_of_number(number))
            self._write(self._offset_of_number(number), rebind[Self.Element](value))

    # Views of a part. They need a layout that is not nested.

    @always_inline
    def tile[
        *sizes: Int
    ](self, *position: Int, out tile: Self._View[Self.layout._tile(_tuple_of[*sizes]())]):
        """Cuts the tensor into tiles of `sizes`, and returns one. At an edge it may be smaller."""
        comptime assert Self.layout._is_split_by(_tuple_of[*sizes]()), _NEEDS_SIZES
        _require(len(position) == Self.rank, "a tile needs an index per axis", _user_location())
        tile = {_start=self.ptr}
        comptime for i in range(Self._axis_count):
            comptime size = sizes[i]
            var axis = self._axis[i]()
            _require_index(position[i], (axis.size + size - 1) // size, _user_location())
            tile.ptr = tile.ptr.unsafe_offset(position[i] * size * axis.stride)
            axis.size = min(size, axis.size - position[i] * size)
            tile._axes[i] = axis

    @always_inline
    def vectorize[m: Int](self) -> Self._Vectors[_tuple_of[m](), m]:
        """Makes each tile of these sizes one element, with its scalars in row-major order."""
        return self._vectorize[_tuple_of[m](), m](_user_location())

    @always_inline
    def vectorize[m: Int, n: Int](self) -> Self._Vectors[_tuple_of[m, n](), m * n]:
        return self._vectorize[_tuple_of[m, n](), m * n](_user_location())

    @always_inline
    def vectorize[m: Int, n: Int, k: Int](self) -> Self._Vectors[_tuple_of[m, n, k](), m * n * k]:
        return self._vectorize[_tuple_of[m, n, k](), m * n * k](_user_location())

    @always_inline
    def _vectorize[
        sizes: IntTuple, lanes: Int
    ](self, location: _RawBytes, out vectors: Self._Vectors[sizes, lanes]):
        comptime assert Self.layout._is_split_by(sizes), _NEEDS_SIZES
        comptime assert Self.element_size == 1, "the tensor is already vectorized"
        vectors = {_start=self.ptr}
        comptime for i in range(Self._axis_count):
            comptime size = sizes._leaves[i]
            var axis = self._axis[i]()
            _require(axis.size % size == 0, "the vectors do not divide the tensor", location)
            vectors._axes[i] = _Axis(axis.size // size, axis.stride * size, axis.stride)

    @always_inline
    def distribute[
        threads: Layout
    ](self, thread: Int, out share: Self._View[Self.layout._every(threads.shape)]):
        """Lays `threads` over the tensor again and again, and returns what falls to `thread`."""
        comptime assert Self.layout._is_split_by(threads.shape), _NEEDS_SIZES
        comptime assert threads._is_one_to_one(), "the layout must number the threads without gaps"
        _require_index(thread, comptime (threads.size()), _user_location())
        share = {_start=self.ptr}
        comptime for i in range(Self._axis_count):
            comptime count = threads.shape._leaves[i]
            comptime step = max(threads.stride._leaves[i], 1)
            var axis = self._axis[i]()
            var first = Int(UInt(thread) // UInt(step) % UInt(count))
            share.ptr = share.ptr.unsafe_offset(first * axis.stride)
            var size = (axis.size - first + count - 1) // count
            share._axes[i] = _Axis(size, axis.stride * count, axis.lane_stride)

    @always_inline
    def transpose(self, out transposed: Self._View[Self.layout.transpose()]):
        """Returns the axes in the opposite order."""
        comptime assert Self.rank == Self._axis_count, "a nested layout cannot be transposed"
        comptime assert Self.element.flat_rank() == 0, "transpose first, and then vectorize"
        transposed = {_start=self.ptr}
        comptime for i in range(Self._axis_count):
            transposed._axes[Self._axis_count - 1 - i] = self._axis[i]()

    def write_to(self, mut writer: Some[Writer]):
        """Writes a line for each row along the last mode."""
        for number in range(self.size()):
            comptime if Self.rank > 0:
                if number > 0:
                    writer.write("\n" if number % self.dim[Self.rank - 1]() == 0 else " ")
            writer.write(self._read(self._offset_of_number(number)))


comptime _NEEDS_SIZES = "this needs a layout that is not nested, and a positive size for each axis"
