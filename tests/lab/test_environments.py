import warnings

import numpy as np
import pytest

from gas import GasError
from gas.data import load
from gas.tools.env import Arenas, gymnasium_env, parallel_env, vector_env

gymnasium = pytest.importorskip("gymnasium")
pytest.importorskip("pettingzoo")

ROOM = {"Room": {"map": ".....\n.....", "origin": [-50, -100]}}


def with_scenario(game, **keys):
    return load(game, {"scenarios": {"Test": {"extends": "Practice", **keys}}, "terrains": ROOM})


def test_gymnasiums_own_checks():
    from gymnasium.utils.env_checker import check_env

    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(gymnasium_env())


def test_pettingzoos_own_checks():
    from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test
    from pettingzoo.utils import parallel_to_aec

    with warnings.catch_warnings():
        warnings.simplefilter("error")
        parallel_api_test(parallel_env(), num_cycles=310)
        parallel_seed_test(parallel_env, num_cycles=20)
        api_test(parallel_to_aec(parallel_env()), num_cycles=20)


def test_the_vector_environment_fits_gymnasiums_wrappers(game):
    env = gymnasium.make_vec(
        "gas.tools.env.gymnasium_envs:gas/Arena-v0", 3, library=load(game), scenario="Practice"
    )
    zap = env.unwrapped.arenas.actions.number(ability="Zap")
    env = gymnasium.wrappers.vector.RecordEpisodeStatistics(env)
    assert env.reset(seed=1)[0] in env.observation_space
    for _ in range(31):  # Zap lands at 0, 1, 2 and 3 s
        seen, _, terminated, truncated, info = env.step(np.array([zap, zap, 0]))
    assert seen in env.observation_space and not truncated.any()
    assert terminated.tolist() == info["won"].tolist() == [True, True, False]
    assert info["episode"]["r"][:2] == pytest.approx([2, 2])  # all of its health, and the win


def test_an_ended_arena_resets_alone_on_the_next_step(game):
    env = vector_env(2, with_scenario(game, duration=0.3), "Test", observe=lambda v: v.position)
    east = np.array([1, 1])
    env.reset(seed=0)
    moved = env.step(east)[0]
    seen, _ = env.reset(options={"reset_mask": np.array([False, True])})
    assert seen.tolist() == [moved[0].tolist(), [0, 0]] and moved[1, 0] > 0
    assert [env.step(east)[3].tolist() for _ in range(2)] == [[False, False], [True, False]]
    seen, rewards, terminated, truncated, _ = env.step(east)
    assert seen[0].tolist() == [0, 0] and rewards[0] == 0 and not terminated.any()
    assert truncated.tolist() == [False, True] and len(env.arenas.world.entities()) == 4


def test_masks_say_what_would_start(game):
    env = gymnasium_env(load(game), "Practice", abilities=["zap", "Dash"])
    _, info = env.reset(seed=0)
    assert env.action_space.n == 54 and info["action_mask"].all()
    west, mask_of = env.arenas.actions.number(5, True), lambda info: info["action_mask"][::18]
    _, reward, _, _, info = env.step(west + 18)
    assert reward == pytest.approx(0.3) and mask_of(info).tolist() == [1, 0, 1]
    for _ in range(12):
        *_, info = env.step(west)
    hero = env.arenas.agents[0]
    assert hero.has_tag("State.Sprinting") and hero.cooldown("Zap").remaining == 0
    assert mask_of(info).tolist() == [1, 0, 1]  # now it is out of range
    assert env.action_masks().tolist() == info["action_mask"].astype(bool).tolist()


def test_the_usual_observations(game):
    env = gymnasium_env(load(game), "Practice", abilities=["Zap"])
    env.reset(seed=0)
    seen = env.step(18)[0]
    #           towards, distance, its velocity, its health, position, velocity, progress
    expected = [1, 0, 0.3, 0, 0, 0.7, 0, 0, 0, 0, 0.01]
    assert seen == pytest.approx([*expected, 1, 0.8, 1, 0])  # Health, Mana, Stamina; Zap


def test_health_with_no_maximum_still_rewards():
    plain = {"attribute_sets": {"Plain": {"Health": 60}}}
    plain["archetypes"] = {"Post": {"attribute_sets": ["Plain"], "movement": True}}
    plain["scenarios"] = {"Test": {"tick_rate": 10, "groups": {"A": "Gunner", "B": "Post"}}}
    plain["archetypes"]["Gunner"] = {"extends": "Post", "abilities": ["Strike"]}
    assert Arenas(1, load(plain), "Test").step([18]).rewards.tolist() == [15 / 60]


