"""Telling of hits and deaths: signals for the game's code, and events for abilities."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from gas.component import AbilitySystemComponent, component_in, component_of
from gas.engine import events
from gas.engine.channels import NO_TOPICS
from gas.engine.vectors import (
    NOBODY,
    ZERO,
    float_array,
    float_at,
    gather_ints,
    int_array,
    int_at,
    pick_floats,
    pick_ints,
    to_ints,
)
from gas.events import Event

if TYPE_CHECKING:
    from librt.vecs import vec

    from gas.engine.records import Tag
    from gas.engine.spec import Spec
    from gas.signals import Signal
    from gas.system import Rows, System

DAMAGE_EVENTS = (
    "Event.Damage.Taken",
    "Event.Damage.Absorbed",
    "Event.Damage.Dealt",
    "Event.Damage.Overkill",
)
DEATH_EVENTS = ("Event.Death", "Event.Kill")


@dataclass(slots=True)
class Damaged(Event):
    """A hit landed on `entity`. The three amounts add up to what armour let through."""

    source: AbilitySystemComponent | None
    effect: str
    type: str
    dealt: float
    """The Health that it took."""
    absorbed: float
    """What shields took."""
    overkill: float
    """What was left once Health reached 0."""


@dataclass(slots=True)
class Died(Event):
    """`entity`'s Health reached 0."""

    killer: AbilitySystemComponent | None
    """The source of the change that did it."""


class CombatReports:
    def __init__(self, system: System) -> None:
        self.world, self.engine = system.world, system.engine
        self.damaged: Signal[Damaged] = system.signal("damaged")
        self.died: Signal[Died] = system.signal("died")
        self.damage_tags = [self.engine.tag(name) for name in DAMAGE_EVENTS]
        self.death_tags = [self.engine.tag(name) for name in DEATH_EVENTS]

    def damage(
        self, kind: str, spec: Spec, dealt: vec[float], absorbed: vec[float], overkill: vec[float]
    ) -> None:
        engine, channel, rows = self.engine, self.damaged.channel, spec.rows
        for i in channel.heard(NO_TOPICS, rows):
            victim, time = component_in(engine, rows[i]), self.world.time
            source = component_of(engine, int_at(spec.sources, i))
            parts = dealt[i], float_at(absorbed, i), overkill[i]
            channel.post(Damaged(victim, time, source, spec.effect.name, kind, *parts))
        senders = self._to_victims, self._to_victims, self._to_sources, self._to_sources
        amounts = dealt, absorbed, dealt, overkill
        for tag, send, magnitudes in zip(self.damage_tags, senders, amounts, strict=True):
            if events.is_wanted(engine, tag):
                felt = to_ints(np.flatnonzero(float_array(magnitudes)))
                sources = pick_ints(spec.sources, felt)
                send(tag, gather_ints(rows, felt), sources, pick_floats(magnitudes, felt), kind)

    def deaths(self, rows: Rows, killers: Rows) -> None:
        channel, (death, kill) = self.died.channel, self.death_tags
        for i in channel.heard(NO_TOPICS, rows):
            killer = component_of(self.engine, int_at(killers, i))
            channel.post(Died(component_in(self.engine, rows[i]), self.world.time, killer))
        for tag, send in ((death, self._to_victims), (kill, self._to_sources)):
            if events.is_wanted(self.engine, tag):
                send(tag, rows, killers, ZERO, None)

    def _to_victims(
        self, tag: Tag, rows: Rows, sources: Rows, magnitudes: vec[float], data: object
    ) -> None:
        """With no target, so that a triggered ability is aimed back at the source."""
        if len(rows):
            events.send(self.engine, tag, rows, sources, NOBODY, magnitudes, data)

    def _to_sources(
        self, tag: Tag, rows: Rows, sources: Rows, magnitudes: vec[float], data: object
    ) -> None:
        entities = self.engine.entities
        attackers = entities.rows_of(sources)
        attackers = to_ints(np.broadcast_to(int_array(attackers), len(rows)))
        if len(living := to_ints(np.flatnonzero(int_array(attackers)))):
            victims = gather_ints(entities.id.v, gather_ints(rows, living))
            sources, magnitudes = pick_ints(sources, living), pick_floats(magnitudes, living)
            attackers = gather_ints(attackers, living)
            events.send(self.engine, tag, attackers, sources, victims, magnitudes, data)
