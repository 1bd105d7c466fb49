"""Values that last for the whole process."""

from std.memory._elements import _allocate
from std.memory.pointer import _Address
from .calls import _global_variable


struct _Global[StorageType: Movable, //, name: StaticString, init_fn: def() thin -> StorageType](
    Defaultable, TrivialRegisterPassable
):
    """One value for each name, made on first use and never destroyed."""

    comptime ResultType = Pointer[Self.StorageType, MutUntrackedOrigin]

    def __init__(out self):
        pass

    @staticmethod
    def get_or_create_ptr() raises -> Self.ResultType:
        """Returns the address of the value. Two threads must not make the first call at once."""
        var slot = _global_variable[Self.name, Optional[Self.ResultType]]()
        if not slot[]:
            var made = _allocate[Self.StorageType](1)
            made._put(Self.init_fn())
            slot[] = made
        return slot[].unsafe_value()


comptime _OpaqueGlobal = OptionalPointer[NoneType, MutUntrackedOrigin]


def _get_global[
    name: StaticString,
    init_fn: def() thin -> _OpaqueGlobal,
    destroy_fn: def(_OpaqueGlobal) thin -> None,
]() -> _OpaqueGlobal:
    """Returns the address that `init_fn` gave on first use. It is never destroyed."""
    var slot = _global_variable[name, _OpaqueGlobal]()
    if not slot[]:
        slot[] = init_fn()
    return slot[]
