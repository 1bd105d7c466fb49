"""Another import path for names that are declared elsewhere."""

from std.format.writer import Writable, Writer
