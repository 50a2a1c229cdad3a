"""Where the window's world comes from: this process, or a server."""

from __future__ import annotations

from collections import deque
from typing import Protocol

from gas import AbilitySystemComponent, GasError, Snapshot, World
from gas.data import Watcher
from gas.movement import CharacterMovementComponent, CrowdMovement, Movement
from gas.net import Client, Scene
from gas.npc import Scenarios, open_scenario

REWIND_FRAMES = 600


class Session(Protocol):
    world: World
    notice: str
    """Something that the player should know, until it stops being true."""

    @property
    def hero(self) -> AbilitySystemComponent | None: ...
    def scene(self) -> Scene: ...
    def move(self, x: float, y: float) -> None: ...
    def press(self, tag: str, target: object = None) -> None: ...
    def release(self, tag: str) -> None: ...
    def activate(self, ability: str, target: object) -> None: ...
    def advance(self, seconds: float, rewinding: bool) -> None: ...
    def close(self) -> None: ...


class LocalSession:
    """A scenario with its player taken over, the last few seconds kept, and its files watched."""

    def __init__(self, paths: list[str], scenario: str, seed: int) -> None:
        self._watcher = Watcher(*paths, game=True, on_error=lambda error: None)
        self._past: deque[Snapshot] = deque(maxlen=REWIND_FRAMES)
        self.notice = ""
        try:
            self.world = open_scenario(self._watcher.library, scenario, seed, take_over=True)
            self._hero = self._player_of(scenario)
        except BaseException:
            self.close()
            raise
        self.world.max_catch_up = round(self.world.tick_rate / 4) + 1

    def _player_of(self, scenario: str) -> AbilitySystemComponent:
        groups = self.world.library.sections["scenarios"][scenario].groups
        crowds = self.world.system(Scenarios).groups(scenario)
        bodies = self.world.system(Movement).members
        for name in sorted(groups, key=lambda name: not groups[name].player):
            for entity in crowds[name]:
                if bodies.has(entity.row):
                    return entity
        raise GasError(f"nobody in {scenario} can move; give an archetype `extends: Runner`")

    @property
    def hero(self) -> AbilitySystemComponent | None:
        return self._hero if self._hero.exists else None

    def scene(self) -> Scene:
        crowd = self.world.crowd_in(self.world.system(Movement).members.rows())
        bodies = CrowdMovement.of(crowd)
        return Scene(crowd, bodies.position, bodies.facing)

    def move(self, x: float, y: float) -> None:
        if self.hero:
            CharacterMovementComponent.of(self.hero).move(x, y)

    def press(self, tag: str, target: object = None) -> None:
        self._hero.press(tag, target)

    def release(self, tag: str) -> None:
        self._hero.release(tag)

    def activate(self, ability: str, target: object) -> None:
        self._hero.activate(ability, target)

    def advance(self, seconds: float, rewinding: bool) -> None:
        if self._watcher.poll(self.world):
            self._past.clear()  # those moments were played by other rules
        self.notice = str(self._watcher.error or "")
        if not rewinding:
            self._past.append(self.world.snapshot())
            self.world.advance(seconds)
        elif self._past:
            self.world.restore(self._past.pop())

    def close(self) -> None:
        self._watcher.close()


class RemoteSession:
    """A character on a server, which alone says how time passes."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self.world = client.world
        self.notice = ""
        self.move, self.press, self.release = client.move, client.press, client.release
        self.scene, self.close = client.scene, client.close

    @property
    def hero(self) -> AbilitySystemComponent | None:
        return self._client.character

    def activate(self, ability: str, target: object) -> None:
        self.notice = f"{ability} needs an `input` to be used on a server"

    def advance(self, seconds: float, rewinding: bool) -> None:
        self._client.advance(seconds)
        self.notice = f"Disconnected: {self._client.closed}" if self._client.closed else self.notice
