"""Recorders, of which an engine has one at most: they write commands down, or make them again."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from gas.errors import GasError
from gas.saving.checking import require
from gas.saving.commands import Call, packed_call, prepared, set_data
from gas.state import StateError, frozen_data

if TYPE_CHECKING:
    from gas.world import World


class Recorder:
    """What the engine tells a recorder as it ticks."""

    def __init__(self, world: World) -> None:
        if world.engine.recorder is not None:
            raise GasError("the world is being recorded or tested already; close that first")
        self.world, self.engine = world, world.engine
        self.tick, self.moment = world.tick, 0

    def before_call(self) -> None:
        """The game is about to step the world, or to give it a command."""

    def deliver(self) -> None:
        """In place of the engine's own delivery of signals, within a tick."""
        if self.moment == 0:
            self.tick = self.engine.tick
        self.moment += 1
        self.at_moment()

    def at_moment(self) -> None:
        raise NotImplementedError

    def after_tick(self) -> None:
        self.moment = 0

    def after_jump(self) -> None:
        """The state was replaced, as by a restore."""

    def note(self, subject: object, name: str, *arguments: Any, **options: Any) -> None:
        """One of the core's own calls is about to be made."""

    def run(self, function: Any, subject: Any, arguments: Any, options: Any) -> Any:
        return function(subject, *arguments, **options)


class Journal(Recorder):
    """Writes down each call that comes from the game, and none that the world makes itself."""

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self.calls: list[Call] = []
        self._within: bool | None = None
        """While a `@command` runs: whether a listener called it."""
        self._data = frozen_data(world)

    def note(self, subject: object, name: str, *arguments: Any, **options: Any) -> None:
        engine = self.engine
        if engine.depth or (engine.ticking and not engine.delivering):
            return
        if self._within is not None and self._within == engine.delivering:
            return
        self.before_call()
        self._write(subject, name, arguments, options)

    def _write(self, subject: object, name: str, arguments: Any, options: Any) -> None:
        engine = self.engine
        tick, moment = (self.tick, self.moment) if engine.ticking else (engine.tick, 0)
        self.calls.append(
            Call(tick, moment, *packed_call(engine, subject, name, arguments, options))
        )

    def before_call(self) -> None:
        """A change to `world.data` is no call, so it is found by looking."""
        # As text, in which 0 and 0.0 differ, as they do in a checksum.
        if repr(data := frozen_data(self.world)) != repr(self._data):
            self._data = data
            self._write(self.world, f"@{set_data.__qualname__}", (self.world.data,), {})

    def at_moment(self) -> None:
        if self.engine.outbox:
            self._data = frozen_data(self.world)
            self.engine.send_outbox()
            self.before_call()

    def after_tick(self) -> None:
        super().after_tick()
        self._data = frozen_data(self.world)

    def after_jump(self) -> None:
        self._data = frozen_data(self.world)

    def run(self, function: Any, subject: Any, arguments: Any, options: Any) -> Any:
        self.note(subject, f"@{function.__qualname__}", *arguments, **options)
        outer, self._within = self._within, self.engine.delivering
        try:
            return function(subject, *arguments, **options)
        finally:
            self._within = outer


class Performer(Recorder):
    """Makes recorded calls again, each at its own moment."""

    def __init__(self, world: World, vet: Callable[[Any], None] | None = None) -> None:
        super().__init__(world)
        self.error: Exception | None = None
        """The first that a call or a tick raised. It may have done so when it was recorded too."""
        self._vet = vet
        self._waiting: list[Call] = []

    def perform(self, calls: list[Call], tick: int) -> None:
        """Make the calls, in order, and go on to `tick`."""
        self._waiting = calls[::-1]
        self.engine.recorder = self
        try:
            while self._waiting or self.engine.tick < tick:
                upcoming = self._waiting[-1] if self._waiting else None
                if upcoming and (upcoming.tick, upcoming.moment) == (self.engine.tick, 0):
                    self._make(self._waiting.pop())
                elif upcoming and not self.engine.tick <= upcoming.tick <= tick:
                    self._waiting.pop()  # its moment never came: the state will say why
                else:
                    stop = upcoming.tick + (upcoming.moment != 0) if upcoming else tick
                    before = self.engine.tick
                    self._attempt(functools.partial(self.world.step, stop - before))
                    require(self.engine.tick > before, "it goes to a tick that cannot be reached")
        finally:
            self.engine.recorder = None

    def at_moment(self) -> None:
        while self._waiting and self._waiting[-1][:2] == (self.tick, self.moment):
            self.engine.delivering = True
            try:
                self._make(self._waiting.pop())
            except StateError as error:
                self.engine.fail(error)
            finally:
                self.engine.delivering = False
        self.engine.send_outbox()

    def _make(self, call: Call) -> None:
        ready = prepared(self.world, call)
        if self._vet:
            self._vet(ready)
        self._attempt(ready)

    def _attempt(self, action: functools.partial[Any]) -> None:
        try:
            action()
        except Exception as error:
            if isinstance(error, StateError) and action.func == self.world.step:
                raise
            self.error = self.error or error
