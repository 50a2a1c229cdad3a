"""Starting an ability: the checks, in order, and then the start."""

from typing import TYPE_CHECKING

from librt.vecs import vec
from mypy_extensions import i64

from gas.engine import application, batching, captures, cooldowns, costs, runs
from gas.engine.aim import AT_ENTITY, NO_AIM
from gas.engine.attempt import Attempt
from gas.engine.records import REFUSE_SECOND, RESTART, Ability, Tag
from gas.engine.spec import Spec, note_results
from gas.engine.vectors import NIL, NO_INTS, gather_floats, gather_ints, int_at, span
from gas.refusal import Reason, Refusal

if TYPE_CHECKING:
    from gas.engine.state import Engine


def activate(engine: "Engine", attempt: Attempt, distinct: bool) -> vec[i64]:
    """Try an ability on each row as if one by one. Results are as for `application.apply`."""
    ability, attempt.places = attempt.ability, NO_INTS
    results = vec[i64]([0] * len(attempt.rows))
    if len(results) == 0 or not engine.descend(ability.name):
        return results
    try:
        _complete_values(attempt)
        planner = None if ability.targeting is None else ability.targeting.run_ends
        if planner is not None and len(results) > 1 and not ability.runs_alone:
            start = NIL
            for stop in planner(attempt):
                _activate_run(engine, attempt.select(span(start, stop)), results)
                start = stop
            return results
        if ability.runs_alone:
            ends = batching.each_alone(len(results))
        else:
            hit = attempt.aim.targets if ability.target_effects else NO_INTS
            read = attempt.aim.targets if ability.target_tags is not None else NO_INTS
            ends = batching.run_ends(engine, attempt.rows, distinct, read, hit)
        if len(ends) == 0:
            _activate_run(engine, attempt, results)
        for i in range(len(ends)):
            _activate_run(engine, attempt.select(span(ends[i - 1] if i else NIL, ends[i])), results)
    finally:
        engine.ascend()
    return results


def ask(engine: "Engine", attempt: Attempt) -> vec[i64]:
    """The places of the rows that could start the ability now. Nothing changes."""
    _complete_values(attempt)
    attempt.quiet = attempt.asking = True
    attempt = _ready(engine, attempt)
    _judge(engine, attempt)
    allowed = attempt.allowed()
    return gather_ints(attempt.places, allowed) if len(attempt.places) else allowed


def _complete_values(attempt: Attempt) -> None:
    ability = attempt.ability
    if ability.defaults:
        attempt.given = {**ability.defaults, **attempt.given}
    for tag in ability.required_values:
        if tag not in attempt.given:
            raise captures.missing_value(ability.name, tag)


def _activate_run(engine: "Engine", attempt: Attempt, results: vec[i64]) -> None:
    ability, attempt = attempt.ability, _ready(engine, attempt)
    bill = _judge(engine, attempt)
    if len(attempt.refused):
        allowed = attempt.allowed()
        attempt, bill = attempt.select(allowed), None if bill is None else bill.select(allowed)
    if len(attempt.rows) == 0:
        return
    # Everything that can raise comes before anything changes.
    lengths = cooldowns.lengths_of(engine, attempt) if ability.commits else NO_INTS
    cast_times = runs.cast_times_of(engine, attempt)
    if ability.reads_attributes:
        runs.require_landable(engine, attempt)
    if ability.if_running == RESTART:
        runs.cancel(engine, runs.of_ability(engine, ability, attempt.rows), True)
    if ability.cancels:
        runs.cancel_tagged(engine, attempt.rows, ability.cancels)
    slots = runs.begin(engine, attempt) if ability.needs_run else application.DONE_FOR_ALL
    note_results(results, attempt.places, len(attempt.rows), slots)
    if engine.channels.ability_activated.listening:
        engine.report.ability_activated(attempt)
    if ability.commits:
        if len(lengths):
            cooldowns.start(engine, attempt, lengths)
        if bill is not None:
            application.apply_guarded(engine, bill, True)
    if ability.needs_run:
        runs.proceed(engine, attempt, slots, cast_times)
    else:
        runs.land(engine, attempt)
        if engine.channels.ability_ended.listening:
            engine.report.ability_ended(ability, attempt.rows, False)


