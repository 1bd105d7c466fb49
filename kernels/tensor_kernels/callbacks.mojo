"""How precompiled code reads and writes tensors that may be fused work."""

from std.sys.info import simd_width_of
from tensor import InputTensor, OutputTensor
from .launch import _Opaque
from .loops import vectors
from .matmul import Block

comptime _Function = def(_Opaque, _Opaque) thin abi("C") -> None


@fieldwise_init
struct Callback[dtype: DType](ImplicitlyCopyable):
    """A closure over blocks, which must outlive this. Several threads may call it at once."""

    var captures: _Opaque
    """What legacy closures capture. An entry point expects it first."""
    var closure: _Opaque
    var function: _Function

    @always_inline
    def __call__(self, block: Block[Self.dtype]):
        self.function(_address_of(self), _address_of(block))
        _ = block


@always_inline
def _address_of[T: AnyType](ref value: T) -> _Opaque:
    return _Opaque(unsafe_from_address=Int(Pointer(to=value)))


@always_inline
def _run[
    dtype: DType, F: ImplicitlyCopyable & def(Block[dtype]) -> None
](callback: _Opaque, block: _Opaque):
    # Copies cannot alias what the closure stores, so they stay in registers.
    var closure = callback.unsafe_bitcast[Callback[dtype]]()[].closure.unsafe_bitcast[F]()[]
    var copy = block.unsafe_bitcast[Block[dtype]]()[]
    closure(copy)


@always_inline
def callback[
    dtype: DType, F: ImplicitlyCopyable & def(Block[dtype]) -> None
](ref closure: F) -> Callback[dtype]:
    var captures = __mlir_op.`kgen.captures`[function=_run[dtype, F], _type=_Opaque._mlir_type]()
    var function = __mlir_op.`kgen.entry_point`[function=_run[dtype, F], _type=_Function]()
    return {_Opaque(mlir_value=captures), _address_of(closure), function}


@always_inline
def write_block(output: OutputTensor, block: Block[output.dtype]):
    for i in range(block.rows):

        @always_inline
        def write[lanes: Int](j: Int) {imm}:
            var value = block.data.unsafe_load[lanes](i * block.stride + j)
            output._store(block.row + i, block.column + j, value)

        vectors[simd_width_of[output.dtype]()](0, block.columns, write)


@always_inline
def read_block[dtype: DType, //](input: InputTensor, block: Block[dtype]):
    """A bool becomes a term for a score: 0 if it is true, and minus infinity if not."""
    _read_into(block.data[], input, block)


def _read_into[dtype: DType, //](mut first: Scalar[dtype], input: InputTensor, block: Block[dtype]):
    """Nothing else can reach a `mut` argument, so LLVM works out a row's address only once."""
    var data = Pointer(to=first)._untracked()
    for i in range(block.rows):

        @always_inline
        def read[lanes: Int](j: Int) {imm}:
            var value = input._load[lanes](block.row + i, block.column + j)
            comptime if input.dtype == DType.bool:
                var terms = value.cast[DType.bool]().select(
                    SIMD[dtype, lanes](0), SIMD[dtype, lanes].MIN
                )
                data.unsafe_store(i * block.stride + j, terms)
            else:
                var target = data.unsafe_offset(i * block.stride)
                target.unsafe_bitcast[Scalar[input.dtype]]().unsafe_store(j, value)

        vectors[simd_width_of[dtype]()](0, block.columns, read)
