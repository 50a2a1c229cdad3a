"""A running ability: it casts, lands its effects, lasts, and ends."""

from typing import TYPE_CHECKING, Final

from librt.vecs import append, vec
from mypy_extensions import i64

from gas.engine import application, batching, captures, costs, grants, holds, tags
from gas.engine.ability_records import CASTING, IDLE, LASTING, Ability
from gas.engine.aim import AT_ENTITY, FALLOFF
from gas.engine.attempt import Attempt
from gas.engine.effect_records import Effect
from gas.engine.magnitudes import Magnitude
from gas.engine.records import Tag
from gas.engine.spec import Spec
from gas.engine.timers import to_lengths
from gas.engine.vectors import (
    NO_FLOATS,
    NO_INTS,
    NOBODY,
    gather_floats,
    gather_ints,
    int_at,
    nonzero_at,
    pick_floats,
    pick_ints,
    span,
)

if TYPE_CHECKING:
    from gas.engine.state import Engine

# While a script's step executes, an end only leaves word for when it returns.
STEPPING: Final = 1
ENDS_AFTER_STEP: Final = 2
CANCELS_AFTER_STEP: Final = 3


def begin(engine: "Engine", attempt: Attempt) -> vec[i64]:
    """Mark the ability as running, with its blocks and owned tags."""
    ability, pool = attempt.ability, engine.runs
    slots = pool.add(attempt.rows)
    pool.ability.fill(slots, ability.number)
    pool.grant.put(slots, gather_ints(engine.grants.serial.v, attempt.grants))
    pool.input.put(slots, gather_ints(engine.grants.input.v, attempt.grants))
    pool.level.put(slots, attempt.levels)
    pool.started_at.fill(slots, engine.now)
    pool.cancellable.fill(slots, 1 if ability.cancellable else 0)
    pool.aim.store(slots, attempt.aim)
    given: i64 = 0
    for place, tag in enumerate(ability.value_names):
        if tag in attempt.given:
            pool.values.columns[place].put(slots, attempt.given[tag])
            given |= 1 << i64(place)
    pool.given.fill(slots, given)
    if attempt.event is not None:
        engine.scripts.store_event(attempt, slots)
    tags.react(engine, count_holdings(engine, ability, attempt.rows, 1))
    return slots


def count_holdings(
    engine: "Engine", ability: Ability, rows: vec[i64], change: i64
) -> tags.Flip | None:
    """The counts that a run keeps up. No users' code runs here."""
    tags.block(engine, ability.blocks, rows, change)
    return tags.count_all(engine, ability.owned, rows, change, None)


def proceed(engine: "Engine", attempt: Attempt, slots: vec[i64], cast_times: vec[i64]) -> None:
    """The body of runs that have begun and, unless they commit by hand, have been paid for."""
    ability, pool = attempt.ability, engine.runs
    for effect in ability.while_active:
        going = _going(engine, slots)
        spec = costs.own_spec(engine, effect, attempt.select(going))
        holds.hold_effect(engine, pool, gather_ints(slots, going), spec)
    if ability.commits:
        cast(engine, attempt, slots, cast_times)
    if ability.script is not None:
        engine.scripts.start(ability, slots[0])
    else:
        end_idle(engine, ability, slots)


def _going(engine: "Engine", slots: vec[i64]) -> vec[i64]:
    """The indices of the runs that nothing has ended yet."""
    return vec[i64]([i for i in range(len(slots)) if engine.runs.token.v[slots[i]]])


def _lengths_of(
    engine: "Engine", attempt: Attempt, length: Magnitude | None, what: str
) -> vec[i64]:
    timing = attempt.ability.timing
    if length is None or timing is None:
        return NOBODY
    spec = costs.own_spec(engine, timing, attempt)
    captures.capture(engine, spec, True)
    return to_lengths(length.evaluate(spec), 0.0, what, timing.name)


def cast_times_of(engine: "Engine", attempt: Attempt) -> vec[i64]:
    return _lengths_of(engine, attempt, attempt.ability.cast_time, "cast_time")


def cast(engine: "Engine", attempt: Attempt, slots: vec[i64], cast_times: vec[i64]) -> None:
    """Start the casts; a run with no cast time lands at once."""
    at_once = _wait_out(engine, slots, CASTING, cast_times)
    if len(at_once):
        _land_and_last(engine, attempt.select(at_once), gather_ints(slots, at_once))


