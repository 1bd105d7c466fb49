"""Another import path for names that are declared elsewhere."""

from .bits import bitcast, pack_bits
