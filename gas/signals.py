"""Signals: blinker's, queued until the world is consistent, and called in order of connection."""

from __future__ import annotations

import math
import weakref
from collections import deque
from collections.abc import Callable, Generator, Iterator
from itertools import count
from typing import TYPE_CHECKING, Any, Generic, Literal, NamedTuple, TypeVar

import blinker

from gas import events
from gas.component import AbilitySystemComponent, component_in
from gas.engine import batching
from gas.engine.channels import EVERY_TOPIC, Channel
from gas.engine.vectors import int_array, nonzero_at, to_ints
from gas.errors import GasError
from gas.names import Names, lineage

if TYPE_CHECKING:
    from gas.controls import Controls
    from gas.library import Library
    from gas.system import Rows
    from gas.world import World

E = TypeVar("E", bound=events.Event)
F = TypeVar("F", bound=Callable[..., Any])

Matching = Literal["exact", "with children", "nearest"]


class _Connection(NamedTuple):
    order: int
    receiver: Callable[[], Callable[..., Any] | None]
    row: int


class Signal(blinker.NamedSignal, Generic[E]):
    """A receiver takes one argument, the event. It stays connected until it is disconnected."""

    def __init__(self, channel: Channel, topics: Names[Any] | None, matching: Matching) -> None:
        super().__init__(channel.name)
        self.channel = channel
        self._topics = topics
        self._matching = matching
        self._order = count()
        self._connections: dict[int, dict[str, list[_Connection]]] = {}  # by entity token, topic
        channel.signal = self

    def connect(
        self,
        receiver: F,
        sender: Any = blinker.ANY,
        weak: bool = False,
        *,
        topic: str | None = None,
    ) -> F:
        """Call `receiver` with each event, or only those of one entity (`sender`) or `topic`.

        A topic is the name of the attribute, tag, effect or ability. Narrowing a connection this
        way is much faster than testing in the receiver, since other events are never made.
        """
        if not callable(receiver):
            raise GasError(f"a receiver is a function that takes the event, not {receiver!r:.60}")
        token = self._token_of(sender)
        row = 0 if sender is blinker.ANY else sender.live_row()
        if topic is not None and self._topics is None:
            raise GasError(f"the {self.name} signal has no topics; leave topic= out")
        name = self._topics.spelling(topic) if self._topics and topic is not None else EVERY_TOPIC
        connections = self._connections.setdefault(token, {}).setdefault(name, [])
        if not any(connection.receiver() == receiver for connection in connections):
            refer: Any = weakref.WeakMethod if hasattr(receiver, "__self__") else weakref.ref
            held = refer(receiver) if weak else lambda: receiver
            connections.append(_Connection(next(self._order), held, row))
            self.receivers[connections[-1].order] = receiver if not weak else held
            self.channel.count_listener(name, row, 1)
        return receiver

    def disconnect(self, receiver: Callable[..., Any], sender: Any = blinker.ANY) -> None:
        """Stop calling `receiver`: for one entity, or altogether."""
        for token in list(self._connections) if sender is blinker.ANY else [self._token_of(sender)]:
            self._drop(token, lambda connected: connected in (receiver, None))

    def has_receivers_for(self, sender: Any) -> bool:
        """Whether any receiver is connected to this entity, or to all of them."""
        return self.listens_to(0) or self.listens_to(self._token_of(sender))

    def _token_of(self, sender: Any) -> int:
        if sender is blinker.ANY:
            return 0
        if isinstance(sender, AbilitySystemComponent) and sender.engine is self.channel.engine:
            return sender.token or -1
        raise GasError(f"sender must be one of this world's entities, not {sender!r:.60}")

    def rename_topics(self, library: Library, find: Callable[[str, str], str | None]) -> None:
        """Follow a world to another library. `find` gives an old name's new one, by section."""
        if self._topics is None:
            return
        section = next(
            s for s, names in library.sections.items() if names.kind == self._topics.kind
        )
        self._topics = library.sections[section]
        for topics in self._connections.values():
            connected = list(topics.items())
            topics.clear()
            for old, connections in connected:
                new = find(section, old) or old
                topics.setdefault(new, []).extend(connections)
                for connection in connections:
                    self.channel.count_listener(old, connection.row, -1)
                    self.channel.count_listener(new, connection.row, 1)

    def forget(self, token: int) -> None:
        """Drop the connections to an entity that can never come back."""
        self._drop(token, lambda connected: True)

    def listens_to(self, token: int) -> bool:
        return token in self._connections

    def receivers_for(self, sender: Any) -> Generator[Callable[..., Any], None, None]:
        """The receivers of an event, which is what blinker calls the sender."""
        tables = [self._connections.get(token) for token in {0, sender.entity.token}]
        topics = [sender.topic] if self._matching == "exact" else lineage(sender.topic)
        found: list[_Connection] = []
        for topic in filter(None, topics):
            if not (found and self._matching == "nearest"):
                found += [c for table in tables if table for c in table.get(topic, ())]
        found += [c for table in tables if table for c in table.get(EVERY_TOPIC, ())]
        for connection in sorted(found):
            receiver = connection.receiver()
            if receiver is not None and connection.order in self.receivers:
                yield receiver

    def deliver(self, event: E) -> None:
        """`send`, except that a receiver which raises does not keep the event from the others."""
        for receiver in () if self.is_muted else self.receivers_for(event):
            try:
                receiver(event)
            except BaseException as error:
                self.channel.engine.fail(error)

    def _drop(self, token: int, doomed: Callable[[object], bool]) -> None:
        topics = self._connections.get(token, {})
        for topic, connections in list(topics.items()):
            for connection in [c for c in connections if doomed(c.receiver())]:
                connections.remove(connection)
                del self.receivers[connection.order]
                self.channel.count_listener(topic, connection.row, -1)
            if not connections:
                del topics[topic]
        if not topics:
            self._connections.pop(token, None)