def _wait_out(engine: "Engine", slots: vec[i64], stage: i64, lengths: vec[i64]) -> vec[i64]:
    """Put living runs into a timed stage. Returns the indices of those for which it is no time."""
    timed, untimed = vec[i64](), vec[i64]()
    for i in _going(engine, slots):
        if int_at(lengths, i) > 0:
            timed = append(timed, i)
        else:
            untimed = append(untimed, i)
    if len(timed):
        waiting = gather_ints(slots, timed)
        engine.runs.stage.fill(waiting, stage)
        engine.stage_timer.start(waiting, engine.now, pick_ints(lengths, timed))
    return untimed


def _land_and_last(engine: "Engine", attempt: Attempt, slots: vec[i64]) -> None:
    ability = attempt.ability
    engine.runs.stage.fill(
        slots, IDLE if ability.after_landing == LASTING else ability.after_landing
    )
    land(engine, attempt)
    if ability.after_landing == LASTING:
        try:
            lengths = _lengths_of(engine, attempt, ability.duration, "duration")
            _wait_out(engine, slots, LASTING, lengths)
        except BaseException as error:
            engine.fail(error)


def land(engine: "Engine", attempt: Attempt) -> None:
    """Apply an ability's effects to its owners and to whatever they hit."""
    ability = attempt.ability
    for effect in ability.self_effects:
        application.apply_guarded(engine, costs.own_spec(engine, effect, attempt), True)
    if ability.target_effects:
        casters, victims, shares = _hits(engine, attempt)
        ends = NO_INTS
        if len(ability.target_effects) > 1:
            # A victim takes all of one caster's effects before any of the next one's.
            leading = ability.target_effects[0]
            for effect in ability.target_effects:
                leading = leading if effect.rebounds is None else effect
            sources = gather_ints(engine.entities.id.v, gather_ints(attempt.rows, casters))
            ends = batching.effect_ends(engine, leading, victims, sources, False)
        for part in batching.split(span(0, len(victims)), ends):
            for effect in ability.target_effects:
                from_casters, on = gather_ints(casters, part), gather_ints(victims, part)
                spec = _hit_spec(
                    engine, effect, attempt, from_casters, on, pick_floats(shares, part)
                )
                application.apply_guarded(engine, spec, False)


def _hits(engine: "Engine", attempt: Attempt) -> tuple[vec[i64], vec[i64], vec[float]]:
    targeting, aim = attempt.ability.targeting, attempt.aim
    if targeting is not None and targeting.spread is not None:
        return targeting.spread(attempt.rows, aim)
    casters, victims = vec[i64](capacity=len(attempt.rows)), vec[i64](capacity=len(attempt.rows))
    for i in range(len(attempt.rows)):
        victim = engine.entities.row_of(int_at(aim.targets, i))
        if victim and int_at(aim.kinds, i) == AT_ENTITY:
            casters, victims = append(casters, i), append(victims, victim)
    return casters, victims, NO_FLOATS


def _hit_spec(
    engine: "Engine",
    effect: Effect,
    attempt: Attempt,
    casters: vec[i64],
    victims: vec[i64],
    shares: vec[float],
) -> Spec:
    sources = gather_ints(engine.entities.id.v, gather_ints(attempt.rows, casters))
    given = attempt.given
    if given:
        given = {key: pick_floats(values, casters) for key, values in given.items()}
    if len(shares):
        given = {**given, FALLOFF: shares}
    return captures.new_spec(effect, victims, sources, pick_floats(attempt.levels, casters), given)


def require_landable(engine: "Engine", attempt: Attempt) -> None:
    """Raise now, before anything is paid, if an effect will not be able to read an attribute."""
    ability = attempt.ability
    for effect in ability.self_effects + ability.while_active:
        captures.capture(engine, costs.own_spec(engine, effect, attempt), True)
    if ability.needs_target:
        casters, victims, shares = _hits(engine, attempt)
        for effect in ability.target_effects:
            spec = _hit_spec(engine, effect, attempt, casters, victims, shares)
            captures.capture(engine, spec, True)


def stored_attempt(engine: "Engine", ability: Ability, slots: vec[i64]) -> Attempt:
    """What some runs of one ability were started with. They must have the same `given`."""
    pool = engine.runs
    given: dict[str, vec[float]] = {}
    for place, tag in enumerate(ability.value_names):
        if pool.given.v[slots[0]] & (1 << i64(place)):
            given[tag] = gather_floats(pool.values.columns[place].v, slots)
    attempt = Attempt(ability, gather_ints(pool.owner.v, slots), pool.aim.load(slots), given)
    attempt.levels = gather_floats(pool.level.v, slots)
    return attempt


