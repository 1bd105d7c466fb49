"""The program's arguments."""

from std.builtin._raw import _RawBytes
from std.collections.string.string_span import _text_of_c_string
from std.ffi.calls import _global_variable
from std.memory.pointer import _Address

comptime _ArgumentVector = _Address[_RawBytes]


@fieldwise_init
struct _Arguments(TrivialRegisterPassable):
    var count: Int
    var vector: _ArgumentVector


@always_inline
def _stored_arguments() -> _Address[_Arguments]:
    return _global_variable["std.sys.arguments", _Arguments]()


@always_inline
def _store_arguments(count: Int32, vector: _ArgumentVector):
    _stored_arguments()._put(_Arguments(Int(count), vector))


def argv() -> List[StaticString]:
    """Returns the program's name, and then its arguments."""
    var stored = _stored_arguments()[]
    var arguments = List[StaticString](capacity=stored.count)
    for i in range(stored.count):
        arguments.append(_text_of_c_string(stored.vector[unsafe_offset=i]))
    return arguments^
