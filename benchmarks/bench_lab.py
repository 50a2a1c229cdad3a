"""Learning environments, scenario runs, reports and sweeps."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from harness import best, check, timed, workload

from gas.data import load
from gas.tools.env import gymnasium_env, parallel_env, vector_env
from gas.tools.runs import run_scenario

AGENT_STEP_NS = 500
"""2,000,000 a second."""


def vector_steps(env):
    """Nanoseconds for an agent's step, with observations, rewards, masks and resets.

    The actions are random, masked or not. Steps in which an arena resets are not counted.
    """
    chance = np.random.default_rng(0)
    actions = chance.integers(env.single_action_space.n, size=(50, env.num_envs))
    env.reset(seed=0)
    # Stagger the episodes, so that some arenas reset in every step, as in a long training run.
    for step in range(300):
        env.step(actions[step % 50])
        env.reset(options={"reset_mask": np.arange(env.num_envs) % 300 == step})
    rounds, endings, hurt = [], 0, 0
    for _ in range(4):
        steps = []
        time = sum(
            timed(lambda row=row, kept=steps: kept.append(env.step(row)[1:4])) for row in actions
        )
        ended = sum(int((terminated | truncated).sum()) for _, terminated, truncated in steps)
        rounds.append(time / (actions.size - ended))
        endings += ended
        hurt += sum(np.count_nonzero(rewards) for rewards, _, _ in steps)
    check(endings > env.num_envs / 4 and hurt > env.num_envs, "they fought, and episodes ended")
    check(len(env.arenas.world.entities()) == 2 * env.arenas.count, "every arena is full")
    return min(rounds)


@workload("vector env, both sides agents", (1024, 16_384), target={16_384: AGENT_STEP_NS})
def both_sides(arenas):
    return vector_steps(vector_env(arenas, agents="players"))


@workload("vector env, against a brain", (1024, 16_384), target={16_384: AGENT_STEP_NS})
def against_a_brain(arenas):
    return vector_steps(vector_env(arenas))


@workload("gymnasium env, a step", (200,), unit="us")
def single(steps):
    env, ends = gymnasium_env(), []

    def play():
        env.reset(seed=0)
        ends.extend(env.step(step % env.action_space.n)[2] for step in range(steps))

    time = best(play, 3)
    check(any(ends), "an episode ended")
    return time / steps / 1e3


@workload("pettingzoo env, a step", (200,), unit="us")
def parallel(steps):
    env = parallel_env()

    def play():
        env.reset(seed=0)
        for step in range(steps):
            env.step(dict.fromkeys(env.agents, step % 18))

    time = best(play, 3)
    check(env.arenas.world.tick == steps, "every step ran")
    return time / steps / 1e3


@workload("scenario run, an entity's tick", (10, 1000))
def scenario(count):
    groups = {
        name: {"archetype": name, "count": count // 2, "spread": 200 * count**0.5}
        for name in ("Hunter", "Caster")
    }
    library = load({"scenarios": {"Melee": {"duration": 5, "until": "time", "groups": groups}}})
    results = []
    time = best(lambda: results.append(run_scenario(library, "Melee")), 3)
    check(results[-1].groups["Caster"]["damage"] > count, "they fought")
    return time / count / 300


def command(*arguments):
    """Milliseconds for a whole command, and the JSON that it prints."""
    printed = []
    with tempfile.TemporaryDirectory() as folder:
        line = [sys.executable, "-m", "gas", *(a.replace("OUT", folder) for a in arguments)]
        time = timed(lambda: printed.append(subprocess.check_output([*line, "--json"])))
        check(any(Path(folder).iterdir()), "it wrote its file")
    return time / 1e6, json.loads(printed[0])


@workload("gas run --report", (1,), unit="ms")
def report(_):
    time, trace = command("run", "Skirmish", "--report=OUT/report.html")
    check(trace["winners"], "a side won")
    return time


@workload("gas sweep, a run", (10, 100), unit="ms")
def sweep(runs):
    options = "--vary=abilities.Bolt.cooldown=0.5,2", f"--seeds={runs // 2}", "--csv=OUT/sweep.csv"
    time, swept = command("sweep", "Duel", "--quiet", *options)
    quick, slow = (row["win_rate"] for row in swept["summary"] if row["group"] == "Caster")
    check(len(swept["runs"]) == 2 * runs and quick > slow, "the quicker caster won more")
    return time / runs
