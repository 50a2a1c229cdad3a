"""The `brain` system: whose turn it is to think, and carrying out what they choose."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from librt.vecs import vec

from gas.component import component_in
from gas.engine import batching
from gas.engine.channels import NO_TOPICS
from gas.engine.columns import DERIVED, TIME, FloatColumn
from gas.engine.vectors import (
    ZERO,
    IntArray,
    bool_array,
    float_array,
    gather_floats,
    gather_ints,
    int_array,
    nonzero_at,
    to_ints,
)
from gas.errors import GasError, Problem
from gas.events import Event
from gas.movement.pace import FASTEST
from gas.movement.places import to_parts
from gas.movement.space import Space
from gas.movement.tuning import needing
from gas.npc import scans
from gas.npc.brain_checks import brain_faults
from gas.npc.brain_definitions import BrainDefinition, BrainSettings
from gas.npc.hands import Hands
from gas.npc.paths import Pathfinder
from gas.npc.senses import Senses
from gas.npc.steering import Steering
from gas.npc.utility import Mind
from gas.system import Rows, System

if TYPE_CHECKING:
    from gas.definitions import ArchetypeDefinition
    from gas.library import Library
    from gas.signals import Signal
    from gas.world import World

MANY, BLOCK = 4096, 64
"""So many that get a brain together take their turns in blocks, which are much quicker to read."""


@dataclass(slots=True)
class ActionChanged(Event):
    """A brain took up another action. None is no action."""

    old: str | None
    new: str | None


class BrainSystem(System):
    """`Brains` adds the calls that games use."""

    name = "brain"
    settings = BrainSettings
    sections = {"brains": BrainDefinition}

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self.space = world.system(Space)
        self.steering = Steering(self, self.space.bodies)
        self.assigned = self.ints("assigned", 0, "brains")  # 0 is the archetype's own
        self.numbers = self.ints("number", 0, DERIVED)
        self.intervals = self.ints("interval", 1, DERIVED)
        self.thinks_at = self.ints("thinks_at", 0, TIME)
        self.actions = self.ints("action")  # see `action_key`
        # These two times are a unit late, since 0 means none.
        self.started_at = self.ints("started_at", 0, TIME)
        self.thought_at = self.ints("thought_at", 0, DERIVED)
        self.hands = Hands(self)
        # The last thought, for `explain`: the action before it, whether that was held, and what
        # it read. Their meaning changes with the definition, so they are in no save.
        self.previous = self.ints("previous", 0, DERIVED)
        self.was_held = self.ints("was_held", 0, DERIVED)
        self.readings: list[FloatColumn] = []
        self.action_changed: Signal[ActionChanged] = self.signal("action_changed")
        self.spawn_options = {"brain": self.brain_number, "home": to_parts}  # type: ignore[misc]
        library = world.library
        own = (library.settings[name].get(self.name) for name in library.archetypes)
        self._own_brains = np.array([0, *(self.brain_number(s and vars(s)["name"]) for s in own)])
        self._minds: dict[int, Mind] = {}
        self.step("input", self._tick)

    @classmethod
    def complete(cls, archetype: ArchetypeDefinition, library: Library) -> ArchetypeDefinition:
        return needing(archetype, cls.name, Space.name)

    @classmethod
    def check(cls, library: Library) -> Iterator[Problem]:
        return brain_faults(library)

    def welcomes(self, archetype: str) -> bool:
        return Space.name in self.world.library.settings[archetype]

    def brain_number(self, name: object, count: int = 1) -> int:
        return 0 if name is None else self.world.library.sections["brains"].position(name) + 1

    def mind(self, number: int) -> Mind:
        """Brain 0 has no actions. It is what a save's missing brain becomes."""
        if number not in self._minds:
            entries = self.world.library.sections["brains"]
            name = entries.spellings[number - 1] if number else ""
            mind = Mind(self, name, entries[name] if number else BrainDefinition())
            for index in range(len(self.readings), len(mind.readers)):
                column = FloatColumn(self.engine.entities, f"brain.reading.{index}", 0.0, DERIVED)
                self.readings.append(column)
            self._minds[number] = mind
        return self._minds[number]

    def pathfinder(self) -> Pathfinder | None:
        terrain, paths = self.space.movement.terrain, self.steering.paths
        if terrain is None or paths is None or paths.grid is not terrain.grid:
            self.steering.paths = None if terrain is None else Pathfinder(terrain.grid)
        return self.steering.paths

    # Members.

    def on_spawn(self, rows: Rows, settings: Any, options: Mapping[str, Any]) -> None:
        if options.get("brain", settings.name):
            self.settle(rows, options.get("home"))
            self.begin(rows, options.get("brain", 0))
        else:
            self.members.remove(rows)

    def settle(self, rows: Rows, home: list[vec[float]] | None) -> None:
        """With no home given, it is where they stand."""
        bodies = self.space.bodies
        home = home or [gather_floats(axis.v, rows) for axis in (bodies.x, bodies.y)]
        self.steering.home_x.put(rows, home[0])
        self.steering.home_y.put(rows, home[1])
        self.steering.course.clear(rows)
        self.steering.coast.clear(rows)

    def begin(self, rows: Rows, assigned: int) -> None:
        """Give members that have no action a brain, and the time of their first thought."""
        engine = self.engine
        self.assigned.fill(rows, assigned)
        self.steering.waypoint.clear(rows)
        for mind, group in self._derive(rows):
            ticks = mind.interval / int(engine.tick_length) * mind.given.stagger
            draws = float_array(scans.draws(engine, group))
            if len(group) >= MANY:
                draws = draws[::BLOCK].repeat(BLOCK)[: len(group)]
            waits = (draws * ticks).astype(np.int64) * engine.tick_length
            self.thinks_at.write(group, engine.now + waits)

    def _derive(self, rows: Rows) -> list[tuple[Mind, Rows]]:
        assigned, own = self.assigned.read(rows), self._own_brains
        self.numbers.write(
            rows, np.where(assigned, assigned, own[self.engine.archetype.read(rows)])
        )
        groups = list(self.groups(rows))
        for mind, group in groups:
            self.intervals.fill(group, mind.interval)
        return groups

    def groups(self, rows: Rows) -> Iterator[tuple[Mind, Rows]]:
        for group in batching.grouped(rows, gather_ints(self.numbers.v, rows)):
            yield self.mind(self.numbers.v[group[0]]), group

    def on_respawn(self, rows: Rows) -> None:
        self.rest(self.members.among(rows))

    def on_install(self, rows: Rows) -> None:
        steering, placed = self.steering, self.space.members
        targets = self.engine.entities.rows_of(gather_ints(steering.target.v, rows))
        if any(len(placed.among(r)) < np.count_nonzero(int_array(r)) for r in (rows, targets)):
            raise GasError("a brain, or its target, has no body; give its archetype `movement`")
        for name in ("home_x", "home_y", "via_x", "via_y", "shove_x", "shove_y"):
            if (abs(getattr(steering, name).read(rows)) > 4 * FASTEST).any():
                raise GasError(f"a brain's {name} is out of range")
        for mind, group in self._derive(rows):
            doing = self.actions.read(group)[:, None] == mind.keys
            steering.style.write(group, (doing * mind.styles).sum(axis=1))

    # A tick.

    def _tick(self, rows: Rows) -> None:
        due = scans.take_due(rows, self.thinks_at.v, self.intervals.v, self.engine.now)
        self.drive(due, rows)

    def drive(self, thinking: Rows, steered: Rows) -> None:
        """All choose on the same sight of the world. They steer before they act, as for a dash."""
        deeds: list[Callable[[], None]] = []
        for mind, group in list(self.groups(thinking)):
            self._guarded(partial(self._think, mind, group, deeds))
        self.pathfinder()
        self.steering.steer(steered)
        for deed in deeds:
            self._guarded(deed)

    def _guarded(self, work: Callable[[], None]) -> None:
        """One brain's error must not cost the others their turn."""
        try:
            work()
        except Exception as error:
            self.engine.fail(error)

    def _think(self, mind: Mind, rows: Rows, deeds: list[Callable[[], None]]) -> None:
        if mind.idle_if is not None:
            idle = bool_array(scans.matching(mind.idle_if, rows))
            if idle.any():
                self.rest(to_ints(int_array(rows)[idle]))
                rows = to_ints(int_array(rows)[~idle])
        if len(rows) == 0:
            return
        if mind.script:
            self.rest(rows)
            deeds.append(partial(self._run_script, mind, rows))
            return
        senses, now = Senses(self, rows, mind.given.commitment), self.engine.now + 1
        readings, scores = mind.read(senses)
        present, held = self.actions.read(rows), np.zeros(len(rows), np.bool_)
        for index in mind.holds.nonzero()[0]:
            young = now - self.started_at.read(rows) < mind.holds[index]
            held |= young & (present == mind.keys[index])
        chosen = mind.choose(scores, present, held)
        for column, values in zip(self.readings, readings, strict=False):
            column.use()
            column.put(rows, vec[float](np.ascontiguousarray(values, np.float64)))
        self.previous.put(rows, to_ints(present))
        self.was_held.put(rows, to_ints(held))
        self.thought_at.fill(rows, now)
        self._adopt(mind, senses, chosen)
        deeds.append(partial(self._act, mind, senses, chosen))

    def _adopt(self, mind: Mind, senses: Senses, chosen: IntArray) -> None:
        steering, rows, targets = self.steering, senses.rows, np.zeros_like(chosen)
        for index, action in enumerate(mind.actions):
            if action.quarry.who not in ("home", "none"):
                targets += int_array(senses.targets(action.quarry)) * (chosen == index)
        self._switch(mind, rows, mind.keys[chosen])
        steering.target.put(rows, gather_ints(self.engine.entities.id.v, to_ints(targets)))
        steering.style.put(rows, to_ints(mind.styles[chosen]))
        radii = mind.separations[chosen]
        if len(places := (radii > 0).nonzero()[0]):
            shy = gather_ints(rows, to_ints(places))
            search = self.space.search(shy, vec[float](radii[places]))
            steering.separate(shy, self.space.nearest_rows(search))

    def _switch(self, mind: Mind, rows: Rows, keys: IntArray) -> None:
        """Note the new actions, and forget the old courses."""
        steering, old = self.steering, self.actions.read(rows)
        for column in (steering.course, steering.coast, steering.shove_x, steering.shove_y):
            column.clear(rows)
        if len(places := (old != keys).nonzero()[0]) == 0:
            return
        changed, old, keys = gather_ints(rows, to_ints(places)), old[places], keys[places]
        self.actions.put(changed, to_ints(keys))
        self.started_at.fill(changed, self.engine.now + 1)
        self.space.bodies.push(to_ints(int_array(changed)[keys == 0]), ZERO, ZERO)
        channel = self.action_changed.channel
        for i in channel.heard(NO_TOPICS, changed) if channel.listening else ():
            names = mind.action_named(old[i]), mind.action_named(keys[i])
            entity = component_in(self.engine, changed[i])
            channel.post(ActionChanged(entity, self.world.time, *names))

    def rest(self, rows: Rows) -> None:
        """Drop any action, and let go of all that it holds."""
        self.thought_at.clear(rows)
        busy = nonzero_at(self.actions.v, rows)
        for mind, group in list(self.groups(busy)):
            self._switch(mind, group, np.zeros(len(group), np.int64))
            self.steering.style.clear(group)
            self.steering.target.clear(group)
            self.hands.drop(group)

    def _still_with(self, mind: Mind, rows: Rows) -> Any:
        """What others did first may have despawned some, or given them another brain."""
        living = self.engine.entities.token.read(rows) != 0
        return living & (self.numbers.read(rows) == self.brain_number(mind.name or None))

    def _run_script(self, mind: Mind, rows: Rows) -> None:
        if len(rows := to_ints(int_array(rows)[self._still_with(mind, rows)])):
            mind.script.think(self.world.crowd_in(rows))

    def _act(self, mind: Mind, senses: Senses, chosen: IntArray) -> None:
        chosen = np.where(self._still_with(mind, senses.rows), chosen, -1)
        self.hands.act(mind, senses, chosen)
