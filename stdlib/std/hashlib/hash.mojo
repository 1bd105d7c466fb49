"""Another import path for names that are declared elsewhere."""

from std.hash.hash import Hashable, hash
