"""Applying an effect: the checks, in order, and what follows a successful application."""

from typing import TYPE_CHECKING, Final

from librt.vecs import append, vec
from mypy_extensions import i64

from gas.engine import batching, captures, execution, lifetime, periods, randomness, runs, stacking
from gas.engine.aggregation import rule_of
from gas.engine.effect_records import Effect, EffectFilter, FollowUp
from gas.engine.magnitudes import executed
from gas.engine.records import Query
from gas.engine.spec import NO_VALUES, Spec, note_results
from gas.engine.timers import SHORTEST_SECONDS, to_lengths
from gas.engine.vectors import NIL, NO_INTS, float_at, int_at, nonzero_at, span
from gas.errors import GasError, SourceGoneError
from gas.refusal import Reason, Refusal

if TYPE_CHECKING:
    from gas.engine.state import Engine

DONE: Final = -1
"""The result for a row on which something was over at once. 0 is a refusal; more is a slot."""
DONE_FOR_ALL: Final = vec[i64]([DONE])
FALLBACK_SECONDS: Final = 0.1
"""The duration of an effect whose modifiers have taken all of it away."""


def apply(engine: "Engine", spec: Spec, distinct: bool) -> vec[i64]:
    """Apply an effect to each row as if one by one. `distinct` promises that none comes twice."""
    effect, spec.places = spec.effect, NO_INTS
    results = vec[i64]([0] * len(spec.rows))
    if len(results) == 0 or not engine.descend(effect.name):
        return results
    try:
        if effect.held:
            _require_holdable(engine, spec)
        ends = batching.effect_ends(engine, effect, spec.rows, spec.sources, distinct)
        if len(ends) == 0:
            _apply_run(engine, spec, results)
        for i in range(len(ends)):
            _apply_run(engine, spec.select(span(ends[i - 1] if i else NIL, ends[i])), results)
    finally:
        engine.ascend()
    return results


def apply_guarded(engine: "Engine", spec: Spec, distinct: bool) -> vec[i64]:
    """`apply`, from the middle of other work, which an error must not cut short."""
    try:
        return apply(engine, spec, distinct)
    except BaseException as error:
        engine.fail(error)
        return vec[i64]([0] * len(spec.rows))


def _apply_run(engine: "Engine", spec: Spec, results: vec[i64]) -> None:
    effect = spec.effect
    spec = _admitted(engine, spec)
    if len(spec.rows) == 0:
        return
    # Everything that can raise comes before anything changes.
    if effect.inputs:
        spec = _captured(engine, spec)
        if len(spec.rows) == 0:
            return
    for name, allows in effect.conditions:
        if not allows(spec):
            refuse(engine, spec, 0, Refusal(Reason.CONDITION, effect.name, name))
            return
    if effect.instant:
        magnitudes = execution.executed_magnitudes(spec, False)
    else:
        magnitudes = NO_VALUES
        _prepare_lasting(engine, spec)
    lucky = _lucky(engine, spec)
    if lucky is not spec:
        spec = lucky
        if len(spec.rows) and effect.instant:
            magnitudes = execution.executed_magnitudes(spec, False)
    if len(spec.rows) == 0:
        return
    if effect.instant:
        if execution.execute(engine, spec, magnitudes):
            conclude(engine, spec, DONE_FOR_ALL, results)
    elif effect.stacking is None:
        begin(engine, spec, results)
    else:
        stacking.apply(engine, spec, effect.stacking, results)


def _captured(engine: "Engine", spec: Spec) -> Spec:
    """Read the captures. If they need the source, refuse the rows whose source has gone."""
    try:
        captures.capture(engine, spec, True)
        return spec
    except SourceGoneError:
        living = vec[i64]()
    for i in range(len(spec.rows)):
        source = int_at(spec.sources, i)
        if source == 0 or engine.entities.row_of(source):
            living = append(living, i)
        else:
            refuse(engine, spec, i, Refusal(Reason.DESPAWNED, spec.effect.name, "the source"))
    spec = spec.select(living)
    if len(living):
        captures.capture(engine, spec, True)
    return spec


