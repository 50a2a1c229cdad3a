"""Callers' positions, velocities and yaws, checked and turned into vectors."""

from __future__ import annotations

from typing import Any

import numpy as np
from librt.vecs import vec

from gas.engine.vectors import float_array, to_floats
from gas.errors import GasError
from gas.movement.pace import FASTEST
from gas.targets import plain_places


def to_parts(value: Any, count: int, what: str = "position") -> list[vec[float]]:
    """The x, y and perhaps z of one place, of a place for each row, or of a tuple of arrays."""
    value = plain_places(value)
    is_sequence = isinstance(value, tuple | list)
    if is_sequence and not value and count == 0:
        value = np.empty((0, 2))
    elif is_sequence and value and all(isinstance(item, tuple | list) for item in value):
        value = np.array(value) if len({len(item) for item in value}) == 1 else None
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
        if np.abs(float_array(vector)).max(initial=0) > FASTEST:
            raise GasError(f"each part of a {what} must be within {FASTEST:g} of 0")
    return vectors


def to_direction(yaw: Any, count: int) -> list[vec[float]]:
    """The x and y of yaws in degrees. Right angles come out exact."""
    radians = np.radians(float_array(to_floats(yaw, count, "a yaw")) % 360)
    parts = (np.round(part, 15) + 0.0 for part in (np.cos(radians), np.sin(radians)))
    return [vec[float](part) for part in parts]
