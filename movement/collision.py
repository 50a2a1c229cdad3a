"""A game's own collision: one batched call a tick, which corrects where the motor put bodies."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from gas.engine.vectors import FloatArray, float_array, int_array, to_floats, to_ints
from gas.movement.bodies import AIRBORNE
from gas.movement.places import to_parts

if TYPE_CHECKING:
    from gas.crowd import Crowd
    from gas.movement.system import Movement
    from gas.system import Rows


class Contacts(NamedTuple):
    """A collision hook's answer, when the game has floors of its own."""

    positions: Any
    on_ground: Any
    """For each body, whether one of those floors holds it up."""


Collide = Callable[["Crowd", FloatArray, FloatArray], Any]
"""From a crowd, where it was and where it is going, to where it gets to, or to `Contacts`."""


def advance_through(system: Movement, collide: Collide, rows: Rows) -> None:
    """One tick of the motor, corrected by the hook."""
    bodies = system.bodies
    places = bodies.x, bodies.y, bodies.z
    start = [column.read(rows) for column in places]
    system.motor.advance(rows)
    end = [column.read(rows) for column in places]
    try:
        answer = collide(system.world.crowd_in(rows), np.array(start).T, np.array(end).T)
        positions, floors = answer if isinstance(answer, Contacts) else (answer, None)
        parts = to_parts(positions, len(rows), "position from the collision hook")
        if floors is not None:
            floors = float_array(to_floats(floors, len(rows), "on_ground")) != 0
        for column, part in zip(places, parts, strict=False):
            column.put(rows, part)
        _slide(system, rows, [float_array(part) - at for part, at in zip(parts, end, strict=False)])
        if floors is not None:
            system.motor.find_footing(rows, False)
            standing = to_ints(int_array(rows)[floors & (bodies.velocity_z.read(rows) <= 0)])
            bodies.mark(standing, AIRBORNE, False)
            bodies.velocity_z.fill(standing, 0.0)
    finally:
        system.motor.moves += 1
        system.tag_air(system.living(rows))


def _slide(system: Movement, rows: Rows, pushes: list[FloatArray]) -> None:
    """Take away the part of each velocity that goes against the way its body was pushed."""
    bodies = system.bodies
    velocities = [bodies.velocity_x, bodies.velocity_y, bodies.velocity_z]
    for axes in (slice(0, 2), slice(2, 3)):
        squares = sum((push * push for push in pushes[axes]), np.zeros(len(rows)))
        hit = np.flatnonzero(squares > 1e-18)
        if len(hit):
            pushed = to_ints(int_array(rows)[hit])
            ways = np.array([push[hit] for push in pushes[axes]]) / np.sqrt(squares[hit])
            speeds = np.array([column.read(pushed) for column in velocities[axes]])
            speeds -= ways * np.minimum((speeds * ways).sum(axis=0), 0)
            for column, speed in zip(velocities[axes], speeds, strict=True):
                column.write(pushed, speed)
