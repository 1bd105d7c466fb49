"""Another import path for names that are declared elsewhere."""

from std.algorithm.sort import partition, sort
