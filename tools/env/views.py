"""What observations and rewards are made from, and the usual ones."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import numpy.typing as npt

from gas.engine.vectors import BoolArray, FloatArray, int_array, to_ints
from gas.movement import Movement
from gas.npc.scenarios import is_alive

if TYPE_CHECKING:
    from gas.crowd import Crowd
    from gas.engine.columns import Column
    from gas.tools.env.arenas import Arenas

LENGTH, SPEED = 1000, 600
"""What the usual observations divide by."""
BOUND = 10.0


class View:
    """The arenas after a step. Every public array, and crowd, has a row for each agent.

    It is good until the next step or reset.
    """

    def __init__(self, arenas: Arenas, health_before: FloatArray | None = None) -> None:
        self.arenas, self.world = arenas, arenas.world
        self._rows = arenas.everybody.current_rows()
        self._shape = arenas.ids.shape  # members by arenas, the agents first
        self._size = arenas.size
        self._living = is_alive(arenas.everybody).reshape(self._shape)
        bodies = self.world.system(Movement).bodies
        self._x, self._y = self._read(bodies.x), self._read(bodies.y)
        self._velocity = self._read(bodies.velocity_x), self._read(bodies.velocity_y)
        self.all_health = self._shares("Health")
        """As a share of the maximum, for every member of every arena."""
        self._lost = np.zeros(self._shape)
        if health_before is not None:
            self._lost = np.maximum(health_before - self.all_health, 0).reshape(self._shape)
        self._nearest, self.has_target = self._find_targets()
        self.alive: BoolArray = self._living.ravel()[: self._size]
        found = self._target_rows = int_array(self._rows)[self._nearest] * self.has_target
        self.squad_targets = [self.world.crowd_in(to_ints(found[s.rows])) for s in arenas.squads]
        abilities = arenas.actions.abilities
        self.usable: BoolArray = np.zeros((len(abilities), self._size), np.bool_).T
        """A column for each ability: whether it would start, aimed at the target."""
        for squad, targets in zip(arenas.squads, self.squad_targets, strict=True):
            usable = squad.crowd.usable([abilities[column] for column in squad.columns], targets)
            self.usable.T[squad.columns, squad.rows] = usable.T
        self.sides_left = np.array([self._living[seats].any(axis=0) for seats in arenas.sides])
        """By side and arena."""

    def _read(self, column: Column) -> FloatArray:
        return column.read(self._rows)

    def _shares(self, pool: str) -> FloatArray:
        if (limit := self.arenas.pools.get(pool)) is None:
            return np.zeros(len(self._rows))
        values = self._read(self.world.engine.attribute(pool).current)
        if isinstance(limit, str):
            limit = self._read(self.world.engine.attribute(limit).current)
        shares: FloatArray = values / np.maximum(limit, 1e-9)
        return shares

    def _find_targets(self) -> tuple[Any, BoolArray]:
        """Each agent's target as an index into everybody, and whether there is one."""
        (_, count), enemies = self._shape, self.arenas.enemies
        x, y = self._x.reshape(self._shape), self._y.reshape(self._shape)
        own, arena = slice(len(enemies)), np.arange(count)
        nearest = np.zeros((len(enemies), count), np.int64)
        least = np.full(nearest.shape, np.inf)
        for members, is_enemy in zip(enemies.T, self.arenas.are_enemies.T, strict=True):
            gaps = (x[members] - x[own]) ** 2 + (y[members] - y[own]) ** 2
            closer = (gaps < least) & self._living[members] & is_enemy[:, None]
            np.copyto(least, gaps, where=closer)
            np.copyto(nearest, members[:, None] * count + arena, where=closer)
        return nearest.ravel(), (least < np.inf).ravel()

    def _of_target(self, values: FloatArray) -> FloatArray:
        found: FloatArray = values[self._nearest] * self.has_target
        return found

    def _for_agents(self, by_arena: Any) -> Any:
        return np.tile(by_arena, len(self.arenas.enemies))

    @cached_property
    def agents(self) -> Crowd:
        return self.arenas.agents

    @cached_property
    def targets(self) -> Crowd:
        """The nearest living enemy in the agent's arena, or an empty place."""
        return self.world.crowd_in(to_ints(self._target_rows))

    def share(self, pool: str) -> FloatArray:
        """A pool over its maximum; 0 for an agent that lacks it."""
        pool = self.world.library.attributes.spelling(pool)
        return (self.all_health if pool == "Health" else self._shares(pool))[: self._size]

    @cached_property
    def position(self) -> FloatArray:
        """x and y, as in the scenario."""
        axes = zip((self._x, self._y), self.arenas.origins.T, strict=True)
        return np.array([own[: self._size] - self._for_agents(at) for own, at in axes]).T

    @cached_property
    def velocity(self) -> FloatArray:
        return np.array([axis[: self._size] for axis in self._velocity]).T

    @cached_property
    def target_offset(self) -> FloatArray:
        """x and y, from the agent. This and its kin are 0 where there is no target."""
        axes = [axis[self._nearest] - axis[: self._size] for axis in (self._x, self._y)]
        offsets: FloatArray = np.array(axes) * self.has_target
        return offsets.T

    @cached_property
    def target_distance(self) -> FloatArray:
        x, y = self.target_offset.T
        distances: FloatArray = np.sqrt(x * x + y * y)
        return distances

    @cached_property
    def target_velocity(self) -> FloatArray:
        return np.array([self._of_target(axis) for axis in self._velocity]).T

    @cached_property
    def target_health(self) -> FloatArray:
        """As a share of its maximum."""
        return self._of_target(self.all_health)

    @cached_property
    def progress(self) -> FloatArray:
        """The share of the scenario's duration that has passed."""
        passed: FloatArray = self._for_agents(self.arenas.ticks / self.arenas.scenario.ticks)
        return passed

    @cached_property
    def health_lost(self) -> FloatArray:
        """In this step, as a share of the maximum."""
        return self._lost.ravel()[: self._size]

    @cached_property
    def enemy_health_lost(self) -> FloatArray:
        """The mean of `health_lost` over the agent's enemies."""
        counted = self.arenas.are_enemies
        weights = counted / np.maximum(counted.sum(axis=1, keepdims=True), 1)
        lost: FloatArray = (self._lost[self.arenas.enemies] * weights[..., None]).sum(axis=1)
        return lost.ravel()

    @cached_property
    def won(self) -> BoolArray:
        """Whether the agent's side is the only one left, of several."""
        left = self.sides_left
        alone: BoolArray = left[self.arenas.agent_sides] & (left.sum(axis=0) == 1) & (len(left) > 1)
        return alone.ravel()


def usual_observations(view: View) -> npt.NDArray[np.float32]:
    """The columns that docs/learning.md lists, each within 10 of 0."""
    offset, distance = view.target_offset.T, view.target_distance
    columns = [
        *(offset / np.maximum(distance, 1e-9)),
        distance / LENGTH,
        *(view.target_velocity.T / SPEED),
        view.target_health,
        *(view.position.T / LENGTH),
        *(view.velocity.T / SPEED),
        view.progress,
        *(view.share(pool) for pool in view.arenas.agent_pools),
        *view.usable.T,
    ]
    observations = np.stack(columns, axis=1, dtype=np.float32)
    return observations.clip(-BOUND, BOUND, out=observations)


def usual_rewards(view: View) -> FloatArray:
    """The share of their health that the enemies lost, less the agent's; +1 to win, -1 to die."""
    won = view.won & (view.arenas.scenario.until == "victory")
    died = ~view.alive & (view.health_lost > 0)
    return view.enemy_health_lost - view.health_lost + won - died
