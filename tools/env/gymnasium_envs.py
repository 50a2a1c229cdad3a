"""`Arenas` behind Gymnasium's two interfaces. Importing this registers `gas/Arena-v0`."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np
import numpy.typing as npt
from gymnasium.spaces import Box, Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from gas.errors import GasError
from gas.tools.env.arenas import STOCK_ARENA, Arenas, Observations
from gas.tools.env.views import BOUND, usual_observations

if TYPE_CHECKING:
    from gas.library import Library

ENV_ID = "gas/Arena-v0"
Info = dict[str, Any]


def spaces_of(arenas: Arenas) -> tuple[Box[np.float32], Discrete[Any]]:
    """One agent's observations and actions."""
    bound = BOUND if arenas.observe is usual_observations else np.inf
    return Box(-bound, bound, arenas.observation_shape, np.float32), Discrete(arenas.actions.count)


def refuse_rendering(render_mode: str | None) -> None:
    if render_mode is not None:
        raise GasError("an arena draws nothing; `gas play` and `gas run --report` show a scenario")


def world_seed(generator: np.random.Generator) -> int:
    return int(generator.integers(2**62))


class ArenaEnv(gymnasium.Env[Observations, Any]):
    """One agent in one arena."""

    def __init__(
        self,
        library: Library | None = None,
        scenario: str = STOCK_ARENA,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        refuse_rendering(render_mode)
        self.arenas = Arenas(1, library, scenario, **options)
        if len(names := self.arenas.agent_names) > 1:
            raise GasError(
                f"Gymnasium has one agent, and here are {len(names)}; use parallel_env or "
                "vector_env, or give `agents` a group of one"
            )
        self.observation_space, self.action_space = spaces_of(self.arenas)
        given = {"library": library, "scenario": scenario, **options}
        self.spec = replace(gymnasium.spec(ENV_ID), kwargs=given)

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[Observations, Info]:
        super().reset(seed=seed)
        return self.arenas.reset(world_seed(self.np_random))[0], self._info()

    def step(self, action: Any) -> tuple[Observations, float, bool, bool, Info]:
        seen, rewards, terminated, truncated = self.arenas.step([action])
        return seen[0], float(rewards[0]), bool(terminated[0]), bool(truncated[0]), self._info()

    def action_masks(self) -> npt.NDArray[np.bool_]:
        """Under the name that maskable algorithms look for."""
        return self.arenas.action_masks().ravel().view(np.bool_)

    def _info(self) -> Info:
        return {"action_mask": self.arenas.action_masks()[0], "won": bool(self.arenas.view.won[0])}


class ArenaVectorEnv(VectorEnv[Observations, Any, Any]):
    """A sub-environment for each agent of each arena.

    `reset(options={"reset_mask": mask})` resets only the arenas of those sub-environments.
    """

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP, "render_modes": []}

    def __init__(
        self,
        num_envs: int,
        library: Library | None = None,
        scenario: str = STOCK_ARENA,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        refuse_rendering(render_mode)
        self.arenas = Arenas(num_envs, library, scenario, **options)
        self.num_envs = self.arenas.size
        self.single_observation_space, self.single_action_space = spaces_of(self.arenas)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[Observations, Info]:
        if (mask := (options or {}).get("reset_mask")) is not None:
            if (mask := np.asarray(mask)).shape != (self.num_envs,) or mask.dtype != np.bool_:
                raise GasError(f"reset_mask must be {self.num_envs} booleans, not {mask!r:.60}")
            chosen = mask.reshape(-1, self.arenas.count).sum(axis=0) > 0
            if seed is None:
                return self.arenas.reset_some(chosen), self._info()
            if not chosen.all():
                raise GasError("the arenas share a world and its seed; reset them all to change it")
        super().reset(seed=seed)
        return self.arenas.reset(world_seed(self.np_random)), self._info()

    def step(self, actions: Any) -> tuple[Observations, Any, Any, Any, Info]:
        return *self.arenas.step(actions), self._info()

    def action_masks(self) -> npt.NDArray[np.bool_]:
        return self.arenas.action_masks().view(np.bool_)

    def _info(self) -> Info:
        given = {"action_mask": self.arenas.action_masks(), "won": self.arenas.view.won}
        return given | {f"_{key}": np.ones(self.num_envs, np.bool_) for key in given}


gymnasium.register(ENV_ID, f"{__name__}:ArenaEnv", vector_entry_point=f"{__name__}:ArenaVectorEnv")
