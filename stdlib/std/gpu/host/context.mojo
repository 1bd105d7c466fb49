"""A device, and a stream of work on it."""

from std.ffi.calls import external_call
from std.memory.alloc import stack_allocation
from std.memory.arc_pointer import ArcPointer
from std.memory.pointer import _Address, _address_of
from std.sys.info import size_of
from ._launch import _name_on_device, _offset, _pack_argument, _words
from ._runtime import _Stream, _call, _images
from .buffers import DeviceBuffer, HostBuffer, _Buffer, _OnDevice, _Region
from .dim import Dim

comptime DeviceStream = DeviceContext
"""A context is one stream, so the two have the same methods."""


@fieldwise_init
struct DeviceFunction[
    *Ts: AnyType, //, kernel: def(*args: *Ts) thin -> None, is_checked: Bool = True
](TrivialRegisterPassable):
    """A kernel that `compile_function` has loaded."""

    pass


struct DeviceContext(ImplicitlyCopyable, RegisterPassable):
    """Runs copies and kernels on a device, in order. Copies of a context share its stream."""

    var _stream: ArcPointer[_Stream]

    def __init__(out self, device_id: Int = 0, *, api: StringSpan = "") raises:
        """Opens a device of `api`, or else of `FERVOR_DEVICE`, or else the best one present."""
        var handle = 0
        _call["fervor_context_open"](
            _images(), api.unsafe_ptr(), api.byte_length(), device_id, _address_of[Int](handle)
        )
        self = Self(_handle=handle)

    def __init__(out self, *, _handle: Int):
        self._stream = ArcPointer(_Stream(_handle))

    def __enter__(var self) -> Self:
        return self^

    # The device

    @staticmethod
    def number_of_devices(*, api: StringSpan = "") -> Int:
        """Returns how many values `device_id` can have."""
        return external_call["fervor_device_count", Int](
            _images(), api.unsafe_ptr(), api.byte_length()
        )

    def name(self) -> String:
        return String(unsafe_from_utf8_ptr=self._stream[].info().unsafe_bitcast[Byte]())

    def api(self) -> String:
        """Returns the name of the device's plugin: "cpu", "opencl", "cuda" or "hip"."""
        var name = external_call["fervor_context_api", _Address[Byte]](self._stream[].handle)
        return String(unsafe_from_utf8_ptr=name)

    def id(self) -> Int:
        return external_call["fervor_context_number", Int](self._stream[].handle)

    def total_memory(self) -> Int:
        return self._stream[].info()[].memory_bytes

    def compute_units(self) -> Int:
        return self._stream[].info()[].compute_units

    def max_threads_per_block(self) -> Int:
        return self._stream[].info()[].max_block_threads

    def max_shared_memory_per_block(self) -> Int:
        return self._stream[].info()[].max_shared_bytes

    # Streams

    def synchronize(self) raises:
        """Waits for all queued work, and raises its first failure. The context then works again."""
        _call["fervor_context_synchronize"](self._stream[].handle)

    def stream(self) -> DeviceStream:
        return self

    def create_stream(self) raises -> DeviceStream:
        """Returns a context on the same device, whose work may overlap with this one's."""
        return Self(_handle=external_call["fervor_context_branch", Int](self._stream[].handle))

    def enqueue_wait_for(self, other: Self) raises:
        """Holds back later work until that which `other` holds now has finished."""
        _call["fervor_context_follow"](self._stream[].handle, other._stream[].handle)

    # Memory

    def enqueue_create_buffer[dtype: DType](self, size: Int) raises -> DeviceBuffer[dtype]:
        """Allocates `size` uninitialised elements on the device."""
        return {_Region(self, size, size_of[Scalar[dtype]](), on_host=False)}

    def create_buffer_sync[dtype: DType](self, size: Int) raises -> DeviceBuffer[dtype]:
        return self.enqueue_create_buffer[dtype](size)

    def enqueue_create_host_buffer[dtype: DType](self, size: Int) raises -> HostBuffer[dtype]:
        """Allocates `size` uninitialised elements on the host."""
        return {_Region(self, size, size_of[Scalar[dtype]](), on_host=True)}

    def enqueue_memset[B: _Buffer, //](self, dst: B, val: Scalar[B._dtype]) raises:
        """Sets every element of a buffer."""
        comptime width = size_of[Scalar[B._dtype]]()
        var region = dst._memory()
        var count = region.bytes // width
        if region.is_on_host:
            self.synchronize()
            var elements = _Address[Scalar[B._dtype]](unsafe_from_address=region.address)
            Span(unsafe_ptr=elements, length=count).fill(val)
        else:
            DeviceBuffer[B._dtype](region)._check_reachable_from(self)
            var value = val
            _call["fervor_context_fill"](
                self._stream[].handle, region.address, count, Pointer(to=value), width
            )

    def enqueue_copy[D: _Buffer, S: _Buffer, //](self, dst_buf: D, src_buf: S) raises:
        """Copies between buffers of the same dtype and length, on the host or on any device."""
        comptime assert D._dtype == S._dtype, "the buffers of a copy must have the same dtype"
        var dst = dst_buf._memory()
        var src = src_buf._memory()
        _check_lengths[D._dtype](dst.bytes, src.bytes)
        self._copy(dst.address, dst.owner(), src.address, src.owner(), dst.bytes)

    # Nothing can keep the memory behind a pointer or a span alive, so these wait.

    def enqueue_copy[
        B: _Buffer, //
    ](self, dst_buf: B, src_ptr: Pointer[Scalar[B._dtype], _]) raises:
        """Fills a buffer from the host's memory."""
        var dst = dst_buf._memory()
        self._copy(dst.address, dst.owner(), Int(src_ptr), 0, dst.bytes)
        self.synchronize()

    def enqueue_copy[
        B: _Buffer, //
    ](self, dst_ptr: Pointer[mut=True, Scalar[B._dtype], _], src_buf: B) raises:
        """Copies a whole buffer to the host's memory."""
        var src = src_buf._memory()
        self._copy(Int(dst_ptr), 0, src.address, src.owner(), src.bytes)
        self.synchronize()

    def enqueue_copy[B: _Buffer, //](self, dst_buf: B, src: Span[Scalar[B._dtype], _]) raises:
        _check_lengths[B._dtype](dst_buf._memory().bytes, len(src) * size_of[Scalar[B._dtype]]())
        self.enqueue_copy(dst_buf, src.unsafe_ptr())

    def enqueue_copy[
        B: _Buffer, //
    ](self, dst: Span[mut=True, Scalar[B._dtype], _], src_buf: B) raises:
        _check_lengths[B._dtype](len(dst) * size_of[Scalar[B._dtype]](), src_buf._memory().bytes)
        self.enqueue_copy(dst.unsafe_ptr(), src_buf)

    def _copy(self, dst: Int, dst_owner: Int, src: Int, src_owner: Int, bytes: Int) raises:
        _call["fervor_context_copy"](self._stream[].handle, dst, dst_owner, src, src_owner, bytes)

    # Kernels. Older programs name the kernel twice, the second time for its signature.

    def compile_function[
        *Ts: AnyType, //, kernel: def(*args: *Ts) thin -> None, signature: type_of(kernel) = kernel
    ](self) raises -> DeviceFunction[kernel]:
        """Loads a kernel now, rather than at its first launch."""
        var name = _name_on_device[kernel]()
        _call["fervor_context_prepare"](
            self._stream[].handle, _images(), name.unsafe_ptr(), name.byte_length()
        )
        return {}

    def enqueue_function[
        *Ts: AnyType,
        //,
        kernel: def(*args: *Ts) thin -> None,
        signature: type_of(kernel) = kernel,
        *Given: AnyType,
        _is_checked: Bool = True,
    ](self, *args: *Given, grid_dim: Dim, block_dim: Dim) raises:
        """Launches `grid_dim` blocks of `block_dim` threads. The arguments are copied at once."""
        comptime assert Given.length == Ts.length, String(
            t"the kernel takes {Ts.length} arguments, but the launch gives {Given.length}"
        )
        comptime count = _words[*Ts]
        var words = stack_allocation[count, UInt64, 64]()
        for i in range(count):
            words.unsafe_offset(i)._put(0)
        comptime for i in range(min(Given.length, Ts.length)):
            comptime if conforms_to(Given[i], _OnDevice):
                args[i]._check_reachable_from(self)
            comptime offset = _offset[i, *Ts]()
            var target = words.unsafe_bitcast[Byte]().unsafe_offset(offset)
            _pack_argument[i, Ts[i], _is_checked](args[i], target.unsafe_bitcast[NoneType]())
        self._launch(_name_on_device[kernel](), grid_dim, block_dim, words, count)

    def enqueue_function[
        *Given: AnyType
    ](self, f: DeviceFunction, *args: *Given, grid_dim: Dim, block_dim: Dim) raises:
        """Launches what `compile_function` gave."""
        self.enqueue_function[f.kernel, _is_checked=f.is_checked](
            *args, grid_dim=grid_dim, block_dim=block_dim
        )

    @no_inline
    def _launch(
        self, name: StaticString, grid: Dim, block: Dim, words: _Address[UInt64], count: Int
    ) raises:
        var sizes = (grid, block)
        _call["fervor_context_launch"](
            self._stream[].handle,
            _images(),
            name.unsafe_ptr(),
            name.byte_length(),
            Pointer(to=sizes),
            words,
            count,
        )

    # Other spellings. An unchecked launch needs only arguments of the right sizes.

    def compile_function_checked[
        *Ts: AnyType, //, kernel: def(*args: *Ts) thin -> None, signature: type_of(kernel) = kernel
    ](self) raises -> DeviceFunction[kernel]:
        return self.compile_function[kernel]()

    def enqueue_function_checked[
        *Ts: AnyType,
        //,
        kernel: def(*args: *Ts) thin -> None,
        signature: type_of(kernel) = kernel,
        *Given: AnyType,
    ](self, *args: *Given, grid_dim: Dim, block_dim: Dim) raises:
        self.enqueue_function[kernel](*args, grid_dim=grid_dim, block_dim=block_dim)

    def enqueue_function_checked[
        *Given: AnyType
    ](self, f: DeviceFunction, *args: *Given, grid_dim: Dim, block_dim: Dim) raises:
        self.enqueue_function(f, *args, grid_dim=grid_dim, block_dim=block_dim)

    def compile_function_experimental[
        *Ts: AnyType, //, kernel: def(*args: *Ts) thin -> None, signature: type_of(kernel) = kernel
    ](self) raises -> DeviceFunction[kernel]:
        return self.compile_function[kernel]()

    def enqueue_function_experimental[
        *Ts: AnyType,
        //,
        kernel: def(*args: *Ts) thin -> None,
        signature: type_of(kernel) = kernel,
        *Given: AnyType,
    ](self, *args: *Given, grid_dim: Dim, block_dim: Dim) raises:
        self.enqueue_function[kernel](*args, grid_dim=grid_dim, block_dim=block_dim)

    def enqueue_function_experimental[
        *Given: AnyType
    ](self, f: DeviceFunction, *args: *Given, grid_dim: Dim, block_dim: Dim) raises:
        self.enqueue_function(f, *args, grid_dim=grid_dim, block_dim=block_dim)

    def compile_function_unchecked[
        *Ts: AnyType, //, kernel: def(*args: *Ts) thin -> None, signature: type_of(kernel) = kernel
    ](self) raises -> DeviceFunction[kernel, False]:
        _ = self.compile_function[kernel]()
        return {}

    def enqueue_function_unchecked[
        *Ts: AnyType,
        //,
        kernel: def(*args: *Ts) thin -> None,
        signature: type_of(kernel) = kernel,
        *Given: AnyType,
    ](self, *args: *Given, grid_dim: Dim, block_dim: Dim) raises:
        self.enqueue_function[kernel, _is_checked=False](
            *args, grid_dim=grid_dim, block_dim=block_dim
        )

    def enqueue_function_unchecked[
        *Given: AnyType
    ](self, f: DeviceFunction, *args: *Given, grid_dim: Dim, block_dim: Dim) raises:
        self.enqueue_function_unchecked[f.kernel](*args, grid_dim=grid_dim, block_dim=block_dim)


def _check_lengths[dtype: DType](dst_bytes: Int, src_bytes: Int) raises:
    comptime width = size_of[Scalar[dtype]]()
    if dst_bytes != src_bytes:
        raise Error(
            t"cannot copy {src_bytes // width} elements to a destination of {dst_bytes // width}"
        )
