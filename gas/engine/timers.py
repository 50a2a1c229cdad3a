"""Integer time, and timers that are scheduled rather than polled."""

import heapq
from collections.abc import Callable
from typing import Final, final

from librt.vecs import append, extend, vec
from mypy_extensions import i64

from gas.engine.batching import grouped
from gas.engine.columns import TIME, IntColumn
from gas.engine.tables import Table
from gas.engine.vectors import NIL, gather_ints, int_at
from gas.errors import GasError

UNITS_PER_SECOND: Final = 705_600_000
"""It divides by a millisecond and by the usual tick rates."""
LONGEST_SECONDS: Final = 1e9
"""About 31 years. It keeps every due time far inside 64 bits."""
SHORTEST_SECONDS: Final = 0.001
"""The shortest period or duration. It bounds the work that one effect can cause in a tick."""
NEVER: Final[i64] = (1 << 62) - 1


def to_units(seconds: float) -> i64:
    return i64(seconds * 705_600_000.0 + 0.5)


def to_seconds(units: i64) -> float:
    return float(units) / 705_600_000.0


def to_lengths(seconds: vec[float], least: float, what: str, whose: str) -> vec[i64]:
    """Lengths of time in units, each checked to lie between `least` and the longest."""
    units = vec[i64]([0] * len(seconds))
    for i in range(len(seconds)):
        if not least <= seconds[i] <= LONGEST_SECONDS:
            limits = f"from {least:g} to {LONGEST_SECONDS:g} seconds"
            raise GasError(f"the {what} of {whose} must be {limits}, not {seconds[i]:g}")
        units[i] = to_units(seconds[i])
    return units


@final
class Bucket:
    def __init__(self) -> None:
        self.slots = vec[i64]()


@final
class Timer:
    """A due time for each slot of a table, and a function to call with the slots that fall due.

    The `due` column is the whole state; 0 is no timer. The buckets only index it, so stopping a
    timer is a write to the column, and a restore builds the buckets afresh. A slot keeps its due
    time while `fire` runs: that function starts it again or stops it.
    """

    def __init__(self, table: Table, name: str, fire: Callable[[vec[i64]], None]) -> None:
        self.table = table
        self.fire = fire
        self.due = IntColumn(table, name, 0, TIME)
        self.next_due: i64 = NEVER
        self._buckets: dict[int, Bucket] = {}
        self._times: list[int] = []
        self._entries: i64 = 0

    def start(self, slots: vec[i64], origin: i64, lengths: vec[i64]) -> None:
        """Make each slot fall due `lengths` after the time `origin`."""
        self.due.use()
        start: i64 = 0
        while start < len(slots):
            length = int_at(lengths, start)
            stop = start + 1 if len(lengths) > 1 else len(slots)
            while stop < len(slots) and lengths[stop] == length:
                stop += 1
            together = slots if stop - start == len(slots) else slots[start:stop]
            due = min(origin + length, NEVER - 1)
            self.due.fill(together, due)
            self._index(together, due)
            start = stop
        if self._entries > 8 * self.table.size + 256:
            self.rebuild()  # most entries are of timers that were stopped or moved

    def stop(self, slots: vec[i64]) -> None:
        if self.due.in_use:
            self.due.fill(slots, 0)

    def take_next(self) -> vec[i64]:
        """The slots that are due at `next_due`, in order."""
        due = self.next_due
        slots = self._buckets.pop(heapq.heappop(self._times)).slots
        self._entries -= len(slots)
        self.next_due = self._times[0] if self._times else NEVER
        return self.table.in_order(self.still_due(slots, due))

    def still_due(self, slots: vec[i64], due: i64) -> vec[i64]:
        """Those of `slots` that are alive and due at `due`."""
        dues, tokens = self.due.v, self.table.token.v
        for first_stale in range(len(slots)):
            if dues[slots[first_stale]] != due or tokens[slots[first_stale]] == 0:
                kept = slots[:first_stale]
                for slot in slots[first_stale:]:
                    if dues[slot] == due and tokens[slot] != 0:
                        kept = append(kept, slot)
                return kept
        return slots

    def rebuild(self) -> None:
        """Index the column afresh."""
        if not self.due.in_use:
            return
        self._buckets = {}
        self._times = []
        self._entries = 0
        self.next_due = NEVER
        dues, tokens = self.due.v, self.table.token.v
        slots, count = vec[i64]([0] * self.table.size), NIL
        for slot in range(self.table.size):
            slots[count] = slot
            count += i64(dues[slot] != 0) & i64(tokens[slot] != 0)
        slots = slots[:count]
        for together in grouped(slots, gather_ints(dues, slots)):
            self._index(together, dues[together[0]])

    def _index(self, slots: vec[i64], due: i64) -> None:
        bucket = self._buckets.get(due)
        if bucket is None:
            bucket = self._buckets[due] = Bucket()
            heapq.heappush(self._times, due)
            self.next_due = min(self.next_due, due)
        bucket.slots = extend(bucket.slots, slots)
        self._entries += len(slots)


def signed_units(seconds: float) -> i64:
    """A change of time, either way, held to the longest length."""
    units = to_units(min(abs(seconds), LONGEST_SECONDS))
    return -units if seconds < 0.0 else units
