"""Template strings."""

from std.builtin._raw import _RawBytes
from std.memory.pointer import _Address, _address_from


@fieldwise_init
struct TString[mut: Bool, //, origin: Origin[mut=mut], *Ts: Writable](
    TrivialRegisterPassable, Writable
):
    """What `t"..."` makes: references to its text and values, formatted only when written."""

    var _parts: _RawBytes

    def write_to(self, mut writer: Some[Writer]):
        comptime for i in range(Self.Ts.length):
            var part = _address_from[_Address[Self.Ts[i]]](self._parts)[unsafe_offset=i]
            part[].write_to(writer)

    def write_repr_to(self, mut writer: Some[Writer]):
        String(self).write_repr_to(writer)


@always_inline
def _tstring[*Ts: Writable](*parts: *Ts) -> TString[parts.origin, *Ts]:
    return {parts._data}
