"""An ability's `targeting` key: its range, and the areas, cones and chains that it hits."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from librt.vecs import vec
from mypy_extensions import i32
from pydantic import Field, model_validator

from gas.abilities.reach import Reach
from gas.definitions import Definition, TagQuery
from gas.definitions.base import Choice, Number
from gas.engine.aim import ALONG_DIRECTION, AT_ENTITY, AT_NOTHING, AT_POINT, FALLOFF, Aim, Targeting
from gas.engine.tables import ROW_BITS
from gas.engine.vectors import FloatArray, IntArray, float_array, int_array, to_ints
from gas.movement.space import RELATIONS, Space, Who, narrow_to_cone
from gas.movement.space_index import FURTHEST
from gas.movement.space_system import Length
from gas.refusal import Reason, Refusal
from gas.system import Rows, System

if TYPE_CHECKING:
    from gas.movement.space_grid import Search

Hits = tuple[IntArray, IntArray, FloatArray]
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
        return Targeting(aiming.check, aiming.spread if spreads else None, screen)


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

    def _ranges(self, rows: Rows) -> vec[float]:
        any_distance = self.settings.angle is not None or self.settings.around == "self"
        return self.space.lengths(FURTHEST if any_distance else self.range, rows)

    def screen(self, rows: Rows, aim: Aim) -> Rows:
        return self.reach.failures(rows, aim, self._ranges(rows))

    def check(self, rows: Rows, aim: Aim) -> dict[int, Refusal]:
        settings = self.settings
        refusals = self.reach.refusals(rows, aim, self._ranges(rows))
        if settings.seek or settings.chain:
            kinds, targets = self._targets(rows, aim)
            lacking = kinds == AT_NOTHING if settings.is_area else kinds != AT_ENTITY
            for i in np.flatnonzero(lacking & (targets == 0)).tolist():
                refusals.setdefault(i, Refusal(Reason.NO_TARGET, "", ""))
        return refusals

    def spread(self, rows: Rows, aim: Aim) -> tuple[Rows, Rows, vec[float]]:
        kinds, targets = self._targets(rows, aim)
        if self.settings.is_area:
            casters, victims, shares = self._area(rows, aim, kinds, targets)
        else:
            casters = np.flatnonzero(targets)
            casters, victims, shares = self._chain(rows, casters, targets[casters])
        return to_ints(casters), to_ints(victims), vec[float](shares)

    def _targets(self, rows: Rows, aim: Aim) -> tuple[IntArray, IntArray]:
        """Each caster's kind of aim and its target's row, after any seeking."""
        space, blank = self.space, np.zeros(len(rows), np.int64)
        kinds = blank + int_array(aim.kinds)
        targets = blank + int_array(space.engine.entities.rows_of(aim.targets))
        if self.settings.seek and (kinds == AT_NOTHING).any():
            placed = space.members.flag.read(rows) > 0
            seeking = np.flatnonzero((kinds == AT_NOTHING) & placed)
            search = self._search(to_ints(int_array(rows)[seeking]), self.range)
            targets[seeking] = int_array(space.nearest_rows(search))
            kinds[targets != 0] = AT_ENTITY
        return kinds, targets

    def _search(self, rows: Rows, length: float | str) -> Search:
        search = self.space.search(rows, self.space.lengths(length, rows), self.relation)
        search.tags = self.tags
        if self.settings.dead:
            search.hidden = vec[i32]()
        return search

    def _area(self, rows: Rows, aim: Aim, kinds: IntArray, targets: IntArray) -> Hits:
        settings, bodies = self.settings, self.space.bodies
        search = self._search(rows, self.range if settings.radius is None else settings.radius)
        own = np.array([float_array(search.x), float_array(search.y)])
        given = np.array(np.broadcast_arrays(float_array(aim.x), float_array(aim.y)))
        theirs = np.array([float_array(axis.v)[targets] for axis in (bodies.x, bodies.y)])
        places = np.where(kinds == AT_POINT, given, np.where(targets != 0, theirs, own))
        if settings.angle is not None:
            axes: FloatArray = np.where(kinds == ALONG_DIRECTION, given, places - own)
            facings = [bodies.facing_x.read(rows), bodies.facing_y.read(rows)]
            axes = np.where((axes * axes).any(axis=0), axes, facings)
            narrow_to_cone(search, axes[0], axes[1], np.array([settings.angle]))
        elif settings.around == "target":
            throws = float_array(self.space.lengths(settings.range or 0.0, rows))
            places = np.where(kinds == ALONG_DIRECTION, own + given * throws, places)
            search.x, search.y = vec[float](places[0].copy()), vec[float](places[1].copy())
            search.asking = to_ints(np.flatnonzero((kinds != AT_ENTITY) | (targets != 0)))
        search.finds_asker = settings.include_self
        casters, victims, distances = self.space.nearest_first(search, settings.limit)
        radii = np.broadcast_to(float_array(search.radius), len(rows))[casters]
        return casters, victims, 1 - settings.falloff * distances / np.where(radii > 0, radii, 1)

    def _chain(self, rows: Rows, casters: IntArray, victims: IntArray) -> Hits:
        """The first hits, and every jump from them."""
        chain, bodies = self.settings.chain, self.space.bodies
        all_casters, all_victims, share, shares = casters, victims, 1.0, np.ones(len(casters))
        for _ in range(chain.jumps if chain else 0):
            if chain is None or len(casters) == 0:
                break
            search = self._search(to_ints(int_array(rows)[casters]), chain.range)
            search.x, search.y = (
                vec[float](float_array(a.v)[victims]) for a in (bodies.x, bodies.y)
            )
            questions, found, _distances = self.space.nearest_first(search)
            hit = (all_casters << ROW_BITS) + all_victims
            fresh = ~np.isin((casters[questions] << ROW_BITS) + found, hit)
            jumping, first = np.unique(questions[fresh], return_index=True)
            casters, victims = casters[jumping], found[fresh][first]
            all_casters, all_victims = (
                np.append(all_casters, casters),
                np.append(all_victims, victims),
            )
            share *= 1 - self.settings.falloff
            shares = np.append(shares, np.full(len(casters), share))
        order = np.argsort(all_casters, kind="stable")
        return all_casters[order], all_victims[order], shares[order]
