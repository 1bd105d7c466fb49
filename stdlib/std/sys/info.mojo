"""What is known of types and of the target at compile time."""

from std.builtin._device import _ON_DEVICE
from std.builtin.literals import _static_string
from .cores import num_logical_cores, num_performance_cores, num_physical_cores

comptime _TRIPLE = _static_string[__mlir_op.`kgen.target.triple`()]
comptime _ACCELERATOR = _static_string[__mlir_op.`kgen.define`("FERVOR_ACCELERATOR")]


struct CompilationTarget(TrivialRegisterPassable):
    """The machine that the code at hand is compiled for."""

    @always_inline("builtin")
    def __init__(out self):
        pass

    @always_inline("builtin")
    @staticmethod
    def current() -> Self:
        return Self()

    @always_inline("builtin")
    @staticmethod
    def _has_feature[name: StaticString]() -> Bool:
        return Bool(mlir_value=__mlir_op.`kgen.target.has_feature`(name))

    @always_inline
    @staticmethod
    def is_linux() -> Bool:
        return comptime ("linux" in _TRIPLE)

    @always_inline
    @staticmethod
    def is_macos() -> Bool:
        return comptime ("darwin" in _TRIPLE or "macos" in _TRIPLE)

    @always_inline
    @staticmethod
    def is_x86() -> Bool:
        return comptime (_TRIPLE.startswith("x86"))

    @always_inline
    @staticmethod
    def is_arm() -> Bool:
        return comptime (_TRIPLE.startswith("aarch64") or _TRIPLE.startswith("arm"))

    @always_inline
    @staticmethod
    def is_riscv() -> Bool:
        return comptime (_TRIPLE.startswith("riscv"))

    @always_inline
    @staticmethod
    def is_rv32() -> Bool:
        return comptime (_TRIPLE.startswith("riscv32"))

    @always_inline
    @staticmethod
    def is_rv64() -> Bool:
        return comptime (_TRIPLE.startswith("riscv64"))

    @always_inline
    @staticmethod
    def is_apple_silicon() -> Bool:
        return Self.is_macos() and Self.is_arm()

    @always_inline
    @staticmethod
    def has_riscv_extension[name: StaticString]() -> Bool:
        return Self.is_riscv() and Self._has_feature[name]()

    @always_inline
    @staticmethod
    def is_nvidia_gpu() -> Bool:
        return comptime (_TRIPLE.startswith("nvptx"))

    @always_inline
    @staticmethod
    def is_amd_gpu() -> Bool:
        return comptime (_TRIPLE.startswith("amdgcn"))

    @always_inline
    @staticmethod
    def is_apple_gpu() -> Bool:
        return comptime (_TRIPLE.startswith("air64"))

    @always_inline("builtin")
    @staticmethod
    def has_sse4() -> Bool:
        return Self._has_feature["sse4.1"]()

    @always_inline("builtin")
    @staticmethod
    def has_avx() -> Bool:
        return Self._has_feature["avx"]()

    @always_inline("builtin")
    @staticmethod
    def has_avx2() -> Bool:
        return Self._has_feature["avx2"]()

    @always_inline("builtin")
    @staticmethod
    def has_avx512f() -> Bool:
        return Self._has_feature["avx512f"]()

    @always_inline("builtin")
    @staticmethod
    def has_fma() -> Bool:
        return Self._has_feature["fma"]()

    @always_inline("builtin")
    @staticmethod
    def has_vnni() -> Bool:
        return Self._has_feature["avx512vnni"]() | Self._has_feature["avxvnni"]()

    @always_inline("builtin")
    @staticmethod
    def has_intel_amx() -> Bool:
        return Self._has_feature["amx-tile"]()

    @always_inline("builtin")
    @staticmethod
    def has_neon_int8_dotprod() -> Bool:
        return Self._has_feature["dotprod"]()

    @always_inline("builtin")
    @staticmethod
    def has_neon_int8_matmul() -> Bool:
        return Self._has_feature["i8mm"]()

    @always_inline("builtin")
    @staticmethod
    def has_neon() -> Bool:
        return Self._has_feature["neon"]()


@always_inline("builtin")
def _current_target() -> CompilationTarget:
    return CompilationTarget()


@always_inline
def platform_map[
    T: ImplicitlyCopyable, //, operation: StaticString = "", *, linux: T, macos: T
]() -> T:
    """Returns the value for the target's operating system."""
    comptime if CompilationTarget.is_macos():
        return macos
    else:
        comptime assert CompilationTarget.is_linux(), t"'{operation}' has no value for this target"
        return linux


