"""A brain as one world's thinking reads it: plain records, filled in by `gas.npc.minds`."""

import math
from collections.abc import Callable
from typing import Any, Final, final

from librt.vecs import vec
from mypy_extensions import i64

from gas.engine.ability_records import Ability
from gas.engine.magnitudes import Curve
from gas.engine.records import Attribute, Query, Tag

GREATEST_FACTOR: Final = 1000.0
"""It keeps every product finite, so that 0 always vetoes."""

# How a ramp rises.
FLAT: Final = 0
LINEAR: Final = 1
SQUARE: Final = 2
ROOT: Final = 3
SMOOTH: Final = 4


@final
class Quarry:
    """A kind of target. The actions that have the same one share its search."""

    def __init__(self, who: str, radius: float) -> None:
        self.who = who
        self.is_sought = who in ("enemy", "ally", "anyone")
        self.is_entity = self.is_sought or who == "self"
        self.radius = radius
        self.relation: i64 = 0
        self.tags: Query | None = None
        self.in_sight = False
        self.ranking: Attribute | None = None  # with none, the nearest is best
        self.sign = 1.0  # -1 if the highest is best


@final
class Factor:
    """One reading's share in an action's score. As it is made, it holds the reading to 0 to 1."""

    def __init__(self, label: str, reading: i64) -> None:
        self.label = label
        self.reading = reading  # an index into the brain's readings
        self.curve: Curve | None = None
        self.shape: i64 = LINEAR
        self.start = 0.0
        self.end = 1.0
        # No comparison with NaN holds, so these pass everything.
        self.above = math.nan
        self.below = math.nan

    def at(self, reading: float) -> float:
        passes = i64(reading <= self.above) | i64(reading >= self.below) == 0
        return self._unstepped(reading) * float(passes)

    def _unstepped(self, reading: float) -> float:
        curve, shape = self.curve, self.shape
        if curve is not None:
            return min(max(curve.at(reading), 0.0), GREATEST_FACTOR)
        if shape == FLAT:
            return 1.0
        x = min(max((reading - self.start) / (self.end - self.start), 0.0), 1.0)
        if shape == SMOOTH:
            return x * x * (3.0 - 2.0 * x)
        return x if shape == LINEAR else x * x if shape == SQUARE else math.sqrt(x)


@final
class Action:
    def __init__(self, name: str, key: i64, quarry: Quarry) -> None:
        self.name = name
        self.key = key  # see `action_key`
        self.quarry = quarry
        self.weight = 0.0
        self.factors: list[Factor] = []
        self.hold: i64 = 0
        self.ability: Ability | None = None
        self.permit: i64 = -1  # the reading that says whether its ability can be used
        self.press: Tag | None = None


@final
class Mind:
    """Each vector has an item for each action, and a last one, at -1, for no action."""

    def __init__(self, name: str, number: i64, interval: i64) -> None:
        self.name = name
        self.number = number  # its position in the library plus 1
        self.interval = interval
        self.staggers = True
        self.commitment = 0.0
        self.idle_if: Query | None = None
        self.script: Any = None
        # Each is given the `Senses`. None is a permit, which is worked out with the scores.
        self.readers: list[Callable[[Any], vec[float]] | None] = []
        self.actions: list[Action] = []
        self.keys = vec[i64]()
        self.styles = vec[i64]()
        self.sprints = vec[i64]()
        self.inputs = vec[i64]()  # tags' numbers

    def action_named(self, key: i64) -> str | None:
        for action in self.actions:
            if action.key == key:
                return action.name
        return None
