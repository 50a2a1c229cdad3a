"""Applying an effect onto one that is already there, and losing stacks again."""

from bisect import bisect_right
from typing import TYPE_CHECKING

from librt.vecs import append, vec
from mypy_extensions import i64

from gas.engine import application, attributes, captures, lifetime, periods, tags
from gas.engine.effect_records import (
    CLEAR_STACK,
    EXTEND_DURATION,
    INDEPENDENT_DURATIONS,
    KEEP_DURATION,
    REMOVE_ONE,
    Effect,
    Stacking,
)
from gas.engine.spec import Spec
from gas.engine.stack_index import find_stacks
from gas.engine.vectors import gather_ints, int_at, nonzero_at
from gas.refusal import Reason, Refusal

if TYPE_CHECKING:
    from gas.engine.state import Engine


def apply(engine: "Engine", spec: Spec, rules: Stacking, results: vec[i64]) -> None:
    found = find_stacks(engine, spec, rules.by_source)
    if rules.limit and (rules.on_overflow or rules.denies_overflow):
        spec = _overflow(engine, spec, rules, found)
        found = find_stacks(engine, spec, rules.by_source)
    if spec.effect.rates:
        # What has accrued belongs to the old spec. Paying it can end the effect, so look again.
        periods.settle(engine, spec.effect, found)
        found = find_stacks(engine, spec, rules.by_source)
    joining, fresh = vec[i64](capacity=len(found)), vec[i64]()
    for i in range(len(found)):
        if found[i]:
            joining = append(joining, i)
        elif engine.entities.token.v[spec.rows[i]]:
            fresh = append(fresh, i)
    if len(joining):
        _join(engine, spec.select(joining), rules, gather_ints(found, joining), results)
    if len(fresh):
        application.begin(engine, spec.select(fresh), results)


def _overflow(engine: "Engine", spec: Spec, rules: Stacking, found: vec[i64]) -> Spec:
    """Deal with the rows whose stack is full. Returns the spec for the rows that go on."""
    full, rest = vec[i64](), vec[i64]()
    for i in range(len(found)):
        if found[i] and engine.effects.stacks.v[found[i]] >= rules.limit:
            full = append(full, i)
        else:
            rest = append(rest, i)
    if len(full) == 0:
        return spec
    application.follow_up(engine, rules.on_overflow, spec.select(full))
    if not rules.denies_overflow:
        return spec
    if rules.clears_on_overflow:
        lifetime.end(engine, spec.effect, gather_ints(found, full), "removed")
    for i in full:
        refusal = Refusal(Reason.STACK_LIMIT, spec.effect.name, "")
        refusal.available = float(rules.limit)
        application.refuse(engine, spec, i, refusal)
    return spec.select(rest)


def _capped(rules: Stacking, stacks: i64) -> i64:
    return min(stacks, rules.limit) if rules.limit else stacks


def set_first_stacks(engine: "Engine", spec: Spec, rules: Stacking, slots: vec[i64]) -> None:
    pool = engine.effects
    for i in range(len(slots)):
        stacks = _capped(rules, int_at(spec.stacks, i))
        pool.stacks.v[slots[i]] = stacks
        if stacks > 1 and is_independent(spec.effect, rules):
            pool.later_ends.fill(vec[i64]([slots[i]]), (0,) * int(stacks - 1))


def is_independent(effect: Effect, rules: Stacking) -> bool:
    return rules.duration == INDEPENDENT_DURATIONS and effect.duration is not None


def _join(
    engine: "Engine", spec: Spec, rules: Stacking, slots: vec[i64], results: vec[i64]
) -> None:
    effect, pool = spec.effect, engine.effects
    active = nonzero_at(pool.active.v, slots)
    # The newest spec replaces the old one for the whole stack.
    flips = lifetime.count_extra_tags(engine, active, -1, None)
    if effect.follows_source:
        captures.unlink_from_sources(engine, slots)
    lifetime.store_spec(engine, spec, slots)
    flips = lifetime.count_extra_tags(engine, active, 1, flips)
    for i in range(len(slots)):
        pool.stacks.v[slots[i]] = _capped(rules, pool.stacks.v[slots[i]] + int_at(spec.stacks, i))
    if len(spec.durations) and rules.duration != KEEP_DURATION:
        _renew_duration(engine, spec, rules, slots)
    resets_period = rules.resets_period and len(spec.periods) > 0
    if resets_period:
        engine.period_timer.start(slots, engine.now, spec.periods)
    if effect.cues and rules.repeats_cues and engine.channels.cue.listening:
        engine.report.lasting_cues(effect, active, ("on_active",))
    _stacks_changed(engine, effect, slots)
    tags.react(engine, flips)
    application.conclude(engine, spec, slots, results)
    if resets_period and effect.executes_on_application:
        periods.execute_now(engine, effect, slots)


