"""`CharacterMovementComponent`: one character's movement."""

from __future__ import annotations

import math
from typing import Any

from gas.component import AbilitySystemComponent
from gas.errors import GasError
from gas.movement.bodies import AIRBORNE
from gas.movement.controls import MovementControls
from gas.movement.crowd import CrowdMovement, Ground
from gas.movement.pace import SPRINTING
from gas.movement.prediction import Moment, predict
from gas.movement.settings import MovementSettings, SprintSettings
from gas.movement.sprint import Sprinting

Vector = tuple[float, float, float]


class CharacterMovementComponent(MovementControls):
    """A light handle: all state is the world's, so make as many as you like."""

    def __init__(self, entity: AbilitySystemComponent) -> None:
        if not isinstance(entity, AbilitySystemComponent):
            raise GasError(
                f"CharacterMovementComponent takes an entity, not {entity!r:.60}; for a crowd, "
                "use CrowdMovement.of"
            )
        super().__init__(entity)
        self.entity = entity

    @classmethod
    def of(cls, entity: AbilitySystemComponent) -> CharacterMovementComponent:
        """The movement of an entity whose archetype has the `movement` key."""
        return cls(entity)

    def __repr__(self) -> str:
        return f"<CharacterMovementComponent of {self.entity}>"

    def _as_crowd(self) -> CrowdMovement:
        return CrowdMovement(self.system.world.crowd_in(self.entity.required_rows()))

    @property
    def position(self) -> Vector:
        bodies, row = self._bodies, self.entity.live_row()
        return bodies.x.v[row], bodies.y.v[row], bodies.z.v[row]

    @property
    def velocity(self) -> Vector:
        """On a slope it lies along the slope."""
        bodies, row, terrain = self._bodies, self.entity.live_row(), self.system.terrain
        if terrain is not None and terrain.smooth:
            return _vector(self._as_crowd().velocity[0])
        return bodies.velocity_x.v[row], bodies.velocity_y.v[row], bodies.velocity_z.v[row]

    @property
    def speed(self) -> float:
        """Along the ground."""
        row = self.entity.live_row()
        x, y = self._bodies.velocity_x.v[row], self._bodies.velocity_y.v[row]
        return math.sqrt(x * x + y * y)

    @property
    def facing(self) -> float:
        """Yaw in degrees, from -180 to 180."""
        bodies, row = self._bodies, self.entity.live_row()
        return math.degrees(math.atan2(bodies.facing_y.v[row], bodies.facing_x.v[row]))

    @property
    def stick(self) -> tuple[float, float]:
        row = self.entity.live_row()
        return self._bodies.stick_x.v[row], self._bodies.stick_y.v[row]

    @property
    def max_walk_speed(self) -> float:
        """The pace, with every effect, override and scale."""
        return self._pace.max_speed(self.entity.live_row())

    @property
    def pace(self) -> float:
        """The walk, the sprint, or the ease between them, before any effect."""
        return self._pace.eased_pace(self.entity.live_row())

    @property
    def speed_scale(self) -> float:
        """The scales by tag and by source, combined."""
        return self._pace.scale.v[self.entity.live_row()]

    @property
    def crouched_speed(self) -> float:
        """`WalkSpeed` with the crouch modifier, whether or not it is crouching now."""
        return float(self._as_crowd().crouched_speed[0])

    @property
    def jump_velocity(self) -> float:
        return self.entity["JumpVelocity"]

    @property
    def on_ground(self) -> bool:
        return not self._bodies.has(self.entity.live_row(), AIRBORNE)

    @property
    def ground(self) -> Ground:
        height, normal, friction, grip = (part[0] for part in self._as_crowd().ground)
        return Ground(float(height), _vector(normal), float(friction), float(grip))

    @property
    def state(self) -> str:
        """`walk`, `air`, `dash`, or the name of a game's own state."""
        return str(self._as_crowd().state[0])

    @property
    def has_stopped(self) -> bool:
        """Whether the stick has been at rest for `stop_grace`."""
        bodies, row = self._bodies, self.entity.live_row()
        return bodies.strength.v[row] == 0 and bodies.stopping.due.get(row) == 0

    @property
    def is_sprinting(self) -> bool:
        return self._pace.gait.v[self.entity.live_row()] == SPRINTING

    @property
    def is_sprint_requested(self) -> bool:
        """Whether something asks for a sprint, allowed or not."""
        settings = self.sprint_settings
        return settings is not None and self.entity.has_tag(settings.request_tag)

    @property
    def settings(self) -> MovementSettings:
        """Its `movement` settings, with every change and modifier in force."""
        settings: MovementSettings = self.system.tunings.v[self.entity.live_row()].settings
        return settings

    @property
    def sprint_settings(self) -> SprintSettings | None:
        """Its `sprint` settings, if it has that key."""
        tuning = self._pace.sprints.v[self.entity.live_row()]
        return None if tuning is None else tuning.settings

    def why_not_sprinting(self) -> str | None:
        """The first check that fails, in words; None if it is sprinting."""
        return self.system.world.system(Sprinting).why_not(self.entity.live_row())

    def has_modifier(self, source: str) -> bool:
        return bool(self._as_crowd().has_modifier(source)[0])

    def predict(self, until: Moment | float) -> Vector | None:
        """Its position at the next `stop`, `plant`, `apex` or `landing`, or after some seconds.

        None if that moment is not in sight.
        """
        position = _vector(predict(self.system, self.entity.required_rows(), until)[0])
        return None if math.isnan(position[0]) else position


def _vector(parts: Any) -> Vector:
    x, y, z = parts.tolist()
    return x, y, z
