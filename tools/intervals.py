"""Means with their 95% confidence intervals."""

from __future__ import annotations

import math
import statistics
from collections.abc import Sequence
from functools import cache

import numpy as np

CONFIDENCE = 0.95
Estimate = tuple[float | None, float | None, float | None]
"""A mean, and the low and high ends of its interval. Too few values leave them None."""


def rate_interval(successes: float, trials: int) -> Estimate:
    """Wilson's score interval, which stays sound at a rate of 0 or 1."""
    z, rate = statistics.NormalDist().inv_cdf((1 + CONFIDENCE) / 2), successes / trials
    centre = (successes + z * z / 2) / (trials + z * z)
    half = z * math.sqrt(successes * (1 - rate) + z * z / 4) / (trials + z * z)
    return rate, centre - half if rate > 0 else 0.0, centre + half if rate < 1 else 1.0


def mean_interval(values: Sequence[float]) -> Estimate:
    """Student's interval."""
    if len(values) < 2:
        return values[0] if values else None, None, None
    mean = statistics.mean(values)
    half = _critical_t(len(values) - 1) * statistics.stdev(values) / math.sqrt(len(values))
    return mean, mean - half, mean + half


@cache
def _critical_t(freedom: int) -> float:
    # With t = sqrt(freedom) * tan(angle), the density is a power of the angle's cosine.
    angles = np.linspace(0, min(math.pi / 2, 12 / math.sqrt(freedom)), 20_001)
    areas = np.cumsum(np.cos((angles[1:] + angles[:-1]) / 2) ** (freedom - 1))
    return math.sqrt(freedom) * math.tan(np.interp(CONFIDENCE * areas[-1], areas, angles[1:]))
