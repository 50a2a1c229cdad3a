"""Whether each caster's aim is in range, and at somebody that its ability may be aimed at."""

import math
from typing import Any, final

from librt.vecs import vec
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

    def refusals(self, rows: vec[i64], aim: Aim, ranges: vec[float]) -> dict[int, Refusal]:
        found: dict[int, Refusal] = {}
        xs, ys = self.bodies.x.v, self.bodies.y.v
        for i in range(len(rows)):
            row, kind, refusal = rows[i], int_at(aim.kinds, i), None
            target = self.placed.entities.row_of(int_at(aim.targets, i))
            if not self.placed.has(row):
                refusal = Refusal(Reason.NOWHERE, "", "its owner")
            elif kind == AT_ENTITY and target:
                refusal = self._unfit(row, target)
            if refusal is None and (kind == AT_POINT or (kind == AT_ENTITY and target != 0)):
                dx = (xs[target] if target else float_at(aim.x, i)) - xs[row]
                dy = (ys[target] if target else float_at(aim.y, i)) - ys[row]
                if math.sqrt(dx * dx + dy * dy) > float_at(ranges, i) + TOLERANCE:
                    refusal = Refusal(Reason.OUT_OF_RANGE, "", "")
                    refusal.needed = math.sqrt(dx * dx + dy * dy)
                    refusal.available = float_at(ranges, i)
            if refusal is not None:
                found[i] = refusal
        return found

    def _unfit(self, row: i64, target: i64) -> Refusal | None:
        tags, dead, hostile = self.tags, self.dead, self.relation == ENEMIES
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
