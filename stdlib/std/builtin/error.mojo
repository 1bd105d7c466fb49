"""The error that a plain `raises` function raises."""

from ._raw import _RawString


struct Error(Boolable, Defaultable, ImplicitlyCopyable, Writable):
    """An error that is only a message."""

    var _message: String

    @always_inline
    def __init__(out self):
        self._message = String()

    @always_inline
    @implicit
    def __init__(out self, var message: String):
        self._message = message^

    @always_inline
    @implicit
    def __init__[text: _RawString, //](out self, message: StringLiteral[text]):
        self._message = String(message)

    @inline(.never)
    def __init__[*Ts: Writable](out self, *parts: *Ts):
        """Joins the text of its arguments."""
        self._message = String(*parts)

    @always_inline
    def __bool__(self) -> Bool:
        return Bool(self._message)

    def get_stack_trace(self) -> Optional[String]:
        """Returns `None`, which means that no trace was collected: Fervor collects none."""
        return None

    def write_to(self, mut writer: Some[Writer]):
        writer.write_string(self._message)

    def write_repr_to(self, mut writer: Some[Writer]):
        writer.write_string("Error(")
        self._message.write_repr_to(writer)
        writer.write_string(")")
