"""Text, which is always valid UTF-8."""

from .codepoint import Codepoint, chr, ord
from .iterators import CodepointsIter, CodepointSliceIter, GraphemeIter
from .parse import atof, atol
from .string import String
from .string_span import StaticString, StringSlice, StringSpan
