"""The motor: one tick of motion. A row's result depends on that row alone."""

import math
from collections.abc import Callable
from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from gas.engine.records import Tag
from gas.movement.bodies import AIRBORNE, CLAIMED, DASHING, TURNING, Bodies
from gas.movement.grid import Grid
from gas.movement.pace import FASTEST, Pace
from gas.movement.records import FACES_MOVEMENT, MotorTuning

OFF_FOOT: Final = AIRBORNE | DASHING | CLAIMED

# What a rehearsal waits for.
UNTIL_STOP: Final = 0
UNTIL_PLANT: Final = 1
UNTIL_APEX: Final = 2
UNTIL_LANDING: Final = 3
UNTIL_TIME: Final = 4


@final
class Motor:
    def __init__(
        self, bodies: Bodies, pace: Pace, seconds: float, announce: Callable[[vec[i64]], None]
    ) -> None:
        self.bodies = bodies
        self.pace = pace
        self.seconds = seconds  # of a tick
        self.moves: i64 = 0  # counts the calls that may have changed a position
        self.grid: Grid | None = None
        self.announce = announce  # is given the rows that took off or landed
        # Runs in place of `advance`, and calls it, once a game adds states or collision.
        self.extended: Callable[[vec[i64]], None] | None = None

    def step(self, rows: vec[i64]) -> None:
        extended = self.extended
        if extended is not None:
            extended(rows)
        else:
            changed = self.advance(rows)
            if len(changed):
                self.announce(changed)

    def advance(self, rows: vec[i64]) -> vec[i64]:
        """Move bodies, and change nothing else. Returns those that took off or landed."""
        bodies, grid, seconds, changed = self.bodies, self.grid, self.seconds, vec[i64]()
        self.moves += 1
        x, y, speeds_x, speeds_y = bodies.x.v, bodies.y.v, bodies.velocity_x.v, bodies.velocity_y.v
        heading_x, heading_y, strengths = bodies.heading_x.v, bodies.heading_y.v, bodies.strength.v
        all_flags, tops, tunings = bodies.flags.v, self.pace.top.v, bodies.tunings.v
        for row in rows:
            tuning: MotorTuning = tunings[row]
            flags, wish = all_flags[row], strengths[row] * tops[row]
            if flags & TURNING:
                bodies.turn(row, tuning)
            speed_x, speed_y = speeds_x[row], speeds_y[row]
            if flags & OFF_FOOT == 0:
                friction, gain = tuning.friction, tuning.acceleration * wish
                if grid is not None:
                    cell = grid.cell_at(x[row], y[row])
                    friction, gain = friction * grid.friction[cell], gain * grid.grip[cell]
                # Were the floor above the wished speed, a slow walk would lose to friction.
                floor = wish if 0.0 < wish < tuning.stop_speed else tuning.stop_speed
                speed_x, speed_y = apply_friction(speed_x, speed_y, friction, floor)
                speed_x, speed_y = accelerate(
                    speed_x, speed_y, heading_x[row], heading_y[row], wish, gain
                )
            elif flags & CLAIMED == 0 and flags & DASHING:
                speed = tuning.dash_speed if tops[row] > 0.0 else 0.0
                speed_x, speed_y = bodies.dash_x.v[row] * speed, bodies.dash_y.v[row] * speed
            elif flags & CLAIMED == 0:
                speed_x, speed_y = steer_in_air(
                    tuning, speed_x, speed_y, heading_x[row], heading_y[row], wish
                )
            speeds_x[row], speeds_y[row] = speed_x, speed_y
            if grid is None:
                x[row] += speed_x * seconds
                y[row] += speed_y * seconds
            elif speed_x != 0.0 or speed_y != 0.0:
                self.traverse(grid, row, tuning)
            if all_flags[row] & AIRBORNE:
                self.fall(row, tuning, 0.0 if flags & CLAIMED else tuning.gravity)
            if (all_flags[row] ^ flags) & AIRBORNE:
                changed = append(changed, row)
        return changed

    def traverse(self, grid: Grid, row: i64, tuning: MotorTuning) -> None:
        """Cross a terrain half a cell at a time, so that no speed skips a wall."""
        bodies, radius = self.bodies, tuning.radius
        x, y, z = bodies.x.v[row], bodies.y.v[row], bodies.z.v[row]
        speed_x, speed_y = bodies.velocity_x.v[row], bodies.velocity_y.v[row]
        grounded, seconds = not bodies.has(row, AIRBORNE), self.seconds
        while seconds > 0.0 and (speed_x != 0.0 or speed_y != 0.0):
            stride = min(seconds, 0.5 * grid.size / max(abs(speed_x), abs(speed_y)))
            seconds -= stride
            if grounded and grid.smooth:
                _height, rise_x, rise_y = grid.ground(x, y, radius)
                stride *= level_share(speed_x, speed_y, rise_x, rise_y)
            by_x, by_y = speed_x * stride, speed_y * stride
            reach = z + tuning.step_height if grounded else z
            if by_x != 0.0:
                to = grid.sweep(True, x, y, by_x, radius, reach)
                to = x if is_cliff(grid, tuning, to, y, z) else to
                x, speed_x = to, speed_x if to == x + by_x else 0.0
            if by_y != 0.0:
                to = grid.sweep(False, y, x, by_y, radius, reach)
                to = y if is_cliff(grid, tuning, x, to, z) else to
                y, speed_y = to, speed_y if to == y + by_y else 0.0
            if grounded:
                height, rise_x, rise_y = grid.ground(x, y, radius)
                drop = (abs(by_x) + abs(by_y)) * tuning.steepest if grid.smooth else 0.0
                grounded = z - height <= tuning.step_height + drop
                grounded = grounded and not is_steep(tuning, rise_x, rise_y)
                z = height if grounded else z
        bodies.x.v[row], bodies.y.v[row], bodies.z.v[row] = x, y, z
        bodies.velocity_x.v[row], bodies.velocity_y.v[row] = speed_x, speed_y
        if not grounded:
            bodies.flags.v[row] |= AIRBORNE

    def fall(self, row: i64, tuning: MotorTuning, gravity: float) -> None:
        """Follow the exact parabola, so that a jump is as high at any tick rate."""
        bodies = self.bodies
        height, rise_x, rise_y = self.ground(row)
        speed_z = bodies.velocity_z.v[row] - gravity
        z = bodies.z.v[row] + (speed_z + 0.5 * gravity) * self.seconds
        if z <= height and is_steep(tuning, rise_x, rise_y):
            # Too steep to stand on: lose the speed into the slope, and slide.
            into = bodies.velocity_x.v[row] * rise_x + bodies.velocity_y.v[row] * rise_y - speed_z
            into = max(into, 0.0) / (1.0 + rise_x * rise_x + rise_y * rise_y)
            bodies.velocity_x.v[row] -= into * rise_x
            bodies.velocity_y.v[row] -= into * rise_y
            speed_z += into
        elif z <= height:
            speed_z = 0.0
            bodies.flags.v[row] &= ~AIRBORNE
        bodies.z.v[row], bodies.velocity_z.v[row] = max(z, height), speed_z

    def ground(self, row: i64) -> tuple[float, float, float]:
        """The ground sensor: the height under a body, and the rise along x and along y."""
        grid, bodies = self.grid, self.bodies
        if grid is None:
            return 0.0, 0.0, 0.0
        tuning: MotorTuning = bodies.tunings.v[row]
        return grid.ground(bodies.x.v[row], bodies.y.v[row], tuning.radius)

    def sense(self, rows: vec[i64]) -> vec[float]:
        """`ground` for each row, three numbers apiece."""
        found = vec[float]([0.0] * (3 * len(rows)))
        for i in range(len(rows)):
            found[3 * i], found[3 * i + 1], found[3 * i + 2] = self.ground(rows[i])
        return found

    def find_footing(self, rows: vec[i64], drop: bool) -> None:
        """Lift bodies out of the ground, or `drop` them on to it. Those above it fall."""
        self.moves += 1
        bodies = self.bodies
        for row in rows:
            height, rise_x, rise_y = self.ground(row)
            z = bodies.z.v[row] = height if drop else max(bodies.z.v[row], height)
            rising = bodies.velocity_z.v[row] > 0.0
            if z > height or rising or is_steep(bodies.tunings.v[row], rise_x, rise_y):
                bodies.flags.v[row] |= AIRBORNE
            else:
                bodies.flags.v[row] &= ~AIRBORNE
                bodies.velocity_z.v[row] = 0.0

    def jump(self, rows: vec[i64], request: Tag, speeds: vec[float]) -> None:
        """Launch those on the ground that ask. `speeds` is by row."""
        bodies = self.bodies
        for row in rows:
            tuning: MotorTuning = bodies.tunings.v[row]
            if request.on(row) and tuning.can_jump and not bodies.has(row, AIRBORNE):
                bodies.velocity_z.v[row] = min(speeds[row], FASTEST)
                bodies.flags.v[row] |= AIRBORNE

    def follow_dash(self, rows: vec[i64], dashing: Tag) -> None:
        """Begin a dash along the stick, or the facing; or end one at no more than the top speed."""
        bodies = self.bodies
        for row in rows:
            tuning: MotorTuning = bodies.tunings.v[row]
            x, y = bodies.facing_x.v[row], bodies.facing_y.v[row]
            if dashing.on(row):
                if bodies.strength.v[row] > 0.0:
                    x, y = bodies.heading_x.v[row], bodies.heading_y.v[row]
                if tuning.facing == FACES_MOVEMENT:
                    bodies.facing_x.v[row], bodies.facing_y.v[row] = x, y
                bodies.flags.v[row] |= DASHING
            else:
                x, y = 0.0, 0.0
                bodies.velocity_x.v[row], bodies.velocity_y.v[row] = capped(
                    bodies.velocity_x.v[row], bodies.velocity_y.v[row], self.pace.max_speed(row)
                )
                bodies.flags.v[row] &= ~DASHING
            bodies.dash_x.v[row], bodies.dash_y.v[row] = x, y

    def rehearse(self, rows: vec[i64], until: i64, ticks: i64) -> vec[i64]:
        """Run ticks until each row gets there, and return those that did not.

        Only the body's and the pace's own columns change; the caller puts them back.
        """
        for _ in range(ticks):
            rows = vec[i64]([row for row in rows if not self.has_reached(row, until)])
            if len(rows) == 0:
                break
            self.bodies.stir(rows)
            self.pace.decide(rows)
            if until == UNTIL_PLANT or until == UNTIL_APEX:
                self.advance_to_extreme(rows, until)
            else:
                self.advance(rows)
        return vec[i64]([row for row in rows if not self.has_reached(row, until)])

    def advance_to_extreme(self, rows: vec[i64], until: i64) -> None:
        """`advance`, but a body that turns back in this tick stays at its furthest point."""
        bodies = self.bodies
        for i in range(len(rows)):
            row = rows[i]
            x, y, z = bodies.x.v[row], bodies.y.v[row], bodies.z.v[row]
            self.advance(rows[i : i + 1])
            if bodies.z.v[row] < z if until == UNTIL_APEX else self.has_reached(row, until):
                bodies.x.v[row], bodies.y.v[row], bodies.z.v[row] = x, y, z

    def has_reached(self, row: i64, until: i64) -> bool:
        bodies = self.bodies
        speed_x, speed_y = bodies.velocity_x.v[row], bodies.velocity_y.v[row]
        if until == UNTIL_STOP:
            return speed_x == 0.0 and speed_y == 0.0 and not bodies.has(row, AIRBORNE)
        if until == UNTIL_PLANT:
            return speed_x * bodies.heading_x.v[row] + speed_y * bodies.heading_y.v[row] >= 0.0
        if until == UNTIL_APEX:
            return bodies.velocity_z.v[row] <= 0.0
        return until == UNTIL_LANDING and not bodies.has(row, AIRBORNE)


