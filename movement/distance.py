"""Handles for distance matching: on one character, and on a crowd."""

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np

from gas.component import AbilitySystemComponent
from gas.controls import Controls
from gas.crowd import Crowd
from gas.engine.vectors import BoolArray, FloatArray, IntArray, int_array
from gas.errors import GasError, unknown_name
from gas.movement.distance_system import (
    AHEAD,
    DistanceMatching,
    DistanceMatchingSettings,
    Trigger,
)
from gas.saving import command
from gas.system import Rows

TRIGGERS = {trigger.name.replace("_", "").casefold(): trigger for trigger in Trigger}


class _Matcher:
    _takes: ClassVar[type[Controls]] = Controls

    def __init__(self, entities: Controls) -> None:
        if not isinstance(entities, self._takes):
            raise GasError(
                f"{entities!r:.60} needs DistanceMatcher.of for an entity, or "
                "CrowdDistanceMatcher.of for a crowd"
            )
        self.entities = entities
        self.engine = entities.engine
        self._system = entities.world.system(DistanceMatching)
        self._system.require(entities)

    def trigger(self, trigger: Trigger | str) -> None:
        """Begin a situation by hand. Trigger a jump or a plant after the input that makes it."""
        key = trigger.name if isinstance(trigger, Trigger) else str(trigger)
        found = TRIGGERS.get(key.replace("_", "").casefold())
        if found is None:
            raise GasError(unknown_name("trigger", trigger, TRIGGERS))
        self._trigger(found.value)

    @command
    def _trigger(self, number: int) -> None:
        self._system.trigger(self._system.require(self.entities), Trigger(number))

    @command
    def tune(self, **settings: Any) -> None:
        """Change `distance_matching` settings in play."""
        self._system.tune(self._system.require(self.entities), settings)

    def _rows(self) -> Rows:
        return self.entities.required_rows()

    @command
    def _consume(self) -> IntArray:
        pending = self._system.pending.read(self._rows())
        self._system.pending.fill(self.entities.changeable_rows(), 0)
        return pending

    def _reached(self) -> BoolArray:
        system, rows = self._system, self._rows()
        reached: BoolArray = (system.situation.read(rows) != 0) & (
            system.progress.read(rows) != AHEAD
        )
        return reached


class DistanceMatcher(_Matcher):
    """One character's marker. A light handle: all state is the world's."""

    _takes = AbilitySystemComponent

    @classmethod
    def of(cls, entity: AbilitySystemComponent) -> DistanceMatcher:
        """For an entity whose archetype has the `distance_matching` key."""
        return cls(entity)

    def consume_trigger(self) -> Trigger:
        """The latest trigger, once; then `Trigger.NONE`, which is falsy."""
        return Trigger(self._consume()[0])

    @property
    def situation(self) -> Trigger:
        """The latest trigger, consumed or not."""
        return Trigger(self._system.situation.v[self._rows()[0]])

    @property
    def distance(self) -> float:
        """Negative before the marker, and positive after it. Degrees, for a turn or a pivot."""
        return float(self._system.distances(self._rows())[0])

    @property
    def reached(self) -> bool:
        """Whether it has come within the tolerance of the marker, or passed it."""
        return bool(self._reached()[0])

    @property
    def marker(self) -> tuple[float, float, float] | None:
        x, y, z = (axis.v[self._rows()[0]] for axis in self._system.marker)
        return (x, y, z) if self.situation else None

    @property
    def settings(self) -> DistanceMatchingSettings:
        settings: DistanceMatchingSettings = self._system.tunings.v[self._rows()[0]].settings
        return settings


class CrowdDistanceMatcher(_Matcher):
    """The same with arrays, in which triggers are numbers that equal the `Trigger`s."""

    _takes = Crowd

    @classmethod
    def of(cls, crowd: Crowd) -> CrowdDistanceMatcher:
        return cls(crowd)

    def consume_trigger(self) -> IntArray:
        return self._consume()

    @property
    def situation(self) -> IntArray:
        return self._system.situation.read(self._rows())

    @property
    def distance(self) -> FloatArray:
        """NaN for an entity that has gone."""
        rows = self._rows()
        return np.where(int_array(rows) == 0, np.nan, self._system.distances(rows))

    @property
    def reached(self) -> BoolArray:
        return self._reached()

    @property
    def marker(self) -> FloatArray:
        """A row of (x, y, z) for each entity; NaN where there is no marker."""
        places = np.column_stack([axis.read(self._rows()) for axis in self._system.marker])
        return np.where(self.situation[:, None] == 0, np.nan, places)
