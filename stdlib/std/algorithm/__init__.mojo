"""Vectorised loops and sorting."""

from .functional import vectorize
from .sort import sort