def _ready(engine: "Engine", attempt: Attempt) -> Attempt:
    """The rows that have the ability and are not waiting for it, with their grants and levels."""
    ability, pool, rows = attempt.ability, engine.grants, attempt.rows
    if len(attempt.grants) == 0:
        attempt.grants = best_grants(engine, ability, rows)
    elif len(attempt.grants) < len(rows):
        attempt.grants = vec[i64]([attempt.grants[0]] * len(rows))
    grants, granted, leaving = attempt.grants, pool.token.v, pool.leaving.v
    attempt.levels = gather_floats(pool.level.v, grants)
    if not engine.has_authority and ability.definition.network != "predicted":
        attempt.quiet = True  # the server may well start it
        for i in range(len(rows)):
            attempt.refuse(engine, i, Refusal(Reason.NO_AUTHORITY, ability.name, "start it"))
    for i in range(len(rows)):
        if granted[grants[i]] == 0 or (len(leaving) and leaving[grants[i]]):
            if not attempt.explains(engine):
                attempt.refuse(engine, i, None)
            elif engine.entities.token.v[rows[i]] == 0:
                attempt.refuse(engine, i, Refusal(Reason.DESPAWNED, ability.name, "the owner"))
            else:
                attempt.refuse(engine, i, Refusal(Reason.NOT_GRANTED, ability.name, ""))
    for i in range(len(rows) if attempt.event is not None and ability.script is not None else NIL):
        if not attempt.is_refused(i) and not engine.scripts.should_respond(attempt, i):
            attempt.refuse(engine, i, None)
    if ability.recharge is not None or ability.cooldown_effect is not None:
        cooldowns.refuse_waiting(engine, attempt)
    costs.refuse_unable(engine, attempt)
    return attempt.remaining()


def _judge(engine: "Engine", attempt: Attempt) -> Spec | None:
    """Make the remaining checks, each only if it could fail. Returns the cost."""
    ability, rows = attempt.ability, attempt.rows
    if len(rows) == 0:
        return None
    bill = None if ability.cost is None else costs.bill(engine, ability.cost, attempt)
    blockable = ability.blockable and engine.any_blocks
    if (
        blockable
        or ability.required
        or ability.cancel_if is not None
        or _any_in_use(ability.blocked)
    ):
        explains = attempt.explains(engine)
        for i in range(len(rows)):
            if not explains and _has_any(ability.blocked, rows[i]):
                attempt.refuse(engine, i, None)
            elif not attempt.is_refused(i):
                refusal = tag_refusal(ability, rows[i])
                if refusal is not None:
                    attempt.refuse(engine, i, refusal)
    aimed = attempt.aim is not NO_AIM or (ability.needs_target and not attempt.asking)
    if aimed or blockable or ability.needs_run or ability.source_tags is not None:
        for i in range(len(rows)):
            refusal = None if attempt.is_refused(i) else _circumstance_refusal(engine, attempt, i)
            if refusal is not None:
                attempt.refuse(engine, i, refusal)
    _refuse_out_of_reach(engine, attempt)
    return bill


def _refuse_out_of_reach(engine: "Engine", attempt: Attempt) -> None:
    targeting = attempt.ability.targeting
    if targeting is None or (attempt.asking and attempt.aim is NO_AIM):
        return
    screen = targeting.screen
    if screen is not None and not attempt.explains(engine):
        for failed in screen(attempt.rows, attempt.aim):
            attempt.refuse(engine, failed, None)
    else:
        for index, bad_aim in targeting.check(attempt.rows, attempt.aim).items():
            attempt.refuse(engine, index, bad_aim)


