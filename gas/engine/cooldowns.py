"""Cooldowns and charges. They are worked out from the time on demand, so they need no timer."""

import math
from typing import TYPE_CHECKING

from librt.vecs import vec
from mypy_extensions import i64

from gas.engine import application, captures, costs, lifetime
from gas.engine.ability_records import Ability
from gas.engine.attempt import Attempt
from gas.engine.effect_records import Effect
from gas.engine.timers import to_seconds
from gas.engine.vectors import NIL, NO_INTS, gather_ints, int_at
from gas.refusal import Reason, Refusal

if TYPE_CHECKING:
    from gas.engine.state import Engine


def _record_of(engine: "Engine", ability: Ability, row: i64) -> i64:
    return engine.cooldowns.find(row, engine.cooldowns.ability, ability.number)


def _returned(engine: "Engine", slot: i64) -> i64:
    """How many charges have come back since the record was last written."""
    pool = engine.cooldowns
    overdue, spent = engine.now - pool.ready_at.v[slot], pool.spent.v[slot]
    if overdue < 0:
        return 0
    if spent <= 1 or pool.length.v[slot] == 0:
        return spent
    return min(spent, 1 + overdue // pool.length.v[slot])


def _spent(engine: "Engine", slot: i64) -> i64:
    return engine.cooldowns.spent.v[slot] - _returned(engine, slot)


def _next_return(engine: "Engine", slot: i64) -> i64:
    pool = engine.cooldowns
    return pool.ready_at.v[slot] + _returned(engine, slot) * pool.length.v[slot]


def _shares(engine: "Engine", cooldown: Effect, slot: i64) -> bool:
    """Whether an active effect keeps abilities with this cooldown waiting."""
    effect = engine.effect_in(slot)
    if engine.effects.active.v[slot] == 0:
        return False
    for granted in effect.granted_tags:
        for tag in cooldown.granted_tags:
            if tag in granted.lineage:
                return True
    return effect is cooldown


def _sharing(engine: "Engine", ability: Ability, row: i64) -> vec[i64]:
    cooldown = ability.cooldown_effect
    if cooldown is None:
        return NO_INTS
    return vec[i64]([slot for slot in engine.effects.of(row) if _shares(engine, cooldown, slot)])


def _is_held_up(engine: "Engine", ability: Ability, row: i64) -> bool:
    cooldown = ability.cooldown_effect
    if cooldown is None:
        return False
    for tag in cooldown.granted_tags:
        if tag.on(row):
            return True
    return not cooldown.granted_tags and len(_sharing(engine, ability, row)) > 0


def charges_of(engine: "Engine", ability: Ability, row: i64) -> i64:
    return _charges_in(engine, ability, row, _record_of(engine, ability, row))


def _charges_in(engine: "Engine", ability: Ability, row: i64, slot: i64) -> i64:
    if _is_held_up(engine, ability, row):
        return 0
    if slot == 0 or ability.recharge is None:
        return ability.charges
    return max(ability.charges - _spent(engine, slot), 0)


def time_left(engine: "Engine", ability: Ability, row: i64) -> tuple[float, float]:
    """Seconds until the next charge returns, and the whole length of that wait."""
    remaining, total = 0.0, ability.usual_cooldown
    slot = _record_of(engine, ability, row)
    if slot and _spent(engine, slot):
        remaining = to_seconds(_next_return(engine, slot) - engine.now)
        total = max(remaining, to_seconds(engine.cooldowns.length.v[slot]))
    for held in _sharing(engine, ability, row):
        ends_at = lifetime.ends_at(engine, held)
        if ends_at == 0:
            return math.inf, math.inf
        if to_seconds(ends_at - engine.now) > remaining:
            remaining = to_seconds(ends_at - engine.now)
            total = to_seconds(engine.effects.duration.v[held])
    if remaining == 0.0 and _is_held_up(engine, ability, row):
        return math.inf, math.inf  # a loose tag holds it up
    return remaining, total


def refuse_waiting(engine: "Engine", attempt: Attempt) -> None:
    """Refuse the rows that have no charge in hand."""
    ability, rows, pool = attempt.ability, attempt.rows, engine.cooldowns
    shared, now = ability.cooldown_effect is not None, engine.now
    slots, ready_at = pool.find_each(rows, pool.ability, ability.number), pool.ready_at.v
    explains = attempt.explains(engine)
    for i in range(len(rows)):
        if not shared and ready_at[slots[i]] <= now:
            continue
        if _charges_in(engine, ability, rows[i], slots[i]):
            continue
        if explains:
            refusal = Refusal(Reason.COOLDOWN, ability.name, "")
            refusal.remaining = time_left(engine, ability, rows[i])[0]
            attempt.refuse(engine, i, refusal)
        else:
            attempt.rule_out(i)


def lengths_of(engine: "Engine", attempt: Attempt) -> vec[i64]:
    """How long each row's cooldown would be."""
    effect = attempt.ability.recharge or attempt.ability.cooldown_effect
    if effect is None:
        return NO_INTS
    if len(attempt.ability.fixed_cooldown):
        return attempt.ability.fixed_cooldown
    spec = costs.own_spec(engine, effect, attempt)
    captures.capture(engine, spec, True)
    return application.durations_of(spec, 0.0)


def start(engine: "Engine", attempt: Attempt, lengths: vec[i64]) -> None:
    """Spend a charge. A cooldown effect is applied for as long as none is left."""
    ability, effect = attempt.ability, attempt.ability.cooldown_effect
    if ability.recharge is not None:
        slots = _spend_charges(engine, ability, attempt.rows, lengths)
        if effect is None:
            return
        pool = engine.cooldowns
        lengths = vec[i64]([0] * len(slots))
        for i in range(len(slots)):
            if pool.spent.v[slots[i]] >= ability.charges:
                lengths[i] = pool.ready_at.v[slots[i]] - engine.now
    if effect is not None:
        spec = costs.own_spec(engine, effect, attempt)
        spec.durations = lengths
        waiting = vec[i64]([i for i in range(len(spec.rows)) if int_at(lengths, i) > 0])
        application.apply_guarded(engine, spec.select(waiting), True)


def _spend_charges(
    engine: "Engine", ability: Ability, rows: vec[i64], lengths: vec[i64]
) -> vec[i64]:
    pool = engine.cooldowns
    slots = pool.find_each(rows, pool.ability, ability.number)
    lacking = vec[i64]([i for i in range(len(slots)) if slots[i] == 0]) if 0 in slots else NO_INTS
    if len(lacking):
        added = pool.add(gather_ints(rows, lacking))
        pool.ability.fill(added, ability.number)
        for i in range(len(added)):
            slots[lacking[i]] = added[i]
    ready_at, spent, length, now = pool.ready_at.v, pool.spent.v, pool.length.v, engine.now
    for i in range(len(slots)):
        slot, wait = slots[i], int_at(lengths, i)
        missing = NIL if spent[slot] <= 1 and ready_at[slot] <= now else _spent(engine, slot)
        ready_at[slot] = _next_return(engine, slot) if missing else now + wait
        spent[slot] = missing + 1
        length[slot] = wait
    return slots


def reduce(engine: "Engine", ability: Ability, row: i64, by: i64) -> None:
    """Bring a running cooldown's end closer, or push it away."""
    slot = _record_of(engine, ability, row)
    if slot and _spent(engine, slot):
        pool = engine.cooldowns
        ready_at, spent = _next_return(engine, slot), _spent(engine, slot)
        pool.ready_at.v[slot], pool.spent.v[slot] = ready_at - by, spent
    for held in _sharing(engine, ability, row):
        lifetime.shift_end(engine, held, -by)


def reset(engine: "Engine", ability: Ability, row: i64) -> None:
    slot = _record_of(engine, ability, row)
    if slot:
        engine.cooldowns.remove(vec[i64]([slot]))
    lifetime.remove(engine, _sharing(engine, ability, row), 0)
