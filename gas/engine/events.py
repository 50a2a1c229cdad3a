"""Gameplay events: a tag and a payload, sent to entities."""

from functools import partial
from typing import TYPE_CHECKING

from librt.vecs import vec
from mypy_extensions import i64

from gas.engine import activation, readiness
from gas.engine.ability_records import Ability
from gas.engine.aim import AT_ENTITY, AT_NOTHING, Aim
from gas.engine.attempt import Attempt
from gas.engine.records import Tag
from gas.engine.vectors import NIL, int_at, nonzero_places

if TYPE_CHECKING:
    from gas.engine.state import Engine


def is_wanted(engine: "Engine", tag: Tag) -> bool:
    """Whether anything could notice this event. A system asks before it builds one."""
    for own in tag.lineage:
        if own.event_starts:
            return True
    return engine.channels.event.has_audience(tag.topics)


def send(
    engine: "Engine",
    tag: Tag,
    rows: vec[i64],
    sources: vec[i64],
    targets: vec[i64],
    magnitudes: vec[float],
    data: object,
) -> None:
    """Triggers on the tag come first, then those on each ancestor, then waits and listeners.

    A triggered ability is aimed at the event's target or, failing that, at its source.
    """
    triggered: list[Ability] = []
    for own in tag.lineage:
        triggered += [ability for ability in own.event_starts if ability not in triggered]
    for ability in triggered:
        aimed_at = vec[i64]([int_at(targets, i) or int_at(sources, i) for i in range(len(rows))])
        attempt = Attempt(ability, rows, Aim(aimed_at, aimed_at), {"Event.Magnitude": magnitudes})
        attempt.event = (tag.name, data)
        attempt.event_sources = sources
        attempt.event_targets = targets
        engine.react(ability.name, partial(_trigger, engine, attempt))
    if engine.channels.event.listening:
        engine.report.event(tag, rows, sources, targets, magnitudes, data)


def _trigger(engine: "Engine", attempt: Attempt) -> None:
    ability, rows = attempt.ability, attempt.rows
    # An ability answers an event even if whoever caused it has gone since.
    targets = vec[i64]([t if engine.entities.row_of(t) else NIL for t in attempt.aim.targets])
    attempt.aim = Aim(vec[i64]([AT_ENTITY if t else AT_NOTHING for t in targets]), targets)
    holders = nonzero_places(readiness.best_grants(engine, ability, rows))
    activation.activate(engine, attempt.select(holders), False)
