"""Cheap signs that a file has changed."""

from __future__ import annotations

import os
import time
from typing import TypeAlias

Stamp: TypeAlias = list[int]
"""It starts with the time of the last change, which no tool can set. A list survives JSON."""

_CLOCK_TICK_NS = 20_000_000


def stamp_of(file: str | int) -> Stamp | None:
    """None if the file is missing."""
    try:
        status = os.stat(file)
    except OSError:
        return None
    return [status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino]


def is_settled(stamp: Stamp) -> bool:
    """A file's clock ticks coarsely, so a fresh stamp could survive another edit."""
    return stamp[0] < time.time_ns() - _CLOCK_TICK_NS
