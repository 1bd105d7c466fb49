"""Looking at types, functions and source positions at compile time."""

from .deprecated import (
    get_base_type_name,
    get_type_name,
    is_struct_type,
    struct_field_count,
    struct_field_index_by_name,
    struct_field_names,
    struct_field_types,
)
from .functions import ReflectedFunction, get_function_name, get_linkage_name, reflect_fn
from .location import SourceLocation, call_location, source_location
from .reflect import Reflected, reflect
