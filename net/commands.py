"""A player's input for one tick, and the one way in which both sides act on it."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from gas.component import AbilitySystemComponent, component_of
from gas.engine.vectors import to_number
from gas.errors import GasError
from gas.movement import CrowdMovement, Movement
from gas.net.packets import LARGEST_NUMBER, NetError, is_shaped, require
from gas.targets import Direction, Point, aim_at_place, target_at

if TYPE_CHECKING:
    from gas.world import World

FULL_STICK = 10_000
FULL_TURN = 36_000
MOST_ACTIONS = 8
"""Presses and releases in one tick."""
FURTHEST = 1e12
RELEASE = False
"""In place of a press's target."""


class Command(NamedTuple):
    """Sent only for a tick in which the input changes. Both sides use these rounded values."""

    tick: int
    x: int
    y: int
    yaw: int | None
    actions: tuple[tuple[int, Any], ...]
    """A tag's position, with `RELEASE`, None, an id, or (is a direction, x, y, z)."""


def to_stick(x: object, y: object) -> tuple[int, int]:
    along, across = to_number(x, "the stick's x"), to_number(y, "the stick's y")
    scale = FULL_STICK / max(math.hypot(along, across), 1.0)
    return round(along * scale), round(across * scale)


def to_yaw(degrees: object) -> int:
    return round(to_number(degrees, "a yaw") % 360 * (FULL_TURN / 360)) % FULL_TURN


def to_target(world: World, target: object) -> Any:
    if target is None:
        return None
    if isinstance(target, AbilitySystemComponent):
        if target.world is not world:
            raise GasError(f"{target!r} belongs to another world; aim at one of client.world's")
        return target.id
    place: Any = target_at(world.engine, aim_at_place(target, 1), 0)
    if max(map(abs, place)) > FURTHEST:
        raise GasError(f"a target lies within {FURTHEST:g} of the origin; {place} does not")
    return isinstance(place, Direction), *place


def checked(fields: Any, tags: int) -> Command:
    """A command from a packet, for a library that has so many tags."""
    require(type(fields) is tuple and len(fields) == 5, "a malformed command")
    tick, x, y, yaw, actions = fields
    if not (type(tick) is type(x) is type(y) is int and abs(x) <= FULL_STICK >= abs(y)):
        raise NetError("a malformed stick")
    if not (yaw is None or (type(yaw) is int and 0 <= yaw < FULL_TURN)):
        raise NetError("a malformed yaw")
    if type(actions) is not tuple or len(actions) > MOST_ACTIONS:
        raise NetError("too many presses in a tick")
    for action in actions:
        require(type(action) is tuple and len(action) == 2, "a malformed press")
        tag, target = action
        require(type(tag) is int and 0 <= tag < tags, "a press of no known input")
        require(_is_target(target), "a malformed target")
    return Command._make(fields)


def _is_target(target: Any) -> bool:
    if is_shaped(target, bool, float, float, float):
        near = all(abs(part) <= FURTHEST for part in target[1:])
        return near and (not target[0] or any(target[1:]))
    is_id = type(target) is int and 0 <= target < LARGEST_NUMBER
    return is_id or target is None or target is RELEASE


def movement_of(world: World) -> Movement | None:
    return next((system for system in world.systems if isinstance(system, Movement)), None)


class Performer:
    """Acts on commands. `fail` is given whatever the game's own code raises."""

    def __init__(self, world: World, fail: Callable[[Exception], None]) -> None:
        self.world, self.fail = world, fail
        self.movement = movement_of(world)
        abilities = enumerate(world.library.abilities.values(), 1)
        self._reserved = {number for number, a in abilities if a.network == "server_only"}

    def perform(self, orders: Sequence[tuple[AbilitySystemComponent, Command]]) -> None:
        """One command each, for different characters."""
        if self.movement is not None:
            self._steer(self.movement, orders)
        names = self.world.library.tags.spellings
        for character, command in orders:
            for tag, target in command.actions:
                try:
                    if target is RELEASE:
                        character.release(names[tag])
                    elif not self._is_reserved(character, tag + 1):
                        character.press(names[tag], self._target(target))
                except Exception as error:
                    self.fail(error)

    def let_go(self, character: AbilitySystemComponent) -> None:
        """Take a player's hands off a character."""
        tags = filter(None, self.world.engine.tags_by_number)
        held = [tag.number - 1 for tag in tags if tag.pressed.get(character.row)]
        self.perform([(character, Command(0, 0, 0, None, tuple((t, RELEASE) for t in held)))])

    def _steer(
        self, movement: Movement, orders: Sequence[tuple[AbilitySystemComponent, Command]]
    ) -> None:
        moving = [
            (character.id, command.x, command.y, -1 if command.yaw is None else command.yaw)
            for character, command in orders
            if character.exists and movement.members.has(character.row)
        ]
        if not moving:
            return
        ids, x, y, yaws = np.array(moving).T
        crowd, turning = self.world.crowd(ids), yaws >= 0
        if turning.any():
            CrowdMovement(crowd[turning]).look(yaws[turning] / (FULL_TURN / 360))
        CrowdMovement(crowd).move(x / FULL_STICK, y / FULL_STICK)

    def _is_reserved(self, character: AbilitySystemComponent, tag: int) -> bool:
        grants = self.world.engine.grants
        return bool(self._reserved) and any(
            grants.input.v[slot] == tag and grants.ability.v[slot] in self._reserved
            for slot in grants.of(character.row)
        )

    def _target(self, target: Any) -> object:
        if type(target) is tuple:
            return (Direction if target[0] else Point)(*target[1:])
        return None if target is None else component_of(self.world.engine, target)