def test_each_group_has_its_own_choices():
    arenas = Arenas(agents="players")
    assert arenas.actions.abilities == ["Bolt", "Dash", "Strike"]
    arenas.agents.grant("Bolt")
    arenas.step([0, 0])
    assert arenas.action_masks()[1, 18:54:18].tolist() == [0, 1]


def test_seeds():
    def positions(seed):
        arenas = Arenas(4, observe=lambda view: view.position)
        first = arenas.reset(seed)
        again = [arenas.reset_some(np.arange(4) == 0)[0] for _ in range(2)]
        return np.array([*first, *again, *arenas.step(np.arange(4))[0]])

    assert (positions(1) == positions(1)).all() and (positions(1) != positions(2)).all()
    assert len(np.unique(positions(1)[:6], axis=0)) == 6


def test_arenas_do_not_notice_each_other(game):
    hunter = {"archetype": "Hunter", "position": [300, 0], "facing": 180}
    shooter = {"archetype": "Wizard", "inputs": {"every": 1, "activate": "Zap", "target": "Hero"}}
    groups = {"Dummy": hunter, "Shooter": {**shooter, "position": [0, 50], "team": 7}}
    groups["Dummy"]["team"] = 7
    library = with_scenario(game, terrain="Room", groups=groups)
    arenas = Arenas(5, library, "Test", observe=lambda view: view.position)
    for _ in range(9):
        seen = arenas.step(np.array([5, 3, 0, 0, 0]))[0]
    assert seen[:2] == pytest.approx(np.array([[-50, 0], [0, 100]]), abs=1)  # against the walls
    assert ((arenas.agents["Health"] <= 70) & (arenas.agents["Health"] >= 55)).all()
    assert (arenas.agents["Health"][2:] == 55).any()


def test_a_fallen_agent_leaves_while_its_side_fights_on(game):
    frail = {"archetype": "Wizard", "player": True, "team": 1, "attributes": {"Health": 10}}
    groups = {
        "Hero": {"archetype": "Wizard", "player": True, "team": 2, "position": [-100, 0]},
        "Dummy": {**frail, "position": [300, 0]},
        "Near": frail,
    }
    env = parallel_env(with_scenario(game, groups=groups), "Test", abilities=["Zap"])
    env.reset(seed=0)
    _, rewards, terminated, _, _ = env.step({"hero_0": 18})
    assert rewards == pytest.approx({"hero_0": 0.05, "dummy_0": 0, "near_0": -1.1})
    assert env.agents == ["hero_0", "dummy_0"] and terminated["near_0"]
    while env.agents:
        *_, infos = env.step({"hero_0": 18})
    assert {name: info["won"] for name, info in infos.items()} == {"hero_0": True, "dummy_0": False}


def test_own_rewards_and_several_agents_to_an_arena():
    env = vector_env(3, agents="players", reward=lambda view: view.agents["MaxHealth"])
    env.reset(seed=0)
    rewards = env.step(env.action_space.sample() % 18)[1]
    hunter, caster = (env.arenas.world.spawn(name)["MaxHealth"] for name in ("Hunter", "Caster"))
    assert env.num_envs == 6 and rewards.tolist() == [caster] * 3 + [hunter] * 3


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Arenas(0), "whole number from 1"),
        (lambda: Arenas(10**9), "too many"),
        (lambda: Arenas(scenario="Arenna"), "did you mean 'Arena'"),
        (lambda: Arenas(agents=["Huntr"]), "did you mean 'Hunter'"),
        (lambda: Arenas(abilities=["Blot"]), "did you mean 'Bolt'"),
        (lambda: Arenas(2, observe=lambda view: [1.0]), "must return 2 rows"),
        (lambda: Arenas(2, reward=lambda view: 1).step([0, 0]), "must return 2 numbers"),
        (lambda: Arenas(2).step([0]), "expected 2"),
        (lambda: Arenas(2).step([0, -1]), "not -1"),
        (lambda: Arenas(2).step([0.5, 1]), "whole-numbered"),
        (lambda: gymnasium_env(agents="players"), "use parallel_env"),
        (lambda: parallel_env().step({"casterr_0": 0}), "did you mean 'caster_0'"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(GasError, match=message):
        call()
