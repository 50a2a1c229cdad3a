"""The `distance_matching` system: markers for animations, and the triggers that place them."""

from __future__ import annotations

import math
from enum import IntEnum
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from pydantic import Field

from gas.definitions import ArchetypeDefinition, Definition
from gas.definitions.base import Number
from gas.engine.schedule import Step
from gas.engine.vectors import (
    BoolArray,
    FloatArray,
    float_array,
    gather_floats,
    int_array,
    nonzero_at,
    to_ints,
)
from gas.errors import GasError
from gas.movement.bodies import AIRBORNE
from gas.movement.prediction import Moment, predict
from gas.movement.records import Tuning
from gas.movement.settings import Amount
from gas.movement.system import Movement
from gas.movement.tuning import Change, TunedSystem, needing

if TYPE_CHECKING:
    from gas.library import Library
    from gas.system import Rows
    from gas.world import World


class Trigger(IntEnum):
    """A situation that an animation is matched to."""

    NONE = 0
    START = 1
    STOP = 2
    PLANT = 3
    JUMP = 4
    TURN_IN_PLACE = 5
    PIVOT = 6

    @property
    def match_type(self) -> str:
        """Which way the marker lies: `forward`, `backward`, or `both` in turn."""
        return ("none", "backward", "forward", "both", "both", "backward", "backward")[self]

    @property
    def basis(self) -> str:
        """What is measured: `positional`, `vertical` or `rotational`."""
        return ("none", *["positional"] * 3, "vertical", "rotational", "rotational")[self]


MOMENTS: dict[Trigger, Moment] = {
    Trigger.STOP: "stop",
    Trigger.PLANT: "plant",
    Trigger.JUMP: "apex",
}
BEHIND, AHEAD, REACHED = 0, 1, 2
"""Where the marker is."""


class DistanceMatchingSettings(Definition):
    """When animations are told of starts, stops and plants."""

    automatic: bool = Field(
        default=True, description="Whether starts, stops and plants trigger by themselves."
    )
    tolerance: Amount = Field(default=1, description="This near, a marker counts as reached.")
    min_plant_angle: Annotated[Number, Field(gt=90, le=180)] = Field(
        default=135, description="Degrees between the velocity and the stick that make a plant."
    )
    min_plant_speed: Amount = Field(default=100, description="The least speed for a plant.")
    min_plant_acceleration: Amount = Field(
        default=100, description="The least speed that the stick must ask to gain each second."
    )


