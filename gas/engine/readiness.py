"""Whether an ability may start: the checks, in order. Each goes over all the rows at once."""

from typing import TYPE_CHECKING

from librt.vecs import vec
from mypy_extensions import i64

from gas.engine import application, cooldowns, costs
from gas.engine.ability_records import REFUSE_SECOND, Ability
from gas.engine.aim import AT_ENTITY, NO_AIM
from gas.engine.attempt import Attempt
from gas.engine.records import Tag
from gas.engine.spec import Spec
from gas.engine.vectors import NIL, gather_shared, int_at
from gas.refusal import Reason, Refusal

if TYPE_CHECKING:
    from gas.engine.state import Engine


def ready(engine: "Engine", attempt: Attempt) -> Attempt:
    """The rows that have the ability and are not waiting for it, with their grants and levels."""
    ability, rows = attempt.ability, attempt.rows
    if len(attempt.grants) == 0:
        attempt.grants = best_grants(engine, ability, rows)
    else:
        attempt.grants = _still_granted(engine, attempt.grants, len(rows))
    if not engine.has_authority and ability.definition.network != "predicted":
        attempt.quiet = True  # the server may well start it
        for i in range(len(rows)):
            attempt.refuse(engine, i, Refusal(Reason.NO_AUTHORITY, ability.name, "start it"))
    _refuse_ungranted(engine, attempt)
    attempt.levels = gather_shared(engine.grants.level.v, attempt.grants)
    for i in range(len(rows) if attempt.event is not None and ability.script is not None else NIL):
        if not attempt.is_refused(i) and not engine.scripts.should_respond(attempt, i):
            attempt.rule_out(i)
    if ability.recharge is not None or ability.cooldown_effect is not None:
        cooldowns.refuse_waiting(engine, attempt)
    costs.refuse_unable(engine, attempt)
    return attempt.remaining()


def judge(engine: "Engine", attempt: Attempt) -> Spec | None:
    """Make the remaining checks of `ready` rows, each only if it could fail. Returns the cost."""
    ability = attempt.ability
    if len(attempt.rows) == 0:
        return None
    bill = None if ability.cost is None else costs.bill(engine, ability.cost, attempt)
    _refuse_by_tags(engine, attempt)
    if ability.source_tags is not None:
        _refuse_by_source(engine, attempt)
    _refuse_by_target(engine, attempt)
    if ability.blockable and engine.any_blocks:
        _refuse_by_input(engine, attempt)
    for i in range(len(attempt.rows) if ability.script is not None else NIL):
        if not attempt.is_refused(i) and not engine.scripts.can_activate(attempt, i):
            refusal = Refusal(Reason.CONDITION, ability.name, "its script's can_activate")
            attempt.refuse(engine, i, refusal)
    if ability.needs_run and ability.if_running == REFUSE_SECOND:
        _refuse_running(engine, attempt)
    _refuse_out_of_reach(engine, attempt)
    return bill


def refuse_bad_aims(engine: "Engine", attempt: Attempt) -> None:
    """Judge only the aim, for a run that takes a new one."""
    _refuse_by_target(engine, attempt)
    _refuse_out_of_reach(engine, attempt)


def best_grants(engine: "Engine", ability: Ability, rows: vec[i64]) -> vec[i64]:
    """Of each entity's grants of an ability, the oldest of those with the highest level; or 0."""
    pool, number, best = engine.grants, ability.number, vec[i64]([0] * len(rows))
    first, following, abilities = pool.chain.head.v, pool.next.v, pool.ability.v
    for i in range(len(rows) if pool.live else NIL):
        slot, chosen = first[rows[i]], NIL
        while slot:
            if abilities[slot] == number and pool.leaving.get(slot) == 0:
                if chosen == 0 or pool.level.v[slot] > pool.level.v[chosen]:
                    chosen = slot
            slot = following[slot]
        best[i] = chosen
    return best


def tags_allow(ability: Ability, row: i64) -> bool:
    """Whether neither the owner's own tags nor a block would keep the ability from starting."""
    for gate in ability.gates:
        if gate.stops(row):
            return False
    cancel_if = ability.cancel_if
    return cancel_if is None or not cancel_if.matches(row)


