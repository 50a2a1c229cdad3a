"""From `movement` settings and a character's changes, to the record that the motor reads."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from librt.vecs import vec

from gas.engine.timers import to_seconds, to_units
from gas.movement.records import FACES_CAMERA, FACES_FIXED, FACES_MOVEMENT, MotorTuning, TagScale
from gas.movement.tuning import Change, stacked

if TYPE_CHECKING:
    from gas.engine.state import Engine
    from gas.movement.settings import MovementSettings

MAX_WALK_SPEED = "max_walk_speed"
FACINGS = {"movement": FACES_MOVEMENT, "camera": FACES_CAMERA}


def motor_tuning(engine: Engine, settings: MovementSettings, changes: list[Change]) -> MotorTuning:
    tuning, seconds = MotorTuning(), to_seconds(engine.tick_length)
    for key in ("acceleration", "friction", "air_acceleration", "gravity"):
        setattr(tuning, key, getattr(settings, key) * seconds)
    for key in (
        *("stop_speed", "air_strafe_speed", "dash_speed", "crouch_modifier", "radius"),
        *("step_height", "camera_relative", "can_jump"),
    ):
        setattr(tuning, key, getattr(settings, key))
    tuning.steepest = math.tan(math.radians(min(settings.max_slope, 89)))
    tuning.facing = FACINGS.get(settings.facing, FACES_FIXED) if settings.can_turn else FACES_FIXED
    if settings.turn_rate is not None:
        turn = math.radians(min(settings.turn_rate * seconds, 180))
        tuning.turn_cosine, tuning.turn_sine = math.cos(turn), math.sin(turn)
    tuning.stop_grace = max(to_units(settings.stop_grace), 1)
    tuning.speed_override, factors = stacked(changes, MAX_WALK_SPEED, -1.0)
    tuning.scales = vec[float](factors)
    tuning.harshest_only = settings.combine == "harshest"
    by_tag = {engine.tag(name): scale for name, scale in settings.tag_scales.items()}
    by_tag |= dict.fromkeys(map(engine.tag, settings.held_by), 0.0)
    tuning.tag_scales = [TagScale(tag, scale) for tag, scale in by_tag.items()]
    return tuning