def refuse_bad_aims(engine: "Engine", attempt: Attempt) -> None:
    """Judge only the aim, for a run that takes a new one."""
    for i in range(len(attempt.rows)):
        refusal = _target_refusal(engine, attempt, i)
        if refusal is not None:
            attempt.refuse(engine, i, refusal)
    _refuse_out_of_reach(engine, attempt)


def _has_any(tags: list[Tag], row: i64) -> bool:
    for tag in tags:
        if tag.on(row):
            return True
    return False


def _any_in_use(tags: list[Tag]) -> bool:
    for tag in tags:
        if tag.total.in_use:
            return True
    return False


def best_grants(engine: "Engine", ability: Ability, rows: vec[i64]) -> vec[i64]:
    """Of each entity's grants of an ability, the oldest of those with the highest level; or 0."""
    pool, number = engine.grants, ability.number
    best = pool.find_each(rows, pool.ability, number)
    abilities, following, levels, leaving = (
        pool.ability.v,
        pool.next.v,
        pool.level.v,
        pool.leaving.v,
    )
    for i in range(len(rows)):
        slot, chosen = best[i], i64(0)
        while slot:
            if abilities[slot] == number and not (len(leaving) and leaving[slot]):
                if chosen == 0 or levels[slot] > levels[chosen]:
                    chosen = slot
            slot = following[slot]
        best[i] = chosen
    return best


def best_grant(engine: "Engine", ability: Ability, row: i64) -> i64:
    return best_grants(engine, ability, vec[i64]([row]))[0]


def tag_refusal(ability: Ability, row: i64) -> Refusal | None:
    """Why the owner's own tags, or a block, keep the ability from starting."""
    if ability.blockable:
        for tag in ability.tags:
            if tag.blocks.get(row):
                return Refusal(Reason.BLOCKED, ability.name, tag.name)
    for tag in ability.blocked:
        if tag.on(row):
            return Refusal(Reason.BLOCKED_TAG, ability.name, tag.name)
    for tag in ability.required:
        if not tag.on(row):
            return Refusal(Reason.MISSING_TAG, ability.name, tag.name)
    cancel_if = ability.cancel_if
    if cancel_if is not None and cancel_if.matches(row):
        return application.tag_refusal(ability.name, cancel_if, row, "")
    return None


def _target_refusal(engine: "Engine", attempt: Attempt, index: i64) -> Refusal | None:
    ability, target_tags = attempt.ability, attempt.ability.target_tags
    if attempt.aim is not NO_AIM and int_at(attempt.aim.kinds, index) == AT_ENTITY:
        target = engine.entities.row_of(int_at(attempt.aim.targets, index))
        if target == 0:
            return Refusal(Reason.DESPAWNED, ability.name, "the target")
        if target_tags is not None and not target_tags.matches(target):
            return application.tag_refusal(ability.name, target_tags, target, "target")
    elif ability.needs_target and not (attempt.asking and attempt.aim is NO_AIM):
        return Refusal(Reason.NO_TARGET, ability.name, "")
    return None


def _circumstance_refusal(engine: "Engine", attempt: Attempt, index: i64) -> Refusal | None:
    ability, row = attempt.ability, attempt.rows[index]
    source_tags = ability.source_tags
    if source_tags is not None:
        source = engine.entities.row_of(int_at(attempt.event_sources, index))
        if source and not source_tags.matches(source):
            return application.tag_refusal(ability.name, source_tags, source, "source")
    refusal = _target_refusal(engine, attempt, index)
    if refusal is not None:
        return refusal
    input_number = engine.grants.input.v[int_at(attempt.grants, index)]
    if input_number and ability.blockable:
        for tag in engine.tag_numbered(input_number).lineage:
            if tag.blocks.get(row):
                return Refusal(Reason.BLOCKED, ability.name, tag.name)
    if ability.script is not None and not engine.scripts.can_activate(attempt, index):
        return Refusal(Reason.CONDITION, ability.name, "its script's can_activate")
    if ability.needs_run and ability.if_running == REFUSE_SECOND:
        if engine.runs.find(row, engine.runs.ability, ability.number):
            return Refusal(Reason.RUNNING, ability.name, "")
    return None
