"""An ability's `targeting` key: its range, and the areas, cones and chains that it hits."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from librt.vecs import extend, vec
from mypy_extensions import i32
from pydantic import Field, model_validator

from gas.abilities import volleys
from gas.abilities.reach import Reach
from gas.definitions import Definition, TagQuery
from gas.definitions.base import Choice, Number
from gas.engine.aim import AT_ENTITY, AT_NOTHING, FALLOFF, Aim, Targeting
from gas.engine.vectors import (
    NO_INTS,
    ONE,
    ZERO,
    BoolArray,
    float_array,
    float_at,
    gather_floats,
    gather_ints,
    int_array,
    int_at,
    nonzero_at,
    pick_floats,
    sorting_order,
    span,
    to_ints,
)
from gas.movement.space import RELATIONS, Space, Who, least_cosines
from gas.movement.space_index import FURTHEST
from gas.movement.space_system import Length
from gas.refusal import Reason, Refusal
from gas.system import Rows, System

if TYPE_CHECKING:
    from gas.movement.sight import Sight
    from gas.movement.space_grid import Search

Hits = tuple[Rows, Rows, "vec[float]"]
"""For each hit: the caster's index, the row that is hit, and the share that falloff leaves."""


class ChainSettings(Definition):
    """From the target on to the nearest that has not been hit, and so on."""

    jumps: int = Field(ge=1, le=1000, description="How many it hits after the first, at most.")
    range: Length = Field(description="The longest jump.")


class TargetingSettings(Definition):
    """How far an ability reaches and whom it hits. A length may be an attribute of the owner."""

    range: Length | None = Field(
        default=None, description="How far it can be aimed; a cone's length."
    )
    who: Choice[Who] = Field(default="anyone", description="Whom it hits, by the owner's team.")
    tags: TagQuery | None = Field(default=None, description="What those that it hits must match.")
    dead: bool = Field(default=False, description="Whether it hits the dead too.")
    in_sight: bool = Field(
        default=False, description="Whether the terrain's walls stop its aim, areas and jumps."
    )
    seek: bool = Field(default=False, description="With no aim, it takes the nearest in range.")
    radius: Length | None = Field(default=None, description="It hits all in this circle.")
    around: Choice[Literal["target", "self"]] = Field(
        default="target", description="The circle's centre. With no aim, it is the owner."
    )
    angle: Number | None = Field(
        default=None, gt=0, le=360, description="It hits all in a cone this many degrees wide."
    )
    chain: ChainSettings | None = Field(default=None, description="It jumps on from its target.")
    limit: int | None = Field(
        default=None, ge=1, le=10**9, description="A circle or a cone hits so many, nearest first."
    )
    falloff: Number = Field(
        default=0,
        ge=0,
        le=1,
        description="The share lost at an area's edge, or at each jump. What is left is the "
        "SetByCaller value `Data.Falloff`.",
    )
    include_self: bool = Field(default=False, description="Whether a circle hits its owner.")

    @property
    def is_area(self) -> bool:
        return self.radius is not None or self.angle is not None

    @model_validator(mode="after")
    def _has_one_shape(self) -> Self:
        if sum(shape is not None for shape in (self.radius, self.angle, self.chain)) > 1:
            raise ValueError("give only one of radius, angle and chain")
        if self.angle is not None and self.range is None:
            raise ValueError("a cone needs a range, which is its length")
        if self.limit is not None and not self.is_area:
            raise ValueError("a limit needs a radius or an angle")
        if self.radius is None and (self.include_self or self.around == "self"):
            raise ValueError("around and include_self need a radius")
        return self


class TargetingSystem(System):
    """It has no members and no state: it only gives abilities' `targeting` its meaning."""

    name = "targeting"
    tags = (FALLOFF,)
    targeting_settings = TargetingSettings

    def targeting(self, settings: Any) -> Targeting:
        aiming = Aiming(self.world.system(Space), settings)
        spreads = settings.is_area or settings.chain or settings.seek
        screen = None if settings.seek or settings.chain else aiming.screen
        if not spreads:
            return Targeting(aiming.check, None, screen)
        return Targeting(aiming.check, aiming.spread, screen, partial(volleys.run_ends, aiming))


