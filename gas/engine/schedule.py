"""What runs in a tick: systems' steps in their phases, and the timers that fall due."""

from collections.abc import Callable
from typing import TYPE_CHECKING, final

from librt.vecs import vec
from mypy_extensions import i64

from gas.engine.columns import Column, CountColumn
from gas.engine.tables import Entities
from gas.engine.timers import NEVER
from gas.engine.vectors import NO_INTS

if TYPE_CHECKING:
    from gas.engine.state import Engine


@final
class Members:
    """A set of entities, such as those of one system. It is part of the world's state."""

    def __init__(self, entities: Entities, name: str) -> None:
        self.entities = entities
        self.flag = CountColumn(entities, f"{name}.member")
        self.columns: list[Column] = []  # those that come into use with the first member
        self._rows = NO_INTS
        self._version: i64 = -1

    def has(self, row: i64) -> bool:
        return self.flag.get(row) > 0

    def among(self, rows: vec[i64]) -> vec[i64]:
        return self.flag.nonzero_among(rows)

    def use(self) -> None:
        self.flag.use()
        for column in self.columns:
            column.use()

    def add(self, rows: vec[i64]) -> None:
        self.use()
        for row in rows:
            self.flag.v[row] = 1
        self._version = -1

    def remove(self, rows: vec[i64]) -> None:
        if self.flag.in_use:
            self.flag.clear(rows)
            self._version = -1

    def rows(self) -> vec[i64]:
        """The members, in ascending order."""
        if self._version != self.entities.version and self.flag.in_use:
            self._version = self.entities.version
            flags, tokens = self.flag.v, self.entities.token.v
            rows, count = vec[i64]([0] * self.entities.live), i64(0)
            for row in range(self.entities.size):
                if flags[row] and tokens[row]:
                    rows[count] = row
                    count += 1
            self._rows = rows[:count]
        return self._rows


@final
class Step:
    def __init__(self, members: Members, run: Callable[[vec[i64]], None]) -> None:
        self.members = members
        self.run = run


@final
class Phase:
    def __init__(self, engine: "Engine") -> None:
        self.engine = engine
        self.steps: list[Step] = []

    def is_busy(self) -> bool:
        for step in self.steps:
            if len(step.members.rows()):
                return True
        return False

    def run(self) -> None:
        for step in self.steps:
            rows = step.members.rows()
            if not self.engine.has_authority:
                rows = step.members.among(vec[i64]([self.engine.predicted_row]))
            if len(rows):
                self.engine.run_guarded(step.run, rows)
        self.engine.deliver()


def skip_idle_ticks(engine: "Engine", last_tick: i64) -> None:
    """Jump over the ticks before `last_tick` in which nothing would happen."""
    if engine.tick + 1 >= last_tick or engine.retries.live:
        return
    for phase in engine.phases.values():
        if phase.is_busy():
            return
    due: i64 = NEVER
    for timer in engine.timers:
        due = min(due, timer.next_due)
    busy_tick = min((due - 1) // engine.tick_length, engine.loose_ends.first_tick())
    engine.tick = max(engine.tick, min(last_tick - 1, busy_tick))
    engine.now = engine.tick * engine.tick_length


def pass_time(engine: "Engine") -> None:
    """Move to the end of the tick, firing each timer at its own time on the way."""
    end = (engine.tick + 1) * engine.tick_length
    loose_ends = engine.loose_ends
    loose_ends.open_tick()
    while True:
        earliest = engine.timers[0]
        for timer in engine.timers:
            if timer.next_due < earliest.next_due:
                earliest = timer
        if loose_ends.next_due <= min(earliest.next_due, end):
            loose_ends.expire_until(min(earliest.next_due, end))
            continue
        if earliest.next_due > end:
            break
        engine.now = max(engine.now, earliest.next_due)
        slots = earliest.take_next()
        if len(slots):
            engine.run_guarded(earliest.fire, slots)
    engine.tick += 1
    engine.now = end
    engine.deliver()