class DistanceMatching(TunedSystem):
    """Use it through `DistanceMatcher.of(entity)` or `CrowdDistanceMatcher.of(crowd)`."""

    name = "distance_matching"
    settings = DistanceMatchingSettings

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self.movement = world.system(Movement)
        self.bodies = self.movement.bodies
        self.situation, self.pending = self.ints("situation"), self.ints("pending")
        self.progress, self._pushing = self.ints("progress"), self.ints("pushing")
        self.marker = [self.floats(f"marker_{axis}") for axis in "xyz"]
        # A plant's new heading, or the facing that a turn began with.
        self._axis = self.floats("axis_x"), self.floats("axis_y")
        # Ahead of the pace, so that a prediction starts from the same state as the tick does.
        self.engine.phases["rules"].steps.insert(0, Step(self.members, self._detect))
        self.step("late", self._note_progress)

    @classmethod
    def complete(cls, archetype: ArchetypeDefinition, library: Library) -> ArchetypeDefinition:
        return needing(archetype, cls.name, Movement.name)

    def build(self, settings: Any, changes: list[Change], archetype: str) -> Tuning:
        return Tuning()

    def on_respawn(self, rows: Rows) -> None:
        for column in (self.situation, self.pending, self.progress, self._pushing):
            column.fill(rows, 0)

    def on_install(self, rows: Rows) -> None:
        super().on_install(rows)
        for column in (self.situation, self.pending):
            if not np.isin(column.read(rows), list(Trigger)).all():
                raise GasError(f"{column.name} is not one of the triggers")

    def trigger(self, rows: Rows, trigger: Trigger) -> None:
        """Place members' markers. One that no prediction can see lies where the body is."""
        if len(rows) == 0:
            return
        bodies = self.bodies
        headings, facings = (bodies.heading_x, bodies.heading_y), (bodies.facing_x, bodies.facing_y)
        present = bodies.x, bodies.y, bodies.z, *(headings if trigger is Trigger.PLANT else facings)
        for own, column in zip((*self.marker, *self._axis), present, strict=True):
            own.put(rows, gather_floats(column.v, rows))
        if trigger in MOMENTS:
            predicted = predict(self.movement, rows, MOMENTS[trigger])
            foreseen = ~np.isnan(predicted[:, 0])
            for own, values in zip(self.marker, predicted[foreseen].T, strict=True):
                own.write(_those(rows, foreseen), values)
        self.situation.fill(rows, int(trigger))
        self.pending.fill(rows, int(trigger))
        self.progress.fill(rows, AHEAD if trigger in MOMENTS else BEHIND)
        self._note_progress(rows)

    def distances(self, rows: Rows) -> FloatArray:
        """Negative before the marker, 0 once it is reached, and positive after it."""
        situation, progress = self.situation.read(rows), self.progress.read(rows)
        x, y = self.bodies.facing_x.read(rows), self.bodies.facing_y.read(rows)
        from_x, from_y = (axis.read(rows) for axis in self._axis)
        turned = np.degrees(np.arctan2(abs(from_x * y - from_y * x), from_x * x + from_y * y))
        gaps = np.where(situation >= Trigger.TURN_IN_PLACE.value, turned, self._gaps(rows))
        signs = np.where(situation == Trigger.NONE.value, 0, np.array([1, -1, 0])[progress % 3])
        distances: FloatArray = gaps * signs + 0.0
        return distances

    def _gaps(self, rows: Rows) -> FloatArray:
        axes = self.bodies.x, self.bodies.y, self.bodies.z
        x, y, z = (a.read(rows) - m.read(rows) for a, m in zip(axes, self.marker, strict=True))
        jumping = self.situation.read(rows) == Trigger.JUMP.value
        gaps: FloatArray = np.where(jumping, abs(z), np.sqrt(x * x + y * y))
        return gaps

    def _note_progress(self, rows: Rows) -> None:
        bodies = self.bodies
        for tuning, group in self.groups(nonzero_at(self.progress.v, rows)):  # all but BEHIND
            self.progress.fill(
                _those(group, self._gaps(group) <= tuning.settings.tolerance), REACHED
            )
            situation, (x, y) = self.situation.read(group), (a.read(group) for a in self._axis)
            onward = bodies.velocity_x.read(group) * x + bodies.velocity_y.read(group) * y
            planted = (situation == Trigger.PLANT.value) & (onward >= 0)
            peaked = (situation == Trigger.JUMP.value) & (bodies.velocity_z.read(group) <= 0)
            self.progress.fill(_those(group, planted | peaked), BEHIND)

    def _detect(self, rows: Rows) -> None:
        for tuning, group in self.groups(rows):
            self._detect_alike(
                _those(group, self.bodies.flags.read(group) & AIRBORNE == 0), tuning.settings
            )

    def _detect_alike(self, rows: Rows, settings: DistanceMatchingSettings) -> None:
        bodies = self.bodies
        wishes = bodies.strength.read(rows) * float_array(self.movement.pace.max_speeds(rows))
        pushing, pushed = wishes > 0, self._pushing.read(rows) != 0
        changed = pushing != pushed
        if any_changed := changed.any():
            self._pushing.put(rows, to_ints(pushing))
        if not settings.automatic:
            return
        x, y = bodies.velocity_x.read(rows), bodies.velocity_y.read(rows)
        onward = x * bodies.heading_x.read(rows) + y * bodies.heading_y.read(rows)
        planting = pushing & (onward < 0)
        if planting.any():
            speeds = np.sqrt(x * x + y * y)
            cosine = round(math.cos(math.radians(settings.min_plant_angle)), 12) + 1e-11
            planting &= (speeds >= settings.min_plant_speed) & (onward <= cosine * speeds)
            gains = self.movement.each(rows, lambda tuning: tuning.settings.acceleration, float)
            planting &= gains * wishes >= settings.min_plant_acceleration
            under_way = self.situation.read(rows) == Trigger.PLANT.value
            planting &= ~under_way | (self.progress.read(rows) == BEHIND)
            self.trigger(_those(rows, planting), Trigger.PLANT)
        if any_changed:
            self.trigger(_those(rows, changed & pushing & ~planting), Trigger.START)
            self.trigger(_those(rows, changed & pushed & ((x != 0) | (y != 0))), Trigger.STOP)


def _those(rows: Rows, chosen: BoolArray) -> Rows:
    return to_ints(int_array(rows)[chosen])
