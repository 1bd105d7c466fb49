"""Pseudo-random numbers, which are not fit for secrets."""

from .philox import NormalRandom, Random
from .random import (
    rand,
    randint,
    randn,
    randn_float64,
    random_float64,
    random_si64,
    random_ui64,
    seed,
    shuffle,
)
