"""Starting an ability: the checks, in order, and then the start."""

from typing import TYPE_CHECKING, final

from librt.vecs import vec
from mypy_extensions import i64

from gas.engine import application, batching, captures, cooldowns, costs, runs
from gas.engine.aim import AT_ENTITY, NO_AIM
from gas.engine.attempt import Attempt
from gas.engine.costs import Bill
from gas.engine.records import REFUSE_SECOND, RESTART, Ability
from gas.engine.vectors import NO_INTS, int_at, span
from gas.refusal import Reason, Refusal

if TYPE_CHECKING:
    from gas.engine.state import Engine


def activate(engine: "Engine", attempt: Attempt, distinct: bool) -> vec[i64]:
    """Try an ability on each row as if one by one. Results are as for `application.apply`."""
    ability = attempt.ability
    results = vec[i64]([0] * len(attempt.rows))
    if len(results) == 0 or not engine.descend(ability.name):
        return results
    try:
        _complete_values(attempt)
        if ability.runs_alone:
            ends = batching.each_alone(len(results))
        else:
            hit = attempt.aim.targets if ability.target_effects else NO_INTS
            read = attempt.aim.targets if ability.target_tags is not None else NO_INTS
            ends = batching.run_ends(engine, attempt.rows, distinct, read, hit)
        if len(ends) == 0:
            _activate_run(engine, attempt, results)
        for i in range(len(ends)):
            _activate_run(engine, attempt.select(span(ends[i - 1] if i else 0, ends[i])), results)
    finally:
        engine.ascend()
    return results


def ask(engine: "Engine", attempt: Attempt) -> vec[i64]:
    """The places of the rows that could start the ability now. Nothing changes."""
    _complete_values(attempt)
    attempt.quiet = attempt.asking = True
    verdict = _judge(engine, attempt)
    return vec[i64]([verdict.attempt.place_of(i) for i in verdict.allowed])


def _complete_values(attempt: Attempt) -> None:
    ability = attempt.ability
    if ability.defaults:
        attempt.given = {**ability.defaults, **attempt.given}
    for tag in ability.required_values:
        if tag not in attempt.given:
            raise captures.missing_value(ability.name, tag)


def _activate_run(engine: "Engine", attempt: Attempt, results: vec[i64]) -> None:
    verdict = _judge(engine, attempt)
    if len(verdict.allowed) == 0:
        return
    attempt, ability = verdict.attempt.select(verdict.allowed), attempt.ability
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
    for i in range(len(attempt.rows)):
        results[attempt.place_of(i)] = int_at(slots, i)
    if engine.channels.ability_activated.listening:
        engine.report.ability_activated(attempt)
    if ability.commits:
        if len(lengths):
            cooldowns.start(engine, attempt, lengths)
        if verdict.bill is not None:
            costs.pay(engine, verdict.bill, verdict.allowed)
    if ability.needs_run:
        runs.proceed(engine, attempt, slots, cast_times)
    else:
        runs.land(engine, attempt)
        if engine.channels.ability_ended.listening:
            engine.report.ability_ended(ability, attempt.rows, False)


@final
class Verdict:
    def __init__(self, attempt: Attempt, bill: Bill | None, allowed: vec[i64]) -> None:
        self.attempt = attempt  # the rows that got as far as the cost
        self.bill = bill
        self.allowed = allowed  # indices into those


