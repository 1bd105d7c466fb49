"""Schedules: functions from the number of steps taken so far to a learning rate.

They are tensor code, so a compiled step computes the rate itself, and one plan serves every step.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import TypeAlias

from fervor._src.convert import TensorLike, as_type
from fervor._src.dtypes import DType
from fervor._src.ops.binary import where
from fervor._src.ops.creation import full_like
from fervor._src.tensor import Tensor

Schedule: TypeAlias = Callable[[TensorLike], Tensor]


def _count(step: TensorLike) -> Tensor:
    return as_type(step, DType.float64)


def require_positive(**counts: float) -> None:
    for name, count in counts.items():
        if not count > 0:
            raise ValueError(f"{name} must be positive, not {count}")


def constant_schedule(value: float) -> Schedule:
    return lambda step: full_like(_count(step), value)


def linear_schedule(
    init_value: float, end_value: float, transition_steps: int, transition_begin: int = 0
) -> Schedule:
    require_positive(transition_steps=transition_steps)

    def schedule(step: TensorLike) -> Tensor:
        progress = ((_count(step) - transition_begin) / transition_steps).clip(0, 1)
        return init_value + (end_value - init_value) * progress

    return schedule


def cosine_decay_schedule(init_value: float, decay_steps: int, alpha: float = 0.0) -> Schedule:
    """Falls along half a cosine to `alpha * init_value`, and stays there."""
    require_positive(decay_steps=decay_steps)

    def schedule(step: TensorLike) -> Tensor:
        left = (1 + (math.pi * (_count(step) / decay_steps).clip(0, 1)).cos()) / 2
        return init_value * (alpha + (1 - alpha) * left)

    return schedule


def exponential_decay(
    init_value: float, transition_steps: int, decay_rate: float, *, staircase: bool = False
) -> Schedule:
    """Multiplies by `decay_rate` every `transition_steps`, smoothly unless `staircase`."""
    require_positive(transition_steps=transition_steps)

    def schedule(step: TensorLike) -> Tensor:
        periods = _count(step) / transition_steps
        return init_value * decay_rate ** (periods.floor() if staircase else periods)

    return schedule


def piecewise_constant_schedule(
    init_value: float, boundaries_and_scales: Mapping[int, float]
) -> Schedule:
    """From each boundary on, the rate is multiplied by that boundary's scale."""
    pairs = list(boundaries_and_scales.items())

    def schedule(step: TensorLike) -> Tensor:
        count = _count(step)
        rate = full_like(count, init_value)
        for boundary, scale in pairs:
            rate = where(count >= boundary, rate * scale, rate)
        return rate

    return schedule


def join_schedules(schedules: Sequence[Schedule], boundaries: Sequence[int]) -> Schedule:
    """At each boundary the next schedule starts, from its own step 0."""
    if len(schedules) != len(boundaries) + 1 or any(a > b for a, b in pairwise(boundaries)):
        raise ValueError("join_schedules needs a boundary between each two schedules, in order")
    first, pairs = schedules[0], list(zip(boundaries, schedules[1:], strict=True))

    def schedule(step: TensorLike) -> Tensor:
        count = _count(step)
        rate = _count(first(count))
        for boundary, later in pairs:
            rate = where(count >= boundary, later(count - boundary), rate)
        return rate

    return schedule


def warmup_cosine_decay_schedule(
    init_value: float,
    peak_value: float,
    warmup_steps: int,
    decay_steps: int,
    end_value: float = 0.0,
) -> Schedule:
    """Rises in a line to the peak, and falls along a cosine. `decay_steps` includes the rise."""
    if not 0 <= warmup_steps < decay_steps:
        raise ValueError(f"{warmup_steps} steps of warm-up do not fit in {decay_steps} in all")
    alpha = end_value / peak_value if peak_value else 0.0
    fall = cosine_decay_schedule(peak_value, decay_steps - warmup_steps, alpha)
    if not warmup_steps:
        return fall
    rise = linear_schedule(init_value, peak_value, warmup_steps)
    return join_schedules([rise, fall], [warmup_steps])
