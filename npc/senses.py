"""What a brain's rows perceive in one thought. Each thing is looked for once."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from librt.vecs import vec

from gas.engine import activation
from gas.engine.aim import AT_POINT, ENTITY_KIND, Aim
from gas.engine.attempt import Attempt
from gas.engine.captures import NOTHING_GIVEN
from gas.engine.timers import UNITS_PER_SECOND
from gas.engine.vectors import (
    NOBODY,
    BoolArray,
    FloatArray,
    IntArray,
    bool_array,
    float_array,
    gather_floats,
    gather_ints,
    int_array,
    to_floats,
    to_ints,
)
from gas.movement.space import RELATIONS
from gas.npc import scans

if TYPE_CHECKING:
    from gas.engine.records import Ability, Query
    from gas.npc.brain_definitions import ConsiderationDefinition, TargetDefinition
    from gas.npc.brain_system import BrainSystem
    from gas.system import Rows

SEARCHES = {"enemy": "enemies", "ally": "allies", "anyone": "anyone"}


def action_key(name: str) -> int:
    """How the state knows an action: by its name, so that a save outlives changes to the list."""
    return 1 + int.from_bytes(hashlib.sha256(name.casefold().encode()).digest()[:7])


class Quarry:
    """A kind of target. The actions that have the same one share its search."""

    def __init__(self, system: BrainSystem, given: TargetDefinition, sight: float) -> None:
        self.who, self.is_sought = given.who, given.who in SEARCHES
        self.radius = sight if given.within is None else given.within
        self.tags = system.engine.catalog.requirement(given.tags)
        self.in_sight = given.in_sight
        ranking = given.lowest or given.highest
        self.ranking = None if ranking is None else system.engine.attribute(ranking)
        self.sign = 1.0 if given.lowest else -1.0


class Senses:
    def __init__(self, system: BrainSystem, rows: Rows, commitment: float) -> None:
        self.system, self.engine, self.space = system, system.engine, system.space
        self.rows, self.commitment = rows, commitment
        self._targets: dict[Quarry, Rows] = {}

    def targets(self, quarry: Quarry) -> Rows:
        """A row for each thinker; 0 where there is nobody."""
        if quarry not in self._targets:
            if quarry.is_sought:
                self._targets[quarry] = self._search(quarry)
            else:
                self._targets[quarry] = to_ints(int_array(self.rows) * (quarry.who == "self"))
        return self._targets[quarry]

    def _search(self, quarry: Quarry) -> Rows:
        space, bodies, entities = self.space, self.space.bodies, self.engine.entities
        search = space.search(
            self.rows, vec[float]([quarry.radius]), RELATIONS[SEARCHES[quarry.who]]
        )
        search.tags = quarry.tags
        search.sight = space.sight() if quarry.in_sight else None
        if quarry.ranking is None:
            old = entities.rows_of(gather_ints(self.system.steering.target.v, self.rows))
            share = 1 / (1 + self.commitment)
            kept = scans.narrow_to_rivals(search, old, bodies.x.v, bodies.y.v, space.teams.v, share)
            nearer = int_array(space.nearest_rows(search))
            return to_ints(np.where(nearer, nearer, int_array(kept)))
        askers, found, _ = space.nearest_first(search)
        order = np.lexsort((quarry.sign * quarry.ranking.current.read(to_ints(found)), askers))
        answered, first = np.unique(askers[order], return_index=True)
        targets = np.zeros(len(self.rows), np.int64)
        targets[answered] = found[order][first]
        return to_ints(targets)

    def has_target(self, quarry: Quarry) -> BoolArray:
        found: BoolArray = int_array(self.targets(quarry)) != 0
        return found

    def matches(self, query: Query, rows: Rows | None = None) -> BoolArray:
        return bool_array(scans.matching(query, self.rows if rows is None else rows))

    def distance(self, quarry: Quarry | None) -> FloatArray:
        """To the target or, with None, to home."""
        bodies, steering = self.space.bodies, self.system.steering
        if quarry is None or quarry.who == "home":
            x, y = steering.home_x.read(self.rows), steering.home_y.read(self.rows)
        else:
            x, y = bodies.x.read(self.targets(quarry)), bodies.y.read(self.targets(quarry))
        dx, dy = x - bodies.x.read(self.rows), y - bodies.y.read(self.rows)
        distances: FloatArray = np.sqrt(dx * dx + dy * dy)
        return distances

    def count(self, who: str, radius: float, tags: Query | None) -> IntArray:
        search = self.space.search(self.rows, vec[float]([radius]), RELATIONS[who])
        search.tags = tags
        return int_array(self.space.counts_found(search))

    def share(self, attribute: str, per: str | None, rows: Rows) -> FloatArray:
        values: FloatArray = self.engine.attribute(attribute).current.read(rows)
        if per is None:
            return values
        wholes = self.engine.attribute(per).current.read(rows)
        shares: FloatArray = np.divide(values, wholes, np.zeros(len(rows)), where=wholes != 0)
        return shares

    def seconds_doing(self, key: int) -> FloatArray:
        spent = self.engine.now + 1 - self.system.started_at.read(self.rows)
        return np.where(self.system.actions.read(self.rows) == key, spent / UNITS_PER_SECOND, 0.0)

    def is_running(self, ability: Ability, rows: Rows) -> BoolArray:
        pool = self.engine.runs
        running: BoolArray = int_array(pool.find_each(rows, pool.ability, ability.number)) != 0
        return running

    def can_use(self, ability: Ability, quarry: Quarry, places: IntArray) -> BoolArray:
        """For some of the thinkers: whether the ability can start, or is running already."""
        attempt = self.attempt(ability, quarry, places)
        usable = self.is_running(ability, attempt.rows)
        usable[int_array(activation.ask(self.engine, attempt))] = True
        return usable

    def attempt(self, ability: Ability, quarry: Quarry, places: IntArray) -> Attempt:
        rows = gather_ints(self.rows, to_ints(places))
        return Attempt(ability, rows, self.aim(quarry, places), NOTHING_GIVEN)

    def aim(self, quarry: Quarry, places: IntArray) -> Aim:
        if quarry.who == "none":
            return Aim(NOBODY, NOBODY)
        if quarry.who != "home":
            targets = gather_ints(self.targets(quarry), to_ints(places))
            return Aim(ENTITY_KIND, gather_ints(self.engine.entities.id.v, targets))
        aim, steering = Aim(to_ints([AT_POINT]), NOBODY), self.system.steering
        rows = gather_ints(self.rows, to_ints(places))
        aim.x, aim.y = (gather_floats(axis.v, rows) for axis in (steering.home_x, steering.home_y))
        return aim


def reader(
    system: BrainSystem, given: ConsiderationDefinition, quarry: Quarry, sight: float
) -> Callable[[Senses], Any]:
    """The function that takes one consideration's reading for every row."""
    engine, catalog = system.engine, system.engine.catalog

    def whose(senses: Senses) -> Rows:
        return senses.targets(quarry) if given.of == "target" else senses.rows

    if (attribute := given.attribute) is not None:
        return lambda senses: senses.share(attribute, given.per, whose(senses))
    if given.tags is not None:
        query = catalog.query(given.tags)
        return lambda senses: senses.matches(query, whose(senses))
    if given.distance is not None:
        return lambda senses: senses.distance(quarry if given.distance == "target" else None)
    if (who := given.count) is not None:
        radius = sight if given.within is None else given.within
        having = catalog.requirement(given.having)
        return lambda senses: senses.count(who, radius, having)
    if given.cooldown is not None:
        ability = engine.ability(given.cooldown)
        return lambda senses: float_array(scans.waits_for(engine, ability, whose(senses)))
    if given.doing is not None:
        key = action_key(given.doing)
        return lambda senses: senses.seconds_doing(key)
    if given.random:
        return lambda senses: float_array(scans.draws(engine, senses.rows))
    sense: Any = system.world.library.formula(str(given.sense), given.params or {})

    def read(senses: Senses) -> FloatArray:
        readings = np.zeros(len(senses.rows))
        asked = senses.has_target(quarry) | (not quarry.is_sought)
        crowd, targets = map(system.world.crowd_in, (senses.rows, senses.targets(quarry)))
        if count := int(asked.sum()):
            result = sense.read(crowd[asked], targets[asked])
            readings[asked] = float_array(to_floats(result, count, f"the result of {given.sense}"))
        return readings

    return read
