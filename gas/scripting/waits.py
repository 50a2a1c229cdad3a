"""What scripts wait for. A wait's terms are `(kind, topic, detail, step, step on a timeout)`."""

from functools import partial
from typing import TYPE_CHECKING, Any, Final

from librt.vecs import vec
from mypy_extensions import i64

from gas import events
from gas.component import component_in
from gas.engine import application, readiness, runs
from gas.engine.channels import Channel
from gas.engine.timers import SHORTEST_SECONDS, to_seconds, to_units
from gas.engine.vectors import TOLERANCE

if TYPE_CHECKING:
    from gas.engine.state import Engine

CHANNELS: Final = {
    "press": "input_pressed",
    "target": "input_pressed",
    "release": "input_released",
    "event": "event",
    "tag": "tag_changed",
    "no tag": "tag_changed",
    "attribute": "attribute_changed",
    "applied": "effect_applied",
    "removed": "effect_removed",
}


def channel_of(engine: "Engine", kind: str) -> Channel | None:
    channels = engine.channels
    if kind == "time":
        return None
    channel: Channel = getattr(channels, CHANNELS[kind])
    return channel


def add(engine: "Engine", run: i64, terms: tuple[Any, ...], watched: i64, length: i64) -> None:
    """`length` is the timeout in units, or -1."""
    pool = engine.waits
    slots = pool.add(vec[i64]([engine.runs.owner.v[run]]))
    slot = slots[0]
    pool.run.v[slot] = engine.runs.serial.v[run]
    pool.terms.fill(slots, terms)
    engine.runs.waits.v[run] += 1
    if length == 0:  # no time at all means the next tick, so that a loop of these lets time pass
        length = engine.tick_length - engine.now % engine.tick_length
    if length > 0:
        engine.wait_timer.start(
            slots, engine.now, vec[i64]([max(length, to_units(SHORTEST_SECONDS))])
        )
    if terms[0] == "time":
        return
    pool.watched.v[slot] = watched
    watch(engine, slot, 1)
    look(engine, slot)


def look(engine: "Engine", slot: i64) -> None:
    """End a wait whose entity has gone, or whose condition holds already."""
    terms, row = engine.waits.terms.v[slot], engine.entities.row_of(engine.waits.watched.v[slot])
    if row == 0:
        engine.react("a despawn", partial(time_out, engine, slot))
    elif _is_met_already(engine, row, terms):
        engine.react(terms[1], partial(_wake, engine, slot, _event_of_now(engine, row, terms)))


def watch(engine: "Engine", slot: i64, change: i64) -> None:
    """Start or stop listening for a wait's event."""
    pool = engine.waits
    terms, row = pool.terms.v[slot], engine.entities.row_of(pool.watched.v[slot])
    channel = channel_of(engine, terms[0])
    if channel is None or row == 0:
        return
    for topic in (terms[1], "Input.Cancel") if terms[0] == "target" else (terms[1],):
        channel.count_wait(topic, row, change)
    if change > 0:
        pool.watching.link(vec[i64]([row]), vec[i64]([slot]))
    else:
        pool.watching.unlink_one(row, slot)


def run_of(engine: "Engine", slot: i64) -> i64:
    return engine.runs.find(
        engine.waits.owner.v[slot], engine.runs.serial, engine.waits.run.v[slot]
    )


def of_run(engine: "Engine", run: i64) -> vec[i64]:
    rows = vec[i64]([engine.runs.owner.v[run]])
    return engine.waits.all_with(rows, engine.waits.run, engine.runs.serial.v[run])


def drop(engine: "Engine", slots: vec[i64]) -> None:
    for slot in slots:
        watch(engine, slot, -1)
        run = run_of(engine, slot)
        if run:
            engine.runs.waits.v[run] -= 1
    engine.waits.remove(slots)


def _within(value: float, limits: Any) -> bool:
    return bool(limits[0] - TOLERANCE <= value <= limits[1] + TOLERANCE)


