"""Setting a world up from a scenario, and playing its timed inputs."""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from librt.vecs import vec

from gas.engine.columns import TIME
from gas.engine.timers import to_units
from gas.engine.vectors import BoolArray, FloatArray, int_array, span, to_ints
from gas.movement import CrowdMovement, Movement, Space
from gas.movement.space_grid import ALLIES, Search
from gas.movement.space_index import FURTHEST, Index
from gas.movement.space_system import DEAD
from gas.npc.scenario_definitions import (
    GroupDefinition,
    ScenarioDefinition,
    TimedInput,
    scenario_faults,
    settings_of,
    teams_of,
)
from gas.saving import command
from gas.system import Rows, System
from gas.world import World

if TYPE_CHECKING:
    from gas.crowd import Crowd
    from gas.errors import Problem
    from gas.library import Library

PLACING_TRIES = 64
"""After so many random places in walls, an entity starts at its group's own position."""


def open_scenario(library: Library, name: str, seed: int = 0, take_over: bool = False) -> World:
    """A new world at the start of a scenario.

    With `take_over`, its `player` groups get no brain and no timed inputs.
    """
    world = World(library, library.sections["scenarios"][name].tick_rate, seed)
    world.system(Scenarios).start(name, take_over)
    return world


def is_alive(crowd: Crowd) -> BoolArray:
    """Who exists and is not dead, and has some Health if it has that attribute."""
    library, alive = crowd.world.library, crowd.exists.copy()
    if DEAD in library.tags:
        alive &= ~crowd.has_tag(DEAD)
    if "Health" in library.attributes:
        health = crowd.engine.attribute("Health").current.read(crowd.current_rows())
        if len(empty := np.flatnonzero(alive & (health <= 0))):
            alive[empty] = ~crowd[empty].has_attribute("Health")
    return alive


