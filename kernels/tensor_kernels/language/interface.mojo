"""The kernels that a graph calls, which describe their work to the precompiled code."""

from std.ffi import external_call
from std.sys.info import CompilationTarget
from tensor import InputTensor, OutputTensor
from ..launch import Address, Launch

comptime Floats = Address[DType.float32]
comptime Bytes = Address[DType.uint8]

comptime _VNNI: StaticString = "avx512vnni" if CompilationTarget.has_avx512f() else "avxvnni"
comptime _HAS_VNNI = CompilationTarget._has_feature[_VNNI]()
"""A graph is compiled for the very CPU that runs it, and precompiled code only for its level."""


@fieldwise_init
struct Weights(ImplicitlyCopyable):
    """A matrix in panels, as `formats` describes them."""

    var format: Int
    var data: Bytes
    var panel_bytes: Int
    var features: Int
    var depth: Int
    var has_vnni: Bool

    @always_inline
    def panel(self, index: Int) -> Bytes:
        return self.data.unsafe_offset(index * self.panel_bytes)


struct Product[format: Int]:
    """`x` times the transpose of the matrix."""

    @always_inline
    @staticmethod
    def execute(
        output: OutputTensor[DType.float32, 2],
        x: InputTensor[DType.float32, 2],
        panels: InputTensor[DType.uint8, 2],
    ):
        var weights = Weights(
            Self.format,
            panels.unsafe_ptr(),
            panels.dim_size[1](),
            output.dim_size[1](),
            x.dim_size[1](),
            _HAS_VNNI,
        )
        external_call["fervor_multiply_weights", NoneType](
            output._place.launch,
            Pointer(to=weights),
            x.unsafe_ptr(),
            x.dim_size[0](),
            output.unsafe_ptr(),
        )


struct Lookup[format: Int, features: Int]:
    """Some rows of the matrix."""

    @always_inline
    @staticmethod
    def execute(
        output: OutputTensor[DType.float32, 2],
        rows: InputTensor[DType.int32, 1],
        panels: InputTensor[DType.uint8, 2],
    ):
        var weights = Weights(
            Self.format,
            panels.unsafe_ptr(),
            panels.dim_size[1](),
            Self.features,
            output.dim_size[1](),
            _HAS_VNNI,
        )
        external_call["fervor_look_up_weights", NoneType](
            output._place.launch,
            Pointer(to=weights),
            rows.unsafe_ptr(),
            rows.dim_size[0](),
            output.unsafe_ptr(),
        )


@fieldwise_init
struct Paged(ImplicitlyCopyable):
    var launch: Launch
    var output: Floats
    var projected: Floats
    """For each token, the heads of its query, then of its key, then of its value."""
    var places: Address[DType.int32]
    """For each token, its position, how many keys it sees, and where its pages start in `table`."""
    var table: Address[DType.int32]
    var turns: Floats
    """For each token, `width / 2` cosines and as many sines."""
    var cache: Floats
    var head_floats: Int
    """The size of one head's part of a page."""
    var tokens: Int
    var heads: Int
    var key_heads: Int
    var width: Int
    var rotates: Bool


struct PagedAttention[rotates: Bool]:
    """Writes the tokens' keys and values into `cache`, although it is an input, and attends."""

    @always_inline
    @staticmethod
    def execute(
        output: OutputTensor[DType.float32, 2],
        projected: InputTensor[DType.float32, 2],
        places: InputTensor[DType.int32, 2],
        table: InputTensor[DType.int32, 1],
        turns: InputTensor[DType.float32, 2],
        cache: InputTensor[DType.float32, 3],
    ):
        var key_heads = cache.dim_size[1]()
        var width = (projected.dim_size[1]() - output.dim_size[1]()) // (2 * key_heads)
        var problem = Paged(
            output._place.launch,
            output.unsafe_ptr(),
            projected.unsafe_ptr(),
            places.unsafe_ptr(),
            table.unsafe_ptr(),
            turns.unsafe_ptr(),
            cache.unsafe_ptr(),
            cache.dim_size[2](),
            output.dim_size[0](),
            output.dim_size[1]() // width,
            key_heads,
            width,
            Self.rotates,
        )
        external_call["fervor_attend_pages", NoneType](Pointer(to=problem))
