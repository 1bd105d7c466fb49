"""The kernels that a graph calls, which describe their work to the precompiled code.

Operands are `[batch, heads, tokens, width]`, and may be views. Results are dense, and have their
tokens before their heads.
"""

from std.ffi import external_call
from tensor import InputTensor, OutputTensor
from ..callbacks import Callback, callback, read_block
from ..launch import Launch
from ..matmul import Block

# The `batch` of a block says which operand it is of.
comptime QUERY = 0
comptime KEY = 1
comptime VALUE = 2
comptime MASK = 3
comptime SEEDS = 4
comptime RESULT = 5
comptime STATISTICS = 6
comptime COTANGENT = 7


@fieldwise_init
struct Problem[dtype: DType](ImplicitlyCopyable):
    var launch: Launch
    var batches: Int
    var heads: Int
    var key_heads: Int
    var queries: Int
    var keys: Int
    var width: Int
    var value_width: Int
    var scale: Scalar[Self.dtype]
    var causal: Bool
    var masked: Bool
    var threshold: Int
    """Dropout removes a weight whose 32 random bits are less."""
    var read: Callback[Self.dtype]
    var differentiated: Bool
    """If so, the scores must round exactly as they will in the backward pass."""
    var shares_mask: Bool
    """Whether the mask is the same for all queries of a head, as one for padding is."""


@always_inline
def _problem[
    dtype: DType, //, causal: Bool, masked: Bool, threshold: Int
](
    scale: InputTensor[dtype, 1],
    query: InputTensor[rank=4],
    value: InputTensor[rank=4],
    read: Callback[dtype],
) -> Problem[dtype]:
    return Problem(
        query._place.launch,
        query.dim_size[0](),
        query.dim_size[1](),
        value.dim_size[1](),
        query.dim_size[2](),
        value.dim_size[2](),
        query.dim_size[3](),
        value.dim_size[3](),
        scale._load[1](0, 0),
        causal,
        masked,
        threshold,
        read,
        differentiated=True,
        shares_mask=False,
    )


@always_inline
def _read_operand[
    dtype: DType, //, masked: Bool, threshold: Int
](
    block: Block[dtype],
    query: InputTensor,
    key: InputTensor,
    value: InputTensor,
    mask: InputTensor,
    seeds: InputTensor,
):
    if block.batch == QUERY:
        read_block(query, block)
    elif block.batch == KEY:
        read_block(key, block)
    elif block.batch == VALUE:
        read_block(value, block)
    comptime if masked:
        if block.batch == MASK:
            read_block(mask, block)
    comptime if threshold > 0:
        if block.batch == SEEDS:
            read_block(seeds, block)


struct Attention[
    causal: Bool,
    masked: Bool,
    threshold: Int,
    differentiated: Bool = True,
    shares_mask: Bool = False,
]:
    """`statistics` gets each query's greatest score, and the reciprocal of its sum."""

    @always_inline
    @staticmethod
    def execute(
        output: OutputTensor[rank=4],
        statistics: OutputTensor[output.dtype, 4],
        scale: InputTensor[output.dtype, 1],
        query: InputTensor[output.dtype, 4],
        key: InputTensor[output.dtype, 4],
        value: InputTensor[output.dtype, 4],
        mask: InputTensor[rank=4],
        seeds: InputTensor[DType.uint32, 3],
    ):
        @always_inline
        def read(block: Block[output.dtype]) {var}:
            _read_operand[Self.masked, Self.threshold](block, query, key, value, mask, seeds)

        var problem = _problem[Self.causal, Self.masked, Self.threshold](
            scale, query, value, callback[output.dtype](read)
        )
        problem.differentiated = Self.differentiated
        problem.shares_mask = Self.shares_mask
        comptime name: StaticString = (
            "fervor_attend_f32" if output.dtype == DType.float32 else "fervor_attend_f64"
        )
        external_call[name, NoneType](
            Pointer(to=problem), output.unsafe_ptr(), statistics.unsafe_ptr()
        )
        _ = read


struct AttentionGradient[causal: Bool, masked: Bool, threshold: Int, shares_mask: Bool = False]:
    @always_inline
    @staticmethod
    def execute(
        for_query: OutputTensor[rank=4],
        for_key: OutputTensor[for_query.dtype, 4],
        for_value: OutputTensor[for_query.dtype, 4],
        scale: InputTensor[for_query.dtype, 1],
        query: InputTensor[for_query.dtype, 4],
        key: InputTensor[for_query.dtype, 4],
        value: InputTensor[for_query.dtype, 4],
        mask: InputTensor[rank=4],
        seeds: InputTensor[DType.uint32, 3],
        result: InputTensor[for_query.dtype, 4],
        statistics: InputTensor[for_query.dtype, 4],
        cotangent: InputTensor[for_query.dtype, 4],
    ):
        comptime dtype = for_query.dtype

        @always_inline
        def read(block: Block[dtype]) {var}:
            _read_operand[Self.masked, Self.threshold](block, query, key, value, mask, seeds)
            if block.batch == RESULT:
                read_block(result, block)
            elif block.batch == STATISTICS:
                read_block(statistics, block)
            elif block.batch == COTANGENT:
                read_block(cotangent, block)

        var problem = _problem[Self.causal, Self.masked, Self.threshold](
            scale, query, value, callback[dtype](read)
        )
        problem.shares_mask = Self.shares_mask
        comptime name: StaticString = (
            "fervor_attention_gradient_f32" if dtype
            == DType.float32 else "fervor_attention_gradient_f64"
        )
        external_call[name, NoneType](
            Pointer(to=problem),
            for_query.unsafe_ptr(),
            for_key.unsafe_ptr(),
            for_value.unsafe_ptr(),
        )
        _ = read
