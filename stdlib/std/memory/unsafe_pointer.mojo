"""Another import path for names that are declared elsewhere."""

from std.builtin.deprecated import ImmutUnsafePointer, MutUnsafePointer, UnsafePointer
from .alloc import alloc
from .pointer import ImmOpaquePointer, MutOpaquePointer, OpaquePointer
