"""What one character's movement and a crowd's share: every call that has no result."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final

import numpy as np
from librt.vecs import vec

from gas.controls import Controls
from gas.engine.vectors import float_array, gather_ints, int_array, pick_floats, to_floats, to_ints
from gas.errors import GasError, unknown_name
from gas.movement.bodies import AIRBORNE, TURNING, Bodies
from gas.movement.motor_tuning import MAX_WALK_SPEED
from gas.movement.pace import Pace
from gas.movement.places import to_direction, to_parts
from gas.movement.scales import checked_scales
from gas.movement.settings import MovementSettings
from gas.movement.sprint import Sprinting
from gas.movement.system import Movement
from gas.movement.tuning import BASE, OVERRIDE, SCALE, Change, Edit, replacing
from gas.saving import command
from gas.system import Rows

SCRIPT_PRIORITY: Final = 100
SCALABLE = (
    *(MAX_WALK_SPEED, "acceleration", "friction", "stop_speed", "air_acceleration", "gravity"),
    *("dash_speed", "turn_rate", "step_height"),
)
OVERRIDABLE = (*SCALABLE, "facing", "camera_relative", "can_jump", "can_turn")


class MovementControls:
    """Where a crowd takes a number, it also takes an array with one for each row."""

    def __init__(self, entities: Controls) -> None:
        self.entities = entities
        self.engine = entities.engine
        self.system = entities.world.system(Movement)
        self.system.require(entities)

    # Through the system each time, since reloading a library gives it new ones.

    @property
    def _bodies(self) -> Bodies:
        return self.system.bodies

    @property
    def _pace(self) -> Pace:
        return self.system.pace

    def _living(self, check: Callable[[int], list[vec[float]]]) -> tuple[Rows, list[vec[float]]]:
        """The rows that are left, and their share of some checked arguments."""
        rows = self.entities.changeable_rows()
        parts = check(len(rows))
        if 0 not in rows:
            return rows, parts
        places = to_ints(np.flatnonzero(int_array(rows)))
        return gather_ints(rows, places), [pick_floats(part, places) for part in parts]

    def _rows(self) -> Rows:
        return self._living(lambda _: [])[0]

    # Input.

    @command
    def move(self, x: Any, y: Any = None) -> None:
        """Set the stick, by its parts or as one vector. It holds, and is cut to a length of 1."""
        rows = self.entities.changeable_rows()
        count = len(rows)
        if y is None:
            self._bodies.push(rows, *to_parts(x, count, "stick")[:2])
            return
        self._bodies.push(
            rows, to_floats(x, count, "the stick's x"), to_floats(y, count, "the stick's y")
        )

    @command
    def look(self, yaw: Any) -> None:
        """Point the camera, in degrees. The stick's x then leads that way."""
        rows, (x, y) = self._living(lambda count: to_direction(yaw, count))
        self._bodies.look_x.put(rows, x)
        self._bodies.look_y.put(rows, y)
        self._bodies.aim(rows)
        self._bodies.mark(rows, TURNING, True)

    @command
    def face(self, yaw: Any) -> None:
        """Turn the body at once. Its facing mode carries on from there."""
        self.system.face(*self._living(lambda count: to_direction(yaw, count)))

    # The body.

    @command
    def teleport(self, position: Any, *, keep_velocity: bool = False) -> None:
        """Go to (x, y), on the ground there, or to (x, y, z)."""
        rows, parts = self._living(lambda count: self.system.open_places(position, count))
        if not keep_velocity:
            self.system.halt(rows)
        self.system.place(rows, parts)

    @command
    def set_velocity(self, velocity: Any) -> None:
        """Set (x, y) or (x, y, z), for a knockback or a launch. An upward z leaves the ground."""
        rows, parts = self._living(lambda count: to_parts(velocity, count, "velocity"))
        bodies = self._bodies
        bodies.velocity_x.put(rows, parts[0])
        bodies.velocity_y.put(rows, parts[1])
        if len(parts) == 3 and len(rows):
            upward = np.broadcast_to(float_array(parts[2]), len(rows))
            flying = (upward > 0) | (bodies.flags.read(rows) & AIRBORNE != 0)
            bodies.velocity_z.write(rows, np.where(flying, upward, 0.0))
            bodies.mark(to_ints(int_array(rows)[flying]), AIRBORNE, True)
            with self.system.engine:
                self.system.tag_air(rows)

    # Settings.

    @command
    def tune(self, **settings: Any) -> None:
        """Give `movement` settings new base values. They last through a respawn."""
        self.system.tune(self._rows(), settings)

    @command
    def tune_sprint(self, **settings: Any) -> None:
        """The same for `sprint` settings."""
        system = self.system.world.system(Sprinting)
        system.tune(system.require(self.entities), settings)

    @command
    def set_tag_scale(self, tag: str, scale: float) -> None:
        """Say what a tag does to the speed from now on."""
        self._edit_tag_scales(tag, checked_scales(scale, 1, "a speed scale")[0])

    @command
    def remove_tag_scale(self, tag: str) -> None:
        self._edit_tag_scales(tag, None)

    def _edit_tag_scales(self, tag: str, scale: float | None) -> None:
        name = self.system.engine.tag(tag).name

        def edit(changes: list[Change], settings: MovementSettings) -> list[Change]:
            others = {k: v for k, v in settings.tag_scales.items() if k.lower() != name.lower()}
            scales = others if scale is None else {**others, name: scale}
            return self.system.based(changes, {"tag_scales": scales})

        self.system.edit((self._rows(), edit))

    # Modifiers. Each belongs to a source: any name that the caller likes.

    @command
    def scale(self, source: str, factor: Any, value: str = MAX_WALK_SPEED) -> None:
        """Multiply the speed, or another value. A source's new scale replaces its old one."""
        _require_choice("value to scale", value, SCALABLE)
        self._add_numbers(Change(SCALE, value, None, _source(source)), factor, "a scale")

    @command
    def override(
        self, source: str, amount: Any, value: str = MAX_WALK_SPEED, priority: int = SCRIPT_PRIORITY
    ) -> None:
        """Replace the speed, a value or a flag. The highest priority wins, then the latest."""
        _require_choice("value to override", value, OVERRIDABLE)
        if not isinstance(priority, int) or abs(priority) > 10**9:
            raise GasError(f"a priority is a whole number up to 10**9, not {priority!r:.60}")
        change = Change(OVERRIDE, value, None, _source(source), priority)
        if value in SCALABLE:
            self._add_numbers(change, amount, value)
        else:
            flag = getattr(self.system.validated(MovementSettings(), {value: amount}), value)
            self.system.edit((self._rows(), _adding(change._replace(amount=flag))))

    def _add_numbers(self, change: Change, given: Any, what: str) -> None:
        rows, (numbers,) = self._living(lambda count: [checked_scales(given, count, what)])
        amounts = float_array(numbers)
        order = np.argsort(amounts, kind="stable")
        distinct, starts = np.unique(amounts[order], return_index=True)
        groups = [rows]
        if len(distinct) > 1:
            groups = [to_ints(part) for part in np.split(int_array(rows)[order], starts[1:])]
        edits = (_adding(change._replace(amount=amount)) for amount in distinct.tolist())
        self.system.edit(*zip(groups, edits, strict=False))

    @command
    def remove_modifiers(self, source: str) -> None:
        """Take back one source's scales and overrides."""
        name = _source(source)
        self.system.edit((self._rows(), lambda old, _: [c for c in old if c.source != name]))

    @command
    def clear_modifiers(self) -> None:
        """Take back every source's."""
        self.system.edit((self._rows(), lambda old, _: [c for c in old if c.kind == BASE]))


def _adding(change: Change) -> Edit:
    return lambda changes, _: replacing(changes, change)


def _source(source: object) -> str:
    if not isinstance(source, str) or not source:
        raise GasError(f"a modifier's source is a name of your choice, not {source!r:.60}")
    return source


def _require_choice(kind: str, value: str, choices: tuple[str, ...]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise GasError(unknown_name(kind, value, choices))
