"""Another import path for names that are declared elsewhere."""

from .hash import Hasher, default_hasher
