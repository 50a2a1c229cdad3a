"""Settings as the per-tick loops read them. Characters that are tuned alike share one record."""

from typing import Any, Final, final

from librt.vecs import vec
from mypy_extensions import i64

from gas.engine import batching
from gas.engine.columns import ObjectColumn
from gas.engine.records import Tag

FACES_MOVEMENT: Final = 0
FACES_CAMERA: Final = 1
FACES_FIXED: Final = 2


class Tuning:
    def __init__(self) -> None:
        self.archetype = ""
        self.changes: Any = ()
        self.settings: Any = None  # the model, with the changes in force


@final
class TagScale:
    def __init__(self, tag: Tag, scale: float) -> None:
        self.tag = tag
        self.scale = scale


@final
class MotorTuning(Tuning):
    """`MovementSettings`, with every rate as its amount for one tick."""

    def __init__(self) -> None:
        self.archetype = ""
        self.changes = ()
        self.settings = None
        self.acceleration = 0.0
        self.friction = 0.0
        self.stop_speed = 0.0
        self.air_acceleration = 0.0
        self.air_strafe_speed = 0.0
        self.gravity = 0.0
        self.dash_speed = 0.0
        self.crouch_modifier = 0.0
        self.radius = 0.0
        self.step_height = 0.0
        self.steepest = 0.0  # rise over run
        self.facing: i64 = FACES_MOVEMENT
        self.turn_cosine = -1.0
        self.turn_sine = 0.0
        self.camera_relative = True
        self.can_jump = True
        self.stop_grace: i64 = 0
        self.speed_override = -1.0  # below 0 is none
        self.scales = vec[float]()
        self.tag_scales: list[TagScale] = []
        self.harshest_only = False


@final
class SprintTuning(Tuning):
    def __init__(self, request: Tag) -> None:
        self.archetype = ""
        self.changes = ()
        self.settings = None
        self.request = request
        self.blocked: list[Tag] = []
        # The pace of a full sprint is `speed`, plus `multiplier` times the walk.
        self.speed = 0.0
        self.multiplier = 1.0
        self.has_pace = True  # False if an effect gives the speed instead
        self.blend_step = 1.0
        self.min_strength = 0.0
        self.min_cosine = -1.0


def alike(records: ObjectColumn, rows: vec[i64]) -> vec[vec[i64]]:
    """`rows` in groups that share a record, in order of first appearance."""
    numbers: dict[object, int] = {}
    keys, stored = vec[i64]([0] * len(rows)), records.v
    last: object = None
    key: i64 = 0
    for i in range(len(rows)):
        if stored[rows[i]] is not last:
            last = stored[rows[i]]
            key = numbers.setdefault(last, len(numbers))
        keys[i] = key
    return batching.grouped(rows, keys)