def begin(engine: "Engine", spec: Spec, results: vec[i64]) -> None:
    """Give each row a new active effect."""
    rejections = engine.rejections
    slots = lifetime.create(engine, spec)
    lifetime.test(engine, spec.effect, slots)
    if engine.rejections != rejections:
        _undo_beginning(engine, spec, slots)
        return
    conclude(engine, spec, slots, results)
    if spec.effect.executes_on_application:
        periods.execute_now(engine, spec.effect, slots)


def _undo_beginning(engine: "Engine", spec: Spec, slots: vec[i64]) -> None:
    lifetime.discard(engine, spec.effect, slots)
    last_serial, serials = engine.entities.last_serial.v, engine.effects.serial.v
    for i in range(len(slots)):
        if last_serial[spec.rows[i]] <= serials[slots[i]] + 1:  # only its own two were used
            last_serial[spec.rows[i]] = serials[slots[i]] - 1


def conclude(engine: "Engine", spec: Spec, slots: vec[i64], results: vec[i64]) -> None:
    """What follows any successful application."""
    effect, channels = spec.effect, engine.channels
    note_results(results, spec.places, len(spec.rows), slots)
    if effect.instant and effect.cancels:
        runs.cancel_tagged(engine, spec.rows, effect.cancels)
    if effect.dispels:
        _dispel(engine, spec, slots)
    if effect.on_apply:
        follow_up(engine, effect.on_apply, spec)
    if channels.effect_applied.listening or channels.effect_caused.listening:
        engine.report.effect_applied(spec, slots)


def follow_up(engine: "Engine", follow_ups: list[FollowUp], parent: Spec) -> None:
    for item in follow_ups:
        spec, gate = parent, item.gate
        if gate is not None:
            passed = parent.values[gate.slot]
            spec = parent.select(
                vec[i64]([i for i in range(len(parent.rows)) if float_at(passed, i) != 0.0])
            )
        given = captures.handed_down(spec) if item.inherit else captures.NOTHING_GIVEN
        try:
            child = captures.new_spec(item.effect, spec.rows, spec.sources, spec.levels, given)
            child.contexts = spec.contexts
            apply(engine, child, True)
        except BaseException as error:
            engine.fail(error)


def refuse(engine: "Engine", spec: Spec, index: i64, refusal: Refusal) -> None:
    engine.refusal = refusal
    if engine.channels.effect_refused.listening and refusal.reason is not Reason.NO_AUTHORITY:
        engine.report.effect_refused(spec, index, refusal)


def _admitted(engine: "Engine", spec: Spec) -> Spec:
    """The rows that exist, are not immune, and whose tags allow the effect."""
    effect, tokens = spec.effect, engine.entities.token.v
    rows, immunities = spec.rows, engine.effects.immunities
    tests_all = (
        not engine.has_authority or effect.apply_if is not None or effect.remove_if is not None
    )
    if not tests_all and not immunities.in_use and len(nonzero_at(tokens, rows)) == len(rows):
        return spec
    admitted, count = vec[i64]([0] * len(rows)), i64(0)
    for i in range(len(rows)):
        if tests_all or tokens[rows[i]] == 0 or immunities.get(rows[i]):
            refusal = refusal_of(engine, spec, i)
            if refusal is not None:
                refuse(engine, spec, i, refusal)
                continue
        admitted[count] = i
        count += 1
    return spec if count == len(rows) else spec.select(admitted[:count])


def refusal_of(engine: "Engine", spec: Spec, index: i64) -> Refusal | None:
    effect, row, pool = spec.effect, spec.rows[index], engine.effects
    if engine.entities.token.v[row] == 0:
        return Refusal(Reason.DESPAWNED, effect.name, "the target")
    if not engine.has_authority and row != engine.predicted_row:
        return Refusal(Reason.NO_AUTHORITY, effect.name, "change another entity")
    slot = pool.first(row) if pool.immunities.get(row) else NIL
    while slot:
        holder, source = engine.effect_in(slot), int_at(spec.sources, index)
        for immunity in holder.immunities:
            if pool.active.v[slot] and picks(
                engine, immunity, pool.source.v[slot], effect, spec.extra_tags, source
            ):
                return Refusal(Reason.IMMUNE, effect.name, holder.name)
        slot = pool.next.v[slot]
    apply_if, remove_if = effect.apply_if, effect.remove_if
    if apply_if is not None and not apply_if.matches(row):
        return tag_refusal(effect.name, apply_if, row, "")
    if remove_if is not None and remove_if.matches(row):
        return tag_refusal(effect.name, remove_if, row, "")
    return None


