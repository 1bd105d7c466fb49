"""Containers and strings."""

from std.builtin.deprecated import InlineArray
from std.builtin.slice import ContiguousSlice
from std.memory.span import Span
from .array import Array
from .dict import Dict, DictEntry, DictKeyError, KeyElement, OwnedKwargsDict, StringDict
from .list import List
from .optional import Optional
from .set import Set
from .string import (
    Codepoint,
    StaticString,
    String,
    StringSlice,
    StringSpan,
    atof,
    atol,
    chr,
    ord,
)
