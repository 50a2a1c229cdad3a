"""Each tick's stick for those whose action moves them.

Every way to steer is one rule: go towards the goal while it is further than `far`, and away from
it while it is closer than `near`.
"""

import math
from typing import Any, Final, final

from librt.vecs import vec
from mypy_extensions import i32, i64

from gas.engine import randomness
from gas.engine.columns import DERIVED, ENTITY, CountColumn, FloatColumn, IntColumn
from gas.engine.state import Engine
from gas.engine.timers import to_seconds
from gas.engine.vectors import NIL, float_at, gather_floats, gather_ints, nonzero_places
from gas.movement.bodies import Bodies, rotated, unit
from gas.movement.records import MotorTuning
from gas.npc.paths import Pathfinder

# Courses. One is planned afresh after each thought, and whenever it no longer fits.
UNPLANNED: Final = 0
TOWARDS: Final = 1
AWAY: Final = 2
BY_WAY_OF: Final = 4  # added to either: head for `via`, and not by the goal

HORIZON: Final = 1e9
"""How far off a `via` is put that stands for a direction."""
SLOWEST: Final = 0.1
"""Of the stick, when arriving. Any less and the last stretch would never end."""
LONGEST_COAST: Final = 0.1
"""Seconds for which a stick may be left as it is, however far off everything is."""


@final
class Style:
    """How one action steers. As it is made, it stands still."""

    def __init__(self) -> None:
        self.near = 0.0
        self.far = math.inf
        self.braking = 0.0  # it slows over this distance before `far`
        self.speed = 1.0
        self.twist = -1.0  # for a wanderer, the tangent of half of one thought's widest turn
        self.from_home = False  # the goal is home, or the patrol's points from there
        self.points = vec[float]()  # x and y by turns
        self.path_limit: i64 = 0
        self.separation = 0.0


