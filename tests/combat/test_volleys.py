"""A crowd's area, chain and seeking casts equal the same casts one by one."""

import numpy as np
import pytest

from gas import Direction, Point, World
from gas.data import load

SHAPES = {
    "seek": {"range": 150, "seek": True},
    "circle": {"radius": 120, "falloff": 0.5},
    "circle of two": {"radius": 150, "limit": 2, "include_self": True},
    "sought circle": {"radius": 60, "range": 150, "seek": True, "tags": {"none": "State.Stunned"}},
    "marked": {"radius": 150, "tags": {"all": "Loud"}},
    "cone": {"range": "Reach", "angle": 200, "limit": 2},
    "chain": {"range": 150, "seek": True, "chain": {"jumps": 2, "range": 120}, "falloff": 0.3},
}
BODIES = {
    "plain": {},
    "loud": {"self_effects": ["Shout"], "cost": {"Mana": 1}, "cooldown": 0.02},
    "slow": {"cast_time": 0.02, "owned_tags": ["Loud"]},
}
FORTY = {"set_by_caller": "Data.Falloff", "coefficient": 40}


def library(shape, body):
    hit = {"targeting": {"who": "enemies", **shape}, "target_effects": ["Jab", "Daze"], **body}
    longer = [{"attribute": "Reach", "add": 60}]
    return load(
        {
            "attribute_sets": {"Arm": {"Reach": 100, "Mana": 2}},
            "effects": {
                "Jab": {"executions": [{"Damage": {"amount": FORTY}}]},
                "Daze": {"extends": "Stun", "duration": 0.01, "chance": 0.5},
                "Shout": {"duration": 0.03, "granted_tags": ["Loud"], "modifiers": longer},
            },
            "abilities": {"Hit": hit},
            "archetypes": {
                "Unit": {
                    "movement": True,
                    "combat": True,
                    "abilities": "Hit",
                    "attribute_sets": "Arm",
                }
            },
        }
    )


def battle(game, width):
    world, random, count = World(game), np.random.default_rng(width), 90
    values = {"Health": random.uniform(1, 70, count), "Thorns": random.choice([0, 0, 30], count)}
    places, teams = random.uniform(0, width, (count, 2)), random.integers(1, 3, count)
    units = world.spawn_many("Unit", count, values, position=places, team=teams)
    units[::7].add_tag("Loud")
    return world, units


@pytest.mark.parametrize("body", BODIES)
@pytest.mark.parametrize("shape", SHAPES)
def test_mutual_casts_that_kill_and_stun_equal_one_by_one(shape, body):
    game, deaths = library(SHAPES[shape], BODIES[body]), 0
    for width in (500, 1500, 3000):
        (together, crowd), (apart, units) = battle(game, width), battle(game, width)
        for aim in (None, Direction(1, 1), None, Point(200, 200)):
            started = crowd.activate("Hit", aim)
            assert started.tolist() == [bool(unit.activate("Hit", aim)) for unit in units]
            assert together.checksum() == apart.checksum()
            together.step(2), apart.step(2)
        deaths += crowd.has_tag("State.Dead").sum()
    assert deaths > 0
