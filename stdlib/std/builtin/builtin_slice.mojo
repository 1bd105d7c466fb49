"""Another import path for names that are declared elsewhere."""

from .slice import ContiguousSlice, Slice
