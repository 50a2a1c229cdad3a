"""One attribute's regeneration, on a timer that runs only while there is something to regain."""

from typing import final

from librt.vecs import append, vec
from mypy_extensions import i64

from gas.effects.hits import value_of
from gas.engine import attributes, batching
from gas.engine.aggregation import rule_of
from gas.engine.records import ACCRUE, Attribute
from gas.engine.state import Engine
from gas.engine.timers import Timer, to_seconds
from gas.engine.vectors import NO_FLOATS, NO_INTS


@final
class Recovery:
    """How one archetype regenerates. Times are in units."""

    def __init__(self, delay: i64, period: i64) -> None:
        self.rate = 0.0
        self.rate_from: Attribute | None = None
        self.delay = delay
        self.period = period


@final
class Regrowth:
    def __init__(
        self, engine: Engine, attribute: Attribute, recoveries: list[Recovery | None]
    ) -> None:
        self.engine = engine
        self.attribute = attribute
        self.recoveries = recoveries  # by archetype number
        self.dead = engine.tag("State.Dead")
        self.timer = Timer(engine.entities, f"regeneration.{attribute.name}", self.regain)
        engine.timers.append(self.timer)

    def changed(self, rows: vec[i64], before: vec[float], sources: vec[i64]) -> None:
        """Each decrease starts the delay again."""
        values = self.attribute.current.v
        self._start(vec[i64]([rows[i] for i in range(len(rows)) if values[rows[i]] < before[i]]), 1)

    def wake(
        self, rows: vec[i64], before: vec[float] = NO_FLOATS, sources: vec[i64] = NO_INTS
    ) -> None:
        """Those that were resting may have something to regain now."""
        self._start(vec[i64]([row for row in rows if self.timer.due.get(row) == 0]), 0)

    def _start(self, rows: vec[i64], delays: i64) -> None:
        started, waits, archetypes = vec[i64](), vec[i64](), self.engine.archetype.v
        for row in rows:
            recovery = self.recoveries[archetypes[row]]
            if recovery is not None and self._wants(row):
                started = append(started, row)
                waits = append(waits, recovery.period + delays * recovery.delay)
        if len(started):
            self.timer.start(started, self.engine.now, waits)

    def _wants(self, row: i64) -> bool:
        rule = rule_of(self.engine, self.attribute, row)
        return self.attribute.base.v[row] < rule.maximum(row) and not self.dead.on(row)

    def regain(self, rows: vec[i64]) -> None:
        engine = self.engine
        self.timer.stop(rows)
        for run in batching.independent(engine, rows, True):
            gaining, gains = vec[i64](), vec[float]()
            for row in run:
                recovery = self.recoveries[engine.archetype.v[row]]
                if recovery is not None and not self.dead.on(row):
                    follows = recovery.rate_from
                    rate = recovery.rate if follows is None else value_of(follows, row)
                    if rate > 0.0:
                        gaining = append(gaining, row)
                        gains = append(gains, rate * to_seconds(recovery.period))
            attributes.change_base(
                engine, self.attribute, gaining, ACCRUE, gains, None, attributes.NO_ATTRIBUTES
            )
            self.wake(gaining)
