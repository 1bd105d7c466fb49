"""Rotary position embeddings, and the ways in which they are scaled for long contexts."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from fervor._src.llm.checkpoint import Checkpoint
from fervor._src.llm.packing import Array


def _llama3(frequencies: Array, settings: dict[str, Any]) -> Any:
    """The share of each frequency that is left unscaled."""
    cycles = settings["original_max_position_embeddings"] * frequencies / (2 * math.pi)
    low, high = settings["low_freq_factor"], settings["high_freq_factor"]
    return np.clip((cycles - low) / (high - low), 0, 1)


def _yarn(width: int, base: float, trained: int, settings: dict[str, Any]) -> Any:
    def index(cycles: float) -> float:
        return width * math.log(trained / (cycles * 2 * math.pi)) / (2 * math.log(base))

    low, high = index(settings.get("beta_fast") or 32), index(settings.get("beta_slow") or 1)
    if settings.get("truncate", True):
        low, high = math.floor(low), math.ceil(high)
    low, high = max(low, 0), min(high, width - 1)
    return 1 - np.clip((np.arange(width // 2) - low) / (high - low or 0.001), 0, 1)


class Rotary:
    def __init__(self, checkpoint: Checkpoint, width: int, context: int) -> None:
        config = checkpoint.config
        settings = config.get("rope_scaling") or config.get("rope_parameters") or {}
        if width % 2 or (config | settings).get("partial_rotary_factor", 1) != 1:
            raise ValueError("a rotation of only a part of each head is not supported")
        base = settings.get("rope_theta") or checkpoint.number("rope_theta", 10000)
        frequencies = 1 / (base ** (np.arange(0, width, 2) / width)).astype(np.float32)
        kind = settings.get("rope_type", settings.get("type", "default"))
        factor, self._gain = settings.get("factor") or 1, 1.0
        # Dynamic scaling starts only beyond the context.
        if kind in ("default", "dynamic"):
            kept = 1
        elif kind == "linear":
            kept = 0
        elif kind == "llama3":
            kept = _llama3(frequencies, settings)
        elif kind == "yarn" and not settings.get("mscale"):
            trained = settings.get("original_max_position_embeddings") or context
            kept = _yarn(width, base, trained, settings)
            self._gain = settings.get("attention_factor") or 1 + 0.1 * math.log(max(factor, 1))
        else:
            raise ValueError(f"the RoPE scaling {settings} is not supported")
        frequencies = frequencies * (kept + (1 - kept) / factor)
        if "rope_freqs.weight" in checkpoint.tensors:
            frequencies /= checkpoint.read("rope_freqs.weight", width // 2).floats()
        self._frequencies = frequencies.astype(np.float32)

    def turns(self, positions: Array) -> Array:
        # Models are trained with angles that are rounded to float32.
        angles = (positions.astype(np.float32)[:, None] * self._frequencies).astype(np.float64)
        turns: Array = np.hstack([np.cos(angles), np.sin(angles)]) * self._gain
        return turns.astype(np.float32)