def _judge(engine: "Engine", attempt: Attempt) -> Verdict:
    ability = attempt.ability
    attempt = _ready(engine, attempt)
    if len(attempt.rows) == 0:
        return Verdict(attempt, None, NO_INTS)
    bill = None if ability.cost is None else Bill(engine, ability.cost, attempt)
    targeting = ability.targeting
    bad_aims = None
    if targeting is not None and not (attempt.asking and attempt.aim is NO_AIM):
        bad_aims = targeting.check(attempt.rows, attempt.aim)
    allowed, count = vec[i64]([0] * len(attempt.rows)), i64(0)
    for i in range(len(attempt.rows)):
        refusal = None if bill is None else costs.shortfall(engine, ability, bill, i)
        if refusal is None:
            refusal = tag_refusal(ability, attempt.rows[i])
        if refusal is None:
            refusal = _circumstance_refusal(engine, attempt, i)
        if refusal is None and bad_aims is not None:
            refusal = bad_aims.get(i)
        if refusal is None:
            allowed[count] = i
            count += 1
        else:
            refusal.subject = ability.name
            _refuse(engine, attempt, i, refusal)
    return Verdict(attempt, bill, allowed if count == len(allowed) else allowed[:count])


def _ready(engine: "Engine", attempt: Attempt) -> Attempt:
    """The rows that have the ability and are not waiting for it, with their grants and levels."""
    ability, pool, rows = attempt.ability, engine.grants, attempt.rows
    found, levels = vec[i64]([0] * len(rows)), vec[float]([0.0] * len(rows))
    ready, count = vec[i64]([0] * len(rows)), i64(0)
    for i in range(len(rows)):
        row = rows[i]
        grant = (
            int_at(attempt.grants, i) if len(attempt.grants) else best_grant(engine, ability, row)
        )
        found[i], levels[i] = grant, pool.level.v[grant]
        refusal: Refusal | None = None
        if engine.entities.token.v[row] == 0:
            refusal = Refusal(Reason.DESPAWNED, ability.name, "the owner")
        elif pool.token.v[grant] == 0 or pool.leaving.get(grant):
            refusal = Refusal(Reason.NOT_GRANTED, ability.name, "")
        elif attempt.event is not None and ability.script is not None:
            if not engine.scripts.should_respond(attempt, i, levels[i]):
                continue
        if refusal is None:
            refusal = cooldowns.refusal_of(engine, ability, row)
        if refusal is None:
            refusal = costs.missing_attribute(engine, ability, row)
        if refusal is None:
            ready[count] = i
            count += 1
        else:
            _refuse(engine, attempt, i, refusal)
    attempt.grants, attempt.levels = found, levels
    return attempt if count == len(rows) else attempt.select(ready[:count])


def best_grant(engine: "Engine", ability: Ability, row: i64) -> i64:
    """Of the entity's grants of an ability, the oldest of those with the highest level; or 0."""
    pool = engine.grants
    slot, best = pool.first(row), i64(0)
    while slot:
        if pool.ability.v[slot] == ability.number and pool.leaving.get(slot) == 0:
            if best == 0 or pool.level.v[slot] > pool.level.v[best]:
                best = slot
        slot = pool.next.v[slot]
    return best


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


def _circumstance_refusal(engine: "Engine", attempt: Attempt, index: i64) -> Refusal | None:
    ability, row = attempt.ability, attempt.rows[index]
    source_tags, target_tags = ability.source_tags, ability.target_tags
    if source_tags is not None:
        source = engine.entities.row_of(int_at(attempt.event_sources, index))
        if source and not source_tags.matches(source):
            return application.tag_refusal(ability.name, source_tags, source, "source")
    if attempt.aim is not NO_AIM and int_at(attempt.aim.kinds, index) == AT_ENTITY:
        target = engine.entities.row_of(int_at(attempt.aim.targets, index))
        if target == 0:
            return Refusal(Reason.DESPAWNED, ability.name, "the target")
        if target_tags is not None and not target_tags.matches(target):
            return application.tag_refusal(ability.name, target_tags, target, "target")
    elif ability.needs_target and not (attempt.asking and attempt.aim is NO_AIM):
        return Refusal(Reason.NO_TARGET, ability.name, "")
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


def _refuse(engine: "Engine", attempt: Attempt, index: i64, refusal: Refusal) -> None:
    engine.refusal = refusal
    if engine.channels.ability_refused.listening and not attempt.quiet:
        engine.report.ability_refused(attempt.rows[index], refusal)
