"""Variants, and the limits of number types."""

from .numerics import inf, isfinite, isinf, isnan, max_finite, min_finite, nan, neg_inf
from .variant import Variant
