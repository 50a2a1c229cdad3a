"""Expiries of effects that were given a duration each, and so fall between ticks.

A timer would fire once for each of them. Where nothing can tell at which instant an effect went,
it only has to be gone before the next thing happens, so those in between are ended together.
"""

import heapq
from typing import TYPE_CHECKING, final

from librt.vecs import append, vec
from mypy_extensions import i64

from gas.engine import lifetime
from gas.engine.timers import NEVER, Bucket
from gas.engine.vectors import NO_INTS, NOBODY, gather_ints, nonzero_at, sorting_order

if TYPE_CHECKING:
    from gas.engine.state import Engine


@final
class LooseEnds:
    """Another index of the expiry timer's column, by tick. An entry may be stale, or in both."""

    def __init__(self, engine: "Engine") -> None:
        self.engine = engine
        self.next_due: i64 = NEVER
        self._by_tick: dict[int, Bucket] = {}
        self._ticks: list[int] = []
        self._entries: i64 = 0
        # The tick in progress, soonest first.
        self._slots = NO_INTS
        self._dues = NO_INTS
        self._cursor: i64 = 0

    def first_tick(self) -> i64:
        return i64(self._ticks[0]) if self._ticks else NEVER

    def start(self, slots: vec[i64], lengths: vec[i64]) -> None:
        engine, timer = self.engine, self.engine.expiry_timer
        timer.due.use()
        for i in range(len(slots)):
            due = engine.now + lengths[i]
            tick = (due - 1) // engine.tick_length
            if tick <= engine.tick:
                timer.start(slots[i : i + 1], due, NOBODY)
                continue
            timer.due.v[slots[i]] = due
            bucket = self._by_tick.get(tick)
            if bucket is None:
                bucket = self._by_tick[tick] = Bucket()
                heapq.heappush(self._ticks, tick)
            bucket.slots = append(bucket.slots, slots[i])
        self._entries += len(slots)
        if self._entries > 8 * engine.effects.size + 256:
            timer.rebuild()  # most entries are of effects that were removed early
            self._by_tick, self._ticks, self._entries = {}, [], 0

    def open_tick(self) -> None:
        engine = self.engine
        while self.first_tick() <= engine.tick:
            slots = self._by_tick.pop(heapq.heappop(self._ticks)).slots
            self._entries -= len(slots)
            due, end = engine.expiry_timer.due, (engine.tick + 1) * engine.tick_length
            slots = vec[i64]([slot for slot in slots if engine.now < due.get(slot) <= end])
            slots = nonzero_at(engine.effects.token.v, slots)
            if all(timer.next_due >= end for timer in engine.timers):
                slots = self._end_before(slots, end)
            self._slots = gather_ints(slots, sorting_order(gather_ints(due.v, slots)))
            self._dues = gather_ints(due.v, self._slots)
            self._move_to(0)

    def _end_before(self, slots: vec[i64], end: i64) -> vec[i64]:
        """With nothing else in the tick, they need no sorting by time. Returns those left."""
        if not lifetime.all_end_unseen(self.engine, slots):
            return slots
        dues = self.engine.expiry_timer.due.v
        left = vec[i64]([slot for slot in slots if dues[slot] == end])
        self._end(vec[i64]([slot for slot in slots if dues[slot] < end]) if len(left) else slots)
        return left

    def _end(self, slots: vec[i64]) -> None:
        with self.engine:
            lifetime.end_unseen(self.engine, self.engine.effects.in_order(slots))

    def expire_until(self, time: i64) -> None:
        """End those that are due before `time`. Any that need their own instant get the timer."""
        engine, timer, stop = self.engine, self.engine.expiry_timer, self._cursor
        slots = vec[i64]()
        while stop < len(self._slots) and self._dues[stop] <= time:
            slot, due = self._slots[stop], self._dues[stop]
            if timer.due.v[slot] == due and engine.effects.token.v[slot]:
                if due == time or not lifetime.ends_unseen(engine, engine.effect_in(slot)):
                    timer.start(self._slots[stop : stop + 1], due, NOBODY)
                    time = due
                else:
                    slots = append(slots, slot)
            stop += 1
        self._move_to(stop)
        self._end(slots)

    def _move_to(self, cursor: i64) -> None:
        self._cursor = cursor
        self.next_due = self._dues[cursor] if cursor < len(self._dues) else NEVER
