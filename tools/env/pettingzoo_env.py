"""`Arenas` behind PettingZoo's parallel interface."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium.spaces import Box
from pettingzoo import ParallelEnv

from gas.errors import GasError, unknown_name
from gas.tools.env.arenas import STOCK_ARENA, Arenas, Observations
from gas.tools.env.gymnasium_envs import refuse_rendering, spaces_of, world_seed

if TYPE_CHECKING:
    from gas.library import Library

ByAgent = dict[str, Any]


class ArenaParallelEnv(ParallelEnv):  # type: ignore[misc]
    """One arena. An agent that dies is done, though its side may fight on."""

    metadata = {"name": "gas_arena_v0", "render_modes": [], "is_parallelizable": True}

    def __init__(
        self,
        library: Library | None = None,
        scenario: str = STOCK_ARENA,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        refuse_rendering(render_mode)
        self.render_mode = render_mode
        self.arenas = Arenas(1, library, scenario, **{"agents": "players", **options})
        self.possible_agents = list(self.arenas.agent_names)
        self.agents: list[str] = []
        self._rows = {name: row for row, name in enumerate(self.possible_agents)}
        spaces = {name: spaces_of(self.arenas) for name in self.possible_agents}
        self.observation_spaces = {name: pair[0] for name, pair in spaces.items()}
        self.action_spaces = {name: pair[1] for name, pair in spaces.items()}
        one = self.observation_spaces[self.possible_agents[0]]
        low, high = (np.tile(end.ravel(), len(spaces)) for end in (one.low, one.high))
        self.state_space = Box(low, high)
        self._generator = np.random.default_rng()
        self._seen: Observations = np.zeros(self.state_space.shape, np.float32)

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Any = None) -> tuple[ByAgent, ByAgent]:
        if seed is not None:
            self._generator = np.random.default_rng(seed)
        self.agents = list(self.possible_agents)
        self._seen = self.arenas.reset(world_seed(self._generator))
        return self._by_agent(self._seen), self._infos()

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        """An agent that is given no action stands still."""
        for name in actions.keys() - self._rows:
            raise GasError(unknown_name("agent", name, self._rows))
        if not self.agents:
            if actions:
                raise GasError("no episode is under way; call reset")
            return {}, {}, {}, {}, {}
        step = self.arenas.step([actions.get(name, 0) for name in self.possible_agents])
        self._seen = step.observations
        fallen = ~self.arenas.view.alive & (self.arenas.scenario.until == "victory")
        rewards, terminated, truncated = (
            self._by_agent(values.tolist())
            for values in (step.rewards, step.terminated | fallen, step.truncated & ~fallen)
        )
        result = self._by_agent(self._seen), rewards, terminated, truncated, self._infos()
        self.agents = [name for name in self.agents if not (terminated[name] or truncated[name])]
        return result

    def state(self) -> Observations:
        """Every agent's observation, end to end."""
        return self._seen.flatten()

    def render(self) -> None:
        """There is no render mode."""

    def _by_agent(self, values: Any) -> ByAgent:
        return {name: values[self._rows[name]] for name in self.agents}

    def _infos(self) -> ByAgent:
        pairs = zip(self.arenas.action_masks(), self.arenas.view.won.tolist(), strict=True)
        return self._by_agent([{"action_mask": mask, "won": won} for mask, won in pairs])
