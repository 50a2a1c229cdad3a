"""Brains, auras, combat, terrain and distance matching, through each way that state travels."""

import copy
import os
import random

import pytest
import yaml

from gas import World
from gas.data import load
from gas.movement import CharacterMovementComponent, Space
from gas.testing import SyncTest

DATA = yaml.safe_load("""
terrains:
  Yard:
    cell_size: 100
    default: true
    legend: {"~": {friction: 0.1, grip: 0.2}}
    map: |
      ..........
      ....#.....
      ....#..~~.
      .......~~.
      ..........
effects:
  Chill: {duration: infinite, modifiers: {attribute: WalkSpeed, multiply: 0.5},
          granted_tags: State.Chilled}
  Crush: {executions: [{Damage: 60}]}
auras:
  Frost: {radius: 300, effects: [Chill]}
archetypes:
  Player: {extends: Fighter, combat: {respawn_after: 0.5}, distance_matching: true,
           regeneration: {Health: {rate: 10, delay: 0.3}}}
  Glacier: {extends: Zone, tags: [Aura.Frost]}
""")
LIBRARY = load(DATA)


def changed(change):
    data = copy.deepcopy(DATA)
    change(data)
    return load(data)


def skirmish():
    world = World(LIBRARY, 30, seed=4)
    for place, kind in enumerate(["Player", "Scout", "Hunter", "Prey", "Caster", "Glacier"]):
        world.spawn(kind, position=(50 + 150 * place, 50 + 390 * (place % 2)), team=place % 3)
    world.spawn("RecoveryZone", position=(100, 100))
    return world


def meddle(world, seed):
    chance = random.Random(seed)
    entity = world.entity(chance.choice([1, 2]))
    mover = CharacterMovementComponent.of(entity)
    tag = chance.choice(["Input.Sprint", "Input.Dash", "Input.Jump", "Input.Crouch"])
    chance.choice(
        [
            lambda: mover.move(chance.uniform(-1, 1), chance.uniform(-1, 1)),
            lambda: mover.move(0, 0),
            lambda: mover.look(chance.uniform(-180, 180)),
            lambda: mover.scale("mud", chance.random()),
            lambda: mover.tune(acceleration=chance.uniform(7, 20)),
            lambda: entity.press(tag),
            lambda: entity.press(tag),
            lambda: entity.release(tag),
            lambda: entity.set_base("Stamina", chance.choice([0.5, 30])),
            lambda: world.entity(1).apply("Crush", world.entity(2)),
            lambda: entity.apply("Stun", set_by_caller={"Data.Duration": 0.1}),
            lambda: world.system(Space).set_team(entity, chance.randrange(3)),
        ]
    )()
    world.step(2)


SEEDS = range(int(os.environ.get("GAS_EXAMPLES", 1)))


@pytest.mark.parametrize("seed", SEEDS)
def test_the_stock_systems_pass_the_sync_test(seed):
    world = skirmish()
    with SyncTest(world, save_every=5):
        for turn in range(40):
            meddle(world, f"{seed} {turn}")


@pytest.mark.parametrize("seed", SEEDS)
def test_reloads_that_only_add_definitions_change_nothing(seed):
    def add(data):
        data["tags"] = ["AAA", "Aura.Aardvark"]
        data["effects"]["Aardvark"] = {}
        data["auras"]["Aardvark"] = {"radius": 1, "effects": ["Chill"]}

    world, plain, longer = skirmish(), skirmish(), changed(add)
    for turn in range(30):
        meddle(world, f"{seed} {turn}"), meddle(plain, f"{seed} {turn}")
        if turn % 5 == 0:
            world.reload(longer if world.library is LIBRARY else LIBRARY)
    assert world.checksum() == plain.checksum()


def test_a_whole_skirmish_moves_to_an_older_world():
    home, away = skirmish(), World(LIBRARY, 30)
    for turn in range(10):
        meddle(home, turn)
    away.step(home.tick + 3000)
    away.import_entity(home.export_entity(home.entities()))
    for turn in range(10, 40):
        meddle(home, turn), meddle(away, turn)
    for one, other in zip(home.entities(), away.entities(), strict=True):
        places = [CharacterMovementComponent.of(entity).position for entity in (one, other)]
        assert (one.attributes(), one.tags(), places[0]) == (
            other.attributes(),
            other.tags(),
            places[1],
        )


def test_a_dropped_aura_lets_go_of_its_effects():
    def drop(data):
        del data["auras"]["Frost"], data["archetypes"]["Glacier"]["tags"]

    world = skirmish()
    victim = world.spawn("Runner", position=(850, 350))
    world.advance(0.5)
    assert victim.has_tag("State.Chilled")
    world.reload(changed(drop), drop_missing=True)
    assert not victim.has_tag("State.Chilled")


def test_a_system_that_an_archetype_loses_leaves_nothing_behind():
    def ground(data):
        data["archetypes"]["Player"] = {"attribute_sets": ["MotionAttributeSet"]}

    world = skirmish()
    world.despawn(world.crowd([3, 4, 5, 7]))
    player = world.entity(1)
    CharacterMovementComponent.of(player).move(0, 1)
    player.press("Input.Sprint")
    world.step(3)
    player.activate("Jump")
    world.step(2)
    assert player.has_tag("State.Airborne") and player.stacks("StaminaFlow") == 1
    world.reload(changed(ground), drop_missing=True)
    world.advance(1)
    assert not player.has_tag("State.Airborne") and not player.has_tag("State.Sprinting")
    assert player.active_effects() == []
