"""Range, area and chain targeting from data."""

import pytest

from gas import DefinitionError, Direction, Point, Reason, World
from gas.data import load
from gas.movement import CharacterMovementComponent

# The caster is first, and the last is its ally.
PLACES = [(0, 0), (100, 0), (200, 0), (200, 90), (500, 0), (0, 150), (110, 0)]
TEAMS = [1, 2, 2, 2, 2, 2, 1]
TEN = {"set_by_caller": "Data.Falloff", "coefficient": 10}


def arena(targeting, **keys):
    game = {
        "tags": ["Flying"],
        "attribute_sets": {"Arm": {"Reach": 100}},
        "effects": {"Jab": {"executions": [{"Damage": {"amount": TEN}}]}},
        "abilities": {"Hit": {"targeting": targeting, "target_effects": ["Jab"], **keys}},
        "archetypes": {
            "Unit": {"movement": True, "combat": True, "abilities": "Hit", "attribute_sets": "Arm"},
            "Idea": {"attribute_sets": ["Vitals"], "abilities": ["Hit"]},
        },
    }
    world = World(load(game))
    return world, world.spawn_many("Unit", len(PLACES), position=PLACES, team=TEAMS)


def hurt(units):
    return [i for i, health in enumerate(units["Health"]) if health < 100]


@pytest.mark.parametrize(
    ("targeting", "aim", "hit"),
    [
        ({"range": 100}, 1, [1]),
        ({"range": "Reach", "who": "allies"}, 0, [0]),
        ({"range": 300, "who": "enemies", "seek": True}, None, [1]),
        ({"range": 300, "who": "enemies", "seek": True}, 2, [2]),
        ({"radius": 150}, None, [1, 5, 6]),
        ({"radius": 150, "who": "enemies", "include_self": True}, None, [0, 1, 5]),
        ({"radius": 150, "limit": 2}, None, [1, 6]),
        ({"radius": 100, "who": "enemies"}, 2, [1, 2, 3]),
        ({"radius": 100, "who": "enemies"}, 6, [1, 2]),
        ({"radius": 100, "around": "self", "range": 1}, 4, [1]),
        ({"radius": 50, "range": 600}, Point(480, 10), [4]),
        ({"radius": 50, "range": 180}, Direction(0, 7), [5]),
        ({"radius": 20, "seek": True, "range": 150}, None, [1, 6]),
        ({"angle": 40, "range": 300, "who": "enemies"}, None, [1, 2]),
        ({"angle": 60, "range": 300, "who": "enemies"}, 4, [1, 2, 3]),
        ({"angle": 140, "range": 300}, Direction(0, 1), [3, 5]),
        ({"angle": 10, "range": 300}, Point(0, 9), [5]),
        ({"chain": {"jumps": 9, "range": 100}, "who": "enemies"}, 1, [1, 2, 3]),
        ({"chain": {"jumps": 1, "range": 100}, "who": "enemies"}, 2, [2, 3]),
        ({"chain": {"jumps": 9, "range": 220}, "who": "enemies", "seek": True}, None, [1, 2, 3, 5]),
    ],
)
def test_each_shape_hits_whom_it_should_once(targeting, aim, hit):
    _, units = arena(targeting)
    assert units[0].activate("Hit", units[aim] if isinstance(aim, int) else aim)
    assert units["Health"].tolist() == [90 if i in hit else 100 for i in range(len(PLACES))]


@pytest.mark.parametrize(
    ("targeting", "aim", "reason", "text"),
    [
        ({"range": 150}, 2, Reason.OUT_OF_RANGE, "200 away and it reaches 150"),
        ({"range": 150, "radius": 999}, Point(0, 151), Reason.OUT_OF_RANGE, "151 away"),
        ({"who": "enemies"}, 6, Reason.WRONG_TEAM, "an enemy"),
        ({"who": "enemies"}, 0, Reason.WRONG_TEAM, "an enemy"),
        ({"who": "allies"}, 1, Reason.WRONG_TEAM, "an ally"),
        ({"tags": {"all": ["Flying"]}}, 1, Reason.MISSING_TAG, "the target lacks Flying"),
        ({"range": 50, "seek": True}, None, Reason.NO_TARGET, "needs a target"),
        ({"chain": {"jumps": 1, "range": 9}}, Point(1, 1), Reason.NO_TARGET, "needs a target"),
    ],
)
def test_a_bad_aim_is_refused_and_costs_nothing(targeting, aim, reason, text):
    _, units = arena(targeting, cooldown=5)
    refusal = units[0].activate("Hit", units[aim] if isinstance(aim, int) else aim)
    assert refusal.reason is reason and text in str(refusal)
    assert hurt(units) == [] and units[0].cooldown("Hit").remaining == 0


@pytest.mark.parametrize(
    ("shape", "losses"),
    [
        ({"radius": 200}, [10, 7.5]),
        ({"chain": {"jumps": 2, "range": 100}}, [10, 5, 2.5]),
        ({}, [10]),
    ],
)
def test_falloff_weakens_later_jumps_and_further_hits(shape, losses):
    _, units = arena({"who": "enemies", "falloff": 0.5, **shape})
    units[0].activate("Hit", units[1])
    assert (100 - units["Health"])[1 : 1 + len(losses)].tolist() == losses


@pytest.mark.parametrize("dead", [False, True])
def test_the_dead_are_targets_only_if_asked_for(dead):
    _, units = arena({"dead": dead})
    units[1].set_base("Health", 0)
    assert bool(units[0].activate("Hit", units[1])) is dead


def test_entities_with_no_position_are_refused():
    world, units = arena({"radius": 100, "seek": True})
    idea = world.spawn("Idea")
    assert idea.activate("Hit").reason is Reason.NOWHERE
    assert units[0].activate("Hit", idea).reason is Reason.NOWHERE


def test_an_area_hits_those_who_are_there_when_it_lands():
    world, units = arena({"radius": 50}, cast_time=1)
    units[0].activate("Hit", Point(500, 0))
    units[6].activate("Hit", units[5])
    CharacterMovementComponent.of(units[4]).teleport((900, 0))
    CharacterMovementComponent.of(units[1]).teleport((500, 0))
    world.despawn(units[5])
    world.advance(1)
    assert hurt(units) == [1]


@pytest.mark.parametrize("cast_time", [0, 0.1])
@pytest.mark.parametrize(
    "shape", [{}, {"radius": 120}, {"angle": 90}, {"chain": {"jumps": 2, "range": 200}}]
)
def test_a_crowd_equals_the_same_casts_one_by_one(shape, cast_time):
    results = []
    for together in (True, False):
        world, units = arena({"range": 210, "who": "enemies", **shape}, cast_time=cast_time)
        targets = units[[1, 0, 6, 6, 0, 0, 3]]
        if together:
            units.activate("Hit", targets)
        for unit, target in () if together else zip(units, targets, strict=True):
            unit.activate("Hit", target)
        world.advance(1)
        results.append(units["Health"].tolist())
    assert results[0] == results[1] != [100] * len(PLACES)


@pytest.mark.parametrize(
    ("targeting", "fault"),
    [
        ({"angle": 90}, "needs a range"),
        ({"radius": 1, "chain": {"jumps": 1, "range": 1}}, "only one"),
        ({"limit": 2}, "needs a radius"),
        ({"range": -1}, "negative"),
        ({"range": "Raech"}, "Reach"),
    ],
)
def test_bad_targeting_is_refused(targeting, fault):
    with pytest.raises(DefinitionError, match=fault):
        arena(targeting)