def finish_stage(engine: "Engine", slots: vec[i64]) -> None:
    pool, timer = engine.runs, engine.stage_timer
    for wave in batching.waves(pool, pool.ability, slots):
        ability = engine.ability_numbered(pool.ability.v[wave[0]])
        for alike in batching.grouped(wave, gather_ints(pool.given.v, wave)):
            # Casts that finish together all land, even if one's landing cancels another.
            due = timer.still_due(alike, engine.now)
            timer.stop(due)
            landing = vec[i64]([slot for slot in due if pool.stage.v[slot] == CASTING])
            pool.stage.fill(due, IDLE)
            if len(landing):
                _land_and_last(engine, stored_attempt(engine, ability, landing), landing)
            end_idle(engine, ability, due)


def end_idle(engine: "Engine", ability: Ability, slots: vec[i64]) -> None:
    """End the runs that have nothing left to wait for."""
    pool = engine.runs
    idle = vec[i64]()
    for slot in slots:
        if pool.stage.v[slot] == IDLE and pool.waits.v[slot] == 0 and pool.stepping.v[slot] == 0:
            idle = append(idle, slot)
    end(engine, ability, idle, False)


def end(engine: "Engine", ability: Ability, slots: vec[i64], cancelled: bool) -> None:
    """End runs of one ability, of which no entity has two, and withdraw what they held."""
    pool = engine.runs
    slots = nonzero_at(pool.token.v, slots)
    if len(slots) == 0:
        return
    rows = gather_ints(pool.owner.v, slots)
    pool.remove(slots)
    flips = count_holdings(engine, ability, rows, -1)
    if engine.channels.ability_ended.listening:
        engine.report.ability_ended(ability, rows, cancelled)
    if ability.script is not None:
        engine.scripts.ended(ability, slots, cancelled)
    holds.release(engine, rows, gather_ints(pool.serial.v, slots))
    tags.react(engine, flips)
    if engine.grants.leaving.in_use:
        grants.revoke_idle(engine, rows)


def stop(engine: "Engine", slots: vec[i64], cancelled: bool) -> None:
    """End any runs. One whose step is executing ends when that step returns."""
    pool = engine.runs
    stopping = vec[i64]()
    for slot in slots:
        if pool.stepping.v[slot] == STEPPING:
            pool.stepping.v[slot] = CANCELS_AFTER_STEP if cancelled else ENDS_AFTER_STEP
        elif pool.stepping.v[slot] == 0:
            stopping = append(stopping, slot)
    for wave in batching.waves(pool, pool.ability, pool.in_order(stopping)):
        end(engine, engine.ability_numbered(pool.ability.v[wave[0]]), wave, cancelled)


def cancel(engine: "Engine", slots: vec[i64], forced: bool) -> vec[i64]:
    """Cancel those of the runs that allow it, or all if `forced`. Returns those."""
    if not forced:
        slots = nonzero_at(engine.runs.cancellable.v, slots)
    if len(slots):
        stop(engine, slots, True)
    return slots


def of_ability(engine: "Engine", ability: Ability, rows: vec[i64]) -> vec[i64]:
    return engine.runs.all_with(rows, engine.runs.ability, ability.number)


def has_any_tag(engine: "Engine", slot: i64, wanted: list[Tag]) -> bool:
    for tag in engine.ability_numbered(engine.runs.ability.v[slot]).tags:
        if tag in wanted:
            return True
    return False


def cancel_tagged(engine: "Engine", rows: vec[i64], wanted: list[Tag]) -> None:
    running = engine.runs.of_all(rows)
    cancel(engine, vec[i64]([slot for slot in running if has_any_tag(engine, slot, wanted)]), False)


def cancel_unfit(engine: "Engine", rows: vec[i64]) -> None:
    """Cancel the runs whose `cancel_if` the owner now matches."""
    pool = engine.runs
    unfit = vec[i64]()
    for slot in pool.of_all(rows):
        query = engine.ability_numbered(pool.ability.v[slot]).cancel_if
        if query is not None and query.matches(pool.owner.v[slot]):
            unfit = append(unfit, slot)
    cancel(engine, unfit, False)