def tag_refusal(subject: str, query: Query, row: i64, whose: str) -> Refusal:
    tag = query.culprit(row)
    reason = Reason.BLOCKED_TAG if tag is not None and tag.on(row) else Reason.MISSING_TAG
    refusal = Refusal(reason, subject, "one of no tags" if tag is None else tag.name)
    refusal.whose = whose
    return refusal


def picks(
    engine: "Engine",
    query: EffectFilter,
    own_source: i64,
    effect: Effect,
    extra_tags: object,
    source: i64,
) -> bool:
    """Whether a query that comes from `own_source` matches an effect that comes from `source`."""
    source_tags = query.source_tags
    if query.same_source and source != own_source:
        return False
    if source_tags is not None and not source_tags.matches(engine.entities.row_of(source)):
        return False
    return query.describes(effect, extra_tags)


def matching(engine: "Engine", row: i64, query: EffectFilter, source: i64) -> vec[i64]:
    """The entity's active effects that a query picks."""
    pool = engine.effects
    found = vec[i64]()
    for slot in pool.of(row):
        effect, extra_tags = engine.effect_in(slot), pool.extra_tags.get(slot)
        if picks(engine, query, source, effect, extra_tags, pool.source.v[slot]):
            found = append(found, slot)
    return found


def _dispel(engine: "Engine", spec: Spec, own_slots: vec[i64]) -> None:
    doomed = vec[i64]()
    for i in range(len(spec.rows)):
        for query in spec.effect.dispels:
            for slot in matching(engine, spec.rows[i], query, int_at(spec.sources, i)):
                if slot != int_at(own_slots, i):
                    doomed = append(doomed, slot)
    lifetime.remove(engine, doomed, 0)


def _require_holdable(engine: "Engine", spec: Spec) -> None:
    for attribute in spec.effect.held_attributes:
        if attribute.refuses_holds:
            for row in spec.rows:
                rule = rule_of(engine, attribute, row)
                if not rule.holds_modifiers:
                    why = engine.catalog.cannot_hold(attribute, rule)
                    raise GasError(f"{spec.effect.name} cannot be applied: {why}")


def _prepare_lasting(engine: "Engine", spec: Spec) -> None:
    effect = spec.effect
    period = effect.period
    captures.evaluate_held(spec)
    if effect.duration is not None and len(spec.durations) == 0:
        spec.durations = durations_of(spec, SHORTEST_SECONDS)
    if period is not None:
        spec.periods = to_lengths(period.evaluate(spec), SHORTEST_SECONDS, "period", effect.name)
    if effect.follows:
        captures.refuse_cycles(engine, spec)


def durations_of(spec: Spec, least: float) -> vec[i64]:
    effect = spec.effect
    duration = effect.duration
    if duration is None:
        return NO_INTS
    seconds = duration.evaluate(spec)
    lengths = to_lengths(seconds, least, "duration", effect.name)
    if not effect.duration_modifiers:
        return lengths
    modified = vec[float]([float_at(seconds, i) for i in range(len(spec.rows))])
    for modifier in effect.duration_modifiers:
        magnitudes = modifier.magnitude.evaluate(spec)
        for i in range(len(modified)):
            modified[i] = executed(modifier.op, modified[i], float_at(magnitudes, i))
    for i in range(len(modified)):
        modified[i] = FALLBACK_SECONDS if modified[i] <= 0.0 else max(modified[i], SHORTEST_SECONDS)
    return to_lengths(modified, least, "duration", effect.name)


def _lucky(engine: "Engine", spec: Spec) -> Spec:
    """The rows whose roll, from their own random stream, lets the effect apply."""
    chance = spec.effect.chance
    if chance is None:
        return spec
    chances = chance.evaluate(spec)
    lucky = vec[i64](capacity=len(spec.rows))
    for i in range(len(spec.rows)):
        if randomness.draw(engine, spec.rows[i]) < float_at(chances, i):
            lucky = append(lucky, i)
        else:
            refusal = Refusal(Reason.CHANCE, spec.effect.name, "")
            refusal.available = float_at(chances, i)
            refuse(engine, spec, i, refusal)
    return spec.select(lucky)
