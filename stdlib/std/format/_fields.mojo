"""Reading the template of `String.format`."""


struct _FieldScanner[origin: ImmOrigin]:
    """Copies a template's text, and stops at each field."""

    var index: Int
    """The argument that the current field names."""
    var wants_repr: Bool
    var _rest: StringSpan[Self.origin]
    var _argument_count: Int
    var _automatic_count: Int
    var _saw_number: Bool

    def __init__(out self, template: StringSpan[Self.origin], argument_count: Int):
        self.index = 0
        self.wants_repr = False
        self._rest = template
        self._argument_count = argument_count
        self._automatic_count = 0
        self._saw_number = False

    @inline(.never)
    def advance(mut self, mut output: String) raises -> Bool:
        """Copies up to the next field, and returns whether there is one."""
        while self._rest:
            if self._rest.startswith("{{") or self._rest.startswith("}}"):
                output += self._rest._take_front(2)._part(0, 1)
            elif self._rest.startswith("}"):
                raise Error("there is a single '}' in the format string")
            elif self._rest.startswith("{"):
                self._read_field()
                return True
            else:
                output += self._rest._take_front(1)
        return False

    def _read_field(mut self) raises:
        var end = self._rest.find("}")
        if end < 0:
            raise Error("there is a single '{' in the format string")
        var field = self._rest._take_front(end + 1)._part(1, end)
        self.wants_repr = field.endswith("!r")
        var number = field.removesuffix("!r") if self.wants_repr else field.removesuffix("!s")
        if not number:
            self.index = self._automatic_count
            self._automatic_count += 1
        elif number.is_ascii_digit():
            self.index = atol(number)
            self._saw_number = True
        else:
            raise Error("the field '{", field, "}' is not of the form '{}', '{0}' or '{!r}'")
        if self._saw_number and self._automatic_count > 0:
            raise Error("a format string cannot mix '{}' with numbered fields")
        if self.index >= self._argument_count:
            raise Error("the format string needs argument ", self.index, ", which is missing")


def _template_fault(template: StaticString, argument_count: Int) -> String:
    """Returns what is wrong with a template, or nothing."""
    var fields = _FieldScanner(template, argument_count)
    var text = String()
    try:
        while fields.advance(text):
            pass
    except error:
        return String(error)
    return String()
