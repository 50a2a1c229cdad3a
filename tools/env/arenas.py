"""`Arenas`: copies of a scenario in one world, stepped with arrays. It needs only numpy."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import numpy.typing as npt

from gas.data import load
from gas.engine.vectors import BoolArray, FloatArray, IntArray
from gas.errors import GasError
from gas.library import Library
from gas.movement import CrowdMovement, Movement
from gas.npc.scenario_definitions import (
    MOST_ENTITIES,
    ScenarioDefinition,
    attributes_of,
    settings_of,
)
from gas.npc.scenarios import Scenarios
from gas.tools.env.actions import Actions, choices_of
from gas.tools.env.layout import lay_out
from gas.tools.env.views import View, usual_observations, usual_rewards
from gas.tools.runs import pools_of, sides_of
from gas.world import World

if TYPE_CHECKING:
    from gas.crowd import Crowd

STOCK_ARENA = "Arena"
DECISIONS_A_SECOND = 10
MOST_PAIRS = 2**25
"""Of an agent and an enemy, over all arenas: each step measures every one."""
Observations = npt.NDArray[np.float32]


class Step(NamedTuple):
    """A row of each for every agent. An arena's episode ends for all its agents at once."""

    observations: Observations
    rewards: FloatArray
    terminated: BoolArray
    truncated: BoolArray


@dataclass
class Squad:
    """One group of agents, over every arena."""

    rows: slice
    columns: list[int]
    """The abilities that it chooses from, as places in the actions' list."""
    settings: dict[str, Any]
    crowd: Crowd = field(init=False)


