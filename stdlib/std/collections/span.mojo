"""Views of consecutive elements."""

from std.memory.span import ImmSpan, MutSpan, Span
