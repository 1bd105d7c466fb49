"""Vectorised loops and sorting."""

from .functional import tile, unswitch, vectorize
from .sort import partition, sort
