"""The sync test: proof that a game's scripts, hooks and systems keep no state of their own.

Whatever lives outside a script's declared fields and a system's columns is lost by a save and
survives a rewind, which breaks saves, replays and prediction far from the cause. This finds it.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack
from typing import TYPE_CHECKING, Self

from gas.errors import GasError
from gas.saving import worlds
from gas.saving.commands import Call
from gas.saving.comparing import world_difference
from gas.saving.journals import Journal, Performer
from gas.saving.replays import Divergence
from gas.snapshots import rewind
from gas.state import WorldState, capture_world

if TYPE_CHECKING:
    from gas.world import World

__all__ = ["SyncError", "SyncTest", "sync_test"]


class SyncError(GasError, AssertionError):
    """The same commands, from the same state, gave another result."""

    def __init__(self, divergence: Divergence, when: str) -> None:
        super().__init__(divergence, when)
        self.tick = divergence.tick
        self.field, self.entity, self.expected, self.found = divergence.difference

    def __str__(self) -> str:
        return (
            f"out of sync {self.args[1]}: {self.args[0]}. Something keeps state outside the world: "
            "look for a global, a class attribute, a cache, a clock, or `random` in place of "
            "`entity.random()`"
        )


class SyncTest(Journal):
    """While it is open, each tick of the world is run again, and must come out the same.

    It is run again after a rewind, and in a copy that is made afresh from a save every
    `save_every` ticks (0 is never). Listeners hear each tick once, and handles stay alive.
    """

    def __init__(self, world: World, save_every: int = 10) -> None:
        world.require_idle("start a sync test")
        super().__init__(world)
        self.checks = 0
        self._save_every = save_every
        self._loaded: World | None = None
        self.after_jump()
        self.engine.recorder = self

    def after_jump(self) -> None:
        super().after_jump()
        self.calls, self._before = [], self.world.snapshot()
        self._load()

    def _load(self) -> None:
        self._customs = worlds.customs_of(self.world)
        self._loaded = worlds.saved_and_loaded(self.world) if self._save_every else None
        if self._loaded:
            self._compare(self._loaded, capture_world(self.world), None, "on saving and loading")

    def after_tick(self) -> None:
        super().after_tick()
        engine, error = self.engine, self.engine.error
        engine.ticking, engine.error = False, None
        try:
            self.check()
        finally:
            engine.ticking, engine.error = True, error

    def check(self) -> None:
        """Test what has happened since the last tick. Each tick does this, as does `close`."""
        world = self.world
        self.before_call()
        expected, calls, tick = capture_world(world), self.calls, world.tick
        before, self._before, self.calls = self._before, world.snapshot(), []
        if worlds.customs_of(world) != self._customs:
            self._load()  # a new terrain, say: no command can repeat that
            return
        data = dict(world.data)
        self.checks += 1
        self.engine.recorder = None
        try:
            with ExitStack() as silence:
                for signal in world.signals:
                    silence.enter_context(signal.muted())
                rewind(world, before)
                self._repeat(world, calls, tick, expected, "after a rewind")
        finally:
            # Back to the first run, whose entities and effects the game has handles on.
            rewind(world, self._before)
            world.data.update(data)
            self.engine.recorder = self
        if self._loaded:
            self._repeat(self._loaded, calls, tick, expected, "in a copy loaded from a save")
            if self.checks % self._save_every == 0:
                self._load()

    def _repeat(
        self, world: World, calls: list[Call], tick: int, expected: WorldState, when: str
    ) -> None:
        performer = Performer(world)
        performer.perform(calls, tick)
        self._compare(world, expected, performer.error, when)

    def _compare(
        self, world: World, expected: WorldState, error: Exception | None, when: str
    ) -> None:
        if difference := world_difference(world, expected, capture_world(world)):
            raise SyncError(Divergence(world.tick, difference, error), when)

    def close(self) -> None:
        """Test the last commands, and leave the world to run alone."""
        if self.engine.recorder is self:
            try:
                self.check()
            finally:
                self.engine.recorder = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, *error: object) -> None:
        if kind is None:
            self.close()
        self.engine.recorder = None


def sync_test(world: World, ticks: int, play: Callable[[World], object] | None = None) -> None:
    """Run a world under a `SyncTest`. `play` is called before each tick, to give it commands."""
    with SyncTest(world):
        for _ in range(ticks):
            if play is not None:
                play(world)
            world.step()
