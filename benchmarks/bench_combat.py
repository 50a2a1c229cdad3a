"""Stock combat, in nanoseconds for each entity."""

import numpy as np
from harness import SIZES, best, check, workload

from gas import World
from gas.data import load

HITS = 10
LIBRARY = load(
    {
        "effects": {
            "Jab": {"executions": [{"Damage": 4}]},
            "Chip": {"modifiers": [{"attribute": "Health", "add": -1}]},
            "Slay": {"executions": [{"Damage": 1000}]},
            "Barrier": {"duration": 9, "modifiers": [{"attribute": "Shield", "add": 50}]},
        },
        "abilities": {"Jab": {"target_effects": ["Jab"]}},
        "archetypes": {
            "Knight": {"combat": {"respawn_after": 1}, "abilities": ["Jab"]},
            "Crate": {"attribute_sets": ["Vitals"]},
            "Troll": {"combat": True, "regeneration": {"Health": {"rate": 5, "period": 0.1}}},
        },
    }
)


def armies(size, **stats):
    world = World(LIBRARY)
    return world, world.spawn_many("Knight", size, stats), world.spawn_many("Knight", size, stats)


@workload("combat: damage", SIZES)
def damage(size):
    _, red, blue = armies(size, Armor=100)
    figure = best(lambda: blue.apply("Jab", red), HITS) / size
    check((blue["Health"] == 100 - 2 * HITS).all(), "damage")
    return figure


@workload("combat: a plain hit beside mortals", SIZES)
def plain_hit(size):
    """Those that ask for no combat rules, in a world where others do."""
    world, _, _ = armies(1)
    crates = world.spawn_many("Crate", size)
    figure = best(lambda: crates.apply("Chip"), HITS) / size
    check((crates["Health"] == 100 - HITS).all(), "plain hit")
    return figure


@workload("combat: attack, one call each", (1, 10_000))
def attack_calls(size):
    _, red, blue = armies(size, Armor=100)
    pairs = list(zip(red, blue, strict=True))
    figure = best(lambda: [a.activate("Jab", b) for a, b in pairs], HITS) / size
    check((blue["Health"] == 100 - 2 * HITS).all(), "attack")
    return figure


@workload("combat: lifesteal and thorns", SIZES)
def rebounding(size):
    _, red, blue = armies(size, Lifesteal=0.25, Thorns=3, Health=50)
    figure = best(lambda: red.activate("Jab", blue), HITS) / size
    check((red["Health"] == 50 - 2 * HITS).all() and (blue["Health"] == 10).all(), "thorns")
    return figure


@workload("combat: shielded", SIZES)
def shielded(size):
    _, red, blue = armies(size)
    blue.apply("Barrier")
    figure = best(lambda: blue.apply("Jab", red), HITS) / size
    check((blue["Shield"] == 10).all() and (blue["Health"] == 100).all(), "shield")
    return figure


@workload("combat: die and respawn", SIZES)
def lives(size):
    world, red, blue = armies(size)

    def life():
        blue.apply("Slay", red)
        check(blue.has_tag("State.Dead").all(), "death")
        world.step(60)

    figure = best(life, 3) / size
    check((blue["Health"] == 100).all(), "respawn")
    return figure


@workload("combat: change weapons", SIZES)
def change_weapons(size):
    sharp = {"duration": "infinite", "modifiers": [{"attribute": "WalkSpeed", "add": 1}]}
    sword = {"slot": "Hand", "effects": ["Sharp"]}
    world = World(load({"effects": {"Sharp": sharp}, "ability_sets": {"Sword": sword}}))
    crowd = world.spawn_many("Runner", size)
    crowd.equip("Sword")
    figure = best(lambda: crowd.equip("Sword"), 3) / size
    check((crowd["WalkSpeed"] == 251).all(), "change of weapons")
    return figure


@workload("combat: regeneration, a period", SIZES)
def regeneration(size):
    world = World(LIBRARY)
    trolls = world.spawn_many("Troll", size, {"Health": 10})
    figure = best(lambda: world.step(60), 3) / 10 / size
    check(np.allclose(trolls["Health"], 25), "regeneration")
    return figure
