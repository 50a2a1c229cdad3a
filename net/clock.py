"""A client's clocks: one just ahead of the server to predict by, and one behind it to draw by."""

from __future__ import annotations

import math
from collections import deque
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gas.net.packets import Snapshot

RISK = 1e-7
"""The accepted chance that every copy of a command that could be in time is lost."""
MOST_COPIES = 12
LOSS_MEMORY = 0.999
"""For each packet: the weight that the earlier ones keep."""
SAMPLES = 40
MOST_DILATION = 0.1
LONGEST_DRIFT = 0.25
"""Seconds. A clock that is further behind than this jumps."""
LONGEST_LEAD = 2.0
"""Seconds past the newest snapshot at which prediction stops and waits."""


class Clock:
    """All times are in ticks.

    Each snapshot says at which tick one of the client's packets arrived. The gap between that and
    the client's steady `local` time does not depend on the steering, so nothing can oscillate.
    """

    def __init__(self, tick_rate: float) -> None:
        self.rate = tick_rate
        self.local = 0.0
        self.predicted = 0.0
        self.shown = 0.0
        self.round_trip = 0.0
        self.newest: int | None = None
        self.packets = 0
        self._sent_at: dict[int, float] = {}
        self._spacing = 1.0
        self._arrivals: deque[float] = deque(maxlen=SAMPLES)
        self._lags: deque[float] = deque(maxlen=SAMPLES)
        self._lead = self._behind = 0.0
        self._echo = self._heard = 0
        self._lost, self._counted = 0.5, 10.0  # assume some loss until it is measured

    def next_packet(self) -> int:
        """The number of a packet that is sent now."""
        if (last := self._sent_at.get(self.packets)) is not None:
            self._spacing += 0.1 * (min(max(self.local - last, 1.0), 6.0) - self._spacing)
        self.packets += 1
        self._sent_at[self.packets] = self.local
        self._sent_at.pop(self.packets - 4096, None)
        return self.packets

    def hear(self, snapshot: Snapshot, interval: int) -> None:
        sent_at = self._sent_at.get(snapshot.echo)
        if sent_at is not None and snapshot.echo > self._echo:
            self._arrivals.append(snapshot.echo_tick - sent_at)
            trip = max(self.local - sent_at - max(snapshot.tick - snapshot.echo_tick - 1, 0), 0.0)
            self.round_trip += (trip - self.round_trip) * (0.1 if self._echo else 1.0)
            sent, heard = snapshot.echo - self._echo, snapshot.heard - self._heard
            kept = LOSS_MEMORY**sent
            self._lost, self._counted = (
                self._lost * kept + sent - heard,
                self._counted * kept + sent,
            )
            self._echo, self._heard = snapshot.echo, snapshot.heard
        # The slowest recent trip sets the lead, but for one stray.
        arrivals = sorted(self._arrivals)[-2:] or [snapshot.tick - self.local]
        self._lead = arrivals[0] + self._spacing * self._copies() + 1
        self._lags.append(snapshot.tick - self.local)
        # Far enough back that there is still something to move towards when snapshots are lost.
        intervals = 3 if self._lost > 0.01 * self._counted else 2
        self._behind = sorted(self._lags)[len(self._lags) // 4] - intervals * interval - 1
        if self.newest is None:
            self.predicted = min(self.local + self._lead, snapshot.tick + LONGEST_LEAD * self.rate)
            self.shown = self.local + self._behind
        self.newest = snapshot.tick
        self.predicted = max(self.predicted, snapshot.tick)

    def _copies(self) -> int:
        loss = min(max(self._lost / self._counted, RISK), 0.9)
        return min(max(math.ceil(math.log(RISK) / math.log(loss)), 2), MOST_COPIES)

    def run(self, ticks: float) -> None:
        self.local += ticks
        if self.newest is not None:
            predicted = self._steered(self.predicted, self.local + self._lead, ticks)
            limit = self.newest + LONGEST_LEAD * self.rate
            self.predicted = max(min(predicted, limit), self.predicted)
            shown = self._steered(self.shown, self.local + self._behind, ticks)
            self.shown = min(shown, self.newest)

    def _steered(self, time: float, goal: float, ticks: float) -> float:
        """It never runs backward, and changes pace too little to notice unless it is far out."""
        error = goal - (time + ticks)
        if error > LONGEST_DRIFT * self.rate + 1:
            return goal
        slowest = 0.5 if error < -LONGEST_DRIFT * self.rate else MOST_DILATION
        return time + ticks + min(max(error, -slowest * ticks), MOST_DILATION * ticks)
