"""The life of an active effect: it starts, switches on and off with its tags, and ends."""

from typing import TYPE_CHECKING

from librt.vecs import append, extend, vec
from mypy_extensions import i64

from gas.engine import (
    application,
    attributes,
    batching,
    captures,
    grants,
    periods,
    runs,
    stacking,
    tags,
)
from gas.engine.effect_records import CLEAR_STACK, Effect
from gas.engine.spec import Spec
from gas.engine.vectors import NIL, NO_INTS, gather_ints, nonzero_at, without_repeats

if TYPE_CHECKING:
    from gas.engine.state import Engine


def create(engine: "Engine", spec: Spec) -> vec[i64]:
    """New active effects, switched off."""
    effect, pool = spec.effect, engine.effects
    slots = pool.add(spec.rows)
    pool.effect.fill(slots, effect.number)
    store_spec(engine, spec, slots)
    if effect.stacking is not None:
        stacking.set_first_stacks(engine, spec, effect.stacking, slots)
    if len(spec.durations):
        pool.duration.put(slots, spec.durations)
        if len(spec.durations) > 1:
            engine.loose_ends.start(slots, spec.durations)
        else:
            engine.expiry_timer.start(slots, engine.now, spec.durations)
    if len(spec.periods):
        engine.period_timer.start(slots, engine.now, spec.periods)
    if effect.is_conditional():
        pool.conditional.add(spec.rows, 1)
    return slots


def store_spec(engine: "Engine", spec: Spec, slots: vec[i64]) -> None:
    pool = engine.effects
    pool.source.put(slots, spec.sources)
    pool.level.put(slots, spec.levels)
    captures.store_values(engine, spec, slots)
    if len(spec.periods):
        pool.period.put(slots, spec.periods)
    pool.extra_tags.fill(slots, spec.extra_tags)
    if len(spec.contexts) == 1:
        pool.context.fill(slots, spec.contexts[0])
    else:
        pool.context.write(slots, spec.contexts)
    if spec.effect.follows_source:
        captures.link_to_sources(engine, slots)


def retest(engine: "Engine", rows: vec[i64]) -> None:
    """Let the entities' effects answer to their tags, oldest first."""
    pool = engine.effects
    slots = vec[i64]()
    for row in rows:
        slot = pool.first(row) if pool.conditional.get(row) else NIL
        while slot:
            if engine.effect_in(slot).is_conditional():
                slots = append(slots, slot)
            slot = pool.next.v[slot]
    for run in batching.effect_runs(engine, slots):
        effect = engine.effect_in(run[0])
        remove_if = effect.remove_if
        if remove_if is not None:
            doomed = vec[i64]([slot for slot in run if remove_if.matches(pool.owner.v[slot])])
            end(engine, effect, doomed, "removed")
        if effect.active_while is not None:
            changed = test(engine, effect, nonzero_at(pool.token.v, run))
            if len(changed) and engine.channels.effect_changed.listening:
                engine.report.effect_changed(effect, changed)


def test(engine: "Engine", effect: Effect, slots: vec[i64]) -> vec[i64]:
    """Switch living effects on or off as `active_while` says. Returns those that switched."""
    pool, query = engine.effects, effect.active_while
    if query is None:
        _switch_on(engine, effect, slots, True)
        return slots
    starting, stopping = vec[i64](), vec[i64]()
    for slot in slots:
        if query.matches(pool.owner.v[slot]):
            if pool.active.v[slot] == 0:
                starting = append(starting, slot)
        elif pool.active.v[slot]:
            stopping = append(stopping, slot)
    if len(starting):
        _switch_on(engine, effect, starting, False)
    if len(stopping):
        periods.settle(engine, effect, stopping)
        _switch_off(engine, effect, stopping)
    return extend(starting, stopping)


def count_holdings(
    engine: "Engine", effect: Effect, slots: vec[i64], rows: vec[i64], change: i64
) -> tags.Flip | None:
    """The counts that an effect keeps up while it is on. No users' code runs here."""
    for attribute in effect.held_attributes:
        attribute.held.add(rows, change)
    if effect.immunities:
        engine.effects.immunities.add(rows, change)
    tags.block(engine, effect.blocks, rows, change)
    flips = tags.count_all(engine, effect.granted_tags, rows, change, None)
    return count_extra_tags(engine, slots, change, flips)


