"""Periodic effects, and the rates that accrue between their periods."""

from typing import TYPE_CHECKING, Final, final

from librt.vecs import vec
from mypy_extensions import i64

from gas.engine import batching, captures, execution
from gas.engine.effect_records import Effect
from gas.engine.records import Modifier
from gas.engine.spec import Spec
from gas.engine.timers import to_seconds
from gas.engine.vectors import float_at, gather_floats, gather_ints, nonzero_at

if TYPE_CHECKING:
    from gas.engine.state import Engine

BLOCK: Final = 4096
"""Effects fired at a time. Their working vectors then fit the cache, and need no fresh pages."""


@final
class Accrual:
    """What one rate has added up to, for each row of a spec."""

    def __init__(self, spec: Spec, modifier: Modifier, amounts: vec[float]) -> None:
        self.spec = spec
        self.modifier = modifier
        self.amounts = amounts


def restart(engine: "Engine", slots: vec[i64]) -> None:
    """Put the next period one period from now."""
    engine.period_timer.start(slots, engine.now, gather_ints(engine.effects.period.v, slots))


def fire(engine: "Engine", slots: vec[i64]) -> None:
    start: i64 = 0
    while start < len(slots):
        # An entity's effects stay together, so that its rates are summed.
        owners, stop = engine.effects.owner.v, min(start + BLOCK, len(slots))
        while stop < len(slots) and owners[slots[stop]] == owners[slots[stop - 1]]:
            stop += 1
        _fire_block(engine, slots if stop - start == len(slots) else slots[start:stop], start == 0)
        start = stop


def _fire_block(engine: "Engine", slots: vec[i64], first: bool) -> None:
    accruals: list[Accrual] = []
    for run in batching.effect_runs(engine, slots):
        due = run if first else engine.period_timer.still_due(run, engine.now)
        first = False
        if len(due):
            restart(engine, due)
            _execute(engine, engine.effect_in(due[0]), due, accruals, True)
    _pay(engine, accruals)


def execute_now(engine: "Engine", effect: Effect, slots: vec[i64]) -> None:
    """One execution out of turn, on those of the effects that are on."""
    accruals: list[Accrual] = []
    _execute(engine, effect, slots, accruals, True)
    _pay(engine, accruals)


def settle(engine: "Engine", effect: Effect, slots: vec[i64]) -> None:
    """Pay what the effects' rates have accrued so far. No entity may have two of them."""
    if effect.rates and (effect.live_inputs or _any_unsettled(engine, slots)):
        accruals: list[Accrual] = []
        _execute(engine, effect, slots, accruals, False)
        _pay(engine, accruals)


def _any_unsettled(engine: "Engine", slots: vec[i64]) -> bool:
    for slot in slots:
        if engine.effects.settled_at.v[slot] != engine.now:
            return True
    return False


def _execute(
    engine: "Engine", effect: Effect, slots: vec[i64], accruals: list[Accrual], whole: bool
) -> None:
    pool = engine.effects
    slots = nonzero_at(pool.active.v, slots)
    if len(slots) == 0:
        return
    try:
        spec = captures.live_spec(engine, effect, slots)
        for modifier in effect.rates:
            rates = execution.magnitudes_of(spec, modifier, effect.scales)
            amounts, settled_at, now = vec[float]([0.0] * len(slots)), pool.settled_at.v, engine.now
            since, seconds, always = now, 0.0, len(modifier.gates) == 0
            for i in range(len(slots)):
                if settled_at[slots[i]] != since:
                    since = settled_at[slots[i]]
                    seconds = to_seconds(now - since)
                if always or execution.passes_gates(spec, modifier, i):
                    amounts[i] = float_at(rates, i) * seconds
            accruals.append(Accrual(spec, modifier, amounts))
        if effect.rates:
            pool.settled_at.fill(slots, engine.now)
        if whole:
            magnitudes = execution.executed_magnitudes(spec, effect.scales)
            execution.execute(engine, spec, magnitudes)
    except BaseException as error:
        engine.fail(error)


def _pay(engine: "Engine", accruals: list[Accrual]) -> None:
    if len(accruals) > 1:
        _sum_into_oldest(engine, accruals)
    for accrual in accruals:
        spec, amounts = accrual.spec, accrual.amounts
        if 0.0 in amounts:
            owing = vec[i64]([i for i in range(len(amounts)) if amounts[i] != 0.0])
            spec, amounts = spec.select(owing), gather_floats(amounts, owing)
        if len(amounts):
            execution.execute_modifier(engine, spec, accrual.modifier, amounts)


def _sum_into_oldest(engine: "Engine", accruals: list[Accrual]) -> None:
    """Rates that are due together on one attribute are summed before the bounds apply."""
    for accrual in accruals:
        attribute, rows = accrual.modifier.attribute, accrual.spec.rows
        if len(attribute.owed) < engine.entities.size:
            attribute.owed = vec[float]([0.0] * engine.entities.capacity)
        for i in range(len(rows)):
            attribute.owed[rows[i]] += accrual.amounts[i]
    for accrual in accruals:
        owed, rows, amounts = accrual.modifier.attribute.owed, accrual.spec.rows, accrual.amounts
        for i in range(len(rows)):
            if amounts[i] != 0.0:
                amounts[i] = owed[rows[i]]
                owed[rows[i]] = 0.0
