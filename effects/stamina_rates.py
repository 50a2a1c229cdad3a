"""The per-row work of the stamina rules."""

from collections.abc import Callable
from typing import Any, final

from librt.vecs import append, vec
from mypy_extensions import i32, i64

from gas.engine import captures, tags
from gas.engine.aggregation import rule_of
from gas.engine.columns import DERIVED, TIME, CountColumn, FloatColumn, IntColumn, ObjectColumn
from gas.engine.effect_records import Effect
from gas.engine.magnitudes import Input
from gas.engine.records import Attribute
from gas.engine.state import Engine
from gas.engine.timers import Timer, to_seconds, to_units
from gas.engine.vectors import NO_FLOATS, TOLERANCE, gather_ints, nonzero_at
from gas.movement.bodies import AIRBORNE
from gas.movement.pace import SPRINTING, WALKING, Pace
from gas.movement.records import Tuning, alike


@final
class StaminaTuning(Tuning):
    def __init__(self, effect: Effect, given: Input, rates: FloatColumn, pool: Attribute) -> None:
        self.archetype = ""
        self.changes = ()
        self.settings = None
        self.effect = effect
        self.given = given  # the effect's SetByCaller rate
        self.rates = rates  # where its instances keep that
        self.pool = pool
        # A rate is its attribute if it has one, or else its number.
        self.drain = 1.0
        self.drain_attribute: FloatColumn | None = None
        self.recovery = 1.0
        self.recovery_attribute: FloatColumn | None = None
        self.walking_recovery = 1.0
        self.drains_in_air = True
        self.delay: i64 = 0
        self.start_at = 0.0
        self.stop_at = 0.0
        self.resume_at = 0.0
        self.period = 0.0  # seconds