def _still_granted(engine: "Engine", named: vec[i64], count: i64) -> vec[i64]:
    """A grant for each row; 0 in place of one that has gone or is going."""
    pool, grants = engine.grants, vec[i64]([0] * count)
    for i in range(count):
        slot = int_at(named, i)
        grants[i] = slot if pool.token.v[slot] and pool.leaving.get(slot) == 0 else NIL
    return grants


def _refuse_ungranted(engine: "Engine", attempt: Attempt) -> None:
    grants = attempt.grants
    for i in range(len(grants)):
        if grants[i] == 0:
            if not attempt.explains(engine):
                attempt.rule_out(i)
            elif engine.entities.token.v[attempt.rows[i]] == 0:
                attempt.refuse(engine, i, Refusal(Reason.DESPAWNED, "", "the owner"))
            else:
                attempt.refuse(engine, i, Refusal(Reason.NOT_GRANTED, "", ""))


def _refuse_by_tags(engine: "Engine", attempt: Attempt) -> None:
    rows, cancel_if = attempt.rows, attempt.ability.cancel_if
    for gate in attempt.ability.gates:
        for i in range(len(rows) if gate.could_stop() else NIL):
            if gate.stops(rows[i]):
                attempt.refuse_for(engine, i, gate.reason, gate.name)
    if cancel_if is not None:
        for i in range(len(rows)):
            if cancel_if.matches(rows[i]):
                attempt.refuse(engine, i, application.tag_refusal("", cancel_if, rows[i], ""))


def _refuse_by_source(engine: "Engine", attempt: Attempt) -> None:
    wanted = attempt.ability.source_tags
    for i in range(len(attempt.rows)):
        source = engine.entities.row_of(int_at(attempt.event_sources, i))
        if source and wanted is not None and not wanted.matches(source):
            attempt.refuse(engine, i, application.tag_refusal("", wanted, source, "source"))


def _refuse_by_target(engine: "Engine", attempt: Attempt) -> None:
    ability, aim, entities = attempt.ability, attempt.aim, engine.entities
    if aim is NO_AIM and (attempt.asking or not ability.needs_target):
        return
    kinds, targets, wanted = aim.kinds, aim.targets, ability.target_tags
    for i in range(len(attempt.rows)):
        if int_at(kinds, i) == AT_ENTITY:
            target = entities.row_of(int_at(targets, i))
            if target == 0:
                attempt.refuse_for(engine, i, Reason.DESPAWNED, "the target")
            elif wanted is not None and not wanted.matches(target):
                attempt.refuse(engine, i, application.tag_refusal("", wanted, target, "target"))
        elif ability.needs_target:
            attempt.refuse_for(engine, i, Reason.NO_TARGET, "")


def _refuse_by_input(engine: "Engine", attempt: Attempt) -> None:
    inputs, grants, never_blocked = engine.grants.input.v, attempt.grants, NIL
    for i in range(len(attempt.rows)):
        number = inputs[grants[i]]
        if number and number != never_blocked:
            lineage = engine.tag_numbered(number).lineage
            never_blocked = NIL if _has_blocks(lineage) else number
            for tag in lineage:
                if tag.blocks.get(attempt.rows[i]):
                    attempt.refuse_for(engine, i, Reason.BLOCKED, tag.name)


def _has_blocks(tags: list[Tag]) -> bool:
    for tag in tags:
        if tag.blocks.in_use:
            return True
    return False


def _refuse_running(engine: "Engine", attempt: Attempt) -> None:
    pool, rows, number = engine.runs, attempt.rows, attempt.ability.number
    for i in range(len(rows)):
        if pool.find(rows[i], pool.ability, number):
            attempt.refuse_for(engine, i, Reason.RUNNING, "")


def _refuse_out_of_reach(engine: "Engine", attempt: Attempt) -> None:
    targeting = attempt.ability.targeting
    if targeting is None or (attempt.asking and attempt.aim is NO_AIM):
        return
    screen = targeting.screen
    if screen is not None and not attempt.explains(engine):
        for failed in screen(attempt.rows, attempt.aim):
            attempt.rule_out(failed)
    else:
        for index, bad_aim in targeting.check(attempt.rows, attempt.aim).items():
            attempt.refuse(engine, index, bad_aim)