class Aiming:
    """One ability's targeting."""

    def __init__(self, space: Space, settings: TargetingSettings) -> None:
        self.space, self.settings = space, settings
        self.range = FURTHEST if settings.range is None else settings.range
        self.relation = RELATIONS[settings.who]
        self.tags = space.engine.catalog.requirement(settings.tags)
        self.reach = Reach(space)
        if not settings.is_area:  # an area's aim is only a place, whoever stands there
            self.reach.relation, self.reach.tags = self.relation, self.tags
            self.reach.dead = None if settings.dead else space.dead
        self._aims_anywhere = settings.angle is not None or settings.around == "self"
        self._cosine = least_cosines(np.array([settings.angle or 0.0]))

    def _ranges(self, rows: Rows) -> vec[float]:
        return self.space.lengths(FURTHEST if self._aims_anywhere else self.range, rows)

    def _sight(self) -> Sight | None:
        return self.space.sight() if self.settings.in_sight else None

    def _walled_off(self, rows: Rows, aim: Aim) -> Rows:
        """The indices of the casters that cannot see the entity or the point that they aim at."""
        sight = self._sight()
        if sight is None or self._aims_anywhere or not self.space.bodies.x.in_use:
            return NO_INTS
        lines = self.space.search(rows, ZERO)
        x, y = lines.x[:], lines.y[:]
        self.reach.centre(lines, aim, self.reach.targets(len(rows), aim), ZERO)
        return sight.blocked(x, y, lines.x, lines.y)

    def screen(self, rows: Rows, aim: Aim) -> Rows:
        failures = self.reach.failures(rows, aim, self._ranges(rows))
        if self.settings.in_sight and len(hidden := self._walled_off(rows, aim)):
            return to_ints(np.union1d(int_array(failures), int_array(hidden)))
        return failures

    def check(self, rows: Rows, aim: Aim) -> dict[int, Refusal]:
        settings, ranges = self.settings, self._ranges(rows)
        refusals = {}
        for i in self.reach.failures(rows, aim, ranges):
            refusals[i] = self._refusal(rows[i], aim, i, float_at(ranges, i))
        for i in self._walled_off(rows, aim) if settings.in_sight else ():
            refusals.setdefault(i, Refusal(Reason.OUT_OF_SIGHT, "", ""))
        if (settings.seek or settings.chain) and 0 in (targets := self.targets(rows, aim)):
            for i in np.flatnonzero(int_array(targets) == 0).tolist():
                kind = int_at(aim.kinds, i)
                if kind == AT_NOTHING if settings.is_area else kind != AT_ENTITY:
                    refusals.setdefault(i, Refusal(Reason.NO_TARGET, "", ""))
        return refusals

    def _refusal(self, row: int, aim: Aim, index: int, longest: float) -> Refusal:
        target = self.space.engine.entities.row_of(int_at(aim.targets, index))
        refusal = self.reach.unfit(row, target)
        if refusal is None:
            refusal = Refusal(Reason.OUT_OF_RANGE, "", "")
            refusal.needed = self.reach.distance(row, target, aim, index)
            refusal.available = longest
        return refusal

    def spread(self, rows: Rows, aim: Aim) -> Hits:
        targets = self.targets(rows, aim)
        if self.settings.is_area:
            return self._area(rows, aim, targets)
        if self.settings.chain:
            return self._chain(rows, targets, self.settings.chain)
        casters = nonzero_at(targets, span(0, len(rows)))
        return casters, gather_ints(targets, casters), ONE

    def targets(self, rows: Rows, aim: Aim) -> Rows:
        """Each caster's target after any seeking, or 0."""
        targets = self.reach.targets(len(rows), aim)
        if self.settings.seek and len(seeking := self.reach.unaimed(rows, aim)):
            search = self._search(rows, self.range)
            search.asking, search.results = seeking, targets
            return self.space.nearest_rows(search)
        return targets

    def placed(self, rows: Rows) -> Rows:
        """The indices of those that have a position."""
        return to_ints(np.flatnonzero(self.space.members.flag.read(rows)))

    def passed_over(self, rows: Rows) -> BoolArray:
        """Whether each one's tags, or its death, keep it from being hit."""
        passed, dead = np.zeros(len(rows), bool), self.space.dead
        if dead is not None and not self.settings.dead:
            passed |= dead.total.read(rows) > 0
        if self.tags is not None:
            passed |= np.array([not self.tags.matches(row) for row in rows], bool)
        return passed

    def _search(self, rows: Rows, length: float | str) -> Search:
        search = self.space.search(rows, self.space.lengths(length, rows), self.relation)
        search.tags, search.sight = self.tags, self._sight()
        if self.settings.dead:
            search.hidden = vec[i32]()
        return search

    def _area(self, rows: Rows, aim: Aim, targets: Rows) -> Hits:
        settings = self.settings
        search = self._search(rows, self.range if settings.radius is None else settings.radius)
        if settings.angle is not None:
            self.reach.turn(search, aim, targets)
            search.least_cosine = self._cosine
        elif settings.around == "target":
            x, y = search.x[:], search.y[:]
            self.reach.centre(search, aim, targets, self.space.lengths(settings.range or 0.0, rows))
            if search.sight is not None:
                search.sight.stop_short(x, y, search.x, search.y)
        search.finds_asker = settings.include_self
        casters, victims, distances = self.space.ranked(search, settings.limit)
        if not settings.falloff:
            return casters, victims, ONE
        radii = float_array(pick_floats(search.radius, casters))
        lost = settings.falloff * float_array(distances) / np.where(radii > 0, radii, 1)
        return casters, victims, vec[float](1 - lost)

    def _chain(self, rows: Rows, targets: Rows, chain: ChainSettings) -> Hits:
        """The first hits, and every jump from them."""
        search, share = self._search(rows, chain.range), 1.0
        casters, victims, shares = search.pairs[:0], search.pairs[:0], search.x[:0]
        passed: set[int] = set()
        search.results = targets
        for jumps_left in range(chain.jumps, -1, -1):
            found = search.results[:]
            self.reach.jump(search, passed)
            if len(going := search.asking) == 0:
                break
            casters, victims = extend(casters, going), extend(victims, gather_ints(found, going))
            shares = extend(shares, [share] * len(going))
            share *= 1 - self.settings.falloff
            if jumps_left:
                self.space.nearest_rows(search)
        order = sorting_order(casters)
        return (
            gather_ints(casters, order),
            gather_ints(victims, order),
            gather_floats(shares, order),
        )
