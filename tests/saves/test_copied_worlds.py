"""Snapshots, clones, new seeds, and worlds in worker processes."""

import copy
import multiprocessing
import pickle
import random
from concurrent.futures import ProcessPoolExecutor

import pytest
from saga import GOBLIN, HERO, LIBRARY, in_the_thick_of_it

from gas import GasError, World
from gas.data import load, load_game
from gas.movement import CharacterMovementComponent, Movement, Terrain


def pickled(value):
    return pickle.loads(pickle.dumps(value))


def later(world):
    world.step(200)
    return world.checksum()


@pytest.mark.parametrize("duplicate", [World.clone, copy.deepcopy, pickled])
def test_a_copy_goes_the_same_way_alone(duplicate):
    world, heard = in_the_thick_of_it(), []
    world.signals.effect_executed.connect(heard.append)
    world.time_scale = 2
    twin, before = duplicate(world), world.checksum()
    expected = later(twin)
    assert (heard, world.checksum(), twin.time_scale) == ([], before, 2)
    assert twin.data["seen"] == {twin.entity(GOBLIN)}
    assert later(world) == expected != before


def test_a_restore_rewinds_the_games_data():
    world = in_the_thick_of_it()
    data, snapshot = world.data, world.snapshot()
    data["seen"].clear()
    data["gold"] = 5
    world.restore(snapshot)
    assert data == {"quest": "the bell", "seen": {world.entity(GOBLIN)}, "seed": 2**80}


@pytest.mark.parametrize("carry", [lambda snapshot: snapshot, pickled])
def test_another_worlds_snapshot_can_be_restored(carry):
    world, other = in_the_thick_of_it(), World(LIBRARY)
    strangers = other.spawn_many("Goblin", 9)
    snapshot, expected = world.snapshot(), later(world)
    other.restore(carry(snapshot))
    assert world.checksum() == expected
    assert strangers.exists.tolist() == [False, False, True, True] + [False] * 5
    assert later(other) == expected
    with pytest.raises(GasError, match="tick rate"):
        World(LIBRARY, 30).restore(snapshot)
    with pytest.raises(GasError, match="archetype Goblin"):
        World(load()).restore(snapshot)


def test_snapshots_of_a_large_world_stay_apart_though_they_share_columns(monkeypatch):
    monkeypatch.setattr("gas.snapshots.SHARING_FROM", 10)
    world = World(LIBRARY)
    horde, history = world.spawn_many("Goblin", 20), []
    for change in (
        lambda: horde[-1].set_base("Ward", -0.0),
        lambda: horde[-1].set_base("Health", 1),
        lambda: horde[5].add_tag("Armed"),
        lambda: horde[:9].apply("Poison"),
        lambda: world.despawn(horde[3]),
        lambda: world.restore(history[1][0]),
        lambda: world.spawn("Hero"),
        lambda: None,
    ):
        history.append((world.snapshot(), world.checksum()))
        change()
    for snapshot, checksum in history:
        world.restore(snapshot)
        assert world.checksum() == checksum


def test_a_large_world_rewinds_exactly_though_it_skips_unchanged_columns(monkeypatch):
    monkeypatch.setattr("gas.snapshots.SHARING_FROM", 1)
    world, chance, history = World(LIBRARY), random.Random(1), []
    horde = world.spawn_many("Goblin", 70)

    def move_an_effect(one):  # the pool keeps its size, and its slot changes hands
        horde.remove("Hex")
        one.apply("Hex")

    changes = [
        move_an_effect,
        lambda one: one.apply("Poison"),
        lambda one: one.set_base("Ward", chance.choice([0.0, -0.0, 1])),
        lambda one: horde.set_base("Ward", chance.random()),
        lambda one: world.advance(0.5),
    ]
    for _ in range(150):
        history.append((world.snapshot(), world.checksum()))
        chance.choice(changes)(horde[chance.choice([0, 66, 69])])
        if chance.random() < 0.5:
            snapshot, checksum = chance.choice(history[-4:])
            world.restore(snapshot)
            assert world.checksum() == checksum


def test_a_new_seed_changes_only_the_luck():
    world = in_the_thick_of_it()
    snapshot, rolls = world.snapshot(), []
    for seed in (None, 1, 2, 1):
        world.restore(snapshot, seed)
        assert world.entity(GOBLIN)["Health"] == 96
        rolls.append((world.entity(HERO).random(), world.spawn("Goblin").random()))
    assert len({roll for pair in rolls for roll in pair}) == 6 and rolls[1] == rolls[3]
    world.restore(snapshot)
    assert world.clone(seed=2).entity(HERO).random() == rolls[2][0]


@pytest.mark.parametrize("duplicate", [World.clone, pickled, lambda w: w.reload(load()) or w])
def test_a_terrain_that_was_set_by_hand_comes_along(duplicate):
    world = World(load())
    world.system(Movement).terrain = Terrain(100, walls=[[False, False, True]])
    CharacterMovementComponent.of(world.spawn("Runner", position=(50, 50))).move(1, 0)
    twin = duplicate(world)
    twin.advance(3)
    assert 100 < CharacterMovementComponent.of(twin.entity(1)).position[0] <= 200


def test_worlds_pass_to_a_worker_with_their_folders_scripts(tmp_path):
    (tmp_path / "scripts").mkdir()
    (tmp_path / "scripts" / "nap.py").write_text(
        "from gas import Ability\n"
        "class Nap(Ability):\n"
        "    def activate(self): self.wait(1, then=self.wake)\n"
        "    def wake(self): self.owner.set_base('Stamina', 1)\n"
    )
    (tmp_path / "game.yaml").write_text("archetypes: {Cat: {extends: Runner, abilities: [Nap]}}")
    world = World(load_game(tmp_path))
    world.spawn("Cat").activate("Nap")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as workers:
        returned = workers.submit(copy.copy, world).result()
    assert later(returned) == later(world)
    assert returned.entity(1)["Stamina"] < 20
