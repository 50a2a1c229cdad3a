"""An optional record of everything that happens in a world."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from dataclasses import fields
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, Self

import blinker

from gas.arguments import to_whole
from gas.events import Event

if TYPE_CHECKING:
    from gas.component import AbilitySystemComponent
    from gas.world import World

REDUNDANT = ("tag_count_changed", "effect_caused")
"""Signals that repeat what another one says."""
UNREMARKABLE = {"level": 1, "stacks": 1, "inhibited": False, "cancelled": False}


class LogEntry(NamedTuple):
    signal: str
    event: Event
    text: str


class EventLog:
    """Listens to every signal of a world, or of one entity, until it is closed.

    It keeps the last `limit` entries. Use it in a `with` block, and print it. A world with no log
    does no work for one.
    """

    def __init__(
        self, world: World, entity: AbilitySystemComponent | None = None, limit: int = 10_000
    ) -> None:
        self.entries: deque[LogEntry] = deque(maxlen=to_whole(limit, "limit", 0))
        self._receivers = [
            (signal, signal.connect(partial(self._note, signal.name), entity or blinker.ANY))
            for signal in world.signals
            if signal.name not in REDUNDANT
        ]

    def _note(self, signal: str, event: Event) -> None:
        details = []
        for field in fields(event):
            value = getattr(event, field.name)
            if field.name in ("entity", "time", "handle") or value is None:
                continue
            if field.name == "refusal" or value == event.topic:
                details.append(str(value))
            elif value != UNREMARKABLE.get(field.name):
                shown = f"{value:g}" if isinstance(value, float) else value
                details.append(f"{field.name}={shown}")
        text = f"{event.time:8.3f}  {event.entity}  {signal}  {' '.join(details)}"
        self.entries.append(LogEntry(signal, event, text.rstrip()))

    def close(self) -> None:
        """Stop listening. The entries stay."""
        for signal, receiver in self._receivers:
            signal.disconnect(receiver)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __iter__(self) -> Iterator[LogEntry]:
        return iter(self.entries)

    def __len__(self) -> int:
        return len(self.entries)

    def __str__(self) -> str:
        return "\n".join(entry.text for entry in self.entries)
