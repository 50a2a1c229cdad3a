"""Equipping into a slot takes off what was there."""

import pytest

from gas import Attribute, AttributeSet, GasError, World
from gas.data import load
from gas.saving import Replay


def boost(amount):
    return {"duration": "infinite", "modifiers": [{"attribute": "Power", "add": amount}]}


GAME = {
    "tags": ["Left", "Right"],
    "attribute_sets": {"Might": {"Power": 10}, "Quiver": {"Arrows": 5}},
    "effects": {
        "Sharp": boost(1),
        "Heavy": boost(100),
        "Doubled": boost({"attribute": "Power"}),
        "Fletched": boost({"attribute": "Arrows"}),
    },
    "ability_sets": {
        "Sword": {"slot": "Hand", "effects": ["Sharp"]},
        "Axe": {"slot": "Hand", "effects": ["Heavy"]},
        "Wand": {"slot": "Hand", "effects": ["Doubled"]},
        "Sling": {"slot": "Hand", "effects": ["Fletched"]},
        "Shield": {"slot": "Arm"},
        "Bow": {"slot": ["Hand", "Arm"], "attribute_sets": ["Quiver"]},
        "Ring": {"effects": ["Sharp"]},
    },
    "archetypes": {"Hero": {"attribute_sets": ["Might"]}},
}
LIBRARY = load(GAME)


def worn(hero, slot=None):
    return [item.name for item in hero.equipment(slot)]


@pytest.mark.parametrize(
    ("items", "left", "power"),
    [
        ("Sword Axe", "Axe", 110),
        ("Sword Sword", "Sword", 11),
        ("Axe Wand", "Wand", 20),  # it reads Power without the axe
        ("Sword Ring Shield Ring", "Sword Ring Shield Ring", 13),
        ("Sword Shield Bow", "Bow", 10),
        ("Bow Shield", "Shield", 10),
    ],
)
def test_what_is_left_on(items, left, power):
    hero = World(LIBRARY).spawn("Hero")
    for item in items.split():
        hero.equip(item)
    assert (worn(hero), hero["Power"]) == (left.split(), power)


def test_a_chosen_slot_is_saved_and_replayed(tmp_path):
    world = World(LIBRARY)
    hero = world.spawn("Hero")
    with world.record(tmp_path / "replay"):
        hero.equip("Sword", slot="left")
        hero.equip("Ring", slot="Right")
        hero.equip("Axe")
        world.step()
    replay = Replay(tmp_path / "replay", LIBRARY)
    replay.run()
    assert replay.world.checksum() == world.checksum()
    world.save(tmp_path / "save")
    patched = load({**GAME, "tags": ["Right", "Port"]})
    hero = World.load(tmp_path / "save", patched, renamed={"tags": {"Left": "Port"}}).entity(
        hero.id
    )
    assert [worn(hero, slot) for slot in ("Port", "Hand", "Arm")] == [["Sword"], ["Axe"], []]
    hero.equip("Shield", slot="Port")
    assert worn(hero) == ["Ring", "Axe", "Shield"]


def test_a_crowd_changes_weapons():
    heroes = World(LIBRARY).spawn_many("Hero", 3)
    heroes[:2].equip("Axe")
    heroes[[1, 2, 1]].equip("Sword")
    heroes.equip("Ring", slot="Left")
    assert heroes["Power"].tolist() == [111, 12, 12]


@pytest.mark.parametrize(("item", "slot"), [("Sling", None), ("Axe", "Hnad"), ("Axe", 3)])
def test_a_failed_change_leaves_the_old_item_on(item, slot):
    hero = World(LIBRARY).spawn("Hero")
    hero.equip("Bow")
    before = hero.world.checksum()
    with pytest.raises(GasError):
        hero.equip(item, slot=slot)
    assert hero.world.checksum() == before


def test_taking_off_the_old_item_may_despawn_its_wearer():
    class Might(AttributeSet):
        Power = Attribute(10)

        def post_attribute_change(self, entity, attribute, old, new):
            if new < old:
                entity.world.despawn(entity)

    hero = World(load(GAME, attribute_sets=[Might])).spawn("Hero")
    hero.equip("Axe")
    assert not hero.equip("Sword").is_active and not hero.exists


def test_a_patch_that_adds_a_starting_item_spares_the_players_choice():
    world = World(LIBRARY)
    armed, unarmed = world.spawn_many("Hero", 2)
    armed.equip("Axe")
    hero = {"attribute_sets": ["Might"], "ability_sets": ["Sword"]}
    world.reload(load({**GAME, "archetypes": {"Hero": hero}}))
    assert (worn(armed), worn(unarmed)) == (["Axe"], ["Sword"])