def count_extra_tags(
    engine: "Engine", slots: vec[i64], change: i64, flips: tags.Flip | None
) -> tags.Flip | None:
    pool = engine.effects
    for slot in slots if pool.extra_tags.in_use else NO_INTS:
        extra = pool.extra_tags.v[slot]
        for name in extra[1] if extra else ():
            row = vec[i64]([pool.owner.v[slot]])
            flips = tags.count(engine, engine.tag(name), row, change, flips)
    return flips


def _switch_on(engine: "Engine", effect: Effect, slots: vec[i64], fresh: bool) -> None:
    """`fresh` says that each is its entity's newest effect, and has never been on."""
    pool = engine.effects
    rows = gather_ints(pool.owner.v, slots)
    active, last_serial = pool.active.v, engine.entities.last_serial.v
    for i in range(len(slots)):
        last_serial[rows[i]] += 1
        active[slots[i]] = last_serial[rows[i]]
    if effect.rates:
        pool.settled_at.fill(slots, engine.now)
    if effect.resets_period_on_resume:
        periods.restart(engine, slots)
    flips = count_holdings(engine, effect, slots, rows, 1)
    if effect.grants:
        grants.give_from(engine, effect.grants, rows, gather_ints(pool.serial.v, slots))
    if effect.cues and engine.channels.cue.listening:
        engine.report.lasting_cues(effect, slots, ("on_active", "while_active"))
    for attribute in effect.held_attributes:
        attributes.refresh(engine, attribute, rows, fresh)
    tags.react(engine, flips)
    if effect.cancels:
        runs.cancel_tagged(engine, rows, effect.cancels)
    if effect.executes_on_resume:
        periods.execute_now(engine, effect, slots)


def _switch_off(engine: "Engine", effect: Effect, slots: vec[i64]) -> None:
    pool = engine.effects
    slots = nonzero_at(pool.active.v, slots)
    if len(slots) == 0:
        return
    rows = gather_ints(pool.owner.v, slots)
    pool.active.fill(slots, 0)
    flips = count_holdings(engine, effect, slots, rows, -1)
    if effect.cues and engine.channels.cue.listening:
        engine.report.lasting_cues(effect, slots, ("removed",))
    if effect.grants:
        grants.take_back(engine, effect.grants, rows, gather_ints(pool.serial.v, slots))
    for attribute in effect.held_attributes:
        attributes.refresh(engine, attribute, without_repeats(rows))
    tags.react(engine, flips)


def discard(engine: "Engine", effect: Effect, slots: vec[i64]) -> vec[i64]:
    """Take away those of the effects that still live, with no signal and no follow-up."""
    pool = engine.effects
    slots = nonzero_at(pool.token.v, slots)
    pool.remove(slots)
    if effect.follows_source:
        captures.unlink_from_sources(engine, slots)
    if effect.is_conditional():
        pool.conditional.add(gather_ints(pool.owner.v, slots), -1)
    _switch_off(engine, effect, slots)
    return slots


def end(engine: "Engine", effect: Effect, slots: vec[i64], reason: str) -> None:
    """End effects of one definition, of which no entity has two."""
    if len(slots) == 0:
        return
    periods.settle(engine, effect, slots)
    slots = discard(engine, effect, slots)
    if engine.channels.effect_removed.listening:
        engine.report.effect_removed(effect, slots, reason)
    follow_ups = effect.on_expire if reason == "expired" else effect.on_remove
    if follow_ups and len(slots) and reason != "cleared":
        application.follow_up(engine, follow_ups, captures.stored_spec(engine, effect, slots))


