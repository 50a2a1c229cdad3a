"""A brain as one world runs it: its actions, the readings that they share, and their scores."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from librt.vecs import vec

from gas.engine.timers import UNITS_PER_SECOND, to_units
from gas.engine.vectors import FloatArray, IntArray, float_array
from gas.npc import scans
from gas.npc.brain_definitions import (
    QUALIFIERS,
    READINGS,
    ActionDefinition,
    BrainDefinition,
    ConsiderationDefinition,
    TargetDefinition,
)
from gas.npc.senses import Quarry, Senses, action_key, reader
from gas.npc.steering import Style

if TYPE_CHECKING:
    from gas.npc.brain_system import BrainSystem

Response = Callable[[Any], Any]
SHAPES: dict[str, Response] = {
    "linear": lambda x: x,
    "square": lambda x: x * x,
    "root": np.sqrt,
    "smooth": lambda x: x * x * (3 - 2 * x),
}
STOPS = {"seek": 0.0, "arrive": 10.0, "patrol": 50.0}
GREATEST_FACTOR = 1000.0
"""It keeps every product finite, so that 0 always vetoes."""


class Factor(NamedTuple):
    label: str
    reading: int
    """An index into the brain's readings."""
    respond: Response


class Action:
    def __init__(self, name: str, given: ActionDefinition, quarry: Quarry) -> None:
        self.name, self.key, self.given, self.quarry = name, action_key(name), given, quarry
        self.factors: list[Factor] = []
        self.ability: Any = None
        self.permit = -1
        """The reading that says whether its ability can be used."""