@final
class Steering:
    def __init__(self, system: Any, bodies: Bodies) -> None:
        self.engine: Engine = system.engine
        self.bodies = bodies
        self.paths: Pathfinder | None = None
        self.styles = [Style()]
        self.style: IntColumn = system.ints("style", 0, DERIVED)  # 0 leaves the stick alone
        self.target: IntColumn = system.ints("target", 0, ENTITY)
        self.home_x: FloatColumn = system.floats("home_x")
        self.home_y: FloatColumn = system.floats("home_y")
        self.via_x: FloatColumn = system.floats("via_x")
        self.via_y: FloatColumn = system.floats("via_y")
        self.shove_x: FloatColumn = system.floats("shove_x")  # away from a neighbour
        self.shove_y: FloatColumn = system.floats("shove_y")
        self.course: CountColumn = system.counts("course")
        self.coast: CountColumn = system.counts("coast")  # ticks for which the stick will do
        self.seconds = to_seconds(self.engine.tick_length)
        self.waypoint: CountColumn = system.counts("waypoint")

    def steer(self, rows: vec[i64]) -> None:
        bodies, styles, coast = self.bodies, self.style.v, self.coast.v
        moved, count = vec[i64]([0] * len(rows)), i64(0)
        for row in rows:  # with no branch to mispredict
            moved[count] = row
            count += i64(coast[row] <= 0) & i64(styles[row] != 0)
            coast[row] -= i32(coast[row] > 0)
        # Targets lie all over memory, and tight loops fetch many at a time.
        moved = moved[:count]
        targets = self.engine.entities.rows_of(gather_ints(self.target.v, moved))
        xs, ys = gather_floats(bodies.x.v, targets), gather_floats(bodies.y.v, targets)
        shove_x, shove_y, look_x = self.shove_x.v, self.shove_y.v, bodies.look_x.v
        for i in range(count):
            row, style = moved[i], self.styles[styles[moved[i]]]
            x, y = 0.0, 0.0
            if style.from_home:
                x, y = self.home_goal(row, style)
                x, y = self.wish(row, style, x, y)
            elif targets[i]:
                x, y = self.wish(row, style, xs[i], ys[i])
            else:
                self.coast_for(row, math.inf)
            x, y = x + shove_x[row], y + shove_y[row]
            if look_x[row] != 1.0 and self.body(row).camera_relative:
                x, y = rotated(x, y, look_x[row], -bodies.look_y.v[row])
            xs[i], ys[i] = x, y
        bodies.push(moved, xs, ys)

    def coast_for(self, row: i64, room: float) -> None:
        """Leave the stick until about half of the way to the next change of course is gone."""
        speed = abs(self.bodies.velocity_x.v[row]) + abs(self.bodies.velocity_y.v[row])
        seconds = LONGEST_COAST if room >= 2.0 * speed * LONGEST_COAST else 0.5 * room / speed
        self.coast.v[row] = i32(
            i64(seconds / self.seconds + 1e-6) - 1 if seconds > self.seconds else NIL
        )

    def body(self, row: i64) -> MotorTuning:
        tuning: MotorTuning = self.bodies.tunings.v[row]
        return tuning

    def home_goal(self, row: i64, style: Style) -> tuple[float, float]:
        x, y, points = self.home_x.v[row], self.home_y.v[row], style.points
        if len(points) == 0:
            return x, y
        at = 2 * i64(self.waypoint.v[row]) % len(points)
        return x + points[at], y + points[at + 1]

    def wish(self, row: i64, style: Style, goal_x: float, goal_y: float) -> tuple[float, float]:
        x, y = self.bodies.x.v[row], self.bodies.y.v[row]
        dx, dy = goal_x - x, goal_y - y
        distance, strength = math.sqrt(dx * dx + dy * dy), style.speed
        way: i32 = TOWARDS if distance > style.far else AWAY if distance < style.near else UNPLANNED
        room = min(abs(distance - style.far), abs(distance - style.near))
        if way == UNPLANNED:
            if len(style.points):
                following = (i64(self.waypoint.v[row]) + 1) % (len(style.points) // 2)
                self.waypoint.v[row], self.course.v[row] = i32(following), UNPLANNED
            else:
                self.coast_for(row, room)
            return 0.0, 0.0
        course = self.course.v[row]
        if course != way and (course != way + BY_WAY_OF or self.has_turned_corner(row)):
            if way == TOWARDS:
                detours = self.plan_approach(row, style, goal_x, goal_y)
            else:
                detours = self.plan_retreat(row, style, -dx, -dy)
            course = self.course.v[row] = way + BY_WAY_OF if detours else way
        if way == TOWARDS and distance - style.far < style.braking:
            strength *= max((distance - style.far) / style.braking, SLOWEST)
        if course != way:
            dx, dy = self.via_x.v[row] - x, self.via_y.v[row] - y
            room = min(room, 0.5 * max(abs(dx), abs(dy)))
            dx, dy = unit(dx, dy)
        elif distance > 0.0:
            strength /= distance if way == TOWARDS else -distance
        self.coast_for(row, room)
        return dx * strength, dy * strength

    def has_turned_corner(self, row: i64) -> bool:
        dx, dy = self.via_x.v[row] - self.bodies.x.v[row], self.via_y.v[row] - self.bodies.y.v[row]
        return self.paths is not None and max(abs(dx), abs(dy)) < 0.5 * self.paths.grid.size

    def plan_approach(self, row: i64, style: Style, goal_x: float, goal_y: float) -> bool:
        if self.paths is None:
            return False
        x, y = self.bodies.x.v[row], self.bodies.y.v[row]
        x, y = self.paths.next_stop(x, y, goal_x, goal_y, self.body(row), style.path_limit)
        self.via_x.v[row], self.via_y.v[row] = x, y
        return x != goal_x or y != goal_y

    def plan_retreat(self, row: i64, style: Style, dx: float, dy: float) -> bool:
        bodies, x, y = self.bodies, self.bodies.x.v[row], self.bodies.y.v[row]
        if style.twist >= 0.0:
            dx, dy = self.turned(row, bodies.heading_x.v[row], bodies.heading_y.v[row], style.twist)
        aimless = dx == 0.0 and dy == 0.0
        dx, dy = self.any_direction(row) if aimless else unit(dx, dy)
        to_x, to_y = dx, dy
        if self.paths is not None:
            to_x, to_y = self.paths.open_way(x, y, dx, dy, self.body(row))
        self.via_x.v[row], self.via_y.v[row] = x + to_x * HORIZON, y + to_y * HORIZON
        return aimless or style.twist >= 0.0 or to_x != dx or to_y != dy

    def turned(self, row: i64, x: float, y: float, twist: float) -> tuple[float, float]:
        """A random turn, and some stretching. Sines would differ from one platform to the next."""
        tangent = (2.0 * randomness.draw(self.engine, row) - 1.0) * twist
        return rotated(x, y, 1.0 - tangent * tangent, 2.0 * tangent)

    def any_direction(self, row: i64) -> tuple[float, float]:
        x, y = self.turned(row, 1.0, 0.0, 1.0)
        return unit(x if randomness.draw(self.engine, row) < 0.5 else -x, y)

    def ways(
        self, rows: vec[i64], xs: vec[float], ys: vec[float], away: bool, limit: i64
    ) -> tuple[vec[float], vec[float]]:
        """For those with no action: the direction to, or away from, a place for each row."""
        ways_x, ways_y = vec[float]([0.0] * len(rows)), vec[float]([0.0] * len(rows))
        for i in range(len(rows)):
            row, to_x, to_y, paths = rows[i], float_at(xs, i), float_at(ys, i), self.paths
            x, y = self.bodies.x.v[row], self.bodies.y.v[row]
            if row and away:
                dx, dy = unit(x - to_x, y - to_y) if x != to_x or y != to_y else (1.0, 0.0)
                if paths is not None:
                    dx, dy = paths.open_way(x, y, dx, dy, self.body(row))
                ways_x[i], ways_y[i] = dx, dy
            elif row:
                if paths is not None:
                    to_x, to_y = paths.next_stop(x, y, to_x, to_y, self.body(row), limit)
                ways_x[i], ways_y[i] = unit(to_x - x, to_y - y)
        return ways_x, ways_y

    def forget_courses(self, rows: vec[i64]) -> None:
        self.course.clear(rows)
        self.coast.clear(rows)
        self.shove_x.clear(rows)
        self.shove_y.clear(rows)

    def separate(self, rows: vec[i64], space: Any) -> None:
        """At half of its separation, the shove is as strong as a full stick."""
        shy, radii, count = vec[i64]([0] * len(rows)), vec[float]([0.0] * len(rows)), NIL
        for row in rows:
            shy[count], radii[count] = row, self.styles[self.style.v[row]].separation
            count += i64(radii[count] > 0.0)
        if count == 0:
            return
        neighbours: vec[i64] = space.nearest_rows(space.search(shy[:count], radii[:count]))
        xs, ys = self.bodies.x.v, self.bodies.y.v
        for i in nonzero_places(neighbours):
            row, other = shy[i], neighbours[i]
            dx, dy = xs[row] - xs[other], ys[row] - ys[other]
            distance = math.sqrt(dx * dx + dy * dy)
            dx, dy = unit(dx, dy) if distance > 0.0 else self.any_direction(row)
            force = 2.0 - 2.0 * distance / radii[i]
            self.shove_x.v[row], self.shove_y.v[row] = dx * force, dy * force
