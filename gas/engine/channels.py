"""Who wants to hear of what, so that the rules do no work for an event that nobody wants."""

from typing import TYPE_CHECKING, Any, Final, final

from librt.vecs import append, extend, vec
from mypy_extensions import i64

from gas.engine.columns import DERIVED, CountColumn
from gas.engine.vectors import NO_INTS, span

if TYPE_CHECKING:
    from gas.engine.state import Engine

EVERY_TOPIC: Final = ""
NO_TOPICS: Final[list[str]] = []


@final
class Audience:
    """The listeners and waiting scripts of one topic."""

    def __init__(self, waits: CountColumn) -> None:
        self.listeners: i64 = 0
        self.on_everyone: i64 = 0
        self.on_row = vec[i64]()
        self.waits = waits

    def wanting(self, rows: vec[i64]) -> vec[i64]:
        """The indices of the rows that have a listener or a wait of their own."""
        indices, listeners, waits = vec[i64](), self.on_row, self.waits.v
        for i in range(len(rows)):
            row = rows[i]
            if (row < len(listeners) and listeners[row]) or (row < len(waits) and waits[row]):
                indices = append(indices, i)
        return indices


NO_AUDIENCES: Final[list[Audience]] = []


@final
class Channel:
    """The engine's end of a signal. A topic is the name of what an event is about.

    Emit with: `if channel.listening: for i in channel.heard(topics, rows): channel.post(event)`.
    """

    def __init__(self, engine: "Engine", name: str) -> None:
        self.engine = engine
        self.name = name
        self.listening = False
        self.listeners: i64 = 0
        self.awaited = False
        self.audiences: dict[str, Audience] = {}
        self.signal: Any = None

    def audience(self, topic: str) -> Audience:
        if topic not in self.audiences:
            waits = CountColumn(self.engine.entities, f"waits/{self.name}/{topic}", DERIVED)
            self.audiences[topic] = Audience(waits)
        return self.audiences[topic]

    def count_listener(self, topic: str, row: i64, change: i64) -> None:
        """Note a listener's coming or going. Row 0 stands for every entity."""
        audience = self.audience(topic)
        audience.listeners += change
        if row == 0:
            audience.on_everyone += change
        else:
            missing = max(row + 1 - len(audience.on_row), 0)
            audience.on_row = extend(audience.on_row, vec[i64]([0] * missing))
            audience.on_row[row] += change
        self.listeners += change
        self.listening = self.awaited or self.listeners > 0

    def count_wait(self, topic: str, row: i64, change: i64) -> None:
        self.audience(topic).waits.add(vec[i64]([row]), change)
        self.awaited = self.listening = True

    def is_awaited(self, topic: str, row: i64) -> bool:
        return self.awaited and topic in self.audiences and self.audiences[topic].waits.get(row) > 0

    def has_audience(self, topics: list[str]) -> bool:
        for audience in self._audiences_of(topics) if self.listening else NO_AUDIENCES:
            if audience.listeners or audience.waits.in_use:
                return True
        return False

    def heard(self, topics: list[str], rows: vec[i64]) -> vec[i64]:
        """The indices of the rows for which somebody wants an event on one of these topics."""
        indices = NO_INTS
        for audience in self._audiences_of(topics):
            if audience.on_everyone:
                return span(0, len(rows))
            wanted = audience.wanting(rows)
            indices = vec[i64](sorted({*indices, *wanted})) if len(indices) else wanted
        return indices

    def post(self, event: object) -> None:
        """Queue an event for the listeners."""
        if self.listeners:
            self.engine.outbox.append((self.signal, event))
            self.engine.unsettled = True

    def _audiences_of(self, topics: list[str]) -> list[Audience]:
        found = [self.audiences[topic] for topic in topics if topic in self.audiences]
        if EVERY_TOPIC in self.audiences:
            found.append(self.audiences[EVERY_TOPIC])
        return found


@final
class Channels:
    def __init__(self, engine: "Engine") -> None:
        self.spawned = Channel(engine, "spawned")
        self.despawned = Channel(engine, "despawned")
        self.respawned = Channel(engine, "respawned")
        self.attribute_changed = Channel(engine, "attribute_changed")
        self.tag_changed = Channel(engine, "tag_changed")
        self.tag_count_changed = Channel(engine, "tag_count_changed")
        self.effect_applied = Channel(engine, "effect_applied")
        self.effect_caused = Channel(engine, "effect_caused")
        self.effect_executed = Channel(engine, "effect_executed")
        self.effect_changed = Channel(engine, "effect_changed")
        self.effect_removed = Channel(engine, "effect_removed")
        self.effect_refused = Channel(engine, "effect_refused")
        self.ability_activated = Channel(engine, "ability_activated")
        self.ability_ended = Channel(engine, "ability_ended")
        self.ability_refused = Channel(engine, "ability_refused")
        self.input_pressed = Channel(engine, "input_pressed")
        self.input_released = Channel(engine, "input_released")
        self.event = Channel(engine, "event")
        self.cue = Channel(engine, "cue")
