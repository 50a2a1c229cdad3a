"""The `space` system: teams, and queries by rows for other systems to build on."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import numpy as np
from librt.vecs import vec
from pydantic import AfterValidator, Field

from gas.definitions import ArchetypeDefinition, Definition
from gas.definitions.attributes import Bound
from gas.engine.columns import IntColumn
from gas.engine.tables import ROW_BITS, ROW_MASK
from gas.engine.vectors import (
    FloatArray,
    IntArray,
    float_array,
    gather_floats,
    gather_ints,
    int_array,
    to_floats,
    to_ints,
)
from gas.errors import GasError
from gas.movement.sight import Sight
from gas.movement.space_grid import ANYONE, COUNT, LIST, MOST_PAIRS, Search
from gas.movement.space_index import FURTHEST, Index
from gas.movement.system import Movement
from gas.movement.tuning import needing
from gas.system import Rows, System

if TYPE_CHECKING:
    from gas.library import Library
    from gas.world import World

LAST_TEAM = 2**31 - 1
DEAD = "State.Dead"
GAP_LIFE = 120
"""Ticks for which a measure of the crowd's density is trusted."""


def _refuse_negative(length: float | str) -> float | str:
    if isinstance(length, float) and length < 0:
        raise ValueError(f"a length cannot be negative, as {length:g} is")
    return length


Length = Annotated[Bound, AfterValidator(_refuse_negative)]
"""A number, or the name of an attribute of whoever asks."""


class SpaceSettings(Definition):
    """Its place in spatial queries. Every archetype that moves has this key."""

    team: Annotated[int, Field(ge=0, le=LAST_TEAM)] = Field(
        default=0, description="Entities of one team are allies. With 0, it is nobody's ally."
    )
    findable: bool = Field(default=True, description="False hides it from queries, as for a zone.")


class Pairs(NamedTuple):
    """Who was found for each question, ordered by question."""

    questions: IntArray
    rows: IntArray
    distances: FloatArray


def to_teams(value: Any, count: int) -> Rows:
    teams = float_array(to_floats(value, count, "a team"))
    for wrong in teams[(teams < 0) | (teams > LAST_TEAM) | (teams % 1 != 0)][:1]:
        raise GasError(f"a team is a whole number from 0 to {LAST_TEAM}, not {wrong:g}")
    return to_ints(teams)