def _is_met_already(engine: "Engine", row: i64, terms: tuple[Any, ...]) -> bool:
    kind, topic, detail = terms[0], terms[1], terms[2]
    if kind == "release":
        return engine.tag(topic).pressed.get(row) == 0
    if kind == "tag" or kind == "no tag":
        return bool(engine.tag(topic).on(row) == (kind == "tag"))
    if kind == "attribute":
        return detail is not None and _within(engine.attribute(topic).current.v[row], detail)
    if kind == "removed" and isinstance(detail, int):
        return engine.effects.find(row, engine.effects.serial, detail) == 0
    return False


def _event_of_now(engine: "Engine", row: i64, terms: tuple[Any, ...]) -> object:
    entity, time, kind, topic = (
        component_in(engine, row),
        to_seconds(engine.now),
        terms[0],
        terms[1],
    )
    if kind == "release":
        return events.InputEvent(entity, time, topic, None)
    if kind == "attribute":
        return events.AttributeChanged(entity, time, topic, entity[topic], entity[topic], None)
    if kind == "removed":
        return events.EffectRemoved(entity, time, topic, None, 1.0, 0, False, None, "removed")
    return events.TagChanged(entity, time, topic, entity.tag_count(topic))


def _is_met_by(engine: "Engine", slot: i64, channel: Channel, event: Any) -> bool:
    terms = engine.waits.terms.v[slot]
    kind, topic, detail = terms[0], terms[1], terms[2]
    if channel_of(engine, kind) is not channel:
        return False
    if kind == "event":
        return topic in engine.tag(event.tag).topics
    if kind == "target":
        return event.tag in (topic, "Input.Cancel")
    if isinstance(detail, str):
        query, own = (
            engine.catalog.effect_filter(detail),
            engine.entities.id.v[engine.waits.owner.v[slot]],
        )
        source: i64 = 0 if event.source is None else event.source.id
        return application.picks(engine, query, own, engine.effect(event.effect), None, source)
    if event.topic != topic:
        return False
    if kind == "tag" or kind == "no tag":
        return bool(event.present == (kind == "tag"))
    if kind == "attribute" and detail is not None:
        return _within(event.new, detail)
    return detail is None or (event.handle is not None and bool(event.handle.serial == detail))


def _met_by(engine: "Engine", channel: Channel, row: i64, event: object) -> vec[i64]:
    watching = engine.waits.in_order(engine.waits.watching.of(row))
    return vec[i64]([slot for slot in watching if _is_met_by(engine, slot, channel, event)])


def offer(engine: "Engine", channel: Channel, row: i64, event: object) -> None:
    """Queue a step for each run that is waiting for this event."""
    if engine.waits.watching.first(row):
        waiting = {int(run_of(engine, slot)) for slot in _met_by(engine, channel, row, event)}
        if waiting:
            engine.react(channel.name, partial(_deliver, engine, channel, row, event, waiting))


def _deliver(
    engine: "Engine", channel: Channel, row: i64, event: object, waiting: set[int]
) -> None:
    # The waits are looked up again, so a step that waits anew misses none of a burst of events.
    for slot in _met_by(engine, channel, row, event):
        if run_of(engine, slot) in waiting:
            _wake(engine, slot, event)


def _wake(engine: "Engine", slot: i64, event: Any) -> None:
    if engine.waits.token.v[slot] == 0:
        return
    terms, run = engine.waits.terms.v[slot], vec[i64]([run_of(engine, slot)])
    if terms[0] == "target" and event.tag == "Input.Cancel":
        runs.stop(engine, run, True)
        return
    if terms[0] == "target" and event.target is not None:
        ability = engine.ability_numbered(engine.runs.ability.v[run[0]])
        attempt = runs.stored_attempt(engine, ability, run)
        attempt.aim = event.entity.aim_of(event.target, 1)
        readiness.refuse_bad_aims(engine, attempt)
        if attempt.is_refused(0):
            return
        engine.runs.aim.store(run, attempt.aim)
    _resume(engine, slot, terms[3], event)


def time_out(engine: "Engine", slot: i64) -> None:
    if engine.waits.token.v[slot]:
        _resume(engine, slot, engine.waits.terms.v[slot][4], None)


def _resume(engine: "Engine", slot: i64, step: str | None, event: object) -> None:
    run = run_of(engine, slot)
    drop(engine, vec[i64]([slot]))
    engine.scripts.step(engine.ability_numbered(engine.runs.ability.v[run]), run, step, event)
