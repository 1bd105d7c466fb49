"""Reflection as it was spelt before Mojo 1.2."""

from .reflect import _FieldTypes


@deprecated("'get_type_name[T]()' is now 'reflect[T].name()'")
@always_inline("builtin")
def get_type_name[T: AnyType]() -> StaticString:
    return reflect[T].name()


@deprecated("'get_base_type_name[T]()' is now 'reflect[T].base_name()'")
@always_inline("builtin")
def get_base_type_name[T: AnyType]() -> StaticString:
    return reflect[T].base_name()


@deprecated("'is_struct_type[T]()' is now 'reflect[T].is_struct()'")
@always_inline("builtin")
def is_struct_type[T: AnyType]() -> Bool:
    return reflect[T].is_struct()


@deprecated("'struct_field_count[T]()' is now 'reflect[T].field_count()'")
@always_inline("builtin")
def struct_field_count[T: AnyType]() -> Int:
    return reflect[T].field_count()


@deprecated("'struct_field_names[T]()' is now 'reflect[T].field_names()'")
@always_inline
def struct_field_names[T: AnyType]() -> Array[StaticString, reflect[T].field_count()]:
    return reflect[T].field_names()


@deprecated("'struct_field_types[T]()' is now 'reflect[T].field_types()'")
@always_inline("builtin")
def struct_field_types[T: AnyType]() -> _FieldTypes[T]:
    return reflect[T].field_types()


@deprecated("'struct_field_index_by_name[T, name]()' is now 'reflect[T].field_index[name]()'")
@always_inline("builtin")
def struct_field_index_by_name[T: AnyType, name: StringLiteral]() -> Int:
    return reflect[T].field_index[name]()
