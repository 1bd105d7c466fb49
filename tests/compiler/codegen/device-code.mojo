# RUN: %fervor build --emit device-asm --target-accelerator sm_90 %s | FileCheck %s --check-prefix=PTX
# RUN: %fervor build --emit device-asm --target-accelerator gfx942 %s | FileCheck %s --check-prefix=AMD
# RUN: %fervor build --emit device-asm --target-accelerator opencl %s | FileCheck %s --check-prefix=SPIRV
# RUN: %fervor --target-accelerator gfx942 %s | FileCheck %s --check-prefix=IMAGE
# RUN: not %fervor -D HOST %s 2>&1 | FileCheck %s --check-prefix=HOST
# RUN: not %fervor --target-accelerator sm_1 %s 2>&1 | FileCheck %s --check-prefix=UNKNOWN
# RUN: not %fervor --target-accelerator gfx942 --target-accelerator cpu %s 2>&1 \
# RUN:   | FileCheck %s --check-prefix=WARPS

# PTX: .target sm_90
# PTX: .visible .entry kernel_0(
# PTX: .shared .align 4 .b8 {{.*}}[256];
# PTX: ld.global
# PTX: st.shared
# AMD: kernel_0:
# AMD-DAG: global_store
# AMD-DAG: ds_write
# SPIRV: OpEntryPoint Kernel %{{.*}} "kernel_0"
# SPIRV: OpVariable %{{.*}} Workgroup
# IMAGE: kernel_0 1 hip gfx942 ELF
# UNKNOWN: error: unknown accelerator 'sm_1'
# WARPS: error: one program cannot be compiled for both gfx942 and cpu
from std.ffi import external_call
from std.ffi.calls import _c_variable
from std.sys.defines import is_defined

comptime Floats = Pointer[Float32, MutUntrackedOrigin]


@no_inline
def needs_host() -> Float32:
    # HOST: device-code.mojo:[[@LINE+1]]:{{[0-9]+}}: error: a GPU kernel cannot call the C function 'rand'
    return Float32(external_call["rand", Int32]())


def entry(words: Pointer[Int, MutUntrackedOrigin]) abi("C"):
    var data = words.unsafe_bitcast[Floats]()[]
    var cells = external_call["fervor_shared_memory.256.4", Floats]()
    cells[unsafe_offset = words[unsafe_offset=1]] = data[]
    data[] = cells[unsafe_offset = words[unsafe_offset=2]]
    comptime if is_defined["HOST"]():

        @no_inline
        def nested() -> Float32:
            # HOST: device-code.mojo:[[@LINE+1]]:{{[0-9]+}}: note: 'needs_host' is called here
            return needs_host()

        # HOST: device-code.mojo:[[@LINE+1]]:{{[0-9]+}}: note: 'nested' is called here
        data[] = nested()


def text_at(offset: Int, out text: String):
    text = ""
    var bytes = _c_variable["fervor_device_images", UInt8]().unsafe_offset(offset)
    while bytes[] > 32 and bytes[] < 127:
        text += chr(Int(bytes[]))
        bytes = bytes.unsafe_offset(1)


def main():
    var table = _c_variable["fervor_device_images", Int]()
    var name = StaticString(StringLiteral[__mlir_op.`kgen.device_kernel`(entry, 3)]())
    print(name, table[], text_at(8), text_at(24), text_at(table[unsafe_offset=5] + 1))
