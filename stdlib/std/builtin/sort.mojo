"""Sorting, under the module name that the reference gives it."""

from std.algorithm.sort import partition, sort
