"""Which device the code at hand is compiled for, and what `std` does differently there."""

from std.ffi.calls import external_call
from std.memory._elements import _copy_bytes
from std.memory.pointer import _Address, _address_of
from ._checks import _ALL_ASSERTIONS_ENABLED, _defined_as, _user_location_of_check
from ._raw import _RawBytes

comptime _ON_CPU_DEVICE = _defined_as["FERVOR_DEVICE_CODE", "cpu"]
comptime _ON_OPENCL = _defined_as["FERVOR_DEVICE_CODE", "opencl"]
comptime _ON_CUDA = _defined_as["FERVOR_DEVICE_CODE", "cuda"]
comptime _ON_HIP = _defined_as["FERVOR_DEVICE_CODE", "hip"]
comptime _ON_DEVICE = not _defined_as["FERVOR_DEVICE_CODE", ""]
comptime _CHECKS_ACCESSES = _ON_CPU_DEVICE and _ALL_ASSERTIONS_ENABLED


@always_inline
def _poll():
    """Goes before an access that a thread may spin on. On the CPU, threads take turns."""
    comptime if _ON_CPU_DEVICE:
        if not __is_run_in_comptime_interpreter:
            external_call["fervor_block_poll", NoneType]()


@always_inline
def _check_access(base: _RawBytes, address: _RawBytes, bytes: Int):
    """Aborts if the bytes lie outside the allocation of `base`. Needs `_CHECKS_ACCESSES`."""
    if not __is_run_in_comptime_interpreter:
        external_call["fervor_block_check_access", NoneType](
            base, address, bytes, _user_location_of_check()
        )


@always_inline
def _shared_memory[bytes: Int, alignment: Int]() -> _Address[Byte]:
    """Returns memory of the block, one allocation for each place that this is inlined in."""
    comptime assert _ON_DEVICE, "only a GPU kernel has shared memory"
    # The spare byte keeps the end of one checked allocation from being the start of the next.
    comptime size = bytes + Int(_CHECKS_ACCESSES)
    comptime name = _shared_memory_name(size, alignment)
    var start = external_call[name, _Address[Byte]]()
    comptime if _CHECKS_ACCESSES:
        external_call["fervor_block_track_shared", NoneType](start, bytes)
    return start


def _shared_memory_name(bytes: Int, alignment: Int) -> StaticString:
    from ._hooks import _comptime_message

    return _comptime_message("fervor_shared_memory.", bytes, ".", alignment)


struct _DeviceText[*, prints: Bool](Writer):
    """Text on the stack. What does not fit is printed first if `prints`, and else cut off."""

    comptime _CAPACITY = 255

    var _bytes: __mlir_type.`!kgen.array<256, ui8>`
    var _length: Int

    @always_inline
    def __init__(out self):
        __mlir_op.`lit.ownership.mark_initialized`(__get_mvalue_as_litref(self))
        self._length = 0

    @always_inline
    def _at(self, offset: Int) -> _Address[Byte]:
        return _address_of[Byte](self._bytes).unsafe_offset(offset)

    @always_inline
    def view(self) -> StringSpan[origin_of(self)]:
        return {_data=self._at(0)._bytes(), _length=self._length}

    def write_string(mut self, string: StringSpan):
        var done = 0
        while True:
            var count = (string._length - done)._min(Self._CAPACITY - self._length)
            _copy_bytes(self._at(self._length), string._address().unsafe_offset(done), count)
            self._length += count
            done += count
            if done == string._length:
                return
            comptime if Self.prints:
                self.flush()
            else:
                return

    def flush(mut self):
        """Prints the text in one piece, so that another thread's cannot come between."""
        comptime assert (
            _ON_CPU_DEVICE or _ON_CUDA
        ), "'print' in a kernel works on the CPU and on CUDA, but not on OpenCL or HIP"
        comptime if _ON_CUDA:
            self._at(self._length)[] = 0
            var text = self._at(0)
            _ = external_call["vprintf", Int32](StaticString("%s\0")._data, Pointer(to=text))
        else:
            external_call["fervor_block_print", NoneType](self._at(0), self._length)
        self._length = 0


@inline(.never)
def _device_message[
    *Ts: Writable
](start: StringSpan, *parts: *Ts, out text: _DeviceText[prints=False]):
    """Returns the message of an abort, or nothing on a device that could not show it."""
    text = {}
    comptime if _ON_CPU_DEVICE:
        text.write_string(start)
        text.write(*parts)
