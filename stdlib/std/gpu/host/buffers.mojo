"""Memory on a device, and memory on the host for copies to and from it."""

from std.builtin._checks import _check_index
from std.builtin.device_passable import DevicePassable, DeviceTypeEncoder
from std.memory.arc_pointer import ArcPointer
from std.memory.pointer import MutOpaquePointer, _Address
from std.memory.span import _SpanIterator
from std.sys.info import size_of
from ._runtime import _Allocation, _call
from .context import DeviceContext


@fieldwise_init
struct _Region(ImplicitlyCopyable):
    """A share in a range of an allocation."""

    var context: DeviceContext
    var allocation: ArcPointer[_Allocation]
    var address: Int
    var bytes: Int
    var is_on_host: Bool

    def __init__(
        out self, context: DeviceContext, count: Int, element_bytes: Int, *, on_host: Bool
    ) raises:
        var allocation = _Allocation(context._stream[], count, element_bytes, on_host)
        var address = allocation.address
        self = Self(context, ArcPointer(allocation^), address, count * element_bytes, on_host)

    def owner(self) -> Int:
        """The handle that says whose memory this is."""
        return 0 if self.is_on_host else self.context._stream[].handle

    def part(self, offset: Int, count: Int, element_bytes: Int) raises -> Self:
        if offset < 0 or count < 0 or count > self.bytes // element_bytes - offset:
            raise Error(
                t"a sub-buffer of {count} elements of {element_bytes} bytes at offset {offset} ",
                t"does not fit a buffer of {self.bytes} bytes",
            )
        if self.address % element_bytes != 0:
            raise Error(t"the buffer is not aligned for elements of {element_bytes} bytes")
        var part = self
        part.address += offset * element_bytes
        part.bytes = count * element_bytes
        return part


trait _Buffer:
    comptime _dtype: DType

    def _memory(self) -> _Region:
        ...

    def enqueue_fill(self, value: Scalar[Self._dtype]) raises:
        """Sets every element."""
        self._memory().context.enqueue_memset(self, value)

    def enqueue_copy_to(self, dst: Some[_Buffer]) raises:
        """Copies to a buffer of the same dtype and length."""
        self._memory().context.enqueue_copy(dst, self)

    def enqueue_copy_to(self, dst_ptr: Pointer[mut=True, Scalar[Self._dtype], _]) raises:
        """Copies every element to the host, and waits."""
        self._memory().context.enqueue_copy(dst_ptr, self)

    def enqueue_copy_to(self, dst: Span[mut=True, Scalar[Self._dtype], _]) raises:
        """Copies to as many elements on the host, and waits."""
        self._memory().context.enqueue_copy(dst, self)

    def enqueue_copy_from(self, src: Some[_Buffer]) raises:
        """Copies from a buffer of the same dtype and length."""
        self._memory().context.enqueue_copy(self, src)

    def enqueue_copy_from(self, src_ptr: Pointer[Scalar[Self._dtype], _]) raises:
        """Copies every element from the host, and waits."""
        self._memory().context.enqueue_copy(self, src_ptr)

    def enqueue_copy_from(self, src: Span[Scalar[Self._dtype], _]) raises:
        """Copies from as many elements on the host, and waits."""
        self._memory().context.enqueue_copy(self, src)

    def context(self) -> DeviceContext:
        """Returns the context that made the buffer, on which its own methods queue their work."""
        return self._memory().context


trait _OnDevice:
    def _check_reachable_from(self, context: DeviceContext) raises:
        ...


