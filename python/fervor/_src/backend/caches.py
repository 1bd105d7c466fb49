"""Forgetting the plans that this process has loaded."""

from fervor._src.backend import eager
from fervor._src.backend.programs import program_for


def clear_caches() -> None:
    """Plans stay in the disk cache, and each compiled function keeps its own."""
    eager._launches.clear()
    eager._programs.clear()
    program_for.cache_clear()
