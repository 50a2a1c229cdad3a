"""Whether each caster's aim is in range, and at somebody that its ability may be aimed at."""

import math
from typing import Any, final

from librt.vecs import append, vec
from mypy_extensions import i64

from gas.engine import application
from gas.engine.aim import AT_ENTITY, AT_POINT, Aim
from gas.engine.columns import IntColumn
from gas.engine.records import Query, Tag
from gas.engine.schedule import Members
from gas.engine.vectors import TOLERANCE, float_at, int_at
from gas.movement.bodies import Bodies
from gas.movement.space_grid import ANYONE, ENEMIES, is_related
from gas.refusal import Reason, Refusal


@final
class Reach:
    def __init__(self, space: Any) -> None:
        self.bodies: Bodies = space.bodies
        self.placed: Members = space.members
        self.teams: IntColumn = space.teams
        self.relation: i64 = ANYONE
        self.tags: Query | None = None
        self.dead: Tag | None = None  # if the dead will not do

    def failures(self, rows: vec[i64], aim: Aim, ranges: vec[float]) -> vec[i64]:
        """The indices of the casters whose aim will not do."""
        found = vec[i64]()
        for i in range(len(rows)):
            row, target = rows[i], self._target(aim, i)
            too_far = self._distance(row, target, aim, i) > float_at(ranges, i) + TOLERANCE
            if too_far or self._unfit(row, target) is not None:
                found = append(found, i)
        return found

    def refusals(self, rows: vec[i64], aim: Aim, ranges: vec[float]) -> dict[int, Refusal]:
        """Why, for each of the `failures`."""
        found: dict[int, Refusal] = {}
        for i in self.failures(rows, aim, ranges):
            row, target = rows[i], self._target(aim, i)
            refusal = self._unfit(row, target)
            if refusal is None:
                refusal = Refusal(Reason.OUT_OF_RANGE, "", "")
                refusal.needed = self._distance(row, target, aim, i)
                refusal.available = float_at(ranges, i)
            found[i] = refusal
        return found

    def _target(self, aim: Aim, index: i64) -> i64:
        if int_at(aim.kinds, index) != AT_ENTITY:
            return 0
        return self.placed.entities.row_of(int_at(aim.targets, index))

    def _distance(self, row: i64, target: i64, aim: Aim, index: i64) -> float:
        """0 for an aim that is at no place."""
        bodies = self.bodies
        if not bodies.x.in_use or (target == 0 and int_at(aim.kinds, index) != AT_POINT):
            return 0.0
        dx = (bodies.x.v[target] if target else float_at(aim.x, index)) - bodies.x.v[row]
        dy = (bodies.y.v[target] if target else float_at(aim.y, index)) - bodies.y.v[row]
        return math.sqrt(dx * dx + dy * dy)

    def _unfit(self, row: i64, target: i64) -> Refusal | None:
        tags, dead, hostile = self.tags, self.dead, self.relation == ENEMIES
        if not self.placed.has(row):
            return Refusal(Reason.NOWHERE, "", "its owner")
        if target == 0:
            return None
        if not self.placed.has(target):
            return Refusal(Reason.NOWHERE, "", "its target")
        related = is_related(self.relation, self.teams.get(row), self.teams.get(target))
        if hostile if target == row else not related:
            return Refusal(Reason.WRONG_TEAM, "", "an enemy" if hostile else "an ally")
        if dead is not None and dead.on(target):
            return application.tag_refusal("", Query(dead), target, "target")
        if tags is not None and not tags.matches(target):
            return application.tag_refusal("", tags, target, "target")
        return None
