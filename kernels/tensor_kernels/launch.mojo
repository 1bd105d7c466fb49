"""What a plan gives a kernel's entry point. `hal.h` has the same layout in C."""

from std.builtin._checks import _defined_as
from std.builtin._device import _ON_DEVICE
from std.ffi import external_call
from std.memory._elements import _copy_bytes
from std.memory.alloc import stack_allocation
from std.memory.values import _discard, forget_deinit
from std.sys.info import size_of

comptime FOR_DEVICE = _defined_as["FERVOR_GRAPH_DEVICE", "1"]
"""Whether the graph's buffers are on a device. Its entry points still run on the host."""

comptime Address[dtype: DType] = Pointer[Scalar[dtype], MutUntrackedOrigin]
"""An element of a tensor. It is aligned only to its own size."""

comptime _Opaque = Pointer[NoneType, MutUntrackedOrigin]


@fieldwise_init
struct Failure(TrivialRegisterPassable):
    """Why a kernel failed, which decides the exception that Python raises."""

    var code: Int32

    comptime RAISED = Self(1)
    comptime INDEX = Self(2)
    comptime MEMORY = Self(3)


@fieldwise_init
struct _Arguments(ImplicitlyCopyable):
    var buffers: Pointer[_Opaque, MutUntrackedOrigin]
    var sizes: Pointer[Int, MutUntrackedOrigin]
    var fail: def(_Opaque, Int32, Address[DType.uint8], Int) thin abi("C") -> None
    var context: Pointer[Int, MutUntrackedOrigin]
    """On the host, the plugin's own. On a device, the words that `device.grid` puts first."""


@fieldwise_init
struct Launch(TrivialRegisterPassable):
    """One run of a kernel, whose entry point is `def(launch: Launch) abi("C")`."""

    var _arguments: Pointer[_Arguments, MutUntrackedOrigin]

    @always_inline
    def buffer[dtype: DType](self, position: Int) -> Address[dtype]:
        return self._arguments[].buffers[unsafe_offset=position].unsafe_bitcast[Scalar[dtype]]()

    @always_inline
    def size(self, position: Int) -> Int:
        return self._arguments[].sizes[unsafe_offset=position]

    @always_inline
    def copy(self, destination: Pointer, source: Pointer, bytes: Int):
        """Copies between buffers that do not overlap. On a device it does not wait."""
        comptime if FOR_DEVICE:
            external_call["fervor_run_copy", NoneType](self, Int(destination), Int(source), bytes)
        else:
            _copy_bytes(destination, source, bytes)

    @always_inline
    def read[dtype: DType](self, address: Address[dtype]) -> Scalar[dtype]:
        """Fetches an element of a buffer. On a device it waits, and gives zero after a failure."""
        comptime if FOR_DEVICE:
            var value = Scalar[dtype]()
            external_call["fervor_run_read", NoneType](
                self, Pointer(to=value), Int(address), size_of[dtype]()
            )
            return value
        else:
            return address[]

    @always_inline
    def run_guarded(self, kernel: def(Launch) thin abi("C") -> None):
        """Runs a user's code, in which an abort then fails the run and not the process."""
        external_call["fervor_run_guarded", NoneType](self, kernel)

    @always_inline
    def run_on_host[
        inputs: Int, results: Int
    ](self, kernel: def(Launch) thin abi("C") -> None, *bytes: Int):
        """Fetches the inputs from the device, runs a kernel here, and sends its results back."""
        var sizes = stack_allocation[inputs + results, Int]()
        comptime for i in range(inputs + results):
            sizes[unsafe_offset=i] = bytes._unchecked(i)
        external_call["fervor_run_on_host", NoneType](self, kernel, sizes, inputs, results)

    @always_inline
    def fail_with[E: Writable, //](self, var error: E):
        """For what a kernel raises. One that can really do so is never put on a device."""
        comptime if _ON_DEVICE:
            forget_deinit(error^)
        else:
            self.fail(Failure.RAISED, String(error))
            _discard(error^)

    @always_inline
    def fail(self, failure: Failure, message: StringSlice):
        """Makes the run end with an error. Any thread may call it; the first message is kept."""
        self._arguments[].fail(
            self._arguments.unsafe_bitcast[NoneType](),
            failure.code,
            Address[DType.uint8](unsafe_from_address=Int(message.unsafe_ptr())),
            message.byte_length(),
        )
