"""How a tensor reaches its elements. The graph compiler chooses that, and kernels cannot tell."""

from tensor_kernels.launch import Launch, _Opaque
from std.ffi import external_call
from std.utils.index import IndexList


struct Place(TrivialRegisterPassable):
    """What a port works with at run time."""

    var launch: Launch
    var batch: Int
    var data: _Opaque

    @always_inline
    def __init__(out self, launch: Launch, batch: Int):
        self = Self(launch, batch, _Opaque.unsafe_dangling())

    @always_inline
    def __init__(out self, launch: Launch, batch: Int, data: Pointer):
        self.launch = launch
        self.batch = batch
        self.data = data._untracked().unsafe_bitcast[NoneType]()


comptime FUSED = 0
comptime MEMORY = 1
comptime VECTOR = 2
comptime PROBE = 3
comptime DEVICE = 4


trait Port:
    """By default a prologue or an epilogue. Rows count over all axes but the last."""

    comptime kind: Int = FUSED
    comptime lanes: Int = 0
    """The width of the only vector that `foreach` computes, if it computes only one."""
    comptime number: Int = 0
    comptime index_rank: Int = 0

    @always_inline
    @staticmethod
    def load[dtype: DType, width: Int](place: Place, row: Int, column: Int) -> SIMD[dtype, width]:
        return {}

    @always_inline
    @staticmethod
    def store[
        dtype: DType, width: Int
    ](place: Place, row: Int, column: Int, value: SIMD[dtype, width]):
        pass


struct Memory(Port):
    """`data` holds the elements, in row-major order."""

    comptime kind: Int = MEMORY


struct DeviceMemory(Port):
    """The same on a device, for the kernels that `execute` launches. `batch` holds their report."""

    comptime kind: Int = DEVICE


struct Vector[width: Int](Port):
    """`data` holds one vector, whatever the index. So an elementwise kernel becomes a function."""

    comptime kind: Int = VECTOR
    comptime lanes: Int = Self.width


struct Probe[tensor: Int, rank: Int](Port):
    """Leaves a marker for each use, in code that is examined and never run.

    `data` holds the index at which `foreach` calls its body.
    """

    comptime kind: Int = PROBE
    comptime lanes: Int = 4
    comptime number: Int = Self.tensor
    comptime index_rank: Int = Self.rank


@always_inline
def mark[name: StaticString](number: Int) -> _Opaque:
    return external_call[name, _Opaque](number)


@always_inline
def probe_index[rank: Int](out index: IndexList[rank]):
    index = unset_index[rank]()
    comptime for axis in range(rank):
        set_index(index, axis, external_call["fervor_probe_index", Int](axis))


# These skip the checks of `IndexList`, which would only cost compile time.


@always_inline
def unset_index[rank: Int](out index: IndexList[rank]):
    __mlir_op.`lit.ownership.mark_initialized`(__get_mvalue_as_litref(index))


@always_inline
def get_index(index: IndexList, axis: Int) -> Int:
    return Int(index.data._slot(axis)[])


@always_inline
def set_index(mut index: IndexList, axis: Int, value: Int):
    index.data._slot(axis)[] = index._Element(value)


@always_inline
def extents[rank: Int](*sizes: Int, out shape: IndexList[rank]):
    shape = unset_index[rank]()
    comptime for axis in range(rank):
        set_index(shape, axis, sizes._unchecked(axis))
