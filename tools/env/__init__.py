"""Scenarios as environments for reinforcement learning. docs/learning.md describes them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from gas.errors import import_extra
from gas.tools.env.actions import Actions
from gas.tools.env.arenas import STOCK_ARENA, Arenas
from gas.tools.env.views import View, usual_observations, usual_rewards

if TYPE_CHECKING:
    from gas.library import Library
    from gas.tools.env.gymnasium_envs import ArenaEnv, ArenaVectorEnv
    from gas.tools.env.pettingzoo_env import ArenaParallelEnv

__all__ = [
    "Actions",
    "Arenas",
    "View",
    "gymnasium_env",
    "parallel_env",
    "usual_observations",
    "usual_rewards",
    "vector_env",
]


def parallel_env(
    library: Library | None = None, scenario: str = STOCK_ARENA, **options: Any
) -> ArenaParallelEnv:
    """A PettingZoo environment, with an agent for each member of the `player` groups.

    `options` are the keywords of `Arenas`.
    """
    import_extra("pettingzoo", "learn")
    from gas.tools.env.pettingzoo_env import ArenaParallelEnv

    return ArenaParallelEnv(library, scenario, **options)


def gymnasium_env(
    library: Library | None = None, scenario: str = STOCK_ARENA, **options: Any
) -> ArenaEnv:
    """A Gymnasium environment. The agent is the first `player` group; others keep their brains."""
    import_extra("gymnasium", "learn")
    from gas.tools.env.gymnasium_envs import ArenaEnv

    return ArenaEnv(library, scenario, **options)


def vector_env(
    arenas: int = 1024, library: Library | None = None, scenario: str = STOCK_ARENA, **options: Any
) -> ArenaVectorEnv:
    """A Gymnasium vector environment: many arenas in one world, each of which resets alone."""
    import_extra("gymnasium", "learn")
    from gas.tools.env.gymnasium_envs import ArenaVectorEnv

    return ArenaVectorEnv(arenas, library, scenario, **options)