class Arenas:
    """`count` arenas. Agent `i` of arena `a` is row `i * count + a` of every array.

    `agents` names the groups that the actions drive: by default the first `player` group, or with
    "players" all of them. `observe` and `reward` are given a `View`, and return a row for each
    agent. `gap` is the least distance between arenas.
    """

    def __init__(
        self,
        count: int = 1,
        library: Library | None = None,
        scenario: str = STOCK_ARENA,
        *,
        agents: str | Sequence[str] | None = None,
        abilities: Sequence[str] | None = None,
        observe: Callable[[View], npt.ArrayLike] = usual_observations,
        reward: Callable[[View], npt.ArrayLike] = usual_rewards,
        ticks_per_step: int | None = None,
        gap: float | None = None,
    ) -> None:
        self.library = library = load() if library is None else library
        if not isinstance(library, Library):
            raise GasError(f"expected a Library, from gas.data.load(), not {library!r:.60}")
        self.name = library.sections["scenarios"].spelling(scenario)
        self.scenario: ScenarioDefinition = library.sections["scenarios"][scenario]
        if ticks_per_step is None:
            ticks_per_step = max(round(self.scenario.tick_rate / DECISIONS_A_SECOND), 1)
        for what, number in (("the number of arenas", count), ("ticks_per_step", ticks_per_step)):
            if not isinstance(number, int | np.integer) or number < 1:
                raise GasError(f"{what} must be a whole number from 1, not {number!r:.60}")
        if gap is not None and not (isinstance(gap, int | float) and 0 <= gap < math.inf):
            raise GasError(f"gap must be a distance, not {gap!r:.60}")
        self.count, self.ticks_per_step = int(count), int(ticks_per_step)
        self.observe, self.reward = observe, reward
        self.agent_groups = self._agent_groups(agents)
        self._seat_members()
        self._offer(abilities)
        self._find_pools()
        self.origins, self._terrain = lay_out(library, self.scenario, self.count, gap)
        # Once glibc has seen so large a block freed, it stops handing each step's arrays back to
        # the system and faulting them in again, which is an eighth of a large step.
        np.empty(min(1000 * self.size, 31 << 20), np.uint8)
        self._observed: tuple[int, ...] | None = None
        self.observation_shape = self._observed = self.reset().shape[1:]

    def _agent_groups(self, agents: str | Sequence[str] | None) -> list[str]:
        groups = self.scenario.groups
        if agents is None or agents == "players":
            players = [name for name, group in groups.items() if group.player] or list(groups)[:1]
            return players if agents else players[:1]
        names = [agents] if isinstance(agents, str) else agents
        if not names:
            raise GasError(f"agents must name some of the groups {', '.join(groups)}")
        return list(dict.fromkeys(map(self.scenario.named_groups.spelling, names)))

    def _seat_members(self) -> None:
        """Number one arena's members, the agents first, and note who is whose enemy."""
        groups, side_of = self.scenario.groups, sides_of(self.library, self.scenario)
        self._seats: dict[str, slice] = {}
        members = 0
        for name in dict.fromkeys([*self.agent_groups, *groups]):
            self._seats[name] = slice(members, members := members + groups[name].count)
        agents = self._seats[self.agent_groups[-1]].stop
        if members * self.count > MOST_ENTITIES or agents * members * self.count > MOST_PAIRS:
            raise GasError(
                f"{self.count:,} arenas of {members:,} is too many: the limits are "
                f"{MOST_ENTITIES:,} entities, and {MOST_PAIRS:,} pairs of an agent and another"
            )
        self.agent_names = [
            f"{name.casefold()}_{i}"
            for name in self.agent_groups
            for i in range(groups[name].count)
        ]
        sides = np.concatenate([np.full(groups[n].count, side_of[n]) for n in self._seats])
        found, places = np.unique(sides, return_inverse=True)
        self.sides = [np.flatnonzero(sides == side) for side in found]
        """The seats of each side."""
        self.agent_sides = places[:agents]
        hostile = sides[:agents, None] != sides
        self.enemies = np.argsort(~hostile, axis=1, stable=True)[:, : hostile.sum(axis=1).max()]
        """For each agent of an arena, its enemies' seats; then padding, where not `are_enemies`."""
        self.are_enemies = np.take_along_axis(hostile, self.enemies, axis=1)
        self.ids = np.zeros((members, self.count), np.int64)

    def _offer(self, abilities: Sequence[str] | None) -> None:
        """Gather what each group of agents can choose into one list of actions."""
        offered: list[str] = []
        self.squads: list[Squad] = []
        for name in self.agent_groups:
            group, seats = self.scenario.groups[name], self._seats[name]
            given = choices_of(self.library, group) if abilities is None else abilities
            given = [given] if isinstance(given, str) else given
            own = list(dict.fromkeys(map(self.library.abilities.spelling, given)))
            offered += [ability for ability in own if ability not in offered]
            rows = slice(seats.start * self.count, seats.stop * self.count)
            columns = [offered.index(ability) for ability in own]
            self.squads.append(Squad(rows, columns, settings_of(self.library, group)))
        self.actions, self.size = Actions(offered), len(self.agent_names) * self.count

    def _find_pools(self) -> None:
        library, groups = self.library, self.scenario.groups
        self.pools: dict[str, Any] = {}
        """The maximum of each pool that any group has: an attribute's name, or a number."""
        for group in groups.values():
            rules = attributes_of(library, group)
            self.pools |= {pool: rules[pool].max for pool in pools_of(library, group)}
            if "Health" in rules:  # rewards need its scale, even if nothing caps it
                health = rules["Health"]
                self.pools.setdefault("Health", health.max or health.default or 1.0)
        held = {pool for name in self.agent_groups for pool in pools_of(library, groups[name])}
        self.agent_pools = sorted(held, key=str.casefold)

    def reset(self, seed: int = 0) -> Observations:
        """Start every arena again, in a new world."""
        self.world = World(self.library, self.scenario.tick_rate, seed)
        self.world.system(Movement).terrain = self._terrain
        self.ids[:] = 0
        self.ticks = np.zeros(self.count, np.int64)
        self.ended = np.zeros(self.count, np.bool_)
        """The arenas that the next step will reset."""
        return self.reset_some(np.ones(self.count, np.bool_))

    def reset_some(self, mask: BoolArray) -> Observations:
        """Start some arenas again. The others go on as they were."""
        if (mask := np.asarray(mask)).shape != (self.count,) or mask.dtype != np.bool_:
            raise GasError(f"expected a mask of {self.count} booleans, not {mask!r:.60}")
        self._refill(np.flatnonzero(mask))
        self.view = View(self)
        return self._observations()

    def _refill(self, arenas: Any) -> None:
        if len(arenas) == 0:
            return
        world = self.world
        world.despawn(world.crowd(self.ids[:, arenas].ravel()))
        origins, scenarios = self.origins[arenas], world.system(Scenarios)
        spawned = scenarios.spawn_copies(self.name, origins, self.agent_groups, arenas)
        for name, crowd in spawned.items():
            self.ids[self._seats[name], arenas] = crowd.ids.reshape(len(arenas), -1).T
        self.ticks[arenas], self.ended[arenas] = 0, False
        self.everybody: Crowd = world.crowd(self.ids.ravel())
        for squad in self.squads:
            squad.crowd = self.everybody[squad.rows]

    @property
    def agents(self) -> Crowd:
        return self.everybody[: self.size]

    def step(self, actions: npt.ArrayLike) -> Step:
        """Act, and let time pass. An arena whose episode ended resets instead, for no reward."""
        chosen = self.actions.checked(actions, self.size)
        self._act(chosen)
        self.world.step(self.ticks_per_step)
        self.ticks += self.ticks_per_step
        fresh, per_arena = self.ended.copy(), len(self.agent_names)
        self._refill(np.flatnonzero(fresh))
        before = self.view.all_health.reshape(self.ids.shape) * ~fresh
        view = self.view = View(self, before.ravel())
        rewards = np.asarray(self.reward(view), np.float64)
        if rewards.shape != chosen.shape:
            raise GasError(f"reward must return {len(chosen)} numbers, not shape {rewards.shape}")
        terminated = np.zeros(self.count, np.bool_)
        if self.scenario.until == "victory":
            terminated |= view.sides_left.sum(axis=0) < min(len(view.sides_left), 2)
            terminated |= ~view.alive.reshape(per_arena, -1).any(axis=0)
        terminated &= ~fresh
        truncated = (self.ticks >= self.scenario.ticks) & ~terminated
        self.ended = terminated | truncated
        fresh, terminated, truncated = (
            np.tile(a, per_arena) for a in (fresh, terminated, truncated)
        )
        return Step(self._observations(), np.where(fresh, 0, rewards), terminated, truncated)

    def _act(self, actions: IntArray) -> None:
        table, view = self.actions, self.view
        for squad in self.squads:
            chosen, settings = actions[squad.rows], squad.settings
            if Movement.name in settings:
                CrowdMovement.of(squad.crowd).move(table.stick_x[chosen], table.stick_y[chosen])
            if "sprint" in settings:
                squad.crowd.set_tag(settings["sprint"].request_tag, table.sprint[chosen])
        for squad, targets in zip(self.squads, view.squad_targets, strict=True):
            wanted = table.ability[actions[squad.rows]]
            choice = np.full(len(wanted), -1)
            for place, column in enumerate(squad.columns, 1):
                choice += place * ((wanted == column) & view.usable[squad.rows, column])
            squad.crowd.activate_each([table.abilities[c] for c in squad.columns], choice, targets)

    def action_masks(self) -> npt.NDArray[np.int8]:
        """A row for each agent, with 1 for each action whose ability would start now."""
        return self.actions.masks(self.view.usable)

    def _observations(self) -> Observations:
        seen = np.asarray(self.observe(self.view), np.float32)
        rows = self.size
        if seen.ndim < 2 or seen.shape != (rows, *(self._observed or seen.shape[1:])):
            raise GasError(
                f"observe must return {rows} rows, of one shape each time; not shape {seen.shape}"
            )
        return seen
