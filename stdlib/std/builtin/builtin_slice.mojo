"""Slices, under the module name that the reference gives them."""

from .slice import ContiguousSlice, Slice