class Signals:
    """Every signal of one world. Iterating gives them all, with those that systems have added."""

    name = "despawned"  # what the outbox calls `deliver`

    def __init__(self, world: World) -> None:
        self._engine = world.engine
        self._all: list[Signal[Any]] = []
        self.unheard_cues = 0
        """After a load, the token of the newest effect whose cues no listener has seen start."""
        self._moments = count()
        self._snapshots: weakref.WeakKeyDictionary[object, int] = weakref.WeakKeyDictionary()
        self._departed: deque[tuple[int, AbilitySystemComponent]] = deque()
        channels, library, add = world.engine.channels, world.library, self.add
        tags, effects, abilities = library.tags, library.effects, library.abilities
        self.spawned: Signal[events.Event] = add(channels.spawned)
        self.despawned: Signal[events.Event] = add(channels.despawned)
        self.respawned: Signal[events.Event] = add(channels.respawned)
        self.attribute_changed: Signal[events.AttributeChanged]
        self.attribute_changed = add(channels.attribute_changed, library.attributes)
        self.tag_changed: Signal[events.TagChanged] = add(channels.tag_changed, tags)
        """A tag came or went. Its ancestors have events of their own."""
        self.tag_count_changed: Signal[events.TagChanged] = add(channels.tag_count_changed, tags)
        self.effect_applied: Signal[events.EffectEvent] = add(channels.effect_applied, effects)
        self.effect_caused: Signal[events.EffectCaused] = add(channels.effect_caused, effects)
        self.effect_executed: Signal[events.EffectEvent] = add(channels.effect_executed, effects)
        self.effect_changed: Signal[events.EffectEvent] = add(channels.effect_changed, effects)
        self.effect_removed: Signal[events.EffectRemoved] = add(channels.effect_removed, effects)
        self.effect_refused: Signal[events.Refused] = add(channels.effect_refused, effects)
        self.ability_activated: Signal[events.AbilityActivated]
        self.ability_activated = add(channels.ability_activated, abilities)
        self.ability_ended: Signal[events.AbilityEnded] = add(channels.ability_ended, abilities)
        self.ability_refused: Signal[events.Refused] = add(channels.ability_refused, abilities)
        self.input_pressed: Signal[events.InputEvent] = add(channels.input_pressed, tags)
        self.input_released: Signal[events.InputEvent] = add(channels.input_released, tags)
        self.event: Signal[events.GameplayEvent] = add(channels.event, tags, "with children")
        self.cue: Signal[events.Cue] = add(channels.cue, tags, "nearest")
        """A cue goes to the receivers of its own tag or, failing those, of the nearest ancestor."""

    def add(
        self, channel: Channel, topics: Names[Any] | None = None, matching: Matching = "exact"
    ) -> Signal[Any]:
        signal: Signal[Any] = Signal(channel, topics, matching)
        self._all.append(signal)
        return signal

    def replay_cues(self, entities: Controls | None = None) -> None:
        """Send `while_active` for each lasting cue that is on, to catch a latecomer up."""
        engine = self._engine
        if entities is None:
            self.unheard_cues = 0
        rows = (engine.world.entities() if entities is None else entities).current_rows()
        self._replay(engine.effects.of_all(rows))

    def start_unheard_cues(self) -> None:
        pool, newest, self.unheard_cues = self._engine.effects, self.unheard_cues, 0
        if self.cue.channel.listening:
            slots = pool.live_slots()
            self._replay(to_ints(int_array(slots)[pool.token.read(slots) <= newest]))

    def _replay(self, slots: Rows) -> None:
        engine = self._engine
        slots = engine.effects.in_order(nonzero_at(engine.effects.active.v, slots))
        with engine:
            for run in batching.effect_runs(engine, slots):
                engine.report.lasting_cues(engine.effect_in(run[0]), run, ("while_active",))

    def keep_listeners_for(self, snapshot: object) -> None:
        """While a snapshot can bring an entity back, the entity's listeners are kept."""
        self._snapshots[snapshot] = next(self._moments)

    def note_departures(self, rows: Rows) -> None:
        """Arrange to drop the listeners of entities that are going, after their last signals."""
        signals = [signal for signal in self._all if signal.receivers]
        tokens = self._engine.entities.token.v
        for row in rows if signals else ():
            if any(signal.listens_to(tokens[row]) for signal in signals):
                departure = next(self._moments), component_in(self._engine, row)
                self._engine.outbox.append((self, departure))
                self._engine.unsettled = True

    def deliver(self, departure: tuple[int, AbilitySystemComponent]) -> None:
        """The outbox has reached a departure: forget those that no snapshot can undo."""
        self._departed.append(departure)
        oldest = min(self._snapshots.values(), default=math.inf)
        while self._departed and self._departed[0][0] < oldest:
            _, entity = self._departed.popleft()
            for signal in () if entity.exists else self._all:
                signal.forget(entity.token)

    def __iter__(self) -> Iterator[Signal[Any]]:
        return iter(self._all)
