"""`Space`: who is near an entity, a crowd or some places."""

from __future__ import annotations

import math
import operator
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, TypedDict, Unpack, overload

import numpy as np
from librt.vecs import vec
from mypy_extensions import i32

from gas.component import AbilitySystemComponent, component_in
from gas.controls import Controls
from gas.crowd import Crowd
from gas.definitions import TagQuery
from gas.engine.vectors import (
    BoolArray,
    FloatArray,
    IntArray,
    float_array,
    gather_floats,
    int_array,
    to_floats,
    to_ints,
)
from gas.errors import GasError, unknown_name
from gas.movement.places import is_several, to_parts, to_places
from gas.movement.space_grid import ALLIES, ANYONE, ENEMIES, Search
from gas.movement.space_index import FURTHEST
from gas.movement.space_system import SpaceSystem, to_teams
from gas.saving import command
from gas.system import Rows

Who = Literal["anyone", "allies", "enemies"]
RELATIONS = {"anyone": ANYONE, "allies": ALLIES, "enemies": ENEMIES}
Place: TypeAlias = tuple[float, float] | tuple[float, float, float]
One: TypeAlias = AbilitySystemComponent | Place
Several: TypeAlias = Crowd | FloatArray


class Filters(TypedDict, total=False):
    """The keywords of every query."""

    who: Who
    """By the asker's team. An entity with no team is everybody's enemy."""
    tags: str | TagQuery | Mapping[str, Any] | None
    """A tag, or a query, that those who are found must match."""
    at: Any
    """Where to look from, in place of the asker's own position."""
    dead: bool
    """Find the dead too."""
    in_sight: bool
    """Pass over those whom the terrain's walls hide."""


@dataclass(frozen=True)
class Neighbours:
    """What many askers found: an item for each find, by asker and then nearest first."""

    asker: IntArray
    """An index into the crowd, or the places, that asked."""
    found: Crowd
    distance: FloatArray

    def of(self, asker: int) -> Crowd:
        """What one asker found."""
        start, stop = np.searchsorted(self.asker, [asker, asker + 1])
        return self.found[slice(int(start), int(stop))]


