"""The names and fields of types."""

from std.builtin._raw import _RawReference
from std.builtin.literals import _static_string

comptime _FieldType[T: AnyType, index: Int]: AnyType = __mlir_op.`kgen.field_type`(T, index)


struct _FieldTypes[T: AnyType](Sized, TrivialRegisterPassable):
    """The types of a struct's fields. A subscript is a compile-time index."""

    comptime length = Reflected[Self.T].field_count()
    comptime __getitem_param__[index: Int] = _FieldType[Self.T, index]

    @always_inline("builtin")
    def __init__(out self):
        pass

    @always_inline("builtin")
    def __len__(self) -> Int:
        return Self.length


struct Reflected[T: AnyType]:
    """What is known of `T`. Every member is static."""

    comptime field_at[index: Int] = Reflected[_FieldType[Self.T, index]]
    """The reflection of the type of a field, by its position."""

    comptime field[field_name: StringLiteral] = Self.field_at[Self.field_index[field_name]()]
    """The reflection of the type of a field, by its name."""

    @always_inline("builtin")
    @staticmethod
    def name() -> StaticString:
        """Returns the name, with its module and its parameters."""
        return _static_string[__mlir_op.`kgen.type_name`(Self.T)]

    @always_inline("builtin")
    @staticmethod
    def base_name() -> StaticString:
        """Returns the name alone."""
        return _static_string[__mlir_op.`kgen.base_name`(Self.T)]

    @always_inline("builtin")
    @staticmethod
    def is_struct() -> Bool:
        return Bool(mlir_value=__mlir_op.`kgen.is_struct`(Self.T))

    @always_inline("builtin")
    @staticmethod
    def field_count() -> Int:
        return Int(mlir_value=__mlir_op.`kgen.field_count`(Self.T))

    @always_inline("builtin")
    @staticmethod
    def field_name[index: Int]() -> StaticString:
        return _static_string[__mlir_op.`kgen.field_name`(Self.T, index)]

    @staticmethod
    def field_names() -> Array[StaticString, Self.field_count()]:
        var names = Array[StaticString, Self.field_count()](fill="")
        comptime for i in range(Self.field_count()):
            names[i] = Self.field_name[i]()
        return names^

    @always_inline("builtin")
    @staticmethod
    def field_types() -> _FieldTypes[Self.T]:
        return _FieldTypes[Self.T]()

    @always_inline("builtin")
    @staticmethod
    def field_index[name: StringLiteral]() -> Int:
        return Int(mlir_value=__mlir_op.`kgen.field_index`(Self.T, name.value))

    @always_inline("builtin")
    @staticmethod
    def field_offset[*, index: Int]() -> Int:
        """Returns the distance in bytes of a field from the start of the struct."""
        return Int(mlir_value=__mlir_op.`kgen.field_offset`(Self.T, index))

    @always_inline("builtin")
    @staticmethod
    def field_offset[*, name: StringLiteral]() -> Int:
        return Self.field_offset[index=Self.field_index[name]()]()

    @always_inline
    @staticmethod
    def field_ref[index: Int](ref value: Self.T) -> ref[value] _FieldType[Self.T, index]:
        """Returns a field, which can be written if `value` can."""
        return __get_litref_as_mvalue(
            __mlir_op.`kgen.struct.address`[
                index=index, _type=_RawReference[_FieldType[Self.T, index], origin_of(value)]
            ](__get_mvalue_as_litref(value))
        )


comptime reflect[T: AnyType] = Reflected[T]