class SpaceSystem(System):
    """Distances are along the ground: z does not count. `Space` adds the calls that games use."""

    name = "space"
    settings = SpaceSettings
    spawn_options = {"team": to_teams}

    def __init__(self, world: World) -> None:
        super().__init__(world)
        library = world.library
        self.movement = world.system(Movement)
        self.bodies = self.movement.bodies
        self.teams = IntColumn(self.engine.entities, "space.team")  # no memory until it is needed
        self.dead = self.engine.tag(DEAD) if DEAD in library.tags else None
        settings = [library.settings[name].get(self.name) for name in library.archetypes]
        self._findable = np.array([True] + [getattr(s, "findable", True) for s in settings])
        self._all_findable = bool(self._findable.all())
        self._index: Index | None = None
        self._indexed_at = (-1, -1)
        self._gap, self._gap_tick, self._gap_count = 0.0, 0, 0

    @classmethod
    def complete(cls, archetype: ArchetypeDefinition, library: Library) -> ArchetypeDefinition:
        return needing(archetype, cls.name, Movement.name)

    def on_spawn(self, rows: Rows, settings: Any, options: Mapping[str, Any]) -> None:
        self._index = None
        if "team" in options or settings.team:
            self.put_teams(rows, options["team"] if "team" in options else to_ints([settings.team]))

    def on_install(self, rows: Rows) -> None:
        self._index = None
        if len(self.movement.members.among(rows)) < len(rows):
            raise GasError("an entity that is in space has no movement")
        if self.teams.in_use:
            to_teams(self.teams.read(rows), len(rows))

    def on_restore(self) -> None:
        self._index = None

    def put_teams(self, rows: Rows, teams: Rows) -> None:
        self.teams.use()
        self.teams.put(rows, teams)
        self.teams.v[0], self._index = 0, None

    def able(self, rows: Rows) -> Rows:
        """Those of `rows` that have a position and are not dead."""
        rows = self.members.among(rows)
        if self.dead is None or not self.dead.total.in_use:
            return rows
        return to_ints(int_array(rows)[self.dead.total.read(rows) == 0])

    def lengths(self, length: float | str, rows: Rows) -> vec[float]:
        """A `Length` for each row, or one for all. An attribute that is lacking counts as 0."""
        if isinstance(length, str):
            return vec[float](self.engine.attribute(length).current.read(rows).clip(0, FURTHEST))
        return vec[float]([min(length, FURTHEST)])

    def search(self, rows: Rows, radius: vec[float], relation: int = ANYONE) -> Search:
        """Questions from where members stand, for the living. Row 0 asks nothing."""
        self.teams.use()
        x, y = gather_floats(self.bodies.x.v, rows), gather_floats(self.bodies.y.v, rows)
        search = self.search_from(x, y, radius)
        search.askers, search.relation = rows, relation
        search.teams = gather_ints(self.teams.v, rows)
        if 0 in rows:
            search.asking = to_ints(np.flatnonzero(int_array(rows)))
        return search

    def search_from(self, x: vec[float], y: vec[float], radius: vec[float]) -> Search:
        """Questions from places, for the living."""
        search = Search(x, y, radius)
        if self.dead is not None:
            search.hidden = self.dead.total.v
        return search

    def sight(self) -> Sight | None:
        """For one search, before anything moves. None if there is no terrain to block it."""
        if (terrain := self.movement.terrain) is None:
            return None
        return Sight(terrain.grid, self.bodies.x.v, self.bodies.y.v)

    def nearest_rows(self, search: Search) -> Rows:
        """For each question, the nearest row or 0. The lowest id wins a tie."""
        self._current_index().find_nearest(search, self._usual_gap)
        return search.results

    def counts_found(self, search: Search) -> Rows:
        self._current_index().scan(search, COUNT)
        return search.results

    def unsorted_pairs(self, search: Search) -> tuple[IntArray, IntArray]:
        """Questions and rows, in an order that nothing may depend on."""
        self._current_index().scan(search, LIST)
        packed = int_array(search.pairs)
        return packed >> ROW_BITS, packed & ROW_MASK

    def nearest_first(self, search: Search, limit: int | None = None) -> Pairs:
        """Each question's finds by distance and then by id, up to a limit."""
        questions, rows, distances = self.ranked(search, limit)
        return Pairs(int_array(questions), int_array(rows), float_array(distances))

    def ranked(self, search: Search, limit: int | None) -> tuple[Rows, Rows, vec[float]]:
        """`nearest_first`, as vectors."""
        index = self._current_index()
        index.scan(search, LIST)
        most = MOST_PAIRS if limit is None else min(int(limit), MOST_PAIRS)
        return search.ranked(index.x, index.y, index.ids, most)

    def _current_index(self) -> Index:
        entities = self.engine.entities
        moment = self.movement.moves, entities.version
        x, y = self.bodies.x.v, self.bodies.y.v
        if self._index is None or entities.version != self._indexed_at[1]:
            self.teams.use()
            self._index = Index(self._findable_rows(), x, y, self.teams.v, entities.id.v)
        elif moment != self._indexed_at:
            self._index = self._index.moved(x, y)
        self._indexed_at = moment
        return self._index

    def _findable_rows(self) -> Rows:
        rows = self.members.rows()
        if self._all_findable:
            return rows
        return to_ints(int_array(rows)[self._findable[self.engine.archetype.read(rows)]])

    def _usual_gap(self) -> float:
        index, tick = self._current_index(), self.engine.tick
        count = len(index.rows)
        if abs(tick - self._gap_tick) > GAP_LIFE or not 0.7 < self._gap_count / count < 1.4:
            self._gap, self._gap_tick, self._gap_count = index.usual_gap(), tick, count
        return self._gap
