"""Another import path for names that are declared elsewhere."""

from std.memory.span import ImmSpan, MutSpan, Span