@fieldwise_init
struct DeviceBuffer[dtype: DType](
    DevicePassable, ImplicitlyCopyable, Sized, Writable, _Buffer, _OnDevice
):
    """Elements on a device. Copies share them, and they outlive the work that is queued."""

    comptime _dtype = Self.dtype
    comptime device_type: AnyType = Pointer[Scalar[Self.dtype], MutUnsafeAnyOrigin]

    var _region: _Region

    def _memory(self) -> _Region:
        return self._region

    def _check_reachable_from(self, context: DeviceContext) raises:
        if self._region.context._stream[].info() != context._stream[].info():
            raise Error(
                t"a kernel on {context.api()}:{context.id()} cannot take a buffer of ",
                t"{self.context().api()}:{self.context().id()}; copy it first",
            )

    @always_inline
    def _to_device_type(self, mut encoder: Some[DeviceTypeEncoder], target: MutOpaquePointer[_]):
        encoder.encode(self.unsafe_ptr(), target)

    @staticmethod
    def get_type_name() -> String:
        return String(t"DeviceBuffer[{Self.dtype}]")

    @always_inline
    def __len__(self) -> Int:
        return self._region.bytes // size_of[Scalar[Self.dtype]]()

    @always_inline
    def unsafe_ptr(self) -> Pointer[Scalar[Self.dtype], Origin[mut=True](origin_of(self))]:
        """Returns the address on the device, which only a kernel may follow."""
        return {unsafe_from_address=self._region.address}

    def create_sub_buffer[
        view_type: DType = Self.dtype
    ](self, offset: Int, size: Int) raises -> DeviceBuffer[view_type]:
        """Returns a share in part of the memory. Both numbers count elements of `view_type`."""
        return {self._region.part(offset, size, size_of[Scalar[view_type]]())}

    def map_to_host(self) raises -> _HostMapping[Self.dtype]:
        """Waits, and gives a `with` statement the elements, which it writes back at its end."""
        return {self, self._on_host()}

    def _on_host(self) raises -> HostBuffer[Self.dtype]:
        var context = self._region.context
        var host = HostBuffer[Self.dtype](self._region)
        if context._stream[].shares_host_memory():
            host._region.is_on_host = True
        else:
            host = context.enqueue_create_host_buffer[Self.dtype](len(self))
            self.enqueue_copy_to(host)
        context.synchronize()
        return host

    def write_to(self, mut writer: Some[Writer]):
        try:
            self._on_host()._write_as("DeviceBuffer", writer)
        except error:
            writer.write("DeviceBuffer(<", error, ">)")


@fieldwise_init
struct HostBuffer[dtype: DType](ImplicitlyCopyable, Sized, Writable, _Buffer):
    """Elements on the host. Synchronize between a copy that involves them and their use."""

    comptime _dtype = Self.dtype
    comptime _Origin[holder: ImmOrigin] = Origin[mut=True](holder)

    var _region: _Region

    def _memory(self) -> _Region:
        return self._region

    @always_inline
    def __len__(self) -> Int:
        return self._region.bytes // size_of[Scalar[Self.dtype]]()

    @always_inline
    def unsafe_ptr(self) -> Pointer[Scalar[Self.dtype], Self._Origin[origin_of(self)]]:
        return {unsafe_from_address=self._region.address}

    @always_inline
    def as_span(self) -> Span[Scalar[Self.dtype], Self._Origin[origin_of(self)]]:
        return {unsafe_ptr=self.unsafe_ptr(), length=len(self)}

    @always_inline
    def __getitem__[I: Indexer, //](self, index: I) -> Scalar[Self.dtype]:
        _check_index(index.__index__(), len(self))
        return self.unsafe_ptr()[unsafe_offset=index]

    @always_inline
    def __setitem__[I: Indexer, //](self, index: I, value: Scalar[Self.dtype]):
        _check_index(index.__index__(), len(self))
        self.unsafe_ptr()[unsafe_offset=index] = value

    @always_inline
    def __iter__(self) -> _SpanIterator[Scalar[Self.dtype], Self._Origin[origin_of(self)]]:
        return self.as_span().__iter__()

    def create_sub_buffer[
        view_type: DType = Self.dtype
    ](self, offset: Int, size: Int) raises -> HostBuffer[view_type]:
        """Returns a share in part of the memory. Both numbers count elements of `view_type`."""
        return {self._region.part(offset, size, size_of[Scalar[view_type]]())}

    def _write_as(self, name: StaticString, mut writer: Some[Writer]):
        writer.write(name, "([")
        for i in range(len(self)):
            writer.write(", " if i else "", self[i])
        writer.write("])")

    def write_to(self, mut writer: Some[Writer]):
        self._write_as("HostBuffer", writer)


@fieldwise_init
struct _HostMapping[dtype: DType](Movable):
    var _device: DeviceBuffer[Self.dtype]
    var _host: HostBuffer[Self.dtype]

    def __enter__(self) -> HostBuffer[Self.dtype]:
        return self._host

    def __exit__(self) raises:
        if self._host._region.address != self._device._region.address:
            self._device.enqueue_copy_from(self._host)
            self._device.context().synchronize()
