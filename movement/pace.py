"""How fast each character may go: the sprint's checks, its blend, and the speed stack."""

from collections.abc import Callable
from typing import Any, Final, final

from librt.vecs import append, vec
from mypy_extensions import i32, i64

from gas.engine.aggregation import current_over, rule_of
from gas.engine.columns import DERIVED, CountColumn, FloatColumn, ObjectColumn
from gas.engine.records import Attribute, Rule
from gas.engine.state import Engine
from gas.engine.vectors import NIL, TOLERANCE
from gas.movement.bodies import AIRBORNE, TURNING, Bodies
from gas.movement.records import MotorTuning, SprintTuning

FASTEST: Final = 1e12
"""No speed or coordinate may pass this, which keeps their squares finite."""

# Gaits.
STANDING: Final = 0
WALKING: Final = 1
SPRINTING: Final = 2

# The first of the sprint's checks that fails.
PASSED: Final = 0
NOT_REQUESTED: Final = 1
IN_THE_AIR: Final = 2
WEAK_STICK: Final = 3
WRONG_WAY: Final = 4
BLOCKED: Final = 5
EXHAUSTED: Final = 6
LOW_STAMINA: Final = 7


@final
class Pace:
    def __init__(self, system: Any, bodies: Bodies, walk_speed: Attribute) -> None:
        engine: Engine = system.engine
        self.engine = engine
        self.bodies = bodies
        self.walk_speed = walk_speed
        self.crouching = engine.tag("State.Crouching").total
        self.exhausted = engine.tag("State.Exhausted").total
        self.sprints = ObjectColumn(engine.entities, "sprint.tuning", DERIVED)
        self.gait: CountColumn = system.counts("gait")
        self.blend: FloatColumn = system.floats("blend")  # from 0, the walk, to 1, the sprint
        self.winded: CountColumn = system.counts("winded")  # too little stamina to start
        self.scale: FloatColumn = system.floats("scale", 1.0, DERIVED)  # all of them, combined
        self.factor: FloatColumn = system.floats("factor", 1.0, DERIVED)  # its share for speed
        self.top: FloatColumn = system.floats("top", 0.0, DERIVED)  # `max_speed` for this tick
        self.seen: FloatColumn = system.floats("seen", 0.0, DERIVED)  # the `WalkSpeed` behind it
        self.ruling: CountColumn = system.counts("ruling", DERIVED)
        self._found = vec[i64]()  # scratch for `unsteady`
        # The interpreted parts. `rule`, if a game has replaced the checks, fills in `ruling`.
        self.rule: Callable[[vec[i64]], None] | None = None
        self.switch: Callable[[vec[i64]], None] | None = None

    def step(self, rows: vec[i64]) -> None:
        rule, switch = self.rule, self.switch
        if rule is not None:
            rule(rows)
            self.bodies.stir(rows)
        switched = self.decide(self.unsteady(rows))
        if len(switched) and switch is not None:
            self.bodies.stir(switched)  # or `seen` would be from before the sprint's effect
            switch(switched)
            for row in switched:  # a sprint's tag or effect may bear on the speed
                if self.engine.entities.token.v[row]:
                    self.top.v[row] = self.max_speed(row)

    def unsteady(self, rows: vec[i64]) -> vec[i64]:
        """The rows whose pace may not come out as it last did.

        Input, tags and settings say when they change. `WalkSpeed` is looked at instead, since a
        modifier can leave its current value alone and still change a sprint.
        """
        steady, layouts, seen = self.bodies.steady.v, self.engine.layout.v, self.seen.v
        speeds, held, blends = self.walk_speed.current.v, self.walk_speed.held.v, self.blend.v
        if len(self._found) < len(rows):
            self._found = vec[i64]([0] * self.engine.entities.capacity)
        found, count = self._found, NIL
        for row in rows:
            if seen[row] != speeds[row] or (row < len(held) and held[row] and blends[row] != 0.0):
                steady[row] = 0
            found[count] = row
            count += i64(steady[row] != layouts[row])
        return found[:count]

    def refresh_top(self, row: i64) -> None:
        walk, lasts = self.walk_speed, True
        if self.blend.v[row] != 0.0:
            lasts = walk.held.get(row) == 0 and is_plain(rule_of(self.engine, walk, row))
        self.top.v[row], self.seen.v[row] = self.max_speed(row), walk.current.v[row]
        self.bodies.steady.v[row] = -self.engine.layout.v[row] if lasts else NIL

    def decide(self, rows: vec[i64]) -> vec[i64]:
        """Set each gait and top speed. Returns the rows that start or stop sprinting."""
        gaits, blends, tops = self.gait.v, self.blend.v, self.top.v
        strengths, flags, sprints = self.bodies.strength.v, self.bodies.flags.v, self.sprints.v
        steady, layouts = self.bodies.steady.v, self.engine.layout.v
        ruled, switched = self.rule is not None, vec[i64]()
        for row in rows:
            was_sprinting, eager, goal, swayed = gaits[row] == SPRINTING, False, 0.0, ruled
            sprint: SprintTuning | None = sprints[row]
            if sprint is not None:
                if ruled:
                    eager = self.ruling.v[row] != 0
                else:
                    eager = self.check(row, sprint, was_sprinting) == PASSED
                    swayed = sprint.min_cosine > -1.0 and flags[row] & TURNING != 0
                goal = 1.0 if eager and sprint.has_pace else 0.0
                # In the air, the pace of the take-off holds.
                if blends[row] != goal and flags[row] & AIRBORNE == 0:
                    blends[row], steady[row] = eased(blends[row], goal > 0.0, sprint.blend_step), 0
            if steady[row] != -layouts[row]:
                self.refresh_top(row)
            gait: i32 = STANDING
            if tops[row] > 0.0 and eager and (strengths[row] > 0.0 or flags[row] & AIRBORNE != 0):
                gait = SPRINTING
            elif tops[row] > 0.0 and strengths[row] > 0.0:
                gait = WALKING
            if (gait == SPRINTING) != was_sprinting:
                switched = append(switched, row)
            elif blends[row] == goal and not swayed:
                steady[row] = -steady[row]
            gaits[row] = gait
        return switched

    def check(self, row: i64, sprint: SprintTuning, running: bool) -> i64:
        """The sprint's checks, in order."""
        if sprint.request.total.get(row) == 0:
            return NOT_REQUESTED
        bodies = self.bodies
        if bodies.flags.v[row] & AIRBORNE:
            return PASSED if running else IN_THE_AIR
        if bodies.strength.v[row] < sprint.min_strength:
            return WEAK_STICK
        if sprint.min_cosine > -1.0:
            ahead = bodies.heading_x.v[row] * bodies.facing_x.v[row]
            ahead += bodies.heading_y.v[row] * bodies.facing_y.v[row]
            if ahead < sprint.min_cosine - TOLERANCE:
                return WRONG_WAY
        for tag in sprint.blocked:
            if tag.total.get(row):
                return BLOCKED
        if self.exhausted.get(row):
            return EXHAUSTED
        return PASSED if running or self.winded.v[row] == 0 else LOW_STAMINA

    def checks(self, rows: vec[i64]) -> vec[i64]:
        gaits, sprints = self.gait.v, self.sprints.v
        return vec[i64]([self.check(row, sprints[row], gaits[row] == SPRINTING) for row in rows])

    def eased_pace(self, row: i64) -> float:
        """`WalkSpeed`'s base, eased towards the sprint's pace."""
        walk = self.walk_speed.base.v[row]
        sprint: SprintTuning | None = self.sprints.v[row]
        if sprint is None:
            return walk
        return walk + (sprint.speed + sprint.multiplier * walk - walk) * self.blend.v[row]

    def max_speed(self, row: i64) -> float:
        """The pace; then effects and a crouch; or the override in their place; then the scales."""
        tuning: MotorTuning = self.bodies.tunings.v[row]
        speed, walk = tuning.speed_override, self.walk_speed
        if speed < 0.0:
            if self.blend.v[row] == 0.0:
                speed = walk.current.v[row]
            else:
                rule = rule_of(self.engine, walk, row)
                pace = rule.limit(row, self.eased_pace(row))
                speed = current_over(self.engine, walk, rule, row, pace)
            if self.crouching.get(row):
                speed += tuning.crouch_modifier
        speed *= self.factor.v[row]
        return 0.0 if not speed > 0.0 else speed if speed < FASTEST else FASTEST

    def max_speeds(self, rows: vec[i64]) -> vec[float]:
        return vec[float]([self.max_speed(row) for row in rows])

    def eased_paces(self, rows: vec[i64]) -> vec[float]:
        return vec[float]([self.eased_pace(row) for row in rows])

    def combined_scales(self, rows: vec[i64], combine: Any) -> vec[float]:
        """Each row's scales as one number. `combine` is a game's own way, or None."""
        combined = vec[float]([1.0] * len(rows))
        for i in range(len(rows)):
            tuning: MotorTuning = self.bodies.tunings.v[rows[i]]
            scales = tuning.scales
            for entry in tuning.tag_scales:
                if entry.tag.on(rows[i]):
                    scales = append(scales[:], entry.scale)
            if len(scales) and combine is not None:
                combined[i] = combine(list(scales))
                continue
            for place in range(len(scales)):
                if tuning.harshest_only:
                    combined[i] = min(combined[i], scales[place]) if place else scales[0]
                else:
                    combined[i] = min(combined[i] * scales[place], FASTEST)
        return combined


def is_plain(rule: Rule) -> bool:
    """Whether, with no modifier held, the value over any base depends on nothing else."""
    has_fixed_bounds = rule.low_column is None and rule.high_column is None
    return has_fixed_bounds and rule.follows_base and rule.hooks is None


def eased(blend: float, up: bool, step: float) -> float:
    blend += step if up else -step
    return 1.0 if blend > 1.0 - TOLERANCE else 0.0 if blend < TOLERANCE else blend
