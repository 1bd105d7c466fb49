"""The device on which a kernel runs."""

from tensor_kernels.launch import Launch
from std.ffi import external_call
from std.gpu.host import DeviceContext
from std.runtime.asyncrt import parallelism_level


@fieldwise_init
struct DeviceContextPtr(TrivialRegisterPassable):
    """The last argument of a kernel's `execute`, which it passes on to `foreach`."""

    var _launch: Launch

    @always_inline
    def get_device_context(self) -> DeviceContext:
        """Returns the stream of the graph's run. On the CPU, it is one of the CPU plugin."""
        return DeviceContext(_handle=external_call["fervor_run_context", Int]())

    @always_inline
    def __getitem__(self) -> DeviceContext:
        return self.get_device_context()
