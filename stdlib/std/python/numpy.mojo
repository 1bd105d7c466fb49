"""Moving numbers between Mojo's memory and NumPy's arrays."""

from std.builtin._checks import _check_index
from std.memory._elements import _copy_bytes
from std.sys.info import bit_width_of, size_of
from std.utils.coord import Coord, CoordLike, coord_to_index_list
from std.utils.index import IndexList
from .python import Python
from .python_object import PythonObject


def _numpy_name[dtype: DType]() -> String:
    comptime bits = bit_width_of[dtype]()
    comptime assert bits <= 64 and dtype != DType.bfloat16, "NumPy has no such element type"
    comptime if dtype == DType.bool:
        return "bool"
    elif dtype.is_floating_point():
        return String("float", bits)
    else:
        return String("int" if dtype.is_signed() else "uint", bits)


@inline(.never)
def _copy(data: Span[Byte, _], dtype: String, shape: PythonObject) raises -> PythonObject:
    var array = Python.import_module("numpy").empty(shape, dtype)
    var target = array.ctypes.data.unsafe_get_as_pointer[DType.uint8]()
    _copy_bytes(target, data.unsafe_ptr(), len(data))
    return array^


def _bytes_of[dtype: DType, //](data: Span[Scalar[dtype], _]) -> Span[Byte, data.origin]:
    return {ptr=data.unsafe_ptr().unsafe_bitcast[Byte](), length=len(data) * size_of[dtype]()}


def copy_to_numpy_array[dtype: DType, //](data: Span[Scalar[dtype], _]) raises -> PythonObject:
    """Returns a new array of one dimension with the same numbers."""
    return _copy(_bytes_of(data), _numpy_name[dtype](), Python.tuple(len(data)))


def copy_to_numpy_tensor[
    dtype: DType, *Ts: CoordLike, //
](data: Span[Scalar[dtype], _], shape: Coord[*Ts]) raises -> PythonObject:
    """Returns a new array with the same numbers, in row-major order."""
    var extents = coord_to_index_list(shape)
    var dimensions = Python.list()
    var count = PythonObject(1)
    for i in range(Ts.length):
        _ = dimensions.append(extents[i])
        count *= extents[i]
    if count != len(data):
        raise Error("the shape ", shape, " has ", count, " elements, and the data has ", len(data))
    return _copy(_bytes_of(data), _numpy_name[dtype](), dimensions)


@inline(.never)
def _borrow(array: PythonObject, dtype: String, rank: Int, writable: Bool) raises -> Int:
    """Returns the address of the elements, if Mojo can use them where they are."""
    var numpy = Python.import_module("numpy")
    if not Python.import_module("builtins").isinstance(array, numpy.ndarray):
        raise Error("expected a NumPy array, got '", Python.type(array).__name__, "'")
    if array.dtype != numpy.dtype(dtype):
        raise Error("dtype mismatch: expected an array of ", dtype, ", got ", array.dtype)
    if array.ndim != rank:
        raise Error("expected a ", rank, "-D array, got a ", array.ndim, "-D array")
    if not array.flags.c_contiguous or not array.flags.aligned:
        raise Error("the array must be C-contiguous and aligned; 'numpy.array' makes such a copy")
    if writable and not array.flags.writeable:
        raise Error("the array is read-only, so borrow it through an immutable reference")
    return Int(py=array.ctypes.data)


def from_numpy_array[
    mut: Bool, origin: Origin[mut=mut], //, dtype: DType
](ref[origin] array: PythonObject) raises -> Span[Scalar[dtype], origin]:
    """Borrows the elements of a contiguous array of one dimension. It must not be resized."""
    return from_numpy_tensor[dtype, 1](array).data


@fieldwise_init
struct NumPyView[mut: Bool, //, dtype: DType, rank: Int, origin: Origin[mut=mut]](
    ImplicitlyCopyable, Sized
):
    """The elements of an array, in row-major order, and its shape."""

    var data: Span[Scalar[Self.dtype], Self.origin]
    var shape: IndexList[Self.rank]

    def __len__(self) -> Int:
        """Returns the number of elements."""
        return len(self.data)

    @always_inline
    def __getitem__[*Ts: Indexer](self, *indices: *Ts) -> ref[Self.origin] Scalar[Self.dtype]:
        comptime assert Ts.length == Self.rank, "a view needs one index for each dimension"
        var offset = 0
        comptime for i in range(Ts.length):
            _check_index(index(indices[i]), self.shape[i])
            offset = offset * self.shape[i] + index(indices[i])
        return self.data.unsafe_ptr()[unsafe_offset=offset]


def from_numpy_tensor[
    mut: Bool, origin: Origin[mut=mut], //, dtype: DType, rank: Int
](ref[origin] array: PythonObject) raises -> NumPyView[dtype, rank, origin]:
    """Borrows the elements of a C-contiguous array. It must not be resized."""
    var address = _borrow(array, _numpy_name[dtype](), rank, mut)
    var shape = IndexList[rank]()
    for i in range(rank):
        shape[i] = Int(py=array.shape[i])
    var first = Pointer[Scalar[dtype], origin](unsafe_from_address=address)
    return {Span(ptr=first, length=shape.flattened_length()), shape}
