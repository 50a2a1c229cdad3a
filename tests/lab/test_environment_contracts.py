"""The environments keep Gymnasium's and PettingZoo's conventions, judged by their own code."""

import numpy as np
import pytest

from gas import GasError
from gas.data import load
from gas.tools.env import gymnasium_env, parallel_env, vector_env

gymnasium = pytest.importorskip("gymnasium")
pytest.importorskip("pettingzoo")


def short_practice(game):
    """Nothing in it is random, and four Zaps win just before its time is up."""
    return load(game, {"scenarios": {"Test": {"extends": "Practice", "duration": 3.5}}})


def test_it_steps_and_resets_as_gymnasiums_own_vector_of_single_arenas(game):
    library = short_practice(game)
    ours = vector_env(2, library, "Test")
    theirs = gymnasium.vector.SyncVectorEnv([lambda: gymnasium_env(library, "Test")] * 2)
    assert ours.metadata["autoreset_mode"] == theirs.metadata["autoreset_mode"]
    assert (ours.observation_space, ours.action_space) == (
        theirs.observation_space,
        theirs.action_space,
    )
    actions, endings = np.array([ours.arenas.actions.number(ability="Zap"), 0]), np.zeros(2)
    for env in (ours, theirs):
        env.reset(seed=0)
    for step in range(80):
        if step == 40:
            for env in (ours, theirs):
                env.reset(options={"reset_mask": np.array([False, True])})
        (*got, info), (*wanted, their_info) = ours.step(actions), theirs.step(actions)
        assert info.keys() == their_info.keys()
        pairs = [*zip(got, wanted, strict=True), *((info[k], their_info[k]) for k in info)]
        for value, expected in pairs:
            np.testing.assert_allclose(value, expected, atol=1e-6, strict=True)
        endings += got[2].sum(), got[3].sum()
    assert endings.tolist() == [2, 2]


def test_the_step_that_resets_never_ends_an_episode_even_a_hopeless_one(game):
    groups = {"Dummy": {"archetype": "Dummy", "attributes": {"Health": 0}}}
    library = load(game, {"scenarios": {"Test": {"extends": "Practice", "groups": groups}}})
    env = vector_env(1, library, "Test")
    env.reset(seed=0)
    assert [env.step([0])[2][0] for _ in range(4)] == [True, False, True, False]


def test_a_seed_may_come_with_a_mask_only_if_that_resets_everything():
    env = vector_env(2)
    expected = env.reset(seed=5)[0]
    seen = env.reset(seed=5, options={"reset_mask": np.array([True, True])})[0]
    assert seen.tolist() == expected.tolist() != env.reset()[0].tolist()
    with pytest.raises(GasError, match="reset them all"):
        env.reset(seed=5, options={"reset_mask": np.array([True, False])})


def test_masks_suit_the_spaces_samplers(game):
    env = vector_env(3, short_practice(game), "Test", abilities=["Zap"])
    env.reset(seed=0)
    env.action_space.seed(0)
    masks = tuple(env.step(np.array([18, 18, 0]))[4]["action_mask"])
    samples = np.array([env.action_space.sample(masks) for _ in range(30)])
    assert (samples >= 18).any(axis=0).tolist() == [False, False, True]


def test_one_seed_settles_the_episodes_that_follow_it():
    def starts(env, seed):
        return [repr(env.reset(seed=given)[0]) for given in (seed, None, None)]

    for env in (gymnasium_env(), vector_env(2), parallel_env()):
        first = starts(env, 1)
        assert first == starts(env, 1) and len({*first, *starts(env, 2)}) == 6


def test_a_fallen_agent_leaves_a_game_of_turns_too(game):
    from pettingzoo.utils import parallel_to_aec

    player = {"archetype": "Wizard", "player": True}
    frail = {**player, "team": 1, "attributes": {"Health": 10}}
    groups = {"Hero": {**player, "team": 2}, "Dummy": {**frail, "position": [300, 0]}}
    groups["Near"] = {**frail, "position": [100, 0]}
    library = load(game, {"scenarios": {"Test": {"extends": "Practice", "groups": groups}}})
    env, left = parallel_to_aec(parallel_env(library, "Test", abilities=["Zap"])), []
    env.reset(seed=0)
    for agent in env.agent_iter(100):
        if env.last()[2]:
            left.append(agent)
        env.step(None if agent in left else 18 * (agent == "hero_0"))
    assert left == ["near_0", "dummy_0", "hero_0"] and not env.agents
