"""What each thread is in the middle of."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING

from fervor._src.dtypes import DType

if TYPE_CHECKING:
    from fervor._src.autograd.effects import Effects
    from fervor._src.ops.random import Draws
    from fervor._src.sharding.axes import MeshAxis
    from fervor._src.staging import StagingTrace
    from fervor._src.tensor import Tensor


class State(threading.local):
    default_float = DType.float32
    depth = 0
    """How many transforms are running."""
    staging: StagingTrace | None = None
    """The graph that records every operation, even one with no traced operand."""
    draws: Draws | None = None
    """The random numbers of the function that is being compiled."""
    effects: Effects | None = None
    """What the function that is being compiled has done to parameters and modules."""
    records = True
    """Whether operations are recorded for `backward`."""
    axes: tuple[MeshAxis, ...] = ()
    """Those of the `shard_map` whose body is running."""
    stream: Tensor | None = None
    """What is added to random keys, so that ranks or blocks draw different numbers."""


state = State()
