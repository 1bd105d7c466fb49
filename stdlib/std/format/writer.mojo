"""The two sides of text output."""

from std.reflection.reflect import _FieldType


trait Writer:
    """Something that takes text."""

    def write_string(mut self, string: StringSpan):
        ...

    def write[*Ts: Writable](mut self, *args: *Ts):
        """Writes each argument, with nothing between them."""
        comptime for i in range(Ts.length):
            args[i].write_to(self)


trait Writable:
    """A type that can be printed; unless it says how, as `Name(field=value, ...)`."""

    def write_to(self, mut writer: Some[Writer]):
        """Writes the value for a user to read."""
        _write_fields[as_repr=False](self, writer)

    def write_repr_to(self, mut writer: Some[Writer]):
        """Writes the value for a programmer to read."""
        _write_fields[as_repr=True](self, writer)


def _write_fields[T: AnyType, //, *, as_repr: Bool](value: T, mut writer: Some[Writer]):
    writer.write_string(reflect[T].base_name())
    writer.write_string("(")
    comptime for i in range(reflect[T].field_count()):
        comptime if i > 0:
            writer.write_string(", ")
        writer.write_string(reflect[T].field_name[i]())
        writer.write_string("=")
        comptime if conforms_to(_FieldType[T, i], Writable):
            comptime if as_repr:
                reflect[T].field_ref[i](value).write_repr_to(writer)
            else:
                reflect[T].field_ref[i](value).write_to(writer)
        else:
            writer.write("<", reflect[_FieldType[T, i]].name(), ">")
    writer.write_string(")")