def _renew_duration(engine: "Engine", spec: Spec, rules: Stacking, slots: vec[i64]) -> None:
    pool, timer, lengths = engine.effects, engine.expiry_timer, spec.durations
    if rules.duration == EXTEND_DURATION:
        lengths = vec[i64](
            [timer.due.v[slots[i]] - engine.now + int_at(lengths, i) for i in range(len(slots))]
        )
    pool.duration.put(slots, lengths)
    if rules.duration != INDEPENDENT_DURATIONS:
        timer.start(slots, engine.now, lengths)
        return
    for i in range(len(slots)):
        added = [int(engine.now + int_at(lengths, i))] * int(_capped(rules, int_at(spec.stacks, i)))
        _keep_latest_ends(engine, slots[i], sorted(_ends_of(engine, slots[i]) + added))


def _ends_of(engine: "Engine", slot: i64) -> list[int]:
    first = int(engine.expiry_timer.due.v[slot])
    return [first] + [first + later for later in engine.effects.later_ends.get(slot) or ()]


def _keep_latest_ends(engine: "Engine", slot: i64, ends: list[int]) -> None:
    """Give each of an effect's stacks an end of its own; the soonest of any surplus are dropped."""
    slots = vec[i64]([slot])
    ends = ends[-int(engine.effects.stacks.v[slot]) :]
    engine.effects.later_ends.fill(slots, tuple([end - ends[0] for end in ends[1:]]) or None)
    engine.expiry_timer.start(slots, ends[0], vec[i64]([0]))


def drop(engine: "Engine", effect: Effect, slots: vec[i64], stacks: i64) -> None:
    """Take stacks from effects that have more than that many."""
    pool, rules = engine.effects, effect.stacking
    periods.settle(engine, effect, slots)
    slots = vec[i64](
        [slot for slot in slots if pool.token.v[slot] and pool.stacks.v[slot] > stacks]
    )
    for slot in slots:
        pool.stacks.v[slot] -= stacks
        if rules is not None and is_independent(effect, rules):
            _keep_latest_ends(engine, slot, _ends_of(engine, slot))
    _stacks_changed(engine, effect, slots)


def expire(engine: "Engine", effect: Effect, rules: Stacking, slots: vec[i64]) -> vec[i64]:
    """Apply the expiry policy. Returns the effects that are over."""
    pool = engine.effects
    independent = is_independent(effect, rules)
    if not independent and rules.on_expiry == CLEAR_STACK:
        return slots
    loses_one = independent or rules.on_expiry == REMOVE_ONE
    over = vec[i64]([slot for slot in slots if loses_one and pool.stacks.v[slot] == 1])
    lasting = vec[i64]([slot for slot in slots if not loses_one or pool.stacks.v[slot] > 1])
    if not independent:
        engine.expiry_timer.start(lasting, engine.now, gather_ints(pool.duration.v, lasting))
    if independent:
        _drop_all_but_one_due(engine, effect, lasting)
        lasting = engine.expiry_timer.still_due(lasting, engine.now)  # a hook may have taken it
    if loses_one:
        drop(engine, effect, lasting, 1)
    return over


def _drop_all_but_one_due(engine: "Engine", effect: Effect, slots: vec[i64]) -> None:
    """Stacks that end at one instant go together. One by one, each would rewrite the rest."""
    for slot in slots:
        later = engine.effects.later_ends.get(slot) or ()
        spare: i64 = min(bisect_right(later, 0), len(later) - 1)
        if spare > 0:
            drop(engine, effect, vec[i64]([slot]), spare)


def _stacks_changed(engine: "Engine", effect: Effect, slots: vec[i64]) -> None:
    if engine.channels.effect_changed.listening:
        engine.report.effect_changed(effect, slots)
    for attribute in effect.held_attributes:
        attributes.refresh(engine, attribute, gather_ints(engine.effects.owner.v, slots))
