"""The `brain` system: whose turn it is to think, and carrying out what they choose."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from librt.vecs import vec

from gas.component import component_in
from gas.engine import randomness
from gas.engine.channels import NO_TOPICS
from gas.engine.columns import DERIVED, FloatColumn
from gas.engine.vectors import (
    float_array,
    gather_floats,
    gather_ints,
    int_array,
    to_ints,
)
from gas.errors import GasError, Problem
from gas.events import Event
from gas.movement.pace import FASTEST
from gas.movement.places import to_parts
from gas.movement.space import Space
from gas.movement.tuning import needing
from gas.npc.brain_checks import brain_faults
from gas.npc.brain_definitions import BrainDefinition, BrainSettings
from gas.npc.hands import Hands
from gas.npc.minds import MindBuilder
from gas.npc.paths import Pathfinder
from gas.npc.records import Mind
from gas.npc.senses import Senses
from gas.npc.steering import Steering
from gas.npc.thinking import Thinking
from gas.system import Rows, System

if TYPE_CHECKING:
    from gas.definitions import ArchetypeDefinition
    from gas.library import Library
    from gas.signals import Signal
    from gas.world import World

MANY = 4096
"""So many that get a brain together take their turns in order, which is much quicker to read."""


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
        self.thinking = Thinking(self, self.steering, Hands(self, self._sprint_requests()))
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

    def _sprint_requests(self) -> Rows:
        """By archetype, the number of the tag that asks for its sprint."""
        library = self.world.library
        sprints = (library.settings[name].get("sprint") for name in library.archetypes)
        tags = (self.engine.tag(vars(s)["request_tag"]).number if s else 0 for s in sprints)
        return to_ints([0, *tags])

    def brain_number(self, name: object, count: int = 1) -> int:
        return 0 if name is None else self.world.library.sections["brains"].position(name) + 1

    def mind(self, number: int) -> Mind:
        """Brain 0 has no actions. It is what a save's missing brain becomes."""
        if number not in self._minds:
            entries = self.world.library.sections["brains"]
            name = entries.spellings[number - 1] if number else ""
            mind = MindBuilder(self, name, entries[name] if number else BrainDefinition()).mind
            readings = self.thinking.readings
            for index in range(len(readings), len(mind.readers)):
                column = FloatColumn(self.engine.entities, f"brain.reading.{index}", 0.0, DERIVED)
                readings.append(column)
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
            ticks = mind.interval / int(engine.tick_length) * mind.staggers
            if len(group) < MANY:
                draws = float_array(randomness.draws(engine, group))
            else:
                draws = np.arange(len(group)) / len(group)
            waits = (draws * ticks).astype(np.int64) * engine.tick_length
            self.thinking.thinks_at.write(group, engine.now + waits)

    def _derive(self, rows: Rows) -> list[tuple[Mind, Rows]]:
        assigned, own = self.assigned.read(rows), self._own_brains
        self.thinking.numbers.write(
            rows, np.where(assigned, assigned, own[self.engine.archetype.read(rows)])
        )
        groups = self.thinking.groups(rows)
        for mind, group in groups:
            self.thinking.intervals.fill(group, mind.interval)
        return groups

    def on_respawn(self, rows: Rows) -> None:
        self.thinking.rest(self.members.among(rows))

    def on_install(self, rows: Rows) -> None:
        steering, placed = self.steering, self.space.members
        targets = self.engine.entities.rows_of(gather_ints(steering.target.v, rows))
        if any(len(placed.among(r)) < np.count_nonzero(int_array(r)) for r in (rows, targets)):
            raise GasError("a brain, or its target, has no body; give its archetype `movement`")
        for name in ("home_x", "home_y", "via_x", "via_y", "shove_x", "shove_y"):
            if (abs(getattr(steering, name).read(rows)) > 4 * FASTEST).any():
                raise GasError(f"a brain's {name} is out of range")
        for mind, group in self._derive(rows):
            doing = self.thinking.actions.read(group)[:, None] == int_array(mind.keys)
            steering.style.write(group, (doing * int_array(mind.styles)).sum(axis=1))

    # A tick.

    def _tick(self, rows: Rows) -> None:
        self.drive(self.thinking.take_due(rows), rows)

    def drive(self, thinkers: Rows, steered: Rows) -> None:
        """All choose on the same sight of the world. They steer before they act, as for a dash."""
        deeds: list[Callable[[], None]] = []
        for mind, group in self.thinking.groups(thinkers):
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
        thinking = self.thinking
        if len(rows := thinking.awake(mind, rows)) == 0:
            return
        if mind.script:
            thinking.rest(rows)
            deeds.append(partial(self._run_script, mind, rows))
        else:
            senses = Senses(self.steering, self.space, rows, mind.commitment)
            deeds.append(partial(thinking.act, mind, senses, thinking.think(mind, senses)))

    def _run_script(self, mind: Mind, rows: Rows) -> None:
        if len(rows := self.thinking.those_still_with(mind, rows)):
            mind.script.think(self.world.crowd_in(rows))

    def announce(self, mind: Mind, rows: Rows, old_keys: Rows) -> None:
        channel, keys = self.action_changed.channel, self.thinking.actions.v
        for i in channel.heard(NO_TOPICS, rows) if channel.listening else ():
            names = mind.action_named(old_keys[i]), mind.action_named(keys[rows[i]])
            channel.post(ActionChanged(component_in(self.engine, rows[i]), self.world.time, *names))
