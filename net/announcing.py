"""Telling a client's listeners of what the server changed, once and only once."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from gas import events, plain
from gas.component import AbilitySystemComponent, component_of
from gas.handles import found_again

if TYPE_CHECKING:
    from gas.net.effects import Burst, Lasting
    from gas.signals import Signal
    from gas.world import World

PREDICTED_CUE_LIFE = 3.0
"""Seconds for which a predicted `executed` cue stands for one of the server's."""


class Announcer:
    """Events wait here until the world is whole. It also keeps track of which cues are playing."""

    def __init__(self, world: World) -> None:
        self.world, self.signals, self.engine = world, world.signals, world.engine
        self._pending: list[tuple[Signal[Any], events.Event]] = []
        self._departed: list[AbilitySystemComponent] = []
        self._announced: set[int] = set()
        self._playing: dict[int, dict[tuple[int, str, str], events.Cue]] = {}
        """By id, then by serial, effect and tag."""
        self._predicted: deque[events.Cue] = deque(maxlen=1024)
        # The first receiver, so that the game's see each cue's handle as it leaves here.
        world.signals.cue.connect(self._follow)

    def post(self, signal: Signal[Any], kind: Any, entity: Any, *fields: Any) -> None:
        if signal.receivers:
            self._pending.append((signal, kind(entity, self.world.time, *fields)))

    def tag(self, entity: AbilitySystemComponent, name: str, old: int, new: int) -> None:
        self.post(self.signals.tag_count_changed, events.TagChanged, entity, name, new)
        if (old > 0) != (new > 0):
            self.post(self.signals.tag_changed, events.TagChanged, entity, name, new)

    def attribute(self, entity: AbilitySystemComponent, name: str, old: float, new: float) -> None:
        self.post(
            self.signals.attribute_changed, events.AttributeChanged, entity, name, old, new, None
        )

    def arrive(self, entity: AbilitySystemComponent) -> None:
        self.post(self.signals.spawned, events.Event, entity)

    def depart(self, entity: AbilitySystemComponent) -> None:
        self.keep_cues(entity, ())
        self.post(self.signals.despawned, events.Event, entity)
        self._departed.append(entity)

    def flush(self) -> None:
        if not (self._pending or self._departed):
            return
        pending, departed, self._pending, self._departed = self._pending, self._departed, [], []
        self._announced = {id(event) for _, event in pending}
        try:
            with self.engine:
                for signal, event in pending:
                    signal.channel.post(event)
        finally:
            self._announced = set()
            for signal in (signal for signal in self.signals if signal.receivers):
                for entity in departed:
                    signal.forget(entity.token)

    @contextmanager
    def silence(self) -> Iterator[None]:
        with ExitStack() as stack:
            for signal in self.signals:
                if signal.receivers:
                    stack.enter_context(signal.muted())
            yield

    # Cues.

    def _follow(self, cue: events.Cue) -> None:
        """Note a predicted cue. A replay makes its effect anew, yet its phases share one handle."""
        if id(cue) in self._announced:
            return
        if cue.handle is None:
            self._predicted.append(cue)
            return
        playing = self._playing.setdefault(cue.entity.id, {})
        key = cue.handle.serial, cue.effect, cue.tag
        first = playing.pop(key, cue) if cue.phase == "removed" else playing.setdefault(key, cue)
        cue.handle = first.handle

    def keep_cues(
        self, entity: AbilitySystemComponent, effects: Iterable[Lasting], is_new: bool = False
    ) -> None:
        """Stop and start lasting cues, so that exactly those of these effects play."""
        wanted = {
            (record.serial, effect.name, tag.name): record
            for record in effects
            if record.active
            for effect in [self._effect(record.effect)]
            for tag in effect.cues
        }
        old = self._playing.pop(entity.id, {})
        playing = {key: old.pop(key) for key in wanted if key in old}
        started = []
        for key in [key for key in wanted if key not in playing]:
            # A correction can give an effect another serial. Its cue plays on.
            if twin := next((other for other in old if other[1:] == key[1:]), None):
                playing[key] = old.pop(twin)
            else:
                playing[key] = self._cue_of(entity, key, wanted[key])
                started.append(playing[key])
        phases = ("while_active",) if is_new else ("on_active", "while_active")
        changes: list[Any] = [(cue, "removed") for cue in old.values()]
        for cue, phase in changes + [(cue, phase) for cue in started for phase in phases]:
            self._pending.append(
                (self.signals.cue, replace(cue, time=self.world.time, phase=phase))
            )
        if playing:
            self._playing[entity.id] = playing

    def _cue_of(
        self, entity: AbilitySystemComponent, key: tuple[int, str, str], record: Lasting
    ) -> events.Cue:
        handle: Any = found_again(self.engine, "ActiveEffect", key[1], entity.id, record.serial)
        return events.Cue(entity, 0, key[2], "while_active", key[1], *self._about(record), handle)

    def burst(self, burst: Burst) -> None:
        """Fire one of the server's `executed` cues, unless it was predicted."""
        if self.engine.entities.row_of(burst.entity) == 0:
            return
        entity = self.world.entity(burst.entity)
        tag = self.world.library.tags.spellings[burst.tag - 1]
        effect, predicted = self._effect(burst.effect).name, self._predicted
        while predicted and predicted[0].time < self.world.time - PREDICTED_CUE_LIFE:
            predicted.popleft()
        for place, cue in enumerate(predicted):
            if (cue.entity, cue.tag, cue.effect) == (entity, tag, effect):
                del predicted[place]
                return
        about = self._about(burst)
        self.post(self.signals.cue, events.Cue, entity, tag, "executed", effect, *about, None)

    def _about(self, record: Lasting | Burst) -> tuple[Any, float, float, Any]:
        context = plain.thaw(self.engine, record.context)
        return component_of(self.engine, record.source), record.magnitude, record.level, context

    def _effect(self, number: int) -> Any:
        return self.engine.effect(self.world.library.effects.spellings[number - 1])
