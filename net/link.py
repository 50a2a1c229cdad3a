"""A network in memory, as bad as you like and the same on every run."""

from __future__ import annotations

import heapq
import itertools
import random
from collections.abc import Hashable
from typing import Any

from gas.net.limits import within

ROUNDING = 1e-9
"""Seconds: a delay of a whole number of ticks takes that many, whatever their sum rounds to."""


class Link:
    """Attach it to a server, and give each client a `connect()`. It keeps the server's time.

    Each way, a packet takes half of `round_trip`, and up to `jitter` seconds more. `loss`,
    `duplication` and `reordering` are chances; a reordered packet is held back for up to 50 ms.
    All five can be changed in play.
    """

    def __init__(
        self,
        round_trip: float = 0.0,
        *,
        jitter: float = 0.0,
        loss: float = 0.0,
        duplication: float = 0.0,
        reordering: float = 0.0,
        seed: int = 0,
    ) -> None:
        self.round_trip = within(round_trip, "round_trip", 0, 60)
        self.jitter = within(jitter, "jitter", 0, 60)
        self.loss = within(loss, "loss", 0, 1)
        self.duplication = within(duplication, "duplication", 0, 1)
        self.reordering = within(reordering, "reordering", 0, 1)
        self.now = 0.0
        self._random = random.Random(seed)
        self._order = itertools.count()
        self._inbox: list[tuple[float, int, Any]] = []

    def connect(self) -> LinkEnd:
        return LinkEnd(self)

    def carry(self, inbox: list[tuple[float, int, Any]], item: Any) -> None:
        draw = self._random.random
        for _ in range(2 if draw() < self.duplication else 1):
            if draw() >= self.loss:
                held = 0.05 * draw() if draw() < self.reordering else 0.0
                self.deliver(inbox, item, self.jitter * draw() + held)

    def deliver(self, inbox: list[tuple[float, int, Any]], item: Any, late: float = 0.0) -> None:
        heapq.heappush(inbox, (self.now + self.round_trip / 2 + late, next(self._order), item))

    def due(self, inbox: list[tuple[float, int, Any]]) -> list[Any]:
        arrived = []
        while inbox and inbox[0][0] <= self.now + ROUNDING:
            arrived.append(heapq.heappop(inbox)[2])
        return arrived

    def receive(self, now: float) -> list[tuple[Hashable, bytes | None]]:
        self.now = now
        return [(end, packet) for end, packet in self.due(self._inbox) if not end.dropped]

    def send(self, peer: Any, packet: bytes) -> None:
        peer.bytes_received += len(packet)
        if peer.closed is None:
            self.carry(peer.inbox, packet)

    def drop(self, peer: Any, reason: str) -> None:
        peer.dropped = True
        self.deliver(peer.inbox, reason)

    def flush(self) -> None:
        pass

    def close(self) -> None:
        self._inbox.clear()


class LinkEnd:
    """One client's connection. Its counts of bytes include those that were lost on the way."""

    def __init__(self, link: Link) -> None:
        self.link = link
        self.inbox: list[tuple[float, int, Any]] = []
        self.closed: str | None = None
        self.dropped = False
        self.bytes_sent = self.bytes_received = 0

    def receive(self) -> list[bytes]:
        arrived = self.link.due(self.inbox)
        self.closed = next((item for item in arrived if isinstance(item, str)), self.closed)
        return [item for item in arrived if isinstance(item, bytes)]

    def send(self, packet: bytes) -> None:
        if self.closed is None:
            self.bytes_sent += len(packet)
            self.link.carry(self.link._inbox, (self, packet))

    def close(self) -> None:
        if self.closed is None:
            self.closed = "it was closed"
            self.link.deliver(self.link._inbox, (self, None))
