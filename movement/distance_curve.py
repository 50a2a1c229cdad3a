"""From a distance to the time in an animation at which its root is that far from the marker."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, overload

import numpy as np

from gas.definitions import CurveDefinition
from gas.engine.vectors import FloatArray, float_array, to_floats
from gas.errors import GasError


class DistanceCurve:
    """An animation's distance to its marker at each time: straight between keys, never falling."""

    def __init__(self, points: Mapping[float, float] | CurveDefinition) -> None:
        """`points` maps seconds to distances, as an entry of `curves` does."""
        given = points.points if isinstance(points, CurveDefinition) else points
        if not isinstance(given, Mapping) or len(given) < 2:
            raise GasError(
                f"a distance curve maps two or more times to distances, not {points!r:.60}"
            )
        times = _numbers(list(given), "a time")
        order = np.argsort(times)
        self.times, self.distances = (
            times[order],
            _numbers(list(given.values()), "a distance")[order],
        )
        for key in np.flatnonzero(np.diff(self.distances) < 0)[:1]:
            raise GasError(
                f"the distance falls after {self.times[key]:g} s; it must rise from negative, "
                "before the marker, to positive after it"
            )

    @overload
    def time_at(self, distance: float) -> float: ...
    @overload
    def time_at(self, distance: FloatArray) -> FloatArray: ...
    def time_at(self, distance: Any) -> Any:
        """The earliest time at a distance. Beyond the curve's range, its first or last time."""
        times, keys = self.times, self.distances
        wanted = _numbers(distance, "a distance")
        after = np.searchsorted(keys, wanted).clip(1, len(keys) - 1)
        rise = keys[after] - keys[after - 1]
        share = ((wanted - keys[after - 1]) / np.where(rise > 0, rise, np.inf)).clip(0, 1)
        found = times[after - 1] + share * (times[after] - times[after - 1])
        found = np.where(wanted > keys[-1], times[-1], found)
        return found if np.ndim(distance) else float(found[0])


def _numbers(given: Any, what: str) -> FloatArray:
    is_many = isinstance(given, list | tuple) or np.ndim(given) > 0
    return float_array(to_floats(given, len(given) if is_many else 1, what))
