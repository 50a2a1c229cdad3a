"""Where each caster's aim leads, and whether that is in range and at somebody who will do."""

import math
from typing import Any, final

from librt.vecs import append, vec
from mypy_extensions import i64

from gas.engine import application
from gas.engine.aim import ALONG_DIRECTION, AT_ENTITY, AT_NOTHING, AT_POINT, Aim
from gas.engine.columns import IntColumn
from gas.engine.records import Query, Tag
from gas.engine.schedule import Members
from gas.engine.tables import ROW_BITS
from gas.engine.vectors import TOLERANCE, float_at, int_at, nonzero_at
from gas.movement.bodies import Bodies
from gas.movement.space_grid import ANYONE, ENEMIES, Search, is_related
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
            too_far = self.distance(row, target, aim, i) > float_at(ranges, i) + TOLERANCE
            if too_far or self.unfit(row, target) is not None:
                found = append(found, i)
        return found

    def unaimed(self, rows: vec[i64], aim: Aim) -> vec[i64]:
        """The indices of the casters that have a position and no aim."""
        idle = vec[i64]([i for i in range(len(rows)) if int_at(aim.kinds, i) == AT_NOTHING])
        return vec[i64]([i for i in idle if self.placed.has(rows[i])])

    def targets(self, count: i64, aim: Aim) -> vec[i64]:
        return vec[i64]([self._target(aim, i) for i in range(count)])

    def centre(self, search: Search, aim: Aim, targets: vec[i64], throws: vec[float]) -> None:
        """Move each circle from its caster to its aim. One whose target has gone hits nobody."""
        search.asking = vec[i64]()
        for i in range(len(targets)):
            search.x[i], search.y[i] = self._place(search, aim, targets[i], i, float_at(throws, i))
            if targets[i] or int_at(aim.kinds, i) != AT_ENTITY:
                search.asking = append(search.asking, i)

    def turn(self, search: Search, aim: Aim, targets: vec[i64]) -> None:
        """Point each cone towards its aim, or else along its caster's facing."""
        search.axis_x, search.axis_y = search.x[:], search.y[:]
        for i in range(len(targets)):
            x, y = self._place(search, aim, targets[i], i, 0.0)
            x, y, row = x - search.x[i], y - search.y[i], search.askers[i]
            if int_at(aim.kinds, i) == ALONG_DIRECTION:
                x, y = float_at(aim.x, i), float_at(aim.y, i)
            if x * x + y * y == 0.0:
                x, y = self.bodies.facing_x.v[row], self.bodies.facing_y.v[row]
            length = math.sqrt(x * x + y * y)
            search.axis_x[i], search.axis_y[i] = x / length, y / length

    def jump(self, search: Search, passed: set[int]) -> None:
        """Go on from each of the `results`, never to come back. The other chains are over."""
        search.asking, search.passed = nonzero_at(search.results, search.asking), passed
        for i in search.asking:
            row = search.results[i]
            passed.add((i << ROW_BITS) + row)
            search.x[i], search.y[i] = self.bodies.x.v[row], self.bodies.y.v[row]
            search.results[i] = 0

    def _place(self, own: Search, aim: Aim, row: i64, i: i64, throw: float) -> tuple[float, float]:
        kind, x, y = int_at(aim.kinds, i), float_at(aim.x, i), float_at(aim.y, i)
        if kind == AT_POINT:
            return x, y
        if kind == ALONG_DIRECTION:
            return own.x[i] + x * throw, own.y[i] + y * throw
        return (self.bodies.x.v[row], self.bodies.y.v[row]) if row else (own.x[i], own.y[i])

    def _target(self, aim: Aim, index: i64) -> i64:
        if int_at(aim.kinds, index) != AT_ENTITY:
            return 0
        return self.placed.entities.row_of(int_at(aim.targets, index))

    def distance(self, row: i64, target: i64, aim: Aim, index: i64) -> float:
        """0 for an aim that is at no place."""
        bodies = self.bodies
        if not bodies.x.in_use or (target == 0 and int_at(aim.kinds, index) != AT_POINT):
            return 0.0
        dx = (bodies.x.v[target] if target else float_at(aim.x, index)) - bodies.x.v[row]
        dy = (bodies.y.v[target] if target else float_at(aim.y, index)) - bodies.y.v[row]
        return math.sqrt(dx * dx + dy * dy)

    def unfit(self, row: i64, target: i64) -> Refusal | None:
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
