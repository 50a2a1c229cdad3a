"""What an ability can be aimed at, other than an entity."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from gas import component
from gas.engine.aim import ALONG_DIRECTION, AT_ENTITY, AT_POINT, Aim
from gas.engine.vectors import NOBODY, float_array, float_at, int_at, to_floats, to_ints
from gas.errors import GasError

if TYPE_CHECKING:
    from gas.engine.state import Engine

_NOT_VECTORS = (np.ndarray, Mapping, bytes, bytearray, range)


class Point(NamedTuple):
    """A place. For a crowd, each part may be an array. A plain tuple means the same."""

    x: Any
    y: Any
    z: Any = 0.0


class Direction(NamedTuple):
    """A way to aim, of any length but 0. For a crowd, each part may be an array."""

    x: Any
    y: Any
    z: Any = 0.0


def plain_vector(value: Any) -> Any:
    """Another library's vector, such as pygame's, as a tuple. Anything else is left as it is."""
    if type(value) in (tuple, list, Point, Direction) or isinstance(value, _NOT_VECTORS):
        return value
    if isinstance(value, Collection) and hasattr(value, "__getitem__") and len(value) in (2, 3):
        parts = tuple(value)
        if all(isinstance(part, Real) for part in parts):
            return parts
    return value


def plain_places(places: Any) -> Any:
    """`plain_vector` for one place, or for each in a list, which could pass for `(xs, ys)`."""
    if type(places) in (tuple, list) and places and not isinstance(places[0], float | int):
        return type(places)(map(plain_vector, places))
    return plain_vector(places)


def aim_at_place(target: object, count: int) -> Aim:
    """A caller's point or direction, for `count` rows."""
    target = plain_places(target)
    if type(target) is list and target and all(type(item) is tuple for item in target):
        if len({len(item) for item in target}) == 1:  # a place for each row, as for a position
            target = tuple(zip(*target, strict=True))
    if isinstance(target, np.ndarray) and target.ndim in (1, 2):
        target = tuple(target.T)
    if not isinstance(target, tuple | list) or len(target) not in (2, 3):
        raise GasError(
            f"a target is an entity, a crowd, a Point or a Direction, not {target!r:.60}; "
            "for ids, use world.entity(id) or world.crowd(ids)"
        )
    what = "each part of a target"
    parts = [to_floats(part, count, what) for part in Point(*target)]
    if isinstance(target, Direction):
        arrays = np.broadcast_arrays(*map(float_array, parts))
        length = np.hypot(np.hypot(arrays[0], arrays[1]), arrays[2])
        if not length.all():
            raise GasError("a Direction cannot be (0, 0, 0); give it a length")
        parts = [to_floats(array / length, len(length), what) for array in arrays]
    aim = Aim(to_ints([ALONG_DIRECTION if isinstance(target, Direction) else AT_POINT]), NOBODY)
    aim.x, aim.y, aim.z = parts
    return aim


def target_at(
    engine: Engine, aim: Aim, index: int
) -> component.AbilitySystemComponent | Point | Direction | None:
    """One row's aim, as a caller would give it."""
    kind = int_at(aim.kinds, index)
    if kind == AT_ENTITY:
        return component.component_of(engine, int_at(aim.targets, index))
    parts = float_at(aim.x, index), float_at(aim.y, index), float_at(aim.z, index)
    return Point(*parts) if kind == AT_POINT else Direction(*parts) if kind else None
