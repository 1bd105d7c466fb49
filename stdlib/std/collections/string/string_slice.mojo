"""Another import path for names that are declared elsewhere."""

from .iterators import CodepointsIter, CodepointSliceIter
from .string_span import StaticString, StringSlice
