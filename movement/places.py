"""Callers' positions, velocities and yaws, checked and turned into vectors."""

from __future__ import annotations

from typing import Any

import numpy as np
from librt.vecs import vec

from gas.crowd import Crowd
from gas.engine.vectors import float_array, to_floats
from gas.errors import GasError
from gas.movement.pace import FASTEST
from gas.targets import plain_places


def to_parts(value: Any, count: int, what: str = "position") -> list[vec[float]]:
    """The x, y and perhaps z of one place, of a place for each row, or of a tuple of arrays."""
    value = plain_places(value)
    if isinstance(value, tuple | list) and all(isinstance(item, tuple | list) for item in value):
        try:
            value = np.array(value) if value else np.empty((0, 2))
        except ValueError:
            raise GasError(f"give each {what} the same 2 or 3 numbers, not {value!r:.60}") from None
    parts = tuple(value.T) if isinstance(value, np.ndarray) and value.ndim in (1, 2) else value
    if not isinstance(parts, tuple | list) or len(parts) not in (2, 3):
        raise GasError(
            f"a {what} is (x, y) or (x, y, z), or an array with one of those for each row, "
            f"not {value!r:.60}"
        )
    vectors = [
        to_floats(part, count, f"the {what}'s {axis}")
        for axis, part in zip("xyz", parts, strict=False)
    ]
    for vector in vectors:
        if np.count_nonzero(abs(float_array(vector)) > FASTEST):
            raise GasError(f"each part of a {what} must be within {FASTEST:g} of 0")
    return vectors


def to_direction(yaw: Any, count: int) -> list[vec[float]]:
    """The x and y of yaws in degrees. Right angles come out exact."""
    radians = np.radians(float_array(to_floats(yaw, count, "a yaw")) % 360)
    parts = (np.round(part, 15) + 0.0 for part in (np.cos(radians), np.sin(radians)))
    return [vec[float](part) for part in parts]


def is_several(origin: object) -> bool:
    """Whether it is a crowd or some places, and not an entity or one place."""
    if isinstance(origin, tuple | list):
        return not origin or any(map(_is_array, origin))
    return isinstance(origin, Crowd) or (isinstance(origin, np.ndarray) and origin.ndim == 2)


def to_places(places: Any, count: int | None = None) -> tuple[vec[float], vec[float]]:
    """An x and a y for each of `count` rows, or for as many as there are places."""
    count = _count_of(places) if count is None else count
    x, y = (
        part if len(part) == count else vec[float](np.full(count, part[0]))
        for part in to_parts(places, count, "place")[:2]
    )
    return x, y


def _count_of(places: Any) -> int:
    if not is_several(places):
        return 1
    places = plain_places(places)
    if isinstance(places, np.ndarray) or all(isinstance(part, tuple | list) for part in places):
        return len(places)
    return max(map(len, filter(_is_array, places)))


def _is_array(part: Any) -> bool:
    return isinstance(part, tuple | list) or np.ndim(part) > 0
