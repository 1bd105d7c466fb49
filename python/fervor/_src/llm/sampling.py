"""How the next token is chosen."""

from __future__ import annotations

import math
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np

from fervor._src.llm.packing import Array


def is_integer(value: Any, least: float = -math.inf) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= least


def _is_number(value: Any, most: float) -> bool:
    number: Any = value
    return isinstance(value, Real) and not isinstance(value, bool) and 0 <= number <= most


@dataclass(frozen=True)
class Sampling:
    """A temperature of 0 takes the likeliest token. A `top_k` of 0 keeps every token."""

    max_new_tokens: int | None = None
    """None goes on to the end of the context."""
    temperature: float = 1.0
    top_k: int = 0
    top_p: float = 1.0
    seed: int | None = None
    stop: tuple[str, ...] = ()
    ignore_eos: bool = False

    def __post_init__(self) -> None:
        stop: Any = self.stop
        if isinstance(stop, str | list):
            stop = (stop,) if isinstance(stop, str) else tuple(stop)
            object.__setattr__(self, "stop", stop)
        are_strings = isinstance(stop, tuple) and all(isinstance(s, str) and s for s in stop)
        limit = self.max_new_tokens
        for name, holds, wanted in (
            ("max_new_tokens", limit is None or is_integer(limit, 1), "an integer from 1 up"),
            ("temperature", _is_number(self.temperature, 1e30), "a finite number from 0 up"),
            ("top_k", is_integer(self.top_k, 0), "an integer from 0 up"),
            ("top_p", _is_number(self.top_p, 1), "a number from 0 to 1"),
            ("seed", self.seed is None or is_integer(self.seed), "an integer"),
            ("stop", are_strings, "strings that are not empty"),
            ("ignore_eos", isinstance(self.ignore_eos, bool), "True or False"),
        ):
            if not holds:
                raise ValueError(f"{name} must be {wanted}, not {getattr(self, name)!r}")


def _greatest(values: Array, count: int) -> Array:
    """The places of the `count` greatest, in falling order."""
    places = np.argpartition(values, -count)[-count:]
    return places[np.lexsort((places, -values[places]))]


def _nucleus(weights: Array, share: float) -> Array:
    """The fewest places that hold that share of the weight."""
    total = weights.sum(dtype=np.float64)
    # All that is below this floor weighs less than what is left out, so it need not be sorted.
    floor = min(float((1 - share) * total / len(weights)), 1.0)
    places = np.flatnonzero(weights >= floor)
    places = places[np.argsort(-weights[places], kind="stable")]
    return places[: np.searchsorted(np.cumsum(weights[places], dtype=float), share * total) + 1]


def choose(logits: Array, sampling: Sampling, random: np.random.Generator) -> int:
    best = int(logits.argmax())
    if not math.isfinite(logits[best]):
        raise FloatingPointError("the model's logits are not finite; its weights may be damaged")
    if sampling.temperature < 1e-20:
        return best
    ids = _greatest(logits, sampling.top_k) if 0 < sampling.top_k < len(logits) else None
    kept = logits if ids is None else logits[ids]
    weights = np.exp((kept - logits[best]) / np.float32(sampling.temperature))
    if sampling.top_p < 1:
        places = _nucleus(weights, sampling.top_p)
        ids, weights = places if ids is None else ids[places], weights[places]
    totals = np.cumsum(weights, dtype=np.float64)
    place = int(np.searchsorted(totals, (1 - random.random()) * totals[-1]))
    return place if ids is None else int(ids[place])
