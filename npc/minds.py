"""From a brain's definition to its records: its actions, and the readings that they share."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from librt.vecs import vec

from gas.engine import randomness
from gas.engine.timers import UNITS_PER_SECOND, to_units
from gas.engine.vectors import float_array, to_floats, to_ints
from gas.movement.space import RELATIONS
from gas.npc import records
from gas.npc.brain_definitions import (
    QUALIFIERS,
    READINGS,
    ActionDefinition,
    BrainDefinition,
    ConsiderationDefinition,
    TargetDefinition,
)
from gas.npc.records import Action, Factor, Mind, Quarry
from gas.npc.steering import Style

if TYPE_CHECKING:
    from gas.npc.brain_system import BrainSystem
    from gas.npc.senses import Senses
    from gas.system import Rows

    Reader = Callable[[Senses], vec[float]]

SEARCHES = {"enemy": "enemies", "ally": "allies"}
SHAPES = {
    "linear": records.LINEAR,
    "square": records.SQUARE,
    "root": records.ROOT,
    "smooth": records.SMOOTH,
}
STOPS = {"seek": 0.0, "arrive": 10.0, "patrol": 50.0}


def action_key(name: str) -> int:
    """How the state knows an action: by its name, so that a save outlives changes to the list."""
    return 1 + int.from_bytes(hashlib.sha256(name.casefold().encode()).digest()[:7])


class MindBuilder:
    def __init__(self, system: BrainSystem, name: str, given: BrainDefinition) -> None:
        self.system, self.engine, self.given = system, system.engine, given
        self._readings: dict[object, int] = {}
        self._quarries: dict[str, Quarry] = {}
        interval = max(round(UNITS_PER_SECOND / given.think_rate), self.engine.tick_length)
        mind = self.mind = Mind(name, system.brain_number(name or None), interval)
        mind.staggers, mind.commitment = given.stagger, given.commitment
        mind.idle_if = self.engine.catalog.requirement(given.idle_if)
        mind.script = given.script and system.world.library.formula(given.script, given.params)
        mind.actions = actions = [self._action(*entry) for entry in given.actions.items()]
        pairs = zip(actions, given.actions.values(), strict=True)
        mind.styles = to_ints([*(self._add_style(*pair) for pair in pairs), 0])
        mind.keys = to_ints([*(action.key for action in actions), 0])
        mind.inputs = to_ints([*(a.press.number if a.press else 0 for a in actions), 0])
        mind.sprints = to_ints([*(action.sprint for action in given.actions.values()), 0])

    def _action(self, name: str, given: ActionDefinition) -> Action:
        engine = self.engine
        ability = None if given.ability is None else engine.ability(given.ability)
        aims = given.needs_target or (ability is not None and bool(ability.target_effects))
        quarry = self._quarry(given.target or TargetDefinition(who="enemy" if aims else "none"))
        action = Action(name, action_key(name), quarry)
        action.weight, action.hold = given.weight, to_units(given.hold)
        action.press = None if given.press is None else engine.tag(given.press)
        if quarry.is_sought:
            reading = self._reading(quarry, lambda senses: senses.has_target(quarry))
            action.factors.append(Factor(f"sees its {quarry.who}", reading))
        if (when := engine.catalog.requirement(given.when)) is not None:
            reading = self._reading(repr(given.when), lambda s: s.matches(when, s.rows))
            action.factors.append(Factor("its tags allow it", reading))
        action.factors.extend(self._factor(item, quarry) for item in given.score)
        if ability is not None:
            action.ability, action.permit = ability, self._reading(action, None)
        return action

    def _quarry(self, given: TargetDefinition) -> Quarry:
        quarry = Quarry(given.who, self.given.sight if given.within is None else given.within)
        quarry.relation = RELATIONS[SEARCHES.get(given.who, "anyone")]
        quarry.tags = self.engine.catalog.requirement(given.tags)
        quarry.in_sight = given.in_sight
        if (ranking := given.lowest or given.highest) is not None:
            quarry.ranking, quarry.sign = self.engine.attribute(ranking), 1 if given.lowest else -1
        return self._quarries.setdefault(repr(given), quarry)

    def _factor(self, given: ConsiderationDefinition, quarry: Quarry) -> Factor:
        asked = repr([getattr(given, key) for key in (*READINGS, *QUALIFIERS)])
        key = object() if given.random else (asked, (given.needs_target or given.sense) and quarry)
        factor = Factor(_label(given), self._reading(key, self._reader(given, quarry)))
        factor.curve = None if given.curve is None else self.engine.catalog.curve(given.curve)
        factor.shape = SHAPES[given.shape]
        if given.ramp is not None:
            factor.start, factor.end = given.ramp
        for side in ("above", "below"):
            if (step := getattr(given, side)) is not None:
                setattr(factor, side, step)
                factor.shape = records.FLAT if given.ramp is None else factor.shape
        return factor

    def _reading(self, key: object, read: Reader | None) -> int:
        if key not in self._readings:
            self._readings[key] = len(self.mind.readers)
            self.mind.readers.append(read)
        return self._readings[key]

    def _reader(self, given: ConsiderationDefinition, quarry: Quarry) -> Reader:
        engine, catalog = self.engine, self.engine.catalog

        def whose(senses: Senses) -> Rows:
            return senses.targets(quarry) if given.of == "target" else senses.rows

        if given.attribute is not None:
            part = engine.attribute(given.attribute)
            whole = None if given.per is None else engine.attribute(given.per)
            return lambda senses: senses.share(part, whole, whose(senses))
        if given.tags is not None:
            query = catalog.query(given.tags)
            return lambda senses: senses.matches(query, whose(senses))
        if given.distance is not None:
            return lambda senses: senses.distance(quarry if given.distance == "target" else None)
        if given.count is not None:
            radius = self.given.sight if given.within is None else given.within
            relation, having = RELATIONS[given.count], catalog.requirement(given.having)
            return lambda senses: senses.count(relation, radius, having)
        if given.cooldown is not None:
            ability = engine.ability(given.cooldown)
            return lambda senses: senses.wait_for(ability, whose(senses))
        if given.doing is not None:
            key = action_key(given.doing)
            return lambda senses: self.system.thinking.seconds_doing(key, senses.rows)
        if given.random:
            return lambda senses: randomness.draws(engine, senses.rows)
        return self._own_reader(str(given.sense), given.params or {}, quarry)

    def _own_reader(self, name: str, params: Any, quarry: Quarry) -> Reader:
        """A game's own sense. It is asked only about those who have the target that they seek."""
        world = self.system.world
        sense: Any = world.library.formula(name, params)

        def read(senses: Senses) -> vec[float]:
            crowd, targets = map(world.crowd_in, (senses.rows, senses.targets(quarry)))
            readings, asked = np.zeros(len(crowd)), targets.exists | (not quarry.is_sought)
            if count := int(asked.sum()):
                result = sense.read(crowd[asked], targets[asked])
                readings[asked] = float_array(to_floats(result, count, f"the result of {name}"))
            return vec[float](readings)

        return read

    def _add_style(self, action: Action, definition: ActionDefinition) -> int:
        given, style = definition.steer, Style()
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
            turn = 180 if given.turn is None else given.turn
            degrees = turn * int(self.mind.interval) / UNITS_PER_SECOND
            style.twist = round(math.tan(math.radians(min(degrees, 170) / 2)), 9)
            style.far = math.inf if given.leash is None else given.leash
        if given.range is not None:
            style.near, style.far = given.range
        style.points = vec[float]([part for point in given.points or () for part in point])
        self.system.steering.styles.append(style)
        return len(self.system.steering.styles) - 1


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
