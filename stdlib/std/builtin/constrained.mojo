"""Messages for failed compile-time assertions."""

from std.reflection.reflect import _FieldType


def _field_conforms_to_error[
    Parent: AnyType,
    FieldIndex: Int,
    ParentConformsTo: StaticString,
    FieldConformsTo: StaticString = ParentConformsTo,
]() -> String:
    """Says which field keeps `Parent` from conforming to a trait by default."""
    var field = reflect[Parent].field_name[FieldIndex]()
    var type = reflect[_FieldType[Parent, FieldIndex]].name()
    return String(
        t"cannot derive {ParentConformsTo} for '{reflect[Parent].name()}': ",
        t"the field '{field}' has the type '{type}', which is not {FieldConformsTo}",
    )
