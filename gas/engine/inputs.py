"""Presses and releases: they start idle abilities and reach running ones."""

from typing import TYPE_CHECKING

from librt.vecs import append, vec
from mypy_extensions import i64

from gas.engine import activation, batching, runs
from gas.engine.ability_records import CASTING, HELD, Ability
from gas.engine.aim import NO_AIM, Aim
from gas.engine.attempt import Attempt
from gas.engine.captures import NOTHING_GIVEN
from gas.engine.records import Tag
from gas.engine.vectors import NIL, gather_ints, span

if TYPE_CHECKING:
    from gas.engine.state import Engine


def press(engine: "Engine", tag: Tag, rows: vec[i64], aim: Aim) -> vec[bool]:
    """Press an input on living rows, none of them twice. Says where it started an ability."""
    pool, channel = engine.grants, engine.channels.input_pressed
    started = vec[bool]([False] * len(rows))
    tag.pressed.use()
    consumable = tag.name in ("Input.Confirm", "Input.Cancel")
    indices, slots, keys = vec[i64](), vec[i64](), vec[i64]()
    for i in range(len(rows)):
        tag.pressed.v[rows[i]] = 1
        awaited = channel.is_awaited(tag.name, rows[i])
        slot, wave = (NIL if awaited and consumable else pool.first(rows[i])), i64(0)
        while slot:
            number = pool.ability.v[slot]
            if pool.input.v[slot] == tag.number and not (
                awaited and engine.runs.find(rows[i], engine.runs.ability, number)
            ):
                indices, slots = append(indices, i), append(slots, slot)
                keys = append(keys, (wave << batching.DEFINITION_BITS) + number)
                wave += 1
            slot = pool.next.v[slot]
    if channel.listening:
        engine.report.input(channel, tag, rows, aim)
    for group in _in_turn(engine, slots, keys):
        pressed, grants = gather_ints(indices, group), gather_ints(slots, group)
        results = _try_grants(engine, grants, aim.select(pressed), False)
        _remember(engine, grants, aim.select(pressed), results)
        for i in range(len(pressed)):
            if results[i]:
                started[pressed[i]] = True
    return started


def _in_turn(engine: "Engine", grants: vec[i64], keys: vec[i64]) -> vec[vec[i64]]:
    """Indices into `grants`, grouped by key; in their own order, if one could reach another."""
    indices = span(0, len(grants))
    groups = batching.grouped(indices, keys)
    for group in groups if len(groups) > 1 else groups[:0]:
        ability = _ability_of(engine, grants[group[0]])
        aims = ability.targeting is not None or ability.target_tags is not None
        if ability.target_effects or ability.runs_alone or aims:
            ends = vec[i64]([i for i in range(1, len(keys)) if keys[i] != keys[i - 1]])
            return batching.split(indices, append(ends, len(keys)))
    return groups


def _ability_of(engine: "Engine", grant: i64) -> Ability:
    return engine.ability_numbered(engine.grants.ability.v[grant])


def _try_grants(engine: "Engine", grants: vec[i64], aim: Aim, quiet: bool) -> vec[i64]:
    ability, rows = _ability_of(engine, grants[0]), gather_ints(engine.grants.owner.v, grants)
    attempt = Attempt(ability, rows, aim, NOTHING_GIVEN)
    attempt.grants = grants
    attempt.quiet = quiet
    return activation.activate(engine, attempt, True)


def _remember(engine: "Engine", grants: vec[i64], aim: Aim, results: vec[i64]) -> None:
    """Keep the presses that are to be tried again. A newer press replaces an older one."""
    ability, pool, all_grants = _ability_of(engine, grants[0]), engine.retries, engine.grants
    if not ability.repeats and ability.input_buffer == 0:
        return
    kept = vec[i64]()
    for i in range(len(grants)):
        older = pool.find(all_grants.owner.v[grants[i]], pool.grant, all_grants.serial.v[grants[i]])
        if older:
            pool.remove(vec[i64]([older]))
        if all_grants.token.v[grants[i]] and (ability.repeats or results[i] == 0):
            kept = append(kept, i)
    grants = gather_ints(grants, kept)
    slots = pool.add(gather_ints(all_grants.owner.v, grants))
    pool.grant.put(slots, gather_ints(all_grants.serial.v, grants))
    pool.aim.store(slots, aim.select(kept))
    for i in range(len(slots)):
        pool.not_before.v[slots[i]] = engine.now + 1
        if results[kept[i]] == 0 and ability.input_buffer:
            pool.until.v[slots[i]] = engine.now + ability.input_buffer


def retry(engine: "Engine", slots: vec[i64]) -> None:
    """Try the buffered and the held presses again, as a tick begins."""
    pool, all_grants = engine.retries, engine.grants
    slots = pool.in_order(slots)
    due, grants, keys, lapsed = vec[i64](), vec[i64](), vec[i64](), vec[i64]()
    wave, last_row = i64(0), i64(0)
    for slot in slots:
        row = pool.owner.v[slot]
        grant = all_grants.find(row, all_grants.serial, pool.grant.v[slot])
        buffered = pool.until.v[slot] != 0 and engine.now <= pool.until.v[slot]
        if grant == 0 or not _is_wanted(engine, grant, buffered):
            lapsed = append(lapsed, slot)
        elif pool.not_before.v[slot] <= engine.now:
            wave, last_row = (wave + 1 if row == last_row else NIL), row
            due, grants = append(due, slot), append(grants, grant)
            keys = append(keys, (wave << batching.DEFINITION_BITS) + all_grants.ability.v[grant])
    pool.remove(lapsed)
    for group in batching.grouped(span(0, len(due)), keys):
        retried = gather_ints(due, group)
        results = _try_grants(engine, gather_ints(grants, group), pool.aim.load(retried), True)
        for i in range(len(retried)):
            if results[i]:
                pool.until.v[retried[i]] = 0


def _is_wanted(engine: "Engine", grant: i64, buffered: bool) -> bool:
    ability, pool = _ability_of(engine, grant), engine.grants
    if engine.tag_numbered(pool.input.v[grant]).pressed.get(pool.owner.v[grant]):
        return buffered or ability.repeats
    return buffered and ability.after_landing != HELD  # no release would come to end that run


def release(engine: "Engine", tag: Tag, rows: vec[i64]) -> None:
    """Let go of an input. A run that lasts while it is held ends, or is cancelled if casting."""
    pool = engine.runs
    if tag.pressed.in_use:
        tag.pressed.clear(rows)
    if engine.channels.input_released.listening:
        engine.report.input(engine.channels.input_released, tag, rows, NO_AIM)
    ending, cancelling = vec[i64](), vec[i64]()
    for slot in pool.of_all(rows):
        held = engine.ability_numbered(pool.ability.v[slot]).after_landing == HELD
        if held and pool.input.v[slot] == tag.number:
            if pool.stage.v[slot] == CASTING:
                cancelling = append(cancelling, slot)
            else:
                ending = append(ending, slot)
    runs.stop(engine, cancelling, True)
    runs.stop(engine, ending, False)