class Mind:
    """Each array has an item for each action, and a last one, at -1, for no action."""

    def __init__(self, system: BrainSystem, name: str, given: BrainDefinition) -> None:
        engine, self.system, self.name, self.given = system.engine, system, name, given
        self.interval: int = max(round(UNITS_PER_SECOND / given.think_rate), engine.tick_length)
        self.idle_if = engine.catalog.requirement(given.idle_if)
        self.script: Any = given.script and system.world.library.formula(given.script, given.params)
        self.readers: list[Callable[[Senses], Any] | None] = []
        self._readings: dict[object, int] = {}
        self._quarries: dict[str, Quarry] = {}
        self.actions = [self._action(*entry) for entry in given.actions.items()]

        def table(of: Callable[[Action], Any], kind: type = np.int64) -> Any:
            return np.array([*map(of, self.actions), 0], kind)

        self.keys = table(lambda action: action.key)
        self.holds = table(lambda action: to_units(action.given.hold))
        self.sprints = table(lambda action: action.given.sprint)
        self.inputs = table(lambda a: engine.tag(a.given.press).number if a.given.press else 0)
        self.separations = table(lambda action: action.given.steer.separate, np.float64)
        self.styles = table(self._add_style)

    def _action(self, name: str, given: ActionDefinition) -> Action:
        system, catalog = self.system, self.system.engine.catalog
        ability = None if given.ability is None else system.engine.ability(given.ability)
        aims = given.needs_target or (ability is not None and bool(ability.target_effects))
        target = given.target or TargetDefinition(who="enemy" if aims else "none")
        quarry = self._quarries.setdefault(repr(target), Quarry(system, target, self.given.sight))
        action = Action(name, given, quarry)
        if quarry.is_sought:
            reading = self._reading(quarry, lambda senses: senses.has_target(quarry))
            action.factors.append(Factor(f"sees its {quarry.who}", reading, SHAPES["linear"]))
        if (when := catalog.requirement(given.when)) is not None:
            reading = self._reading(repr(given.when), lambda senses: senses.matches(when))
            action.factors.append(Factor("its tags allow it", reading, SHAPES["linear"]))
        for item in given.score:
            asked = repr([getattr(item, key) for key in (*READINGS, *QUALIFIERS)])
            key = object() if item.random else (asked, (item.needs_target or item.sense) and quarry)
            reading = self._reading(key, reader(system, item, quarry, self.given.sight))
            action.factors.append(Factor(_label(item), reading, _response(catalog, item)))
        if ability is not None:
            action.ability, action.permit = ability, self._reading(action, None)
        return action

    def _reading(self, key: object, read: Callable[[Senses], Any] | None) -> int:
        if key not in self._readings:
            self._readings[key] = len(self.readers)
            self.readers.append(read)
        return self._readings[key]

    def _add_style(self, action: Action) -> int:
        given, style = action.given.steer, Style()
        style.speed, style.separation = given.speed, given.separate
        style.path_limit = self.given.path_limit
        style.from_home = action.quarry.who == "home" or given.move in ("wander", "patrol")
        if given.move in STOPS:
            style.far = STOPS[given.move] if given.stop_at is None else given.stop_at
        if given.move == "arrive":
            style.braking = 200.0 if given.brake_over is None else given.brake_over
        if given.move in ("flee", "wander"):
            style.near = math.inf
        if given.move == "wander":
            degrees = (180 if given.turn is None else given.turn) * self.interval / UNITS_PER_SECOND
            style.twist = round(math.tan(math.radians(min(degrees, 170) / 2)), 9)
            style.far = math.inf if given.leash is None else given.leash
        if given.range is not None:
            style.near, style.far = given.range
        style.points = vec[float]([part for point in given.points or () for part in point])
        self.system.steering.styles.append(style)
        return len(self.system.steering.styles) - 1

    def action_named(self, key: int) -> str | None:
        return next((action.name for action in self.actions if action.key == key), None)

    def read(self, senses: Senses) -> tuple[list[Any], list[FloatArray]]:
        """Every reading, and each action's score before commitment."""
        readings: list[Any] = [read and read(senses) for read in self.readers]
        scores = [self.appeal(action, readings, len(senses.rows)) for action in self.actions]
        for action, score in zip(self.actions, scores, strict=True):
            if action.ability is not None:  # the dearest question, so it is asked last and of few
                permits = readings[action.permit] = np.full(len(score), np.nan)
                if len(asking := (score > 0).nonzero()[0]):
                    permits[asking] = senses.can_use(action.ability, action.quarry, asking)
                    score[asking] *= permits[asking]
        return readings, scores

    def appeal(self, action: Action, readings: list[Any], count: int) -> FloatArray:
        score = np.full(count, action.given.weight)
        for factor in action.factors:
            score *= factor.respond(readings[factor.reading])
        return score

    def choose(self, scores: list[FloatArray], present: IntArray, held: Any) -> IntArray:
        """Each row's action, or -1. `present` has their actions' keys; `held` may not leave."""
        chosen, best = np.full(len(present), -1), np.zeros(len(present))
        for index, (action, score) in enumerate(zip(self.actions, scores, strict=True)):
            doing = present == action.key
            score = score * (1 + self.given.commitment * doing)
            if action.given.hold:
                score[doing & held & (score > 0)] = np.inf
            chosen += (index - chosen) * (score > best)
            np.maximum(best, score, out=best)
        return chosen


def _response(catalog: Any, given: ConsiderationDefinition) -> Response:
    """With no response, the reading itself is the factor, held between 0 and 1."""
    curve = None if given.curve is None else catalog.curve(given.curve)
    steps = given.above is not None or given.below is not None
    (start, end), shape = given.ramp or (0, 1), SHAPES[given.shape]

    def respond(readings: Any) -> Any:
        factors: Any = True
        if curve is not None:
            values = scans.along(curve, vec[float](np.ascontiguousarray(readings, np.float64)))
            factors = np.minimum(np.maximum(float_array(values), 0), GREATEST_FACTOR)
        elif given.ramp is not None or not steps:
            factors = shape(np.minimum(np.maximum((readings - start) / (end - start), 0), 1))
        if given.above is not None:
            factors = factors * (readings > given.above)
        if given.below is not None:
            factors = factors * (readings < given.below)
        return factors

    return respond


def _label(given: ConsiderationDefinition) -> str:
    whose = "target's " if given.of == "target" else ""
    radius = "in sight" if given.within is None else f"within {given.within:g}"
    return {
        "attribute": f"{whose}{given.attribute}" + (f" / {given.per}" if given.per else ""),
        "tags": f"{whose}tags match",
        "distance": f"distance to {given.distance}",
        "count": f"{given.count} {radius}",
        "cooldown": f"{whose}cooldown of {given.cooldown}",
        "doing": f"seconds of {given.doing}",
        "random": "random",
        "sense": str(given.sense),
    }[given.kind]