@final
class StaminaRates:
    def __init__(self, system: Any, pace: Pace) -> None:
        engine: Engine = system.engine
        self.engine = engine
        self.pace = pace
        self.exhausted_tag = engine.tag("State.Exhausted")
        self.tunings: ObjectColumn = system.tunings
        self.exhausted: CountColumn = system.counts("exhausted")
        self.rests_until: IntColumn = system.ints("rests_until", 0, TIME)
        # The slot of its own instance of the effect, which is good while the token matches.
        self.slot: IntColumn = system.ints("slot", 0, DERIVED)
        self.token: IntColumn = system.ints("token", -1, DERIVED)
        self.crossing: Timer = system.timer("crosses_at", system.settle)
        self.attach: Callable[[vec[i64]], None] = system.attach

    def step(self, rows: vec[i64]) -> None:
        """Give each effect the rate for what its owner is doing."""
        gaits, tunings = self.pace.gait.v, self.tunings.v
        slots, kept, tokens = self.slot.v, self.token.v, self.engine.effects.token.v
        changed, lost = vec[i64](), vec[i64]()
        for row in rows:
            tuning: StaminaTuning = tunings[row]
            slot = slots[row]
            if tokens[slot] != kept[row]:
                lost = append(lost, row)
            else:
                rate = tuning.rates.v[slot]
                if self.rate_for(row, tuning, gaits[row], rate) != rate:
                    changed = append(changed, row)
        if len(changed):
            self.change(changed)
        if len(lost):
            self.attach(lost)

    def rate_for(self, row: i64, tuning: StaminaTuning, gait: i32, last: float) -> float:
        if gait == SPRINTING:
            if not tuning.drains_in_air and self.pace.bodies.has(row, AIRBORNE):
                return 0.0
            drain = tuning.drain_attribute
            return -tuning.drain if drain is None else -drain.v[row]
        # A drain that has not been paid yet is a decrease too.
        if tuning.delay and (last < 0.0 or self.engine.now < self.rests_until.v[row]):
            return 0.0
        recovery = tuning.recovery_attribute
        rate = tuning.recovery if recovery is None else recovery.v[row]
        return rate * tuning.walking_recovery if gait == WALKING else rate

    def change(self, rows: vec[i64]) -> None:
        """Change the rates in place. What accrued at the old ones is paid first."""
        for group in alike(self.tunings, rows):
            tuning: StaminaTuning = self.tunings.v[group[0]]
            group = self.attached(group)
            slots, rates = gather_ints(self.slot.v, group), vec[float]([0.0] * len(group))
            for i in range(len(group)):
                gait, last = self.pace.gait.v[group[i]], tuning.rates.v[slots[i]]
                rates[i] = self.rate_for(group[i], tuning, gait, last)
            captures.set_value(self.engine, tuning.effect, slots, tuning.given, rates)
            self.review(tuning.pool, nonzero_at(self.engine.entities.token.v, group), NO_FLOATS)

    def attached(self, rows: vec[i64]) -> vec[i64]:
        for row in rows:
            if not self.has_effect(row):
                return vec[i64]([row for row in rows if self.has_effect(row)])
        return rows

    def has_effect(self, row: i64) -> bool:
        return self.engine.effects.token.v[self.slot.v[row]] == self.token.v[row]

    def watch(self, pool: Attribute, rows: vec[i64], before: vec[float], sources: vec[i64]) -> None:
        if self.tunings.in_use:
            self.review(pool, rows, before)

    def review(self, pool: Attribute, rows: vec[i64], before: vec[float]) -> None:
        """Hold the pools against their thresholds. `before` may give their earlier values."""
        engine, values, tunings = self.engine, pool.current.v, self.tunings.v
        exhausted, winded, dues = self.exhausted.v, self.pace.winded.v, self.crossing.due.v
        slots, kept, tokens = self.slot.v, self.token.v, engine.effects.token.v
        steady = self.pace.bodies.steady.v
        spent, rested, near, lengths = vec[i64](), vec[i64](), vec[i64](), vec[i64]()
        for i in range(len(rows)):
            row = rows[i]
            tuning: StaminaTuning | None = tunings[row]
            if tuning is None or tuning.pool is not pool:
                continue
            value, threshold = values[row], tuning.stop_at
            if tuning.delay and len(before) and value < before[i]:
                self.rests_until.v[row] = engine.now + tuning.delay
            if exhausted[row] or value < tuning.start_at or value <= threshold + TOLERANCE:
                # A maximum that has fallen below a threshold must not lock the sprint for good.
                most = rule_of(engine, pool, row).maximum(row)
                is_low = value < min(tuning.start_at, most) - TOLERANCE
                if is_low != (winded[row] != 0):
                    winded[row], steady[row] = 1 if is_low else 0, 0
                resume_at = min(tuning.resume_at, most)
                if value <= threshold + TOLERANCE:
                    spent = spent if exhausted[row] else append(spent, row)
                    exhausted[row] = 1
                elif exhausted[row] and value >= resume_at - TOLERANCE:
                    rested, exhausted[row] = append(rested, row), 0
                threshold = resume_at if exhausted[row] else threshold
            elif winded[row]:
                winded[row], steady[row] = 0, 0
            # If the rate crosses the threshold before its next period, it is paid at that moment.
            rate = tuning.rates.v[slots[row]] if tokens[slots[row]] == kept[row] else 0.0
            gap = threshold - value
            if gap * rate > 0.0 and abs(gap) < abs(rate) * tuning.period:
                unpaid = to_seconds(engine.now - engine.effects.settled_at.v[slots[row]])
                length = max(to_units(max(gap / rate - unpaid, 0.0)), 1)
                near, lengths = append(near, row), append(lengths, length)
            else:
                dues[row] = 0
        if len(near):
            self.crossing.start(near, engine.now, lengths)
        if len(rested):
            tags.remove_loose(engine, self.exhausted_tag, rested)
        if len(spent):
            tags.add_loose(engine, self.exhausted_tag, nonzero_at(engine.entities.token.v, spent))
