"""The player's own character: run ahead, compared with the server's, and replayed if it differs."""

from __future__ import annotations

import logging
import traceback
from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from gas import events, saving
from gas.engine.tables import ROW_MASK
from gas.errors import GasError
from gas.net.commands import Command, Performer
from gas.net.effects import lasting_on
from gas.net.mirror import make_room
from gas.net.packets import require
from gas.saving.checking import well_formed
from gas.state import State, Tables

if TYPE_CHECKING:
    from gas.component import AbilitySystemComponent
    from gas.net.announcing import Announcer
    from gas.net.mirror import Mirror
    from gas.world import World

log = logging.getLogger("gas.net")


class Outline(NamedTuple):
    """What listeners have been told of a character."""

    attributes: dict[str, float]
    tags: dict[str, int]
    effects: list[tuple[Any, ...]]
    """The fields of an `EffectEvent` for each, from its name on."""
    runs: list[tuple[str]]

    @classmethod
    def of(cls, character: AbilitySystemComponent) -> Outline:
        tags = filter(None, character.engine.tags_by_number)
        return cls(
            character.attributes(),
            {tag.name: tag.total.get(character.row) for tag in tags},
            [
                (e.name, e.source, e.level, e.stacks, e.inhibited, e)
                for e in character.active_effects()
            ],
            [(run.name,) for run in character.active_abilities()],
        )


def _unmatched(items: list[Any], others: list[Any]) -> list[Any]:
    """Those of `items` that are left once each of `others` has taken one of its name."""
    left = list(items)
    for other in others:
        alike = [item for item in left if item[0] == other[0]]
        if alike:
            left.remove(other if other in alike else alike[0])
    return left


class Predictor:
    def __init__(
        self, world: World, announcer: Announcer, mirror: Mirror, fail: Callable[[Exception], None]
    ) -> None:
        self.world, self.announcer, self.mirror, self.fail = world, announcer, mirror, fail
        self.character: AbilitySystemComponent | None = None
        self.interval = 1
        self.corrections = 0
        self.commands: deque[Command] = deque()
        """Those that the server is not known to have acted on."""
        self.applied = 0
        """How many came before those."""
        self._history: dict[int, Tables] = {}
        self._performer = Performer(world, self._fail)
        self._replaying = False
        self._warned: set[Any] = set()

    def _fail(self, error: Exception) -> None:
        """A script may need what only the server has, such as an entity that it spawned."""
        if self._replaying:
            return
        if not isinstance(error, GasError):
            self.fail(error)
        elif (place := traceback.extract_tb(error.__traceback__)[-1][:2]) not in self._warned:
            self._warned.add(place)
            log.warning(
                "a prediction failed, and the server will correct it; if an ability needs the "
                "server, give it `network: unpredicted`",
                exc_info=error,
            )

    def step(self, commands: list[Command]) -> None:
        """One tick. The server only ever speaks of every `interval`th, so only those are kept."""
        character, world = self.character, self.world
        if character is not None:
            for command in commands:
                self._performer.perform([(character, command)])
        try:
            world.step()
        except Exception as error:
            self._fail(error)
        if character is not None and world.tick % self.interval == 0:
            self._history[world.tick] = saving.capture(character).tables

    def reconcile(self, truth: State, applied: int, start: int) -> None:
        """Agree with the server about a tick. The clock goes on from `start` at the least."""
        for _ in range(applied - self.applied):
            self.commands.popleft()
        self.applied = applied
        predicted = self._history.get(truth.tick)
        self._history = {tick: kept for tick, kept in self._history.items() if tick > truth.tick}
        present = max(self.world.tick, truth.tick, start)
        if not truth.tables:
            self._let_go()
            saving.set_tick(self.world, present)
        elif predicted != truth.tables:
            truth = well_formed(truth)
            require(len(truth.ids) == 1, "a state of more than one character")
            if self.character is None or self.character.id != truth.ids[0]:
                self._take_over(truth, present)
            else:
                self._correct(self.character, truth, predicted, present)

    def _let_go(self) -> None:
        if self.character is not None:
            self.announcer.depart(self.character)
            saving.discard(self.character)
            self.character, self._history, self.world.engine.predicted_row = None, {}, 0

    def _take_over(self, truth: State, present: int) -> None:
        self._let_go()
        row = int(truth.ids[0]) & ROW_MASK
        self.mirror.vacate(row)
        make_room(self.world.engine, row)
        character = self._replay(truth, present)
        self.announcer.arrive(character)
        self._keep_cues(character, True)

    def _correct(
        self,
        character: AbilitySystemComponent,
        truth: State,
        predicted: Tables | None,
        present: int,
    ) -> None:
        before = Outline.of(character)
        self._replay(truth, present)
        self._announce(character, before, Outline.of(character))
        self._keep_cues(character, False)
        if predicted is not None:
            self.corrections += 1
            if log.isEnabledFor(logging.DEBUG):
                difference = saving.first_difference(
                    self.world, truth, State(truth.tick, predicted)
                )
                log.debug("corrected at tick %d: %s", truth.tick, difference)

    def _replay(self, truth: State, present: int) -> AbilitySystemComponent:
        world, waiting = self.world, deque(self.commands)
        self._replaying = True
        try:
            with self.announcer.silence():
                character = self.character = saving.install(world, truth)[0]
                world.engine.predicted_row = character.row
                saving.set_tick(world, truth.tick)
                self._history = {}
                while world.tick < present:
                    due = []  # more than one only if some were late, as on the server
                    while waiting and waiting[0].tick <= world.tick:
                        due.append(waiting.popleft())
                    self.step(due)
        finally:
            self._replaying = False
        return character

    def _keep_cues(self, character: AbilitySystemComponent, is_new: bool) -> None:
        lasting = lasting_on(self.world.engine, np.array([character.row]), np.array([False]))
        self.announcer.keep_cues(character, lasting.get(character.id, ()), is_new)

    def _announce(self, character: AbilitySystemComponent, old: Outline, new: Outline) -> None:
        """The net change that a correction made, and nothing of the replay that led to it."""
        announcer, signals, post = self.announcer, self.world.signals, self.announcer.post
        for name, value in new.attributes.items():
            if old.attributes.get(name, value) != value:
                announcer.attribute(character, name, old.attributes[name], value)
        for name, count in new.tags.items():
            if old.tags.get(name, 0) != count:
                announcer.tag(character, name, old.tags.get(name, 0), count)
        gone, come = _unmatched(old.effects, new.effects), _unmatched(new.effects, old.effects)
        for effect in gone:
            post(signals.effect_removed, events.EffectRemoved, character, *effect, "removed")
        was = [(effect[0], *effect[3:5]) for effect in old.effects]
        for effect in new.effects:
            if effect in come:
                post(signals.effect_applied, events.EffectEvent, character, *effect)
            elif (effect[0], *effect[3:5]) not in was:
                post(signals.effect_changed, events.EffectEvent, character, *effect)
        for (name,) in _unmatched(old.runs, new.runs):
            was_wrong = self.world.library.abilities[name].network == "predicted"
            post(signals.ability_ended, events.AbilityEnded, character, name, was_wrong)
        for (name,) in _unmatched(new.runs, old.runs):
            level = max((g.level for g in character.abilities() if g.name == name), default=1.0)
            post(signals.ability_activated, events.AbilityActivated, character, name, level, None)