def remove(engine: "Engine", slots: vec[i64], stacks: i64) -> None:
    """Take some stacks from any effects; 0 or too many ends them."""
    pool = engine.effects
    for run in batching.effect_runs(engine, pool.in_order(slots)):
        effect = engine.effect_in(run[0])
        if stacks > 0 and effect.stacking is not None:
            counts = pool.stacks.v
            fewer = vec[i64]([s for s in run if counts[s] > stacks and pool.token.v[s]])
            run = vec[i64]([slot for slot in run if counts[slot] <= stacks])
            stacking.drop(engine, effect, fewer, stacks)
        end(engine, effect, run, "removed")


def clear(engine: "Engine", slots: vec[i64]) -> None:
    """End effects without their follow-ups, as a despawn or a respawn does."""
    for run in batching.effect_runs(engine, engine.effects.in_order(slots)):
        end(engine, engine.effect_in(run[0]), run, "cleared")


def forget(engine: "Engine", effect: Effect, slots: vec[i64]) -> None:
    """Drop the effects of entities that are going. Only their cues and their sources notice."""
    if effect.follows_source:
        captures.unlink_from_sources(engine, slots)
    if effect.cues and engine.channels.cue.listening:
        engine.report.lasting_cues(effect, nonzero_at(engine.effects.active.v, slots), ("removed",))
    engine.effects.active.fill(slots, 0)


def ends_unseen(engine: "Engine", effect: Effect) -> bool:
    """Whether nothing at all follows from the effect's expiry but the change of its own numbers."""
    channels, rules = engine.channels, effect.stacking
    if effect.rates or effect.on_expire or effect.grants or effect.blocks or effect.cues:
        return False
    if rules is not None and (
        rules.on_expiry != CLEAR_STACK or stacking.is_independent(effect, rules)
    ):
        return False
    if engine.effects.extra_tags.in_use or channels.effect_removed.has_audience(effect.topics):
        return False
    for attribute in effect.held_attributes:
        if attribute.hooked or attribute.dependents or attribute.followed:
            return False
        if attributes.is_watched(engine, attribute):
            return False
    for granted in effect.granted_tags:
        for tag in granted.lineage:
            if tags.is_watched(engine, tag) or channels.tag_count_changed.listening:
                return False
    return True


def end_unseen(engine: "Engine", slots: vec[i64]) -> None:
    """End such effects, given `in_order`. Their order cannot matter, so there are no waves."""
    for alike in batching.grouped(slots, gather_ints(engine.effects.effect.v, slots)):
        discard(engine, engine.effect_in(alike[0]), alike)


def all_end_unseen(engine: "Engine", slots: vec[i64]) -> bool:
    numbers, unseen = engine.effects.effect.v, NIL
    for slot in slots:
        if numbers[slot] != unseen and not ends_unseen(engine, engine.effect_in(slot)):
            return False
        unseen = numbers[slot]
    return True


def expire(engine: "Engine", slots: vec[i64]) -> None:
    if all_end_unseen(engine, slots):
        end_unseen(engine, slots)
    else:
        _expire_in_order(engine, slots)


def _expire_in_order(engine: "Engine", slots: vec[i64]) -> None:
    for run in batching.effect_runs(engine, slots):
        due = engine.expiry_timer.still_due(run, engine.now)
        effect = engine.effect_in(run[0])
        if effect.stacking is not None:
            due = stacking.expire(engine, effect, effect.stacking, due)
        end(engine, effect, due, "expired")


def ends_at(engine: "Engine", slot: i64) -> i64:
    """When the effect's last stack is due to expire, or 0 if it is infinite."""
    later = engine.effects.later_ends.get(slot)
    return engine.expiry_timer.due.get(slot) + (i64(later[-1]) if later else NIL)


def shift_end(engine: "Engine", slot: i64, by: i64) -> None:
    """Lengthen or shorten a timed effect. With no time left, it expires at once."""
    due, slots = engine.expiry_timer.due.get(slot), vec[i64]([slot])
    if due == 0 or engine.effects.token.v[slot] == 0:
        return
    left = ends_at(engine, slot) + by - engine.now
    engine.effects.duration.v[slot] = max(engine.effects.duration.v[slot], left)
    if left <= 0:
        end(engine, engine.effect_in(slot), slots, "expired")
    else:
        engine.expiry_timer.start(slots, max(due + by, engine.now + 1), vec[i64]([0]))
