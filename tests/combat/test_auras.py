"""Zones and auras."""

import numpy as np
import pytest

from gas import DefinitionError, World
from gas.data import load
from gas.movement import CharacterMovementComponent, CrowdMovement, Space


def add(attribute, amount, **keys):
    return {"modifiers": [{"attribute": attribute, "add": amount}], **keys}


GAME = {
    "tags": ["Aura.Guard", "Aura.Rally", "Aura.Trap", "Flying"],
    "effects": {
        "Guarded": add("Armor", 10, duration="infinite"),
        "Rallied": add("Armor", 1, duration="infinite", stacking={"limit": 2}),
        "Banner": {"duration": 1, "granted_tags": ["Aura.Guard"]},
        "Spike": {"executions": [{"Damage": 10}]},
        "Tear": {"executions": [{"Damage": 1}]},
    },
    "auras": {
        "Guard": {"radius": 100, "who": "allies", "effects": ["Guarded"]},
        "Rally": {"radius": 100, "include_self": False, "effects": ["Rallied"]},
        "Trap": {
            "radius": 100,
            "who": "enemies",
            "target_tags": {"none": ["Flying"]},
            "on_enter": ["Spike"],
            "on_exit": ["Tear"],
            "interval": 0.5,
        },
    },
    "archetypes": {"Unit": {"movement": True, "combat": True}},
}
LIBRARY = load(GAME)


@pytest.fixture
def world():
    return World(LIBRARY)


def put(entity, x):
    CharacterMovementComponent.of(entity).teleport((x, 0))


def test_two_stamina_effects_inside_a_zone_and_one_outside_over_100_crossings(world):
    world.spawn("RecoveryZone", {"ZoneRadius": 20})
    runner = world.spawn("Runner", position=(-25, 0))
    mover, counts = CharacterMovementComponent.of(runner), [1]
    while len(counts) <= 200:
        if abs(x := mover.position[0]) > 20:
            mover.move(-np.sign(x), 0)
        world.step()
        count = len(runner.active_effects("StaminaFlow"))
        assert count == (2 if abs(mover.position[0]) <= 20 else 1)
        counts += [count] * (count != counts[-1])
    assert counts == [1, 2] * 100 + [1]


def test_zones_add_their_rates_for_just_the_time_inside(world):
    world.spawn_many("RecoveryZone", 2, {"ZoneRate": [5, 1]})
    runner = world.spawn("Runner", {"Stamina": 20})
    world.step(120)
    put(runner, 999)
    world.step(60)
    assert runner["Stamina"] == pytest.approx(20 + 2 * 3 + (5 + 1) * 2)


def test_an_aura_follows_its_tag_its_bearer_and_teams(world):
    units = world.spawn_many(
        "Unit", 4, position=[(0, 0), (100, 0), (101, 0), (5, 0)], team=[1, 1, 1, 2]
    )

    def armour():
        world.step()
        return units["Armor"].tolist()

    units[0].apply("Banner")
    assert armour() == [10, 10, 0, 0]
    assert units[1].active_effects("Guarded")[0].source == units[0]
    put(units[0], 50)
    assert armour() == [10, 10, 10, 0]
    world.system(Space).set_team(units[0], 0)
    assert armour() == [10, 0, 0, 0]
    world.advance(1)
    assert armour() == [0, 0, 0, 0]
    assert not any(phase.is_busy() for name, phase in world.engine.phases.items() if name == "late")


@pytest.mark.parametrize("end", [lambda c: c.world.despawn(c), lambda c: c.set_base("Health", 0)])
def test_an_aura_goes_with_its_bearer(world, end):
    bearer, friend = world.spawn_many("Unit", 2, team=1)
    bearer.add_tag("Aura.Guard")
    world.step()
    end(bearer)
    world.spawn("Unit", team=1)  # it may take the bearer's row
    world.step()
    assert friend["Armor"] == 0


def test_a_held_effect_returns_after_a_respawn_and_others_are_left_alone(world):
    bearer, friend = world.spawn_many("Unit", 2, team=1)
    bearer.add_tag("Aura.Guard")
    world.step()
    friend.respawn()
    own = friend.apply("Guarded")
    world.step()
    assert friend["Armor"] == 20
    put(friend, 999)
    world.step()
    assert friend.active_effects() == [own]


def test_stacks_follow_the_bearers_up_to_the_limit(world):
    unit, bearers = world.spawn("Unit"), world.spawn_many("Zone", 3)
    bearers.add_tag("Aura.Rally")
    seen = []
    for bearer in (*bearers, None):
        world.step()
        seen.append(unit.stacks("Rallied"))
        if bearer:
            put(bearer, 999)
    assert seen == [2, 2, 1, 0]


def test_entries_and_exits_apply_once_at_the_interval(world):
    world.spawn("Zone").add_tag("Aura.Trap")
    walker, bird = world.spawn_many("Unit", 2)
    bird.add_tag("Flying")
    world.step(29)
    assert walker["Health"] == 100
    world.step(61)
    put(walker, 999)
    world.step(29)
    assert (walker["Health"], bird["Health"]) == (90, 100)
    world.step(99)
    assert walker["Health"] == 89


def test_auras_survive_a_restore_and_a_save(world):
    random = np.random.default_rng(0)
    units = world.spawn_many("Unit", 30, position=random.uniform(0, 400, (30, 2)), team=1)
    units[:5].add_tag("Aura.Guard"), units[3:9].add_tag("Aura.Rally")
    CrowdMovement.of(units).move(*random.normal(0, 0.3, (2, 30)))
    world.step(10)
    saved, copy = world.snapshot(), world.clone()
    world.step(20), copy.step(20)
    expected = world.checksum()
    world.restore(saved)
    world.step(20)
    assert world.checksum() == copy.checksum() == expected
    assert units["Armor"].max() >= 10


@pytest.mark.parametrize(
    ("aura", "archetype", "fault"),
    [
        ({}, {}, "nothing has this aura"),
        ({"tag": "A", "effects": ["Spike"]}, {}, "instant"),
        ({"tag": "A", "radius": -1}, {}, "negative"),
        ({}, {"tags": ["Aura.Bad"]}, "needs a position"),
    ],
)
def test_bad_auras_are_refused(aura, archetype, fault):
    with pytest.raises(DefinitionError, match=fault):
        load(GAME, {"auras": {"Bad": aura}, "archetypes": {"Odd": archetype}})


@pytest.mark.parametrize("key", ["effects", "on_enter", "on_exit"])
def test_a_value_that_an_aura_does_not_give_is_reported_at_load(key):
    effects = {"effects": {"Warm": add("Armor", {"set_by_caller": "Data.Heat"}, duration=1)}}
    aura = {"tag": "A", key: ["Warm"]}
    with pytest.raises(DefinitionError, match=rf"(?s){key}.*Data\.Heat.*set_by_caller"):
        load(GAME, effects, {"auras": {"Fire": aura}})
    load(GAME, effects, {"auras": {"Fire": {**aura, "set_by_caller": {"Data.Heat": 1}}}})


def test_an_effect_that_is_removed_after_a_quiet_spell_comes_back(world):
    unit = world.spawn("Unit", team=1)
    unit.add_tag("Aura.Guard")
    world.step(5)
    unit.active_effects("Guarded")[0].remove()
    assert unit["Armor"] == 0
    world.step()
    assert unit["Armor"] == 10
