"""Starting an ability on the rows that pass its checks."""

from typing import TYPE_CHECKING

from librt.vecs import vec
from mypy_extensions import i64

from gas.engine import application, batching, captures, cooldowns, readiness, runs
from gas.engine.ability_records import RESTART
from gas.engine.attempt import Attempt
from gas.engine.spec import note_results
from gas.engine.vectors import NIL, NO_INTS, gather_ints, span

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
    attempt = readiness.ready(engine, attempt)
    readiness.judge(engine, attempt)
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
    ability, attempt = attempt.ability, readiness.ready(engine, attempt)
    bill = readiness.judge(engine, attempt)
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
