import numpy as np
from npc_kit import apart, mover

from gas import World
from gas.data import load
from gas.npc import Brains
from gas.testing import sync_test

LIBRARY = load()


def test_a_hunter_sprints_in_bursts_and_is_never_exhausted():
    world = World(LIBRARY, tick_rate=20)
    hunter = world.spawn("Hunter", team=1)
    lure = world.spawn("Runner", position=(1000, 0), team=2)
    changes = []
    world.system(Brains).action_changed.connect(
        lambda e: changes.append((e.new, hunter["Stamina"]))
    )
    for _ in range(40 * 4):
        mover(lure).teleport((mover(hunter).position[0] + 1000, 0))
        world.step(5)
        assert not hunter.has_tag("State.Exhausted")
    assert [name for name, _ in changes[:5]] == ["Chase", "Stalk", "Chase", "Stalk", "Chase"]
    assert all(27 < stamina <= 30 for name, stamina in changes if name == "Stalk")
    assert all(55 <= stamina < 58 for name, stamina in changes[1:] if name == "Chase")


def test_prey_flees_and_a_hunter_runs_it_down():
    world = World(LIBRARY, tick_rate=20)
    hunter, prey = world.spawn("Hunter", team=1), world.spawn("Prey", position=(500, 0), team=2)
    world.advance(1)
    assert prey.has_tag("State.Sprinting") and mover(prey).velocity[0] > 500
    world.advance(30)
    assert prey.has_tag("State.Dead")
    brains = world.system(Brains)
    assert (brains.action(hunter), brains.action(prey)) == ("Roam", None)
    assert not prey.has_tag("State.SprintRequested")


def test_a_caster_kills_a_walker_without_letting_it_near():
    world = World(LIBRARY, tick_rate=20)
    caster = world.spawn("Caster", team=1)
    walker = world.spawn("Prey", {"WalkSpeed": 200}, position=(1200, 0), team=2, brain=None)
    mover(walker).move(-1, 0)
    gaps = []
    for _ in range(40):
        world.advance(0.25)
        gaps.append(apart(caster, walker))
    assert walker.has_tag("State.Dead") and min(gaps) > 500 and mover(caster).position[0] < -100


def melee(seed=0):
    game = {"terrains": {"Yard": {"default": True, "map": "........ ...#.... ...#.... ........"}}}
    world = World(load(game), tick_rate=20, seed=seed)
    for team, name in enumerate(["Hunter", "Caster", "Prey"]):
        places = np.array([[50 + 350 * team, 50 + 100 * i] for i in range(4)])
        world.spawn_many(name, 4, position=places, team=team + 1)
    return world


def test_brains_pass_the_sync_test():
    world = melee()
    sync_test(world, 50)
    assert (world.entities()["Health"] < world.entities()["MaxHealth"]).sum() > 3


def test_a_fight_goes_on_alike_from_a_save_and_differs_by_seed(tmp_path):
    world, other = melee(), melee(seed=1)
    world.step(23)
    world.save(tmp_path / "fight")
    loaded = World.load(tmp_path / "fight", world.library)
    for each in (world, loaded):
        each.step(80)
    other.step(103)
    assert loaded.checksum() == world.checksum()
    assert mover(other.entities()[0]).position != mover(world.entities()[0]).position