class Space(SpaceSystem):
    """`world.system(Space)`. An origin is an entity, a place, a crowd, or an array of places.

    An asker never finds itself. The edge of a radius is inside it, and the lowest id wins a tie.
    """

    @overload
    def team(self, entities: AbilitySystemComponent) -> int: ...
    @overload
    def team(self, entities: Crowd) -> IntArray: ...
    def team(self, entities: Controls) -> Any:
        """0 is no team."""
        teams = self.teams.read(self.member_rows(entities))
        return teams if isinstance(entities, Crowd) else int(teams[0])

    @command
    def set_team(self, entities: Controls, team: Any) -> None:
        rows = self.member_rows(entities)
        self.put_teams(self.engine.writable(rows), to_teams(team, len(rows)))

    @overload
    def distance(self, first: One, second: One) -> float: ...  # type: ignore[overload-overlap]
    @overload
    def distance(self, first: One | Several, second: One | Several) -> FloatArray: ...
    def distance(self, first: Any, second: Any) -> Any:
        """Row by row, for crowds; NaN where either has gone."""
        x, y, to_x, to_y = self._lines(first, second)
        lengths = np.sqrt((to_x - x) * (to_x - x) + (to_y - y) * (to_y - y))
        return lengths if is_several(first) or is_several(second) else float(lengths[0])

    @overload
    def can_see(self, first: One, second: One) -> bool: ...  # type: ignore[overload-overlap]
    @overload
    def can_see(self, first: One | Several, second: One | Several) -> BoolArray: ...
    def can_see(self, first: Any, second: Any) -> Any:
        """Whether no wall of the terrain lies between them. False where either has gone."""
        lines = np.array(np.broadcast_arrays(*self._lines(first, second)))
        clear = ~np.isnan(lines).any(axis=0)
        if (sight := self.sight()) is not None:
            clear[int_array(sight.blocked(*map(vec[float], np.nan_to_num(lines))))] = False
        return clear if is_several(first) or is_several(second) else bool(clear[0])

    @overload
    def nearest(
        self, origin: One, radius: float = ..., **filters: Unpack[Filters]
    ) -> AbilitySystemComponent | None: ...
    @overload
    def nearest(self, origin: Several, radius: Any = ..., **filters: Unpack[Filters]) -> Crowd: ...
    def nearest(self, origin: Any, radius: Any = math.inf, **filters: Unpack[Filters]) -> Any:
        """For several askers, a crowd as long, with an empty place where one found nobody."""
        rows = self.nearest_rows(self._questions(origin, radius, **filters))
        if is_several(origin):
            return self.world.crowd_in(rows)
        return component_in(self.engine, rows[0]) if rows[0] else None

    @overload
    def count(self, origin: One, radius: float, **filters: Unpack[Filters]) -> int: ...
    @overload
    def count(self, origin: Several, radius: Any, **filters: Unpack[Filters]) -> IntArray: ...
    def count(self, origin: Any, radius: Any, **filters: Unpack[Filters]) -> Any:
        """How many `within` would find."""
        counts = self.counts_found(self._questions(origin, radius, **filters))
        return int_array(counts) if is_several(origin) else counts[0]

    @overload
    def within(
        self, origin: One, radius: float, *, limit: int | None = ..., **filters: Unpack[Filters]
    ) -> Crowd: ...
    @overload
    def within(
        self, origin: Several, radius: Any, *, limit: int | None = ..., **filters: Unpack[Filters]
    ) -> Neighbours: ...
    def within(
        self, origin: Any, radius: Any, *, limit: int | None = None, **filters: Unpack[Filters]
    ) -> Any:
        """Those in a circle, nearest first; at most `limit` for each asker."""
        return self._listed(origin, self._questions(origin, radius, **filters), limit)

    @overload
    def cone(
        self,
        origin: One,
        radius: float,
        angle: float,
        direction: Any = ...,
        *,
        limit: int | None = ...,
        **filters: Unpack[Filters],
    ) -> Crowd: ...
    @overload
    def cone(
        self,
        origin: Several,
        radius: Any,
        angle: Any,
        direction: Any = ...,
        *,
        limit: int | None = ...,
        **filters: Unpack[Filters],
    ) -> Neighbours: ...
    def cone(
        self,
        origin: Any,
        radius: Any,
        angle: Any,
        direction: Any = None,
        *,
        limit: int | None = None,
        **filters: Unpack[Filters],
    ) -> Any:
        """`within`, for a slice `angle` degrees wide around a direction, or the asker's facing."""
        search = self._questions(origin, radius, **filters)
        count = len(search.x)
        if direction is not None:
            x, y = map(float_array, to_parts(direction, count, "direction")[:2])
            if not (x * x + y * y).all():
                raise GasError("a cone's direction needs some length along the ground")
        elif isinstance(origin, Controls):
            x, y = (
                self.bodies.facing_x.read(search.askers),
                self.bodies.facing_y.read(search.askers),
            )
        else:
            raise GasError("a place has no facing; give the cone a direction")
        angles = float_array(to_floats(angle, count, "a cone's angle"))
        for wrong in angles[(angles < 0) | (angles > 360)][:1]:
            raise GasError(f"a cone's angle is from 0 to 360 degrees, not {wrong:g}")
        _narrow_to_cone(search, x, y, angles)
        return self._listed(origin, search, limit)

    def _listed(self, origin: Any, search: Search, limit: int | None) -> Crowd | Neighbours:
        if limit is not None and (not hasattr(limit, "__index__") or operator.index(limit) < 0):
            raise GasError(f"a limit is a whole number from 0, not {limit!r:.60}")
        questions, rows, distances = self.nearest_first(search, limit)
        found = self.world.crowd_in(to_ints(rows))
        return Neighbours(questions, found, distances) if is_several(origin) else found

    def _questions(
        self,
        origin: Any,
        radius: Any,
        who: str = "anyone",
        tags: Any = None,
        at: Any = None,
        dead: bool = False,
        in_sight: bool = False,
    ) -> Search:
        if not isinstance(who, str) or who not in RELATIONS:
            raise GasError(unknown_name("value for who", who, RELATIONS))
        if isinstance(origin, Controls):
            rows = self.member_rows(origin)
            search = self.search(rows, _to_radii(radius, len(rows)), RELATIONS[who])
            if at is not None:
                search.x, search.y = to_places(at, len(rows))
        elif who != "anyone" or at is not None:
            raise GasError("a place has no team; ask as an entity, and give the place as at=")
        else:
            x, y = to_places(origin)
            search = self.search_from(x, y, _to_radii(radius, len(x)))
        if tags is not None:
            catalog = self.engine.catalog
            search.tags = (
                catalog.query(tags) if isinstance(tags, str) else catalog.caller_query(tags)
            )
        if dead:
            search.hidden = vec[i32]()
        if in_sight:
            search.sight = self.sight()
        return search

    def member_rows(self, entities: object) -> Rows:
        if not isinstance(entities, Controls) or entities.engine is not self.engine:
            raise GasError(f"expected an entity or a crowd of this world, not {entities!r:.60}")
        rows = entities.required_rows()
        if len(self.members.among(rows)) < len(rows):
            strangers = (self.members.flag.read(rows) == 0) & (int_array(rows) != 0)
            for row in int_array(rows)[strangers][:1]:
                name = self.engine.catalog.describe(int(row))
                raise GasError(f"{name} is nowhere; give its archetype `movement: true`")
        for column in (self.bodies.x, self.bodies.y):
            column.use()
        return rows

    def _lines(self, first: Any, second: Any) -> list[FloatArray]:
        """The x and y of each start, then of each end."""
        (x, y), (to_x, to_y) = self._coordinates(first), self._coordinates(second)
        if len(x) != len(to_x) and 1 not in (len(x), len(to_x)):
            raise GasError(
                f"cannot measure from {len(x)} places to {len(to_x)}; give as many, or 1"
            )
        return [x, y, to_x, to_y]

    def _coordinates(self, where: Any) -> list[FloatArray]:
        if not isinstance(where, Controls):
            return [float_array(axis) for axis in to_places(where)]
        rows = self.member_rows(where)
        axes = (float_array(gather_floats(axis.v, rows)) for axis in (self.bodies.x, self.bodies.y))
        return [np.where(int_array(rows) == 0, np.nan, axis) for axis in axes]


def _narrow_to_cone(search: Search, x: FloatArray, y: FloatArray, angles: FloatArray) -> None:
    """`x` and `y` give the axis, at any length but 0."""
    length = np.sqrt(x * x + y * y)
    search.axis_x, search.axis_y = vec[float](x / length), vec[float](y / length)
    search.least_cosine = least_cosines(angles)


def least_cosines(angles: FloatArray) -> vec[float]:
    return vec[float](np.round(np.cos(np.radians(angles / 2)), 14))


def _to_radii(radius: Any, count: int) -> vec[float]:
    if isinstance(radius, float | int) and radius >= 0:
        return vec[float]([float(min(radius, FURTHEST))])
    if isinstance(radius, np.ndarray) and radius.dtype.kind == "f":
        radius = np.minimum(radius.astype(np.float64), FURTHEST)
    radii = float_array(to_floats(radius, count, "a radius"))
    for wrong in radii[radii < 0][:1]:
        raise GasError(f"a radius cannot be negative, as {wrong:g} is")
    return vec[float](np.minimum(radii, FURTHEST))
