"""Walls against queries, abilities and auras."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from gas import Direction, Point, Reason, World
from gas.data import load
from gas.movement import CharacterMovementComponent, CrowdMovement, Movement, Space, Terrain
from gas.npc import Brains

AIMS = {
    "Bolt": {"range": 900},
    "Seeker": {"range": 900, "seek": True},
    "Fireball": {"range": 400, "radius": 250},
    "Nova": {"radius": 900, "around": "self"},
    "Breath": {"range": 900, "angle": 180},
    "Arc": {"chain": {"jumps": 3, "range": 220}},
}
LIBRARY = load(
    {
        "terrains": {"Keep": {"map": "..#..\n..#..\n.....", "default": True}},
        "effects": {"Hit": {"executions": [{"Damage": 10}]}, "Glow": {"duration": "infinite"}},
        "abilities": {
            name: {"targeting": {**aim, "in_sight": True}, "target_effects": ["Hit"]}
            for name, aim in AIMS.items()
        },
        "auras": {"Lamp": {"radius": 900, "in_sight": True, "effects": ["Glow"]}},
        "brains": {"Sentry": {"actions": {"Watch": {"target": {"in_sight": True}}}}},
        "tags": ["Aura.Lamp"],
        "archetypes": {
            "Unit": {"movement": True, "combat": True, "abilities": list(AIMS)},
            "Ghost": {"abilities": ["Bolt"]},
        },
    }
)
PLACES = [(50, 250), (310, 50), (450, 250), (250, 250)]
"""From (150, 50): in the open, the nearest but behind the wall, behind it, and behind its end."""


@pytest.fixture
def scene():
    world = World(LIBRARY)
    return (
        world,
        world.spawn("Unit", position=(150, 50)),
        world.spawn_many("Unit", 4, position=PLACES),
    )


def hit(crowd):
    return np.flatnonzero(crowd["Health"] < 100).tolist()


def crosses(start, end, left, top):
    """Whether a line passes through the inside of a cell, in exact arithmetic."""
    low, high = Fraction(0), Fraction(1)
    for at, to, edge in zip(start, end, (left, top), strict=True):
        if at == to:
            if not edge < at < edge + 10:
                return False
            continue
        enters, leaves = sorted(Fraction(side - at, to - at) for side in (edge, edge + 10))
        low, high = max(low, enters), min(high, leaves)
    return low < high


def is_pinched(start, end, walls):
    """Whether a line goes through a corner with a wall on either hand."""
    (x, y), (dx, dy) = start, np.subtract(end, start)
    for row, column in np.ndindex(5, 5):
        along, across = 10 * column + 10 - x, 10 * row + 10 - y
        if dx * dy and along * dy == across * dx and 0 < along / dx < 1:
            block = walls[row : row + 2, column : column + 2]
            if (np.fliplr(block) if dx * dy > 0 else block).diagonal().all():
                return True
    return False


INSIDE_CELLS = st.sampled_from([10 * cell + part for cell in range(6) for part in (1, 5, 9)])


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(0, 2**32), st.lists(st.tuples(*[INSIDE_CELLS] * 4), min_size=20, max_size=20))
def test_lines_against_exact_geometry(seed, lines):
    walls, world = np.random.default_rng(seed).random((6, 6)) < 0.2, World(LIBRARY)
    world.system(Movement).terrain = Terrain(10, walls=walls, origin=(-70, 30))
    expected = [
        line[:2] == line[2:]
        or (
            not any(
                crosses(line[:2], line[2:], 10 * x, 10 * y) for y, x in np.argwhere(walls).tolist()
            )
            and not is_pinched(line[:2], line[2:], walls)
        )
        for line in lines
    ]
    starts, ends = np.hsplit(np.array(lines) + (-70, 30, -70, 30), 2)
    assert world.system(Space).can_see(starts, ends).tolist() == expected
    assert world.system(Space).can_see(ends, starts).tolist() == expected


@pytest.mark.parametrize(("walls", "clear"), [([[0, 1], [0, 0]], True), ([[0, 1], [1, 0]], False)])
def test_corners(walls, clear):
    world = World(LIBRARY)
    world.system(Movement).terrain = Terrain(0.3, walls=walls, heights=[[0, 0], [0, 900]])
    assert world.system(Space).can_see((0.15, 0.15), (0.45, 0.45)) is clear


def test_queries(scene):
    world, mage, others = scene
    space = world.system(Space)
    assert space.can_see(mage, others).tolist() == [True, False, False, False]
    assert space.nearest(mage) == others[1] and space.nearest(mage, in_sight=True) == others[0]
    assert list(space.within(mage, 900, at=(350, 250), in_sight=True)) == [
        others[i] for i in (2, 3, 1, 0)
    ]
    assert space.count(others, 900, in_sight=True).tolist() == [3, 1, 3, 2]
    assert not space.can_see(mage, (-1e12, 50)) and not space.can_see((1e12, 50), mage)
    world.despawn(others[0])
    world.system(Movement).terrain = None
    assert space.can_see(mage, others).tolist() == [False, True, True, True]
    assert space.count(mage, 900, in_sight=True) == 3


def test_the_nearest_in_sight_among_many_on_one_spot(scene):
    world, mage, others = scene
    world.spawn_many("Unit", 300, position=(310, 50))
    askers = world.spawn_many("Unit", 40, position=(150, 50), team=1)
    world.despawn(mage)
    assert set(world.system(Space).nearest(askers, who="enemies", in_sight=True)) == {others[0]}


@pytest.mark.parametrize(
    ("ability", "target", "victims"),
    [
        ("Seeker", None, [0]),
        ("Nova", Point(310, 50), [0]),
        ("Breath", Point(350, 50), []),
        ("Breath", Direction(0, 1), [0]),
        ("Fireball", Point(150, 150), [0, 3]),
        ("Fireball", Direction(1, 0), [0]),  # it bursts on the wall, 110 from one behind it
        ("Fireball", Direction(0, 1), [0, 3]),  # and this on the terrain's edge
    ],
)
def test_whom_an_ability_hits(scene, ability, target, victims):
    _, mage, others = scene
    assert mage.activate(ability, target=target)
    assert hit(others) == victims


def test_a_chain_goes_round_a_wall_but_not_through_it(scene):
    world, mage, others = scene
    first = world.spawn("Unit", position=(190, 50))  # 120 from one behind the wall
    CharacterMovementComponent.of(others[0]).teleport((150, 250))
    assert mage.activate("Arc", target=first)
    assert hit(others) == [0, 2, 3]


def test_an_aim_through_a_wall_is_refused(scene):
    _, mage, others = scene
    for ability, target in [("Bolt", others[1]), ("Fireball", Point(250, 50)), ("Arc", others[1])]:
        assert mage.activate(ability, target=target).reason is Reason.OUT_OF_SIGHT
    assert mage.can_activate("Bolt") is True
    assert mage.activate("Fireball", target=Point(9000, 50)).reason is Reason.OUT_OF_RANGE
    assert others.usable(["Bolt"], mage)[:, 0].tolist() == [True, False, False, False]
    assert others.activate("Bolt", target=mage).tolist() == [True, False, False, False]
    ghosts = World(LIBRARY).spawn_many("Ghost", 2)
    assert ghosts[0].activate("Bolt", target=ghosts[1]).reason is Reason.NOWHERE


@pytest.mark.parametrize("ability", ["Seeker", "Fireball", "Arc"])
def test_a_crowd_casts_as_its_members_would(ability):
    dice, world = np.random.default_rng(1), World(LIBRARY)
    terrain = world.system(Movement).terrain = Terrain(100, walls=dice.random((30, 30)) < 0.2)
    places = dice.random((120, 2)) * 3000
    crowd = world.spawn_many("Unit", 60, position=places[~terrain.is_blocked(*places.T)][:60])
    twin, targets = world.clone(), world.system(Space).nearest(crowd)
    started = crowd.activate(ability, target=targets)
    each = [
        bool(twin.entity(caster.id).activate(ability, target=twin.entity(target.id)))
        for caster, target in zip(crowd, targets, strict=True)
    ]
    assert started.tolist() == each and 0 < sum(each) < 60
    assert twin.entities()["Health"].tolist() == crowd["Health"].tolist()


def test_an_aura_stops_at_a_wall(scene):
    world, mage, others = scene
    mage.add_tag("Aura.Lamp")
    world.step()
    assert others.stacks("Glow").tolist() == [1, 0, 0, 0] and mage.stacks("Glow") == 1
    CrowdMovement.of(others[:2]).teleport([(350, 50), (50, 50)])
    world.step()
    assert others.stacks("Glow").tolist() == [0, 1, 0, 0]


def test_a_brain_loses_a_target_that_goes_behind_a_wall(scene):
    world, mage, others = scene
    brains = world.system(Brains)
    brains.assign(mage, "Sentry")
    brains.think(mage)
    assert brains.target(mage) == others[0]
    CharacterMovementComponent.of(others[0]).teleport((350, 50))
    brains.think(mage)
    assert brains.target(mage) is None
