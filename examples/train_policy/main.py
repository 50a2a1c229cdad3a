"""Train a caster to hold off the stock hunter, with numpy alone.

Each arena tries its own linear policy for an episode, and the next generation is drawn around the
best of them: the cross-entropy method. The result is then tested on seeds that it has not seen.

    python examples/train_policy/main.py
"""

import argparse
import math
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import numpy.typing as npt

from gas.tools.env import Arenas, View

Array = npt.NDArray[Any]
Policy = Callable[[Array, Array], Array]
"""From observations and action masks to actions."""

ABILITIES = ["Dash", "Bolt"]
TRAINING_STEPS = 100
"""Ten seconds show a policy's worth; the test plays whole episodes."""
ELITE = 0.125
"""The share of each generation that the next is drawn around."""
TEST_SEED = 1_000_000


def observe(view: View) -> Array:
    """The bearing of the hunter, then what the policy weighs, each from about -1 to 1."""
    x, y = view.target_offset.T
    range_, stamina = view.target_distance / 500 - 1, 2 * view.share("Stamina") - 1
    return np.column_stack([np.arctan2(y, x), np.ones(len(x)), range_.clip(max=2), stamina])


def linear_policy(arenas: Arenas, weights: Array) -> Policy:
    """Its outputs are a move towards the hunter and one around it, a sprint, a bolt and a dash."""
    actions = arenas.actions

    def act(observations: Array, masks: Array) -> Array:
        outputs = np.einsum("...ij,...i->j...", weights, observations[:, 1:])
        towards, around, sprint, *wishes = outputs
        eighths = np.round((observations[:, 0] + np.arctan2(around, towards)) / (np.pi / 4))
        direction = eighths.astype(int) % 8 + 1
        chosen: Array = actions.number(direction, sprint > 0)
        for ability, wish in zip(ABILITIES, wishes, strict=True):
            using = actions.number(direction, sprint > 0, ability)
            allowed = masks[np.arange(len(masks)), using] == 1
            chosen = np.where(allowed & (wish > 0), using, chosen)
        return chosen

    return act


def random_policy(chance: np.random.Generator) -> Policy:
    """Any action that the mask allows."""
    return lambda observations, masks: (chance.random(masks.shape) * masks).argmax(axis=1)


def play(
    arenas: Arenas, policy: Policy, seed: int, most_steps: float = math.inf
) -> tuple[Array, Array]:
    """One episode in each arena. Returns each one's total reward, and whether it was won."""
    observations = arenas.reset(seed)
    totals, won = np.zeros(arenas.count), np.zeros(arenas.count, bool)
    playing = np.ones(arenas.count, bool)
    while playing.any() and arenas.world.tick < most_steps * arenas.ticks_per_step:
        actions = policy(observations, arenas.action_masks())
        observations, rewards, terminated, truncated = arenas.step(actions)
        totals += rewards * playing
        won |= arenas.view.won & playing
        playing &= ~(terminated | truncated)
    return totals, won


def train(arenas: Arenas, generations: int, chance: np.random.Generator) -> Array:
    shape = arenas.observation_shape[0] - 1, 3 + len(ABILITIES)
    mean, spread = np.zeros(shape), np.ones(shape)
    for generation in range(generations):
        tried = chance.normal(mean, spread, (arenas.count, *shape))
        totals, won = play(arenas, linear_policy(arenas, tried), generation, TRAINING_STEPS)
        best = tried[np.argsort(totals)[-round(ELITE * arenas.count) :]]
        mean, spread = best.mean(axis=0), best.std(axis=0)
        print(f"generation {generation + 1:2}: reward {totals.mean():+.2f}, won {won.mean():.0%}")
    return mean


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--arenas", type=int, default=96)
    parser.add_argument("--generations", type=int, default=6)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    arenas = Arenas(options.arenas, abilities=ABILITIES, observe=observe)
    chance = np.random.default_rng(options.seed)
    started = time.perf_counter()
    weights = train(arenas, options.generations, chance)
    print(f"trained in {time.perf_counter() - started:.1f} s\n\nOn a seed that it has not seen:")
    policies = {"random": random_policy(chance), "trained": linear_policy(arenas, weights)}
    for name, policy in policies.items():
        totals, won = play(arenas, policy, TEST_SEED)
        print(f"{name:>8}: reward {totals.mean():+.2f}, won {won.sum()} of {len(won)}")


if __name__ == "__main__":
    main()
