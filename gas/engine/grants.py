"""Giving abilities and taking them back, and starting those that tags start."""

from functools import partial
from typing import TYPE_CHECKING

from librt.vecs import append, vec
from mypy_extensions import i64

from gas.engine import activation, readiness, runs
from gas.engine.ability_records import KEEP_GRANT, OVERLAP, REVOKE_NOW, Ability, Grant
from gas.engine.aim import NO_AIM
from gas.engine.attempt import Attempt
from gas.engine.captures import NOTHING_GIVEN
from gas.engine.records import Tag
from gas.engine.vectors import NIL, NOBODY, gather_ints, nonzero_at, nonzero_places

if TYPE_CHECKING:
    from gas.engine.state import Engine


def give(
    engine: "Engine", grant: Grant, rows: vec[i64], levels: vec[float], origins: vec[i64]
) -> vec[i64]:
    pool, ability, input_tag = engine.grants, grant.ability, grant.input or grant.ability.input
    slots = pool.add(rows)
    pool.ability.fill(slots, ability.number)
    pool.level.put(slots, levels)
    pool.origin.put(slots, origins)
    if input_tag is not None:
        pool.input.fill(slots, input_tag.number)
    if ability.passive or ability.kept_by:
        engine.react(ability.name, partial(start_eligible, engine, ability, rows))
    return slots


def give_innate(engine: "Engine", grants: list[Grant], rows: vec[i64]) -> None:
    for grant in grants:
        give(engine, grant, rows, vec[float]([grant.level]), NOBODY)


def _given_by(engine: "Engine", ability: Ability, row: i64, origin: i64) -> vec[i64]:
    pool = engine.grants
    return vec[i64](
        [
            s
            for s in pool.of(row)
            if pool.origin.v[s] == origin and pool.ability.v[s] == ability.number
        ]
    )


def give_from(engine: "Engine", grants: list[Grant], rows: vec[i64], origins: vec[i64]) -> None:
    """Give what an effect or a piece of equipment grants, unless it is still there from before."""
    for grant in grants:
        lacking = vec[i64]()
        for i in range(len(rows)):
            kept = _given_by(engine, grant.ability, rows[i], origins[i])
            if len(kept) == 0:
                lacking = append(lacking, i)
            elif engine.grants.leaving.in_use:
                engine.grants.leaving.clear(kept)
        levels = vec[float]([grant.level])
        give(engine, grant, gather_ints(rows, lacking), levels, gather_ints(origins, lacking))


def take_back(engine: "Engine", grants: list[Grant], rows: vec[i64], origins: vec[i64]) -> None:
    for grant in grants:
        slots = vec[i64]()
        for i in range(len(rows) if grant.on_removal != KEEP_GRANT else NIL):
            for slot in _given_by(engine, grant.ability, rows[i], origins[i]):
                slots = append(slots, slot)
        if grant.on_removal == REVOKE_NOW:
            revoke(engine, slots)
        elif len(slots):
            engine.grants.leaving.write(slots, 1)
            revoke_idle(engine, rows)


def runs_of(engine: "Engine", slots: vec[i64]) -> vec[i64]:
    pool = engine.grants
    found = vec[i64]()
    for slot in slots:
        for run in engine.runs.of(pool.owner.v[slot]):
            if engine.runs.grant.v[run] == pool.serial.v[slot]:
                found = append(found, run)
    return found


def revoke(engine: "Engine", slots: vec[i64]) -> None:
    """Remove grants, and cancel every run that they started."""
    slots = engine.grants.in_order(nonzero_at(engine.grants.token.v, slots))
    engine.grants.remove(slots)
    running = runs_of(engine, slots)
    for run in running:
        _hand_over(engine, run)
    runs.cancel(engine, running, True)


def _hand_over(engine: "Engine", run: i64) -> None:
    """A passive that is losing its grant starts again from any other grant that its owner has."""
    ability = engine.ability_numbered(engine.runs.ability.v[run])
    if (ability.passive or ability.kept_by) and ability.if_running != OVERLAP:
        rows = vec[i64]([engine.runs.owner.v[run]])
        others = of_ability(engine, ability, rows)
        if len(others) and engine.grants.eligible.in_use:
            engine.grants.eligible.clear(others)
            engine.react(ability.name, partial(start_eligible, engine, ability, rows))


def revoke_idle(engine: "Engine", rows: vec[i64]) -> None:
    """Remove the grants that were only waiting for their runs to end."""
    pool = engine.grants
    for slot in pool.of_all(rows):
        if pool.leaving.get(slot) and len(runs_of(engine, vec[i64]([slot]))) == 0:
            pool.remove(vec[i64]([slot]))


def of_ability(engine: "Engine", ability: Ability, rows: vec[i64]) -> vec[i64]:
    return engine.grants.all_with(rows, engine.grants.ability, ability.number)


def tag_flipped(engine: "Engine", ability: Ability, tag: Tag, rows: vec[i64]) -> None:
    """A tag that can start the ability has come or gone on these rows."""
    if tag in ability.started_by:
        gained = vec[i64]([row for row in rows if tag.on(row)])
        engine.react(ability.name, partial(_start_granted, engine, ability, gained))
    if ability.passive or ability.kept_by:
        # Noted now, so that a tag that goes and comes back within one call still restarts it.
        pool = engine.grants
        slots = of_ability(engine, ability, rows)
        unfit = vec[i64]([slot for slot in slots if not _is_eligible(ability, pool.owner.v[slot])])
        if pool.eligible.in_use:
            pool.eligible.clear(unfit)
        if tag in ability.kept_by:
            lost = vec[i64]([slot for slot in unfit if not _is_kept(ability, pool.owner.v[slot])])
            runs.cancel(engine, runs_of(engine, lost), True)
        if len(slots):
            engine.react(ability.name, partial(start_eligible, engine, ability, rows))


def _is_kept(ability: Ability, row: i64) -> bool:
    for tag in ability.kept_by:
        if tag.on(row):
            return True
    return not ability.kept_by


def _is_eligible(ability: Ability, row: i64) -> bool:
    return _is_kept(ability, row) and readiness.tags_allow(ability, row)


def _start_granted(engine: "Engine", ability: Ability, rows: vec[i64]) -> None:
    holders = gather_ints(rows, nonzero_places(readiness.best_grants(engine, ability, rows)))
    activation.activate(engine, Attempt(ability, holders, NO_AIM, NOTHING_GIVEN), True)


def start_eligible(engine: "Engine", ability: Ability, rows: vec[i64]) -> None:
    """Start a passive wherever its tag conditions have just become true."""
    pool = engine.grants
    pool.eligible.use()
    starting = vec[i64]()
    for slot in pool.in_order(of_ability(engine, ability, rows)):
        eligible = _is_eligible(ability, pool.owner.v[slot])
        if eligible and pool.eligible.v[slot] == 0:
            starting = append(starting, slot)
        pool.eligible.v[slot] = 1 if eligible else 0
    attempt = Attempt(ability, gather_ints(pool.owner.v, starting), NO_AIM, NOTHING_GIVEN)
    attempt.grants = starting
    attempt.quiet = True
    activation.activate(engine, attempt, False)


def restart_passives(engine: "Engine", rows: vec[i64]) -> None:
    pool = engine.grants
    slots = pool.of_all(rows)
    if pool.eligible.in_use:
        pool.eligible.clear(slots)
    for number in sorted({int(pool.ability.v[slot]) for slot in slots}):
        ability = engine.ability_numbered(number)
        if ability.passive or ability.kept_by:
            engine.react(ability.name, partial(start_eligible, engine, ability, rows))
