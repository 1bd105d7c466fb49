"""Libraries that are loaded at run time."""

from std.memory.pointer import _Address
from std.os._paths import _checked_path
from std.os.pathlike import PathLike
from std.os.process import abort
from ._foreign_function import _ForeignFunction
from .calls import external_call
from .cstring import CStringSpan


struct RTLD:
    """The flags of `dlopen`."""

    comptime LAZY = 1
    comptime NOW = 2
    comptime LOCAL = 0
    comptime GLOBAL = 0x100
    comptime NODELETE = 0x1000


comptime DEFAULT_RTLD = RTLD.NOW | RTLD.GLOBAL


def _loader_message() -> String:
    var message = external_call["dlerror", Optional[CStringSpan[ImmUntrackedOrigin]]]()
    return String(message.value()) if message else String("its address is null")


struct OwnedDLHandle(Boolable, Movable):
    """A shared library, which is unloaded when this dies."""

    var _handle: Int

    def __init__(out self, flags: Int = DEFAULT_RTLD) raises:
        """Opens the running program, and the libraries that it has loaded."""
        var handle = external_call["dlopen", Int](0, Int32(flags))
        if handle == 0:
            raise Error("cannot open the running program: ", _loader_message())
        self._handle = handle

    def __init__(out self, path: Some[PathLike], flags: Int = DEFAULT_RTLD) raises:
        """Loads a library. A path with no slash is looked up as the system does."""
        var text = _checked_path(path)
        var handle = external_call["dlopen", Int](text.as_c_string_span(), Int32(flags))
        if handle == 0:
            raise Error("dlopen failed for '", text, "': ", _loader_message())
        self._handle = handle

    def __deinit__(deinit self):
        _ = external_call["dlclose", Int32](self._handle)

    def __bool__(self) -> Bool:
        return self._handle != 0

    def get_symbol[T: AnyType](self, var name: String) -> Optional[_Address[T]]:
        """Returns the address of a variable or a function, if there is one."""
        return external_call["dlsym", Optional[_Address[T]]](self._handle, name.as_c_string_span())

    def check_symbol(self, var name: String) -> Bool:
        """Returns whether the library defines a name."""
        return Bool(self.get_symbol[NoneType](name^))

    def get_function[
        return_type: RegisterPassable = NoneType
    ](self, name: String) raises -> _ForeignFunction[return_type, origin_of(self)]:
        """Returns a function that takes whichever arguments it is called with."""
        var code = self.get_symbol[NoneType](name)
        if not code:
            raise Error("symbol not found: '", name, "': ", _loader_message())
        return {code.value().unsafe_origin_cast[origin_of(self)]()}

    def call[
        name: StaticString, return_type: RegisterPassable = NoneType, *Ts: AnyType
    ](self, *args: *Ts) -> return_type:
        """Calls a function, and aborts if there is none."""
        try:
            return self.get_function[return_type](name)(*args)
        except error:
            abort(error)