@always_inline("builtin")
def size_of[T: AnyType, target: CompilationTarget = CompilationTarget()]() -> Int:
    """Returns the distance in bytes between the elements of an array."""
    return Int(mlir_value=__mlir_op.`kgen.size_of`(T))


@always_inline("builtin")
def size_of[dtype: DType, target: CompilationTarget = CompilationTarget()]() -> Int:
    return size_of[Scalar[dtype]]()


@always_inline("builtin")
def align_of[T: AnyType, target: CompilationTarget = CompilationTarget()]() -> Int:
    """Returns the number of bytes that the address of a value is a multiple of."""
    return Int(mlir_value=__mlir_op.`kgen.align_of`(T))


@always_inline("builtin")
def align_of[dtype: DType, target: CompilationTarget = CompilationTarget()]() -> Int:
    return align_of[Scalar[dtype]]()


@always_inline("builtin")
def bit_width_of[T: AnyType, target: CompilationTarget = CompilationTarget()]() -> Int:
    """Returns the size in bits."""
    return 8 * size_of[T]()


@always_inline("builtin")
def bit_width_of[dtype: DType, target: CompilationTarget = CompilationTarget()]() -> Int:
    return 8 * size_of[dtype]()


@always_inline("builtin")
def simd_bit_width[target: CompilationTarget = CompilationTarget()]() -> Int:
    """Returns the number of bits in the widest vector register."""
    return Int(mlir_value=__mlir_op.`kgen.target.simd_bit_width`())


@always_inline("builtin")
def simd_byte_width[target: CompilationTarget = CompilationTarget()]() -> Int:
    """Returns the number of bytes in the widest vector register."""
    return simd_bit_width() // 8


@always_inline("builtin")
def simd_width_of[T: AnyType, target: CompilationTarget = CompilationTarget()]() -> Int:
    """Returns how many values fit the widest vector register; at least one."""
    return max(simd_byte_width() // size_of[T](), 1)


@always_inline("builtin")
def simd_width_of[dtype: DType, target: CompilationTarget = CompilationTarget()]() -> Int:
    return simd_width_of[Scalar[dtype]]()


@always_inline("builtin")
def is_64bit() -> Bool:
    return size_of[Int]() == 8


@always_inline("builtin")
def is_32bit() -> Bool:
    return size_of[Int]() == 4


@always_inline
def is_nvidia_gpu() -> Bool:
    return CompilationTarget.is_nvidia_gpu()


@always_inline
def is_amd_gpu() -> Bool:
    return CompilationTarget.is_amd_gpu()


@always_inline
def is_apple_gpu() -> Bool:
    return CompilationTarget.is_apple_gpu()


@always_inline
def is_gpu() -> Bool:
    """Returns whether the code at hand is part of a GPU kernel, even one that the CPU runs."""
    return _ON_DEVICE


@always_inline("builtin")
def has_accelerator() -> Bool:
    """Returns whether GPU kernels can run, which on the CPU they always can."""
    return True


@always_inline("builtin")
def _accelerator_arch() -> StaticString:
    """Returns the first target of GPU kernels, as `--target-accelerator` spells it."""
    return _ACCELERATOR


@deprecated("ask the accelerator's 'CompilationTarget' instead")
@always_inline
def has_amd_gpu_accelerator() -> Bool:
    return _ACCELERATOR.startswith("gfx")


@deprecated("ask the accelerator's 'CompilationTarget' instead")
@always_inline
def has_apple_gpu_accelerator() -> Bool:
    return False


@deprecated("ask the accelerator's 'CompilationTarget' instead")
@always_inline
def has_nvidia_gpu_accelerator() -> Bool:
    return _ACCELERATOR.startswith("sm_")


@always_inline
def is_little_endian() -> Bool:
    var word: UInt16 = 1
    return Pointer(to=word).unsafe_bitcast[UInt8]()[] == 1


@always_inline
def is_big_endian() -> Bool:
    return not is_little_endian()


@fieldwise_init
struct Endian(Equatable, TrivialRegisterPassable, Writable):
    """An order of the bytes of a number."""

    var _is_big: Bool

    comptime little = Self(False)
    comptime big = Self(True)

    @always_inline
    @staticmethod
    def native() -> Self:
        """Returns the order of the target."""
        return Self(is_big_endian())

    def write_to(self, mut writer: Some[Writer]):
        writer.write_string("big" if self._is_big else "little")