def apply_friction(x: float, y: float, friction: float, floor: float) -> tuple[float, float]:
    """Lose a share of the speed, or of `floor` if that is more, so that a stop never creeps."""
    square = x * x + y * y
    if square >= floor * floor * (1.0 - 1e-14):  # a walk at just that speed needs no root
        kept = 1.0 - friction
    else:
        kept = 1.0 - friction * floor / math.sqrt(square) if square > 0.0 else 0.0
    return (x * kept, y * kept) if kept > 0.0 else (0.0, 0.0)


def accelerate(
    x: float, y: float, heading_x: float, heading_y: float, wish: float, most: float
) -> tuple[float, float]:
    """Gain up to `most` along the heading, until the speed that way is the wished one."""
    gain = wish - (x * heading_x + y * heading_y)
    gain = most if gain > most else gain
    return (x + gain * heading_x, y + gain * heading_y) if gain > 0.0 else (x, y)


def steer_in_air(
    tuning: MotorTuning, x: float, y: float, heading_x: float, heading_y: float, wish: float
) -> tuple[float, float]:
    most = tuning.air_acceleration * wish
    if tuning.air_strafe_speed > 0.0:
        return accelerate(x, y, heading_x, heading_y, min(wish, tuning.air_strafe_speed), most)
    limit = max(math.sqrt(x * x + y * y), wish)
    x, y = accelerate(x, y, heading_x, heading_y, wish, most)
    return capped(x, y, limit)


def capped(x: float, y: float, limit: float) -> tuple[float, float]:
    speed = math.sqrt(x * x + y * y)
    return (x * limit / speed, y * limit / speed) if speed > limit else (x, y)


def level_share(x: float, y: float, rise_x: float, rise_y: float) -> float:
    """The part of a move along a slope that is level."""
    climb, square = x * rise_x + y * rise_y, x * x + y * y
    return math.sqrt(square / (square + climb * climb)) if square > 0.0 else 1.0


def is_steep(tuning: MotorTuning, rise_x: float, rise_y: float) -> bool:
    return rise_x * rise_x + rise_y * rise_y > tuning.steepest * tuning.steepest + 1e-9


def is_cliff(grid: Grid, tuning: MotorTuning, x: float, y: float, z: float) -> bool:
    """Whether going there would climb a slope that is too steep."""
    if not grid.smooth or grid.steepest <= tuning.steepest:
        return False
    height, rise_x, rise_y = grid.ground(x, y, tuning.radius)
    return height > z + 1e-9 and is_steep(tuning, rise_x, rise_y)
