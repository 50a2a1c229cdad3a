"""Turning what the rules have done into events, for the listeners and for waiting scripts."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from gas import events, plain
from gas.component import AbilitySystemComponent, component_in, component_of
from gas.engine.aggregation import held_magnitude
from gas.engine.channels import NO_TOPICS, Channel
from gas.engine.timers import to_seconds
from gas.engine.vectors import float_at, gather_ints, int_at, to_ints
from gas.handles import ActiveEffect
from gas.targets import target_at

if TYPE_CHECKING:
    from librt.vecs import vec
    from mypy_extensions import i64

    from gas.engine.ability_records import Ability
    from gas.engine.aim import Aim
    from gas.engine.attempt import Attempt
    from gas.engine.effect_records import Effect
    from gas.engine.records import Attribute, Tag
    from gas.engine.spec import Spec
    from gas.engine.state import Engine
    from gas.refusal import Refusal

    Ints = vec[i64]


class Reports:
    """The rules call these only while the channel is `listening`."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.channels = engine.channels

    def _about(self, row: int) -> tuple[AbilitySystemComponent, float]:
        return component_in(self.engine, row), to_seconds(self.engine.now)

    def _entity(self, ids: Ints, index: int) -> AbilitySystemComponent | None:
        return component_of(self.engine, int_at(ids, index))

    def _post(self, channel: Channel, event: events.Event) -> None:
        channel.post(event)
        if channel.awaited:
            self.engine.scripts.offer(channel, event.entity.row, event)

    def lifecycle(self, channel: Channel, rows: Ints) -> None:
        for i in channel.heard(NO_TOPICS, rows):
            channel.post(events.Event(*self._about(rows[i])))

    def leaving(self, rows: Ints) -> None:
        self.lifecycle(self.channels.despawned, rows)
        self.engine.scripts.give_up_on(rows)
        self.engine.world.signals.note_departures(rows)

    def attribute_changed(
        self, attribute: Attribute, rows: Ints, before: vec[float], sources: Ints
    ) -> None:
        channel = self.channels.attribute_changed
        for i in channel.heard(attribute.topics, rows):
            values = attribute.name, before[i], attribute.current.v[rows[i]]
            fields = *self._about(rows[i]), *values, self._entity(sources, i)
            self._post(channel, events.AttributeChanged(*fields))

    def tag_changed(self, channel: Channel, tag: Tag, rows: Ints) -> None:
        for i in channel.heard(tag.own_topic, rows):
            count = tag.total.get(rows[i])
            self._post(channel, events.TagChanged(*self._about(rows[i]), tag.name, count))

    def input(self, channel: Channel, tag: Tag, rows: Ints, aim: Aim) -> None:
        for i in channel.heard(tag.own_topic, rows):
            target = target_at(self.engine, aim, i)
            self._post(channel, events.InputEvent(*self._about(rows[i]), tag.name, target))

    def event(
        self, tag: Tag, rows: Ints, sources: Ints, targets: Ints, magnitudes: vec[float], data: Any
    ) -> None:
        channel = self.channels.event
        for i in channel.heard(tag.topics, rows):
            parties = self._entity(sources, i), self._entity(targets, i)
            payload = float_at(magnitudes, i), plain.thaw(self.engine, data)
            event = events.GameplayEvent(*self._about(rows[i]), tag.name, *parties, *payload)
            self._post(channel, event)

    def _stored(self, effect: Effect, slot: int) -> tuple[Any, ...]:
        """The fields of an `EffectEvent`, for an active effect."""
        pool = self.engine.effects
        source = component_of(self.engine, pool.source.v[slot])
        inhibited = pool.token.v[slot] != 0 and pool.active.v[slot] == 0
        state = pool.level.v[slot], pool.stacks.v[slot], inhibited
        handle = ActiveEffect(self.engine, effect.name, slot)
        return *self._about(pool.owner.v[slot]), effect.name, source, *state, handle

    def _passing(self, spec: Spec, index: int) -> tuple[Any, ...]:
        """The fields of an `EffectEvent`, for an execution."""
        state = float_at(spec.levels, index), int_at(spec.stacks, index), False, None
        source = self._entity(spec.sources, index)
        return *self._about(spec.rows[index]), spec.effect.name, source, *state

    def effect_applied(self, spec: Spec, slots: Ints) -> None:
        def fields(index: int) -> tuple[Any, ...]:
            slot = int_at(slots, index)
            return self._stored(spec.effect, slot) if slot > 0 else self._passing(spec, index)

        applied, caused = self.channels.effect_applied, self.channels.effect_caused
        for i in applied.heard(spec.effect.topics, spec.rows):
            self._post(applied, events.EffectEvent(*fields(i)))
        if caused.has_audience(spec.effect.topics):
            row_of = self.engine.entities.row_of
            sources = to_ints([row_of(int_at(spec.sources, i)) for i in range(len(spec.rows))])
            for i in caused.heard(spec.effect.topics, sources):
                target, time, name, source, *state = fields(i)
                if sources[i]:
                    caused.post(events.EffectCaused(source, time, name, source, *state, target))  # type: ignore[call-arg]

    def effect_executed(self, spec: Spec) -> None:
        channel = self.channels.effect_executed
        for i in channel.heard(spec.effect.topics, spec.rows):
            channel.post(events.EffectEvent(*self._passing(spec, i)))

    def _heard_slots(self, channel: Channel, topics: list[str], slots: Ints) -> list[int]:
        rows = gather_ints(self.engine.effects.owner.v, slots)
        return [slots[i] for i in channel.heard(topics, rows)]

    def effect_changed(self, effect: Effect, slots: Ints) -> None:
        channel = self.channels.effect_changed
        for slot in self._heard_slots(channel, effect.topics, slots):
            channel.post(events.EffectEvent(*self._stored(effect, slot)))

    def effect_removed(self, effect: Effect, slots: Ints, reason: Any) -> None:
        channel = self.channels.effect_removed
        for slot in self._heard_slots(channel, effect.topics, slots):
            self._post(channel, events.EffectRemoved(*self._stored(effect, slot), reason))  # type: ignore[call-arg]

    def _refused(self, channel: Channel, row: int, refusal: Refusal, source: int) -> None:
        if self.engine.entities.token.v[row] and channel.heard([refusal.subject], to_ints([row])):
            cause = component_of(self.engine, source)
            channel.post(events.Refused(*self._about(row), refusal, cause))

    def effect_refused(self, spec: Spec, index: int, refusal: Refusal) -> None:
        source = int_at(spec.sources, index)
        self._refused(self.channels.effect_refused, spec.rows[index], refusal, source)

    def blocker_of(self, row: int, name: str) -> str:
        """The oldest effect, or else run, that blocks a tag on an entity."""
        engine, tag = self.engine, self.engine.tag(name)
        holders: list[Effect | Ability] = [
            *(engine.effect_in(s) for s in engine.effects.of(row) if engine.effects.active.v[s]),
            *(engine.ability_numbered(engine.runs.ability.v[s]) for s in engine.runs.of(row)),
        ]
        return next((holder.name for holder in holders if tag in holder.blocks), "something")

    def ability_refused(self, row: int, refusal: Refusal) -> None:
        self._refused(self.channels.ability_refused, row, refusal, 0)

    def cues(self, spec: Spec, magnitudes: vec[vec[float]]) -> None:
        for tag in spec.effect.cues:
            for i in self.channels.cue.heard(tag.topics, spec.rows):
                entity, time, name, source, level, *_ = self._passing(spec, i)
                magnitude = float_at(magnitudes[0], i) if len(magnitudes) else 0.0
                details = source, magnitude, level, plain.thaw(self.engine, spec.context_at(i))
                cue = events.Cue(entity, time, tag.name, "executed", name, *details, None)
                self.channels.cue.post(cue)

    def lasting_cues(self, effect: Effect, slots: Ints, phases: tuple[Any, ...]) -> None:
        engine, channel = self.engine, self.channels.cue
        for tag in effect.cues:
            for slot in self._heard_slots(channel, tag.topics, slots):
                entity, time, name, source, level, *_, handle = self._stored(effect, slot)
                size = held_magnitude(engine, effect.held[0], slot) if effect.held else 0.0
                details = source, size, level, plain.thaw(engine, engine.effects.context.get(slot))
                for phase in phases:
                    channel.post(events.Cue(entity, time, tag.name, phase, name, *details, handle))

    def ability_activated(self, attempt: Attempt) -> None:
        channel, name = self.channels.ability_activated, attempt.ability.name
        for i in channel.heard(attempt.ability.topics, attempt.rows):
            details = float_at(attempt.levels, i), target_at(self.engine, attempt.aim, i)
            channel.post(events.AbilityActivated(*self._about(attempt.rows[i]), name, *details))

    def ability_ended(self, ability: Ability, rows: Ints, cancelled: bool) -> None:
        channel = self.channels.ability_ended
        for i in channel.heard(ability.topics, rows):
            channel.post(events.AbilityEnded(*self._about(rows[i]), ability.name, cancelled))