class Scenarios(System):
    """`world.system(Scenarios)`. Groups and timed inputs are state: they save and rewind."""

    name = "scenario"
    sections = {"scenarios": ScenarioDefinition}

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self._entries = world.library.sections["scenarios"]
        self._scenario = self.ints("name", meaning="scenarios")
        self._group = self.ints("group")
        self._copy = self.ints("copy")
        self._began = self.ints("began", meaning=TIME)  # one unit late, since 0 is no time
        self._next_input = self.timer("next_input", self._play_inputs)

    @classmethod
    def check(cls, library: Library) -> Iterator[Problem]:
        for name in library.sections["scenarios"]:
            yield from scenario_faults(library, name)

    @command
    def start(self, name: str, take_over: bool = False) -> dict[str, Crowd]:
        """Lay a scenario's terrain and spawn its groups, which it returns by name."""
        if "terrain" in (scenario := self._entries[name]).model_fields_set:
            self.world.system(Movement).terrain = scenario.terrain
        return self.spawn_copies(name, np.zeros((1, 2)), take_over)

    def on_restore(self) -> None:
        """No save holds a terrain, but its entities say which scenario they are in."""
        if self._scenario.in_use and "terrain" not in self.world.system(Movement).customisation():
            if position := self._scenario.read(self.engine.entities.live_slots()).max(initial=0):
                scenario = self._entries[self._entries.spellings[position - 1]]
                if "terrain" in scenario.model_fields_set:
                    self.world.system(Movement).lay(scenario.terrain)

    def spawn(self, name: str, group: str, take_over: bool = False) -> Crowd:
        """One more of a scenario's groups, as for a player who joins."""
        group = self._entries[name].named_groups.spelling(group)
        return self.spawn_copies(name, np.zeros((1, 2)), take_over, only=group)[group]

    @command
    def spawn_copies(
        self,
        name: str,
        origins: FloatArray,
        take_over: bool | list[str] = False,
        numbers: Any = 0,
        only: str | None = None,
    ) -> dict[str, Crowd]:
        """A scenario's groups at each of some origins, copy by copy within each crowd.

        Timed inputs aim only within a copy of the same number. `take_over` may list groups.
        """
        scenario: ScenarioDefinition = self._entries[name]
        teams, entities = teams_of(self.world.library, scenario), self.engine.entities
        # The ids differ after any spawn, so two spawns in one tick get different places.
        ids = int(int_array(entities.id.v)[: entities.size].sum())
        chance = np.random.default_rng([self.engine.seed, self.world.tick, abs(ids)])
        crowds, timed = {}, []
        for key, group in scenario.groups.items():
            if only not in (None, key):
                continue
            taken = key in take_over if isinstance(take_over, list) else take_over and group.player
            settings, count = settings_of(self.world.library, group), group.count * len(origins)
            options: dict[str, Any] = {}
            if Movement.name in settings:
                options["position"] = self._places(group, origins, chance)
                options["facing"] = group.facing
            if Space.name in settings:
                options["team"] = teams[key]
                if taken or "brain" in group.model_fields_set:
                    options["brain"] = None if taken else group.brain
            crowd = self.world.spawn_many(group.archetype, count, group.attributes, **options)
            crowds[key], rows = crowd, to_ints(int_array(crowd.current_rows())[crowd.exists])
            for column, value in (
                (self._scenario, self._entries.position(name) + 1),
                (self._group, _number_of(key)),
                (self._began, self.engine.now + 1),
            ):
                column.use()
                column.fill(rows, value)
            copies = np.broadcast_to(numbers, len(origins)).repeat(group.count)
            self._copy.write(rows, copies[crowd.exists])
            if group.inputs and not taken:
                timed.append(rows)
        for rows in timed:  # once everybody is there to be aimed at
            self._play_inputs(rows)
        return crowds

    def groups(self, name: str) -> dict[str, Crowd]:
        """The entities of each of a scenario's groups that have not been despawned."""
        return {key: self._members(name, key) for key in self._entries[name].groups}

    def _members(self, name: str, group: str) -> Crowd:
        rows = self.engine.entities.live_slots()
        if not self._scenario.in_use:
            return self.world.crowd([])
        chosen = self._scenario.read(rows) == self._entries.position(name) + 1
        chosen &= self._group.read(rows) == _number_of(group)
        return self.world.crowd_in(to_ints(int_array(rows)[chosen]))

    def _places(
        self, group: GroupDefinition, origins: FloatArray, chance: np.random.Generator
    ) -> FloatArray:
        places = (origins + group.position).repeat(group.count, axis=0)
        terrain = self.world.system(Movement).terrain
        waiting = np.arange(len(places) if group.spread else 0)
        for _ in range(PLACING_TRIES):
            if len(waiting) == 0:
                break
            # Several tries each, so that one round nearly always places everybody.
            offsets = chance.uniform(-1, 1, (len(waiting), 6, 2))
            tried = places[waiting, None] + offsets * group.spread
            fit = offsets[..., 0] ** 2 + offsets[..., 1] ** 2 <= 1
            if terrain is not None:
                fit &= ~terrain.is_blocked(tried[..., 0], tried[..., 1])
            placed = fit.any(axis=1)
            places[waiting[placed]] = tried[placed, fit.argmax(axis=1)[placed]]
            waiting = waiting[~placed]
        return places

    def _play_inputs(self, rows: Rows) -> None:
        """Do what is due for some rows, and set their timers for what comes next."""
        self._next_input.stop(rows)
        keys = np.column_stack([c.read(rows) for c in (self._scenario, self._group, self._began)])
        kinds, first, kind_of = np.unique(keys, axis=0, return_index=True, return_inverse=True)
        crowds = self.world.crowd_in(rows)
        for kind in np.argsort(first):
            position, number, began = kinds[kind].tolist()
            if position == 0:  # the scenario was dropped by a reload
                continue
            name, crowd = self._entries.spellings[position - 1], crowds[kind_of.ravel() == kind]
            groups, elapsed = self._entries[name].groups, self.engine.now + 1 - began
            inputs: list[TimedInput]
            inputs = next((g.inputs for n, g in groups.items() if _number_of(n) == number), [])
            waits = [t - elapsed for i in inputs if (t := _due_from(i, elapsed + 1)) is not None]
            if waits:
                left = to_ints(int_array(crowd.current_rows())[crowd.exists])
                self._next_input.start(left, self.engine.now, to_ints([min(waits)]))
            for timed in inputs:
                if _due_from(timed, elapsed) == elapsed:
                    self._perform(name, timed, crowd[is_alive(crowd)])

    def _perform(self, name: str, timed: TimedInput, crowd: Crowd) -> None:
        target, values = None, timed.set_by_caller or None
        if timed.target is not None:
            target = self._nearest(crowd, self._members(name, timed.target))
            crowd, target = crowd[target.exists], target[target.exists]
        if timed.move is not None:
            CrowdMovement.of(crowd).move(*timed.move)
        if button := timed.press or timed.tap:
            crowd.press(button, target)
        if button := timed.release or timed.tap:
            crowd.release(button)
        if timed.activate:
            crowd.activate(timed.activate, target, values)
        if timed.apply:
            crowd.apply(timed.apply, crowd, set_by_caller=values)
        if timed.remove:
            crowd.remove(timed.remove)
        if timed.add_tag:
            crowd.add_tag(timed.add_tag)
        if timed.remove_tag:
            crowd[crowd.has_tag(timed.remove_tag, exact=True)].remove_tag(timed.remove_tag)

    def _nearest(self, askers: Crowd, candidates: Crowd) -> Crowd:
        """For each asker, the nearest living candidate in its copy; the first, with no bodies."""
        candidates = candidates[is_alive(candidates)]
        own, theirs = askers.current_rows(), candidates.current_rows()
        # An index of the candidates alone, numbered from 1, in which each copy is a team.
        ids, copies = np.r_[0, candidates.ids], np.r_[0, self._copy.read(theirs) + 1]
        bodies = self.world.system(Movement).bodies
        x, y = (vec[float](np.r_[0.0, axis.read(theirs)]) for axis in (bodies.x, bodies.y))
        index = Index(span(1, len(ids)), x, y, to_ints(copies), to_ints(ids))
        x, y = (vec[float](axis.read(own)) for axis in (bodies.x, bodies.y))
        search, teams = Search(x, y, vec[float]([FURTHEST])), self._copy.read(own) + 1
        search.teams, search.relation = to_ints(teams), ALLIES
        search.asking = to_ints(np.flatnonzero(np.isin(teams, copies)))
        numbers = np.zeros(self.engine.entities.size, np.int64)
        numbers[int_array(theirs)] = np.arange(1, len(ids))
        search.askers = to_ints(numbers[int_array(own)])  # so that none finds itself
        index.find_nearest(search, index.usual_gap)
        return self.world.crowd(ids[int_array(search.results)])


def _number_of(group: str) -> int:
    """Not its position, so that a group keeps its members when a file's order is edited."""
    return zlib.crc32(group.casefold().encode(errors="replace"))


def _due_from(timed: TimedInput, earliest: int) -> int | None:
    """An input's first time at or after `earliest`, in clock units from the start."""
    due = int(to_units(timed.at))
    if due < earliest and timed.every is not None:
        every = int(to_units(timed.every))
        due += -((due - earliest) // every) * every
    ended = timed.until is not None and due > to_units(timed.until)
    return None if due < earliest or ended else due
