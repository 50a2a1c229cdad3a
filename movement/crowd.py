"""`CrowdMovement`: many characters' movement, read and driven with arrays."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from gas.crowd import Crowd
from gas.engine.columns import Column
from gas.engine.vectors import BoolArray, FloatArray, float_array, int_array, to_ints
from gas.errors import GasError
from gas.movement.bodies import AIRBORNE
from gas.movement.controls import MovementControls
from gas.movement.pace import SPRINTING
from gas.movement.prediction import Moment, predict
from gas.movement.sprint import Sprinting
from gas.movement.states import state_names
from gas.movement.tuning import Change
from gas.system import Rows


class Ground(NamedTuple):
    """What the ground sensor finds under a body. For a crowd, each part is an array."""

    height: Any
    normal: Any
    friction: Any
    grip: Any


class CrowdMovement(MovementControls):
    """Results are read-only arrays. An entity that has gone is skipped, and reads NaN or False."""

    def __init__(self, crowd: Crowd) -> None:
        if not isinstance(crowd, Crowd):
            raise GasError(
                f"CrowdMovement takes a Crowd, not {crowd!r:.60}; for one entity, use "
                "CharacterMovementComponent.of"
            )
        super().__init__(crowd)
        self.crowd = crowd

    @classmethod
    def of(cls, crowd: Crowd) -> CrowdMovement:
        """The movement of a crowd whose archetypes all have the `movement` key."""
        return cls(crowd)

    def __len__(self) -> int:
        return len(self.crowd)

    def __repr__(self) -> str:
        return f"<CrowdMovement of {len(self)}>"

    def _each(self, read: Callable[[Rows], Any], missing: Any = np.nan) -> npt.NDArray[Any]:
        """`read` for the rows that are left, spread over the whole crowd."""
        rows = self.crowd.current_rows()
        present = int_array(rows) != 0
        if present.all():
            values = np.asarray(read(rows))
        else:
            found = np.asarray(read(to_ints(int_array(rows)[present])))
            values = np.full((len(rows), *found.shape[1:]), missing, found.dtype)
            values[present] = found
        values.flags.writeable = False
        return values

    def _stacked(self, *columns: Column) -> FloatArray:
        return self._each(lambda rows: np.column_stack([column.read(rows) for column in columns]))

    @property
    def position(self) -> FloatArray:
        """A row of (x, y, z) for each entity."""
        return self._stacked(self._bodies.x, self._bodies.y, self._bodies.z)

    @property
    def velocity(self) -> FloatArray:
        """A row of (x, y, z) for each entity. On a slope it lies along the slope."""
        bodies, terrain = self._bodies, self.system.terrain
        velocity = self._stacked(bodies.velocity_x, bodies.velocity_y, bodies.velocity_z)
        if terrain is None or not terrain.smooth:
            return velocity
        normal, tilted = self.ground.normal, velocity.copy()
        tilted[:, 2] = -(velocity[:, :2] * normal[:, :2]).sum(axis=1) / normal[:, 2]
        length = np.linalg.norm(tilted, axis=1)
        tilted *= (self.speed / np.where(length > 0, length, 1))[:, None]
        tilted = np.where(self.on_ground[:, None], tilted, velocity)
        tilted.flags.writeable = False
        return tilted

    @property
    def speed(self) -> FloatArray:
        """Along the ground."""
        x, y = self._bodies.velocity_x, self._bodies.velocity_y
        return self._each(lambda rows: np.sqrt(x.read(rows) ** 2 + y.read(rows) ** 2))

    @property
    def facing(self) -> FloatArray:
        """Yaw in degrees, from -180 to 180."""
        x, y = self._bodies.facing_x, self._bodies.facing_y
        return self._each(lambda rows: np.degrees(np.arctan2(y.read(rows), x.read(rows))))

    @property
    def stick(self) -> FloatArray:
        return self._stacked(self._bodies.stick_x, self._bodies.stick_y)

    @property
    def max_walk_speed(self) -> FloatArray:
        """The pace, with every effect, override and scale."""
        return self._each(lambda rows: float_array(self._pace.max_speeds(rows)))

    @property
    def pace(self) -> FloatArray:
        """The walk, the sprint, or the ease between them, before any effect."""
        return self._each(lambda rows: float_array(self._pace.eased_paces(rows)))

    @property
    def speed_scale(self) -> FloatArray:
        """The scales by tag and by source, combined."""
        return self._each(self._pace.scale.read)

    @property
    def crouched_speed(self) -> FloatArray:
        """`WalkSpeed` with the crouch modifier, whether or not it is crouching now."""
        walk = self._pace.walk_speed.current
        return self._each(
            lambda rows: np.maximum(
                walk.read(rows) + self.system.each(rows, lambda t: t.crouch_modifier, float), 0
            )
        )

    @property
    def jump_velocity(self) -> FloatArray:
        return self.crowd["JumpVelocity"]

    @property
    def on_ground(self) -> BoolArray:
        return self._each(lambda rows: self._bodies.flags.read(rows) & AIRBORNE == 0, False)

    @property
    def ground(self) -> Ground:
        sensed = self._each(lambda rows: float_array(self.system.motor.sense(rows)).reshape(-1, 3))
        normal = np.column_stack([0.0 - sensed[:, 1], 0.0 - sensed[:, 2], np.ones(len(sensed))])
        friction = grip = np.where(self.crowd.exists, 1.0, np.nan)
        if (terrain := self.system.terrain) is not None:
            cells = terrain.cell_at(*np.nan_to_num(self.position[:, :2]).T)
            friction, grip = friction * terrain.friction[cells], grip * terrain.grip[cells]
        normal /= np.linalg.norm(normal, axis=1)[:, None]
        return Ground(sensed[:, 0], normal, friction, grip)

    @property
    def state(self) -> npt.NDArray[np.object_]:
        """`walk`, `air`, `dash`, or the name of a game's own state."""
        return self._each(lambda rows: state_names(self.system, rows), None)

    @property
    def has_stopped(self) -> BoolArray:
        """Whether the stick has been at rest for `stop_grace`."""
        strength, due = self._bodies.strength, self._bodies.stopping.due
        return self._each(lambda rows: (strength.read(rows) == 0) & (due.read(rows) == 0), False)

    @property
    def is_sprinting(self) -> BoolArray:
        return self._each(lambda rows: self._pace.gait.read(rows) == SPRINTING, False)

    @property
    def is_sprint_requested(self) -> BoolArray:
        """Whether something asks for a sprint, allowed or not."""
        system = self.system.world.system(Sprinting)
        asked = np.zeros(system.engine.entities.size, bool)
        for tuning, group in system.groups(system.living(self.crowd.current_rows())):
            asked[int_array(group)] = tuning.request.total.read(group) > 0
        return self._each(lambda rows: asked[int_array(rows)], False)

    def why_not_sprinting(self) -> list[str | None]:
        """For each entity, the first check that fails, in words; None where it is sprinting."""
        system = self.system.world.system(Sprinting)
        return [system.why_not(row) if row else "it has gone" for row in self.crowd.current_rows()]

    def has_modifier(self, source: str) -> BoolArray:
        def has(tuning: Any) -> bool:
            return bool(source) and any(Change(*c).source == source for c in tuning.changes)

        return self._each(lambda rows: self.system.each(rows, has, bool), False)

    def predict(self, until: Moment | float) -> FloatArray:
        """Positions at the next `stop`, `plant`, `apex` or `landing`, or after some seconds."""
        return self._each(lambda rows: predict(self.system, rows, until))
