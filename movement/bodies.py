"""The columns of a body, and the input that drives it."""

import math
from typing import Any, Final, final

from librt.vecs import append, vec
from mypy_extensions import i32, i64

from gas.engine.columns import DERIVED, CountColumn, FloatColumn, IntColumn, ObjectColumn
from gas.engine.timers import Timer
from gas.engine.vectors import float_at
from gas.movement.records import FACES_CAMERA, FACES_FIXED, MotorTuning

# Bits of `flags`. With none of the first three, a body walks.
AIRBORNE: Final = 1
DASHING: Final = 2
CLAIMED: Final = 4  # by a game's own state
TURNING: Final = 8  # its facing may have some way to go


@final
class Bodies:
    """Directions are unit vectors. On the ground, velocity x and y lie along it, and z is 0."""

    def __init__(self, system: Any) -> None:
        self.engine: Any = system.engine
        self.tunings: ObjectColumn = system.tunings
        self.x: FloatColumn = system.floats("x")
        self.y: FloatColumn = system.floats("y")
        self.z: FloatColumn = system.floats("z")
        self.velocity_x: FloatColumn = system.floats("velocity_x")
        self.velocity_y: FloatColumn = system.floats("velocity_y")
        self.velocity_z: FloatColumn = system.floats("velocity_z")
        self.facing_x: FloatColumn = system.floats("facing_x", 1.0)
        self.facing_y: FloatColumn = system.floats("facing_y")
        self.look_x: FloatColumn = system.floats("look_x", 1.0)
        self.look_y: FloatColumn = system.floats("look_y")
        self.dash_x: FloatColumn = system.floats("dash_x")
        self.dash_y: FloatColumn = system.floats("dash_y")
        self.stick_x: FloatColumn = system.floats("stick_x")
        self.stick_y: FloatColumn = system.floats("stick_y")
        # The stick in the world's axes: which way, and how hard from 0 to 1.
        self.heading_x: FloatColumn = system.floats("heading_x", 0.0, DERIVED)
        self.heading_y: FloatColumn = system.floats("heading_y", 0.0, DERIVED)
        self.strength: FloatColumn = system.floats("strength", 0.0, DERIVED)
        self.flags: CountColumn = system.counts("flags")
        # The layout's number while the pace would come out as it last did, its negative while
        # only the top speed would, or else 0. See `Pace.unsteady`.
        self.steady: IntColumn = system.ints("steady", 0, DERIVED)
        self.stopping: Timer = system.timer("stops_at", system.finish_stopping)

    def has(self, row: i64, flag: i64) -> bool:
        return i64(self.flags.v[row]) & flag != 0

    def stir(self, rows: vec[i64]) -> None:
        """Something that the pace depends on has changed."""
        if self.steady.in_use:
            self.steady.fill(rows, 0)

    def mark(self, rows: vec[i64], flag: i64, on: bool) -> None:
        self.stir(rows)
        flags, bit = self.flags.v, i32(flag)
        for row in rows:
            flags[row] = flags[row] | bit if on else flags[row] & ~bit

    def push(self, rows: vec[i64], x: vec[float], y: vec[float]) -> None:
        """Set the stick, cut to a length of 1. Row 0 is skipped."""
        stick_x, stick_y, due = self.stick_x.v, self.stick_y.v, self.stopping.due
        released, graces = vec[i64](), vec[i64]()
        for i in range(len(rows)):
            row, new_x, new_y = rows[i], float_at(x, i), float_at(y, i)
            if row == 0 or (new_x == stick_x[row] and new_y == stick_y[row]):
                continue
            if new_x * new_x + new_y * new_y > 1.0 + 1e-12:
                longer = max(abs(new_x), abs(new_y))  # or the squares could overflow
                new_x, new_y = unit(new_x / longer, new_y / longer)
            stick_x[row], stick_y[row] = new_x, new_y
            tuning: MotorTuning = self.tunings.v[row]
            if new_x == 0.0 and new_y == 0.0:
                released, graces = append(released, row), append(graces, tuning.stop_grace)
            elif due.get(row):
                due.v[row] = 0
            self.flags.v[row] |= TURNING
            self.aim_row(row, tuning)
        if len(released):
            self.stopping.start(released, self.engine.now, graces)

    def aim(self, rows: vec[i64]) -> None:
        """Work out the heading again, after a change of camera or settings."""
        self.stir(rows)
        for row in rows:
            self.aim_row(row, self.tunings.v[row])

    def aim_row(self, row: i64, tuning: MotorTuning) -> None:
        x, y = self.stick_x.v[row], self.stick_y.v[row]
        self.steady.v[row] = -abs(self.steady.v[row])
        self.strength.v[row] = min(math.sqrt(x * x + y * y), 1.0)
        if tuning.camera_relative:
            x, y = rotated(x, y, self.look_x.v[row], self.look_y.v[row])
        self.heading_x.v[row], self.heading_y.v[row] = unit(x, y)

    def turn(self, row: i64, tuning: MotorTuning) -> None:
        """One tick's turn towards where the facing mode points."""
        x, y = self.facing_x.v[row], self.facing_y.v[row]
        goal_x, goal_y = self.heading_x.v[row], self.heading_y.v[row]
        if tuning.facing == FACES_CAMERA:
            goal_x, goal_y = self.look_x.v[row], self.look_y.v[row]
        elif tuning.facing == FACES_FIXED or self.strength.v[row] == 0.0:
            goal_x, goal_y = x, y
        if x * goal_x + y * goal_y >= tuning.turn_cosine - 1e-12:
            self.flags.v[row] &= ~TURNING
        else:
            sine = tuning.turn_sine if x * goal_y - y * goal_x >= 0.0 else -tuning.turn_sine
            x, y = rotated(x, y, tuning.turn_cosine, sine)
            goal_x, goal_y = unit(x, y)
        self.facing_x.v[row], self.facing_y.v[row] = goal_x, goal_y


def unit(x: float, y: float) -> tuple[float, float]:
    length = math.sqrt(x * x + y * y)
    return (x / length, y / length) if length > 0.0 else (0.0, 0.0)


def rotated(x: float, y: float, cosine: float, sine: float) -> tuple[float, float]:
    return x * cosine - y * sine, x * sine + y * cosine
