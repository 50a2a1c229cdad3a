"""Where bodies will be: the motor's own step, run ahead and then undone."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Literal

import numpy as np

from gas.engine.vectors import ZERO, FloatArray, int_array, to_ints, to_number
from gas.errors import GasError, unknown_name
from gas.movement import motor

if TYPE_CHECKING:
    from gas.engine.columns import Column
    from gas.movement.system import Movement
    from gas.system import Rows

Moment = Literal["stop", "plant", "apex", "landing"]
MOMENTS = {
    "stop": motor.UNTIL_STOP,
    "plant": motor.UNTIL_PLANT,
    "apex": motor.UNTIL_APEX,
    "landing": motor.UNTIL_LANDING,
}
HORIZON = 30.0
"""Seconds: the furthest that a prediction looks."""


def predict(system: Movement, rows: Rows, until: Moment | float) -> FloatArray:
    """Members' positions at a moment, or after some seconds; NaN if it is beyond the horizon.

    A stop is with the stick let go; otherwise the input stays as it is. Tags and attributes stay
    too, and a game's own states and collision do not run.
    """
    if isinstance(until, str) and until not in MOMENTS:
        raise GasError(unknown_name("moment", until, MOMENTS))
    seconds = HORIZON if isinstance(until, str) else to_number(until, "the time to predict")
    if not 0 <= seconds <= HORIZON:
        raise GasError(f"a prediction looks from 0 to {HORIZON:g} seconds ahead, not {seconds:g}")
    if len(rows) == 0:
        return np.zeros((0, 3))
    bodies, pace = system.bodies, system.pace
    distinct = rows if len(rows) == 1 else to_ints(np.unique(int_array(rows)))
    places = bodies.x, bodies.y, bodies.z
    columns: tuple[Column, ...] = (
        *(*places, bodies.velocity_x, bodies.velocity_y, bodies.velocity_z, bodies.flags),
        *(bodies.facing_x, bodies.facing_y, bodies.strength, pace.gait, pace.blend, pace.top),
    )
    kept = [column.read(distinct) for column in columns]
    try:
        if until == "stop":
            bodies.strength.put(distinct, ZERO)
        goal = MOMENTS[until] if isinstance(until, str) else motor.UNTIL_TIME
        short = system.motor.rehearse(distinct, goal, round(seconds * system.world.tick_rate))
        for place in places if isinstance(until, str) else ():
            place.fill(short, math.nan)
        return np.column_stack([column.read(rows) for column in places])
    finally:
        bodies.stir(distinct)
        for column, values in zip(columns, kept, strict=True):
            column.write(distinct, values)
