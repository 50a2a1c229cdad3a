"""`Sprinting`: the system behind an archetype's `sprint` key. The checks are in `pace`."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from gas.component import component_in
from gas.engine import lifetime, tags
from gas.engine.channels import NO_TOPICS
from gas.engine.vectors import TOLERANCE, BoolArray, float_array, int_array, to_floats, to_ints
from gas.errors import GasError, Problem
from gas.events import Event
from gas.movement import pace
from gas.movement.records import SprintTuning
from gas.movement.settings import SprintSettings
from gas.movement.system import Movement
from gas.movement.tuning import Change, TunedSystem, checked_hook, needing

if TYPE_CHECKING:
    from gas.crowd import Crowd
    from gas.definitions import ArchetypeDefinition
    from gas.library import Library
    from gas.signals import Signal
    from gas.system import Rows
    from gas.world import World

SPRINT_SPEED = "Data.Sprint.Speed"
REASONS = {
    pace.NOT_REQUESTED: "nothing asks for a sprint: it lacks {request_tag}",
    pace.IN_THE_AIR: "it is in the air",
    pace.WEAK_STICK: "its stick is at {strength:.3g}, and a sprint needs {min_strength:g}",
    pace.WRONG_WAY: "its stick points more than {max_angle:g} degrees from its facing",
    pace.BLOCKED: "it has {blocker}",
    pace.EXHAUSTED: "it is exhausted",
    pace.LOW_STAMINA: "it has too little stamina to start",
}


@dataclass(slots=True)
class SprintChanged(Event):
    """A sprint started or stopped."""

    sprinting: bool


class Sprinting(TunedSystem):
    """An ability, or anything else, only asks for a sprint. This decides, every tick."""

    name = "sprint"
    settings = SprintSettings
    tags = ("State.SprintRequested", "State.Sprinting", SPRINT_SPEED)

    def __init__(self, world: World) -> None:
        self.pace = world.system(Movement).pace
        super().__init__(world, self.pace.sprints)
        self.sprint_changed: Signal[SprintChanged] = self.signal("sprint_changed")
        self.pace.switch = self._switch
        self._can_sprint: Callable[[Crowd, BoolArray], Any] | None = None

    @classmethod
    def complete(cls, archetype: ArchetypeDefinition, library: Library) -> ArchetypeDefinition:
        return needing(archetype, cls.name, Movement.name)

    @classmethod
    def check(cls, library: Library) -> Iterator[Problem]:
        for name, systems in library.settings.items():
            if cls.name in systems and (fault := _fault(library, systems[cls.name])):
                yield Problem(("archetypes", name, cls.name), fault)

    def build(self, settings: Any, changes: list[Change], archetype: str) -> SprintTuning:
        engine = self.engine
        if fault := _fault(self.world.library, settings):
            raise GasError(fault)
        engine.tag(settings.sprinting_tag)
        tuning = SprintTuning(engine.tag(settings.request_tag))
        tuning.blocked = [engine.tag(name) for name in settings.blocked_tags]
        self.world.system(Movement).watch([tuning.request, *tuning.blocked])
        if settings.effect is None and settings.speed is None:
            tuning.multiplier = settings.multiplier
        elif settings.effect is None:
            tuning.multiplier, tuning.speed = 0.0, settings.speed
        tuning.has_pace = settings.effect is None
        if settings.blend:
            tuning.blend_step = 1 / self.world.tick_rate / settings.blend
        # A stick at rest never passes, even with a minimum of 0.
        tuning.min_strength = max(settings.min_strength - TOLERANCE, math.ulp(0))
        tuning.min_cosine = math.cos(math.radians(settings.max_angle))
        return tuning

    @property
    def can_sprint(self) -> Callable[[Crowd, BoolArray], Any] | None:
        """A game's own rule: given those who ask and the stock answers, it returns its answers."""
        return self._can_sprint

    @can_sprint.setter
    def can_sprint(self, rule: Callable[[Crowd, BoolArray], Any] | None) -> None:
        self._can_sprint = checked_hook("can_sprint", rule)
        self.pace.rule = None if rule is None else self._rule

    def customisation(self) -> Any:
        return self.can_sprint

    def customise(self, customisation: Any) -> None:
        self.can_sprint = customisation

    def _rule(self, rows: Rows) -> None:
        rows = self.members.among(rows)
        verdicts = int_array(self.pace.checks(rows))
        asking = verdicts != pace.NOT_REQUESTED
        self.pace.ruling.clear(rows)
        if asking.any() and self._can_sprint is not None:
            rows = to_ints(int_array(rows)[asking])
            answers = self._can_sprint(self.world.crowd_in(rows), verdicts[asking] == pace.PASSED)
            allowed = float_array(to_floats(answers, len(rows), "the result of can_sprint"))
            self.pace.ruling.write(rows, allowed != 0)

    def why_not(self, row: int) -> str | None:
        """Why an entity is not sprinting, or None if it is."""
        if not self.members.has(row):
            return "its archetype has no `sprint` key"
        if self.pace.gait.v[row] == pace.SPRINTING:
            return None
        tuning = self.tunings.v[row]
        if verdict := self.pace.check(row, tuning, False):
            blocker = next((tag.name for tag in tuning.blocked if tag.on(row)), None)
            strength = self.pace.bodies.strength.v[row]
            return REASONS[verdict].format(
                **vars(tuning.settings), blocker=blocker, strength=strength
            )
        if self.pace.max_speed(row) == 0:
            return "it is held at speed 0"
        if self._can_sprint is not None and not self.pace.ruling.v[row]:
            return "the game's can_sprint says no"
        return "it will start on the next tick"

    def _running(self, rows: Rows, running: bool = True) -> Rows:
        if len(rows) == 1:
            return rows if (self.pace.gait.v[rows[0]] == pace.SPRINTING) == running else rows[:0]
        return to_ints(int_array(rows)[(self.pace.gait.read(rows) == pace.SPRINTING) == running])

    def _switch(self, rows: Rows) -> None:
        channel = self.sprint_changed.channel
        for on in (False, True):
            part = self._running(rows, on)
            self._show(part, on)
            for i in channel.heard(NO_TOPICS, part) if channel.listening else ():
                channel.post(SprintChanged(component_in(self.engine, part[i]), self.world.time, on))

    def _show(self, rows: Rows, on: bool) -> None:
        """Give or take a sprint's tag and effect."""
        engine = self.engine
        for tuning, group in self.groups(self.living(rows)) if len(rows) else ():
            settings = tuning.settings
            if settings.effect is not None and on:
                crowd = self.world.crowd_in(group)
                crowd.apply(settings.effect, crowd, set_by_caller={SPRINT_SPEED: settings.bonus})
            elif settings.effect is not None:
                number = engine.effect(settings.effect).number
                lifetime.remove(
                    engine, engine.effects.all_with(group, engine.effects.effect, number), 0
                )
            change = tags.add_loose if on else tags.remove_loose
            change(engine, engine.tag(settings.sprinting_tag), self.living(group))

    def stop(self, rows: Rows) -> None:
        """End any sprint at once."""
        if len(rows := self._running(self.living(rows))):
            self.pace.gait.write(rows, pace.STANDING)
            self._switch(rows)

    def before_tuning(self, rows: Rows) -> None:
        self._show(self._running(rows), False)

    def on_tuned(self, rows: Rows) -> None:
        self.pace.bodies.stir(rows)
        self._show(self._running(rows), True)

    def on_respawn(self, rows: Rows) -> None:
        self.stop(rows)


def _fault(library: Library, settings: Any) -> str | None:
    if settings.effect is not None and library.effects[settings.effect].duration is None:
        return f"{settings.effect} is instant and cannot be held; give it `duration: infinite`"
    if settings.request_tag.casefold() == settings.sprinting_tag.casefold():
        return "a sprint would ask for itself for ever; give its two tags different names"
    return None
