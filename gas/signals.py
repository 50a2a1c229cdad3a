"""Signals: blinker's, queued until the world is consistent, and called in order of connection."""

from __future__ import annotations

import inspect
import math
import weakref
from collections import deque
from collections.abc import Callable, Generator, Hashable, Iterator
from contextlib import contextmanager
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
    key: Hashable
    receiver: Callable[[], Callable[..., Any] | None]
    token: int
    row: int
    topic: str


def _key_of(receiver: Callable[..., Any]) -> Hashable:
    """Each mention of a method makes a new object, so it goes by what it is made of."""
    if inspect.ismethod(receiver):
        return id(receiver.__self__), id(receiver.__func__)
    return receiver if inspect.isbuiltin(receiver) else id(receiver)


def _reference_to(receiver: Any, weak: bool) -> Callable[[], Any]:
    if not callable(receiver):
        raise GasError(f"a receiver is a function that takes the event, not {receiver!r:.60}")
    if inspect.iscoroutinefunction(receiver):
        raise GasError(f"{receiver!r:.60} is async, and nothing would await it; use a plain `def`")
    if not weak:
        return lambda: receiver
    if inspect.ismethod(receiver):
        return weakref.WeakMethod(receiver)
    if inspect.isbuiltin(receiver) or not type(receiver).__weakrefoffset__:
        raise GasError(f"{receiver!r:.60} cannot be held weakly; leave weak= out")
    return weakref.ref(receiver)


class Signal(blinker.NamedSignal, Generic[E]):
    """A receiver takes one argument, the event. It stays connected until it is disconnected."""

    def __init__(self, channel: Channel, topics: Names[Any] | None, matching: Matching) -> None:
        super().__init__(channel.name)
        self.channel = channel
        self._topics = topics
        self._matching = matching
        self._order = count()
        # By entity token, topic and receiver; and the same connections by receiver and order.
        self._connections: dict[int, dict[str, dict[Hashable, _Connection]]] = {}
        self._of_receiver: dict[Hashable, dict[int, _Connection]] = {}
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
        reference, key, token = (
            _reference_to(receiver, weak),
            _key_of(receiver),
            self._token_of(sender),
        )
        row = 0 if sender is blinker.ANY else sender.live_row()
        if topic is None:
            topic = EVERY_TOPIC
        elif self._topics is None:
            raise GasError(f"the {self.name} signal has no topics; leave topic= out")
        else:
            topic = self._topics.spelling(topic)
        self._add(_Connection(next(self._order), key, reference, token, row, topic))
        self.receiver_connected.send(self, receiver=receiver, sender=sender, weak=weak)
        return receiver

    def disconnect(self, receiver: Callable[..., Any], sender: Any = blinker.ANY) -> None:
        """Stop calling `receiver`: for one entity, or altogether."""
        key = _key_of(receiver)
        if sender is blinker.ANY:
            doomed = list(self._of_receiver.get(key, {}).values())
        else:
            topics = self._connections.get(self._token_of(sender), {})
            doomed = [connections[key] for connections in topics.values() if key in connections]
        for connection in doomed:
            self._remove(connection)
        self.receiver_disconnected.send(self, receiver=receiver, sender=sender)

    @contextmanager
    def muted(self) -> Generator[None, None, None]:
        """Drop the events of this block. It nests, which blinker's does not."""
        was_muted, self.is_muted = self.is_muted, True
        try:
            yield
        finally:
            self.is_muted = was_muted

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
        connections = sorted(c for own in self._of_receiver.values() for c in own.values())
        for connection in connections:
            self._remove(connection)
        for connection in connections:
            topic = find(section, connection.topic) or connection.topic
            self._add(connection._replace(topic=topic))

    def forget(self, token: int) -> None:
        """Drop the connections to an entity that can never come back."""
        for connections in list(self._connections.get(token, {}).values()):
            for connection in list(connections.values()):
                self._remove(connection)

    def listens_to(self, token: int) -> bool:
        return token in self._connections

    def receivers_for(self, sender: Any) -> Generator[Callable[..., Any], None, None]:
        """The receivers of an event, which is what blinker calls the sender."""
        tables = [self._connections.get(token) for token in {0, sender.entity.token}]

        def connected_to(topic: str) -> list[_Connection]:
            return [
                c for table in tables if table and topic in table for c in table[topic].values()
            ]

        found: list[_Connection] = []
        topics = [sender.topic] if self._matching == "exact" else lineage(sender.topic)
        for topic in filter(None, topics):
            if not (found and self._matching == "nearest"):
                found += connected_to(topic)
        for connection in sorted(found + connected_to(EVERY_TOPIC)):
            if connection.order not in self.receivers:  # an earlier receiver disconnected it
                continue
            if (receiver := connection.receiver()) is None:
                self._remove(connection)
            else:
                yield receiver

    def deliver(self, event: E) -> None:
        """`send`, except that a receiver which raises does not keep the event from the others."""
        for receiver in () if self.is_muted else self.receivers_for(event):
            try:
                receiver(event)
            except BaseException as error:
                self.channel.engine.fail(error)

    def _add(self, new: _Connection) -> None:
        if old := self._connections.get(new.token, {}).get(new.topic, {}).get(new.key):
            if old.receiver() is not None:
                return
            self._remove(old)  # a weak one that has died, and whose id has been reused
        self._connections.setdefault(new.token, {}).setdefault(new.topic, {})[new.key] = new
        self._of_receiver.setdefault(new.key, {})[new.order] = new
        self.receivers[new.order] = new.receiver
        self.channel.count_listener(new.topic, new.row, 1)

    def _remove(self, old: _Connection) -> None:
        topics, own = self._connections[old.token], self._of_receiver[old.key]
        del topics[old.topic][old.key], own[old.order], self.receivers[old.order]
        if not topics[old.topic]:
            del topics[old.topic]
        if not topics:
            del self._connections[old.token]
        if not own:
            del self._of_receiver[old.key]
        self.channel.count_listener(old.topic, old.row, -1)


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
