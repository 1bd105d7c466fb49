"""The types and functions that the language itself leans on."""

from .debug_assert import debug_assert
from .globals import global_constant, materialize
from .rebind import rebind, rebind_var
from .slice import ContiguousSlice, Slice
from .variadics import ParameterList, TypeList, VariadicList, VariadicPack
