"""The kernel that a graph calls to sort. The work is in `ranking`, which is compiled ahead."""

from std.ffi import external_call
from tensor import InputTensor, OutputTensor


struct Ranking:
    """Gives the places of the least keys of each row, in order. Equal keys keep theirs."""

    @always_inline
    @staticmethod
    def execute(places: OutputTensor[DType.int64, 2], keys: InputTensor[rank=2]):
        comptime name: StaticString = (
            "fervor_rank_u32" if keys.dtype == DType.uint32 else "fervor_rank_u64"
        )
        external_call[name, NoneType](
            places._place.launch,
            keys.unsafe_ptr(),
            keys.dim_size[0](),
            keys.dim_size[1](),
            places.unsafe_ptr(),
            places.dim_size[1](),
        )
