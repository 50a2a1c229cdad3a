"""Leaves for py_trees, each of which drives or asks about one entity.

A tree is Python objects, so its place is in no snapshot. After a restore or a load, stop its root
and let it find its way again from the world.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

from gas.component import AbilitySystemComponent
from gas.engine.vectors import TOLERANCE, to_number
from gas.errors import GasError, import_extra
from gas.handles import ActiveAbility
from gas.movement import CharacterMovementComponent, Space
from gas.movement.space_system import DEAD
from gas.npc.brains import Brains
from gas.refusal import Refusal

if TYPE_CHECKING:
    from py_trees.behaviour import Behaviour
    from py_trees.common import Status
else:
    Behaviour = import_extra("py_trees", "trees").behaviour.Behaviour
    Status = import_extra("py_trees", "trees").common.Status

Target: TypeAlias = AbilitySystemComponent | tuple[float, ...] | Callable[[], Any] | None
"""An entity, a place, or a function that gives one of those, or None, at each tick."""


def nearest(
    entity: AbilitySystemComponent, radius: float = math.inf, who: Any = "enemies", tags: Any = None
) -> Callable[[], AbilitySystemComponent | None]:
    """A target that is whoever is nearest at each tick."""
    space = entity.world.system(Space)
    space.nearest(entity, radius, who=who, tags=tags)  # a mistake shows as the tree is built
    return lambda: space.nearest(entity, radius, who=who, tags=tags)


class Leaf(Behaviour):
    """It fails once its entity has gone, and while a target that it was given is not there."""

    def __init__(self, entity: AbilitySystemComponent, subject: object, target: Target) -> None:
        if not isinstance(entity, AbilitySystemComponent):
            raise GasError(f"a leaf drives one entity, not {entity!r:.60}")
        super().__init__(f"{type(self).__name__} {subject}".strip())
        self.entity, self.target = entity, target

    def update(self) -> Status:
        if not self.entity.exists:
            return self.verdict(False, "its entity has gone")
        return self.run()

    def run(self) -> Status:
        raise NotImplementedError

    def aim(self) -> Any:
        """The target as it is now, or None."""
        target = self.target() if callable(self.target) else self.target
        return None if isinstance(target, AbilitySystemComponent) and not target.exists else target

    def verdict(self, passed: object, why_not: str = "") -> Status:
        self.feedback_message = (
            str(passed) if isinstance(passed, Refusal) else why_not * (not passed)
        )
        return Status.SUCCESS if passed else Status.FAILURE


class HasTag(Leaf):
    """Succeeds if it has the tag, or a descendant."""

    def __init__(self, entity: AbilitySystemComponent, tag: str) -> None:
        super().__init__(entity, tag, None)
        self.tag = entity.engine.tag(tag).name

    def run(self) -> Status:
        return self.verdict(self.entity.has_tag(self.tag))


class AttributeIs(Leaf):
    """Succeeds if an attribute, or its share of the attribute `per`, is between the bounds."""

    def __init__(
        self,
        entity: AbilitySystemComponent,
        attribute: str,
        *,
        above: float = -math.inf,
        below: float = math.inf,
        per: str | None = None,
    ) -> None:
        super().__init__(entity, attribute, None)
        self.attribute, self.per, self.above, self.below = attribute, per, above, below
        self.run()

    def run(self) -> Status:
        value, whole = self.entity[self.attribute], 1 if self.per is None else self.entity[self.per]
        share = value / whole if whole else 0
        return self.verdict(self.above < share < self.below, f"it is {share:.4g}")


class InRange(Leaf):
    """Succeeds if the target is no further than `distance`."""

    def __init__(self, entity: AbilitySystemComponent, target: Target, distance: float) -> None:
        super().__init__(entity, distance, target)
        self.space, self.distance = entity.world.system(Space), to_number(distance, "distance")

    def run(self) -> Status:
        if (target := self.aim()) is None:
            return self.verdict(False, "no target")
        gap = self.space.distance(self.entity, target)
        return self.verdict(gap <= self.distance, f"it is {gap:.4g} away")


class CanActivate(Leaf):
    """Succeeds if the ability could start now. Its feedback is the refusal."""

    def __init__(self, entity: AbilitySystemComponent, ability: str, target: Target = None) -> None:
        super().__init__(entity, ability, target)
        self.ability = entity.engine.ability(ability).name

    def run(self) -> Status:
        if (target := self.aim()) is None and self.target is not None:
            return self.verdict(False, "no target")
        return self.use(target)

    def use(self, target: Any) -> Status:
        return self.verdict(self.entity.can_activate(self.ability, target))


class Activate(CanActivate):
    """Starts an ability, and runs as long as that does. It fails if that is refused or cancelled.

    If the tree turns elsewhere, it cancels the run.
    """

    _run: ActiveAbility | None = None
    _cancelled = False

    def run(self) -> Status:
        if self._run is None:
            return super().run()
        if self._run.is_active:
            return Status.RUNNING
        return self.verdict(not self._cancelled, "it was cancelled")

    def use(self, target: Any) -> Status:
        # A run that is under way, as after a load, is taken up and not started again.
        under_way = (run for run in self.entity.active_abilities() if run.name == self.ability)
        run = next(under_way, None) or self.entity.activate(self.ability, target)
        if isinstance(run, Refusal) or not run.is_active:
            return self.verdict(run)
        self._run, self._cancelled, self.feedback_message = run, False, ""
        self.entity.world.signals.ability_ended.connect(self._note_end, self.entity)
        return Status.RUNNING

    def _note_end(self, event: Any) -> None:
        if event.ability == self.ability:
            self._cancelled = event.cancelled

    def terminate(self, new_status: Status) -> None:
        if self._run is not None:
            self.entity.world.signals.ability_ended.disconnect(self._note_end)
            self._run.cancel()
            self._run = None


class MoveTo(Leaf):
    """Goes round the walls until it is within `distance` of the target."""

    def __init__(
        self, entity: AbilitySystemComponent, target: Target, distance: float = 50, speed: float = 1
    ) -> None:
        super().__init__(entity, "", target)
        self.distance, self.speed = to_number(distance, "distance"), to_number(speed, "speed")
        self.mover = CharacterMovementComponent.of(entity)
        self.brains, self.space = entity.world.system(Brains), entity.world.system(Space)
        self._stick: object = None

    def run(self) -> Status:
        if (target := self.aim()) is None or self.entity.has_tag(DEAD):
            return self.verdict(False, "no target" if target is None else "it is dead")
        if (way := self.way(target, self.space.distance(self.entity, target))) is None:
            return self.verdict(True)
        self.mover.move(way[0] * self.speed, way[1] * self.speed)
        self._stick = self.mover.stick
        return Status.RUNNING

    def way(self, target: Any, gap: float) -> tuple[float, float] | None:
        return None if gap <= self.distance else self.brains.way_to(self.entity, target)

    def terminate(self, new_status: Status) -> None:
        # The leaf that takes over has had its tick already, and may have pushed the stick.
        if self.entity.exists and self.mover.stick == self._stick:
            self.mover.move(0, 0)
        self._stick = None


class MoveAway(MoveTo):
    """Backs off, along any wall, until it is `distance` from the target."""

    def way(self, target: Any, gap: float) -> tuple[float, float] | None:
        return None if gap >= self.distance else self.brains.way_from(self.entity, target)


class Wait(Leaf):
    """Runs for some seconds of the world's time."""

    def __init__(self, entity: AbilitySystemComponent, seconds: float) -> None:
        super().__init__(entity, seconds, None)
        self.seconds, self._since = to_number(seconds, "seconds"), 0.0

    def initialise(self) -> None:
        self._since = self.entity.world.time

    def run(self) -> Status:
        waited = self.entity.world.time - self._since
        return Status.SUCCESS if waited >= self.seconds - TOLERANCE else Status.RUNNING


class Press(Wait):
    """Holds an input down for some seconds, or taps it."""

    def __init__(
        self, entity: AbilitySystemComponent, tag: str, seconds: float = 0, target: Target = None
    ) -> None:
        super().__init__(entity, seconds)
        self.name, self.tag, self.target = f"Press {tag}", entity.engine.tag(tag).name, target
        self._is_down = False

    def run(self) -> Status:
        if not self._is_down:
            if (target := self.aim()) is None and self.target is not None:
                return self.verdict(False, "no target")
            self._is_down = True
            self.entity.press(self.tag, target)
        return super().run()

    def terminate(self, new_status: Status) -> None:
        if self._is_down:
            self._is_down = False
            self.entity.release(self.tag)
