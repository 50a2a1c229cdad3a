"""What a brain's rows perceive in one thought. Each thing is looked for once."""

import math
from typing import Any, final

from librt.vecs import vec
from mypy_extensions import i64

from gas.engine import activation, cooldowns
from gas.engine.ability_records import Ability
from gas.engine.aim import AT_POINT, ENTITY_KIND, Aim
from gas.engine.attempt import Attempt
from gas.engine.captures import NOTHING_GIVEN
from gas.engine.records import Attribute, Query
from gas.engine.vectors import NOBODY, gather_floats, gather_ints
from gas.movement.space_grid import Search, is_related
from gas.npc.records import Quarry
from gas.npc.steering import Steering


@final
class Senses:
    """`space` is the `Space` system, which is not compiled. A reading has an item for each row."""

    def __init__(self, steering: Steering, space: Any, rows: vec[i64], commitment: float) -> None:
        self.engine = steering.engine
        self.steering = steering
        self.space = space
        self.rows = rows
        self.commitment = commitment
        self._targets: dict[Quarry, vec[i64]] = {}

    # Targets.

    def targets(self, quarry: Quarry) -> vec[i64]:
        """A row for each thinker; 0 where there is nobody."""
        if not quarry.is_sought:
            return self.rows if quarry.is_entity else vec[i64]([0] * len(self.rows))
        if quarry not in self._targets:
            search = self._search(quarry.radius, quarry.relation, quarry.tags)
            search.sight = self.space.sight() if quarry.in_sight else None
            ranking = quarry.ranking
            self._targets[quarry] = (
                self._nearest(search) if ranking is None else self._best(search, ranking, quarry)
            )
        return self._targets[quarry]

    def _search(self, radius: float, relation: i64, tags: Query | None) -> Search:
        search: Search = self.space.search(self.rows, vec[float]([radius]), relation)
        search.tags = tags
        return search

    def _nearest(self, search: Search) -> vec[i64]:
        """An old target is kept unless another is nearer by the commitment."""
        kept = self.engine.entities.rows_of(gather_ints(self.steering.target.v, self.rows))
        distances, teams = self._distances_to(kept), gather_ints(self.space.teams.v, kept)
        hidden, sight, is_choosy = search.hidden, search.radius[0], search.is_choosy()
        search.radius, share = vec[float]([sight] * len(kept)), 1.0 / (1.0 + self.commitment)
        for i in range(len(kept)):
            row = kept[i]
            fits = row != 0 and row != self.rows[i] and distances[i] <= sight
            fits = fits and is_related(search.relation, search.teams[i], teams[i])
            fits = fits and (len(hidden) == 0 or hidden[row] == 0)
            if fits and (not is_choosy or search.accepts(i, row, 0.0, 0.0)):  # it has no cone
                search.radius[i] = distances[i] * share
            else:
                kept[i] = 0
        nearer: vec[i64] = self.space.nearest_rows(search)
        for i in range(len(kept)):
            kept[i] = nearer[i] or kept[i]
        return kept

    def _best(self, search: Search, ranking: Attribute, quarry: Quarry) -> vec[i64]:
        """Of equals, the nearest."""
        ranked: tuple[vec[i64], vec[i64], vec[float]] = self.space.ranked(search, None)
        askers, found, _ = ranked
        ranking.current.use()
        best, values = vec[i64]([0] * len(self.rows)), ranking.current.v
        for i in range(len(found)):
            leader = best[askers[i]]
            if leader == 0 or quarry.sign * values[found[i]] < quarry.sign * values[leader]:
                best[askers[i]] = found[i]
        return best

    # Readings.

    def has_target(self, quarry: Quarry) -> vec[float]:
        targets, answers = self.targets(quarry), vec[float]([0.0] * len(self.rows))
        for i in range(len(targets)):
            answers[i] = 1.0 if targets[i] else 0.0
        return answers

    def distance(self, quarry: Quarry | None) -> vec[float]:
        """To the target or, with None, to home."""
        if quarry is not None and quarry.who != "home":
            return self._distances_to(self.targets(quarry))
        xs, ys = self.steering.home_x.v, self.steering.home_y.v
        return self._distances(gather_floats(xs, self.rows), gather_floats(ys, self.rows))

    def _distances_to(self, others: vec[i64]) -> vec[float]:
        xs, ys = self.steering.bodies.x.v, self.steering.bodies.y.v
        return self._distances(gather_floats(xs, others), gather_floats(ys, others))

    def _distances(self, to_x: vec[float], to_y: vec[float]) -> vec[float]:
        rows, xs, ys = self.rows, self.steering.bodies.x.v, self.steering.bodies.y.v
        distances = vec[float]([0.0] * len(rows))
        for i in range(len(rows)):
            dx, dy = to_x[i] - xs[rows[i]], to_y[i] - ys[rows[i]]
            distances[i] = math.sqrt(dx * dx + dy * dy)
        return distances

    def count(self, relation: i64, radius: float, tags: Query | None) -> vec[float]:
        counts: vec[i64] = self.space.counts_found(self._search(radius, relation, tags))
        return vec[float]([float(count) for count in counts])

    def matches(self, query: Query, rows: vec[i64]) -> vec[float]:
        return vec[float]([1.0 if query.matches(row) else 0.0 for row in rows])

    def share(self, attribute: Attribute, per: Attribute | None, rows: vec[i64]) -> vec[float]:
        attribute.current.use()
        values = gather_floats(attribute.current.v, rows)
        if per is not None:
            per.current.use()
            wholes = per.current.v
            for i in range(len(rows)):
                values[i] = values[i] / wholes[rows[i]] if wholes[rows[i]] != 0.0 else 0.0
        return values

    def wait_for(self, ability: Ability, rows: vec[i64]) -> vec[float]:
        """Seconds until each has a charge in hand."""
        seconds = vec[float]([0.0] * len(rows))
        for i in range(len(rows)):
            if cooldowns.charges_of(self.engine, ability, rows[i]) == 0:
                seconds[i] = cooldowns.time_left(self.engine, ability, rows[i])[0]
        return seconds

    def can_use(self, ability: Ability, quarry: Quarry, places: vec[i64]) -> vec[float]:
        """1 where the ability can start or is running already; NaN for those not in `places`."""
        attempt, pool = self.attempt(ability, quarry, places), self.engine.runs
        running = pool.find_each(attempt.rows, pool.ability, ability.number)
        usable = vec[float]([math.nan] * len(self.rows))
        for i in range(len(places)):
            usable[places[i]] = 1.0 if running[i] else 0.0
        for able in activation.ask(self.engine, attempt):
            usable[places[able]] = 1.0
        return usable

    # For some of the thinkers.

    def attempt(self, ability: Ability, quarry: Quarry, places: vec[i64]) -> Attempt:
        rows = gather_ints(self.rows, places)
        return Attempt(ability, rows, self.aim(quarry, places), NOTHING_GIVEN)

    def aim(self, quarry: Quarry, places: vec[i64]) -> Aim:
        if quarry.is_entity:
            targets = gather_ints(self.targets(quarry), places)
            return Aim(ENTITY_KIND, gather_ints(self.engine.entities.id.v, targets))
        if quarry.who == "none":
            return Aim(NOBODY, NOBODY)
        aim, rows = Aim(vec[i64]([AT_POINT]), NOBODY), gather_ints(self.rows, places)
        aim.x = gather_floats(self.steering.home_x.v, rows)
        aim.y = gather_floats(self.steering.home_y.v, rows)
        return aim
