"""Teams and spatial queries, against a search of every pair."""

import math

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from gas import Direction, GasError, Point, World
from gas.data import load
from gas.movement import CharacterMovementComponent, CrowdMovement, Space

LIBRARY = load(
    {
        "tags": ["Marked"],
        "archetypes": {
            "Unit": {"movement": True, "combat": True},
            "Red": {"extends": "Unit", "space": {"team": 1}},
            "Beacon": {"space": {"team": 1, "findable": False}},
            "Rock": {},
        },
    }
)


@pytest.fixture
def world():
    return World(LIBRARY)


def scatter(random, layout, count):
    if layout == "lattice":  # many ties, and many on the very edge
        return random.integers(-6, 7, (count, 2)) * 50.0
    if layout == "arenas":
        return random.integers(-2, 3, (count, 2)) * 2.0**27 + random.uniform(0, 400, (count, 2))
    return random.normal(0, 900, (count, 2)) * random.choice([0.01, 1], (count, 1))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.integers(0, 999),
    st.sampled_from(["lattice", "arenas", "clumps"]),
    st.sampled_from([1, 9, 70]),
    st.sampled_from([1, 3, 9]),
    st.sampled_from(["anyone", "allies", "enemies"]),
    st.sampled_from([0, 100, 250, 5000, math.inf, "mixed"]),
)
def test_queries_equal_a_search_of_every_pair(seed, layout, count, teams, who, radius):
    random, world = np.random.default_rng(seed), World(LIBRARY)
    world.despawn(world.spawn_many("Unit", 9)[::2])  # so that ids and rows differ in order
    world.despawn(world.entities())
    places, team = scatter(random, layout, count), random.integers(0, teams, count)
    units = world.spawn_many("Unit", count, position=places, team=team)
    radii = random.choice([0, 50, 700, 1e9], count) if radius == "mixed" else np.full(count, radius)
    radius = radii if radius == "mixed" else radius
    space, ids = world.system(Space), units.ids.tolist()
    nearest, within = space.nearest(units, radius, who=who), space.within(units, radius, who=who)
    counts, cone = space.count(units, radius, who=who), space.cone(units, radius, 90, who=who)
    for i in range(count):
        allied = (team == team[i]) & (team != 0)
        wanted = {"anyone": allied | True, "allies": allied, "enemies": ~allied}[who]
        dx, dy = (places - places[i]).T
        inside = np.flatnonzero(wanted & (dx * dx + dy * dy <= radii[i] ** 2))
        found = sorted((dx[j] ** 2 + dy[j] ** 2, ids[j], j) for j in inside if j != i)
        assert within.of(i).ids.tolist() == [id for _, id, _ in found]
        assert cone.of(i).ids.tolist() == [id for _, id, j in found if dx[j] >= abs(dy[j])]
        assert (counts[i], nearest.ids[i]) == (len(found), found[0][1] if found else 0)


def test_one_entity_or_place_gets_plain_answers(world):
    space = world.system(Space)
    a, b, c = world.spawn_many("Red", 3, position=[(0, 0), (30, 40), (-100, 0)])
    assert (space.nearest(a), space.nearest(a, 49), space.nearest(Point(-60, 0))) == (b, None, c)
    assert list(space.within(a, 100)) == [b, c] and list(space.within(a, 100, limit=1)) == [b]
    assert list(space.within(a, 1, at=(-100, 0), who="allies")) == [c]
    assert list(space.cone(a, 500, 10, Direction(-3, 0))) == [c]
    assert (space.count((0, 0), 50), space.distance(a, b), space.distance(c, (0, 0))) == (
        2,
        50,
        100,
    )
    assert space.count(np.array([[0, 0], [900, 0]]), 60).tolist() == [2, 0]
    assert space.within(Point(np.array([0, 30]), 40), 40).distance.tolist() == [30, 40, 0]


def test_tags_death_and_hidden_archetypes_filter(world):
    space, beacon = world.system(Space), world.spawn("Beacon")
    a, b, c = world.spawn_many("Red", 3, position=[(1, 0), (2, 0), (3, 0)])
    assert list(space.within(beacon, 9, who="allies")) == [a, b, c]
    a.set_base("Health", 0), c.add_tag("Marked")
    assert (space.nearest(beacon), space.nearest(beacon, dead=True)) == (b, a)
    assert space.nearest(beacon, tags="Marked") == c
    assert space.nearest(c, tags={"none": ["Marked"]}) == b
    assert space.count((0, 0), 0.5) == 0


def test_answers_follow_every_change(world):
    space = world.system(Space)
    a, b = world.spawn("Red"), world.spawn("Runner", position=(500, 0), team=2)

    def seen():
        return space.count(a, 400, who="enemies")

    saved = world.snapshot()
    assert seen() == 0
    CharacterMovementComponent.of(b).move(-1, 0)
    world.advance(1)
    assert seen() == 1
    space.set_team(b, 1)
    assert (seen(), space.team(b)) == (0, 1)
    c = world.spawn("Unit")
    assert seen() == 1
    CharacterMovementComponent.of(c).teleport((0, 999))
    assert seen() == 0
    world.spawn("Unit")
    assert seen() == 1 == world.clone().system(Space).count((0, 0), 1) - 1
    world.restore(saved)
    assert (seen(), space.team(b)) == (0, 2)


def test_those_that_have_gone_ask_nothing(world):
    space, units = world.system(Space), world.spawn_many("Unit", 40)
    CrowdMovement.of(units).teleport((np.arange(40.0), 0))
    world.despawn(units[:2])
    nearest = space.nearest(units)
    assert nearest.exists.tolist() == [False] * 2 + [True] * 38
    assert np.isnan(space.distance(units, nearest)[0]) and space.distance(units, nearest)[2] == 1
    assert space.count(units, np.full(40, 1.0))[:4].tolist() == [0, 0, 1, 2]
    assert len(space.nearest(units[:0])) == len(space.within(units[:0], 5).found) == 0


def test_an_empty_world_has_nobody(world):
    space = world.system(Space)
    assert (space.nearest((0, 0)), len(space.within((0, 0), 5))) == (None, 0)


@pytest.mark.parametrize(
    ("ask", "fault"),
    [
        (lambda space, a: space.count(a, -1), "negative"),
        (lambda space, a: space.count(a, math.nan), "finite"),
        (lambda space, a: space.count((0, math.inf), 1), "finite"),
        (lambda space, a: space.count("here", 1), "a place is"),
        (lambda space, a: space.nearest(a, who="enemy"), "enemies"),
        (lambda space, a: space.nearest((0, 0), who="allies"), "no team"),
        (lambda space, a: space.nearest(a.world.spawn("Rock")), "nowhere"),
        (lambda space, a: space.within(a, 1, limit=1.5), "whole number"),
        (lambda space, a: space.cone(a, 1, 400), "360"),
        (lambda space, a: space.cone(a, 1, 40, (0, 0, 1)), "length"),
        (lambda space, a: space.set_team(a, 0.5), "whole number"),
        (lambda space, a: a.world.spawn("Unit", team=-1), "whole number"),
    ],
)
def test_bad_questions_are_refused(world, ask, fault):
    with pytest.raises(GasError, match=fault):
        ask(world.system(Space), world.spawn("Unit"))


@pytest.mark.parametrize("who", ["anyone", "allies", "enemies"])
@pytest.mark.parametrize("layout", ["one spot", "far armies", "heaps"])
def test_the_nearest_is_right_when_far_away_or_on_one_spot(world, layout, who):
    random, count = np.random.default_rng(0), 900
    world.despawn(world.spawn_many("Unit", 9))  # so that ids and rows differ in order
    teams = random.integers(1, 3, count)
    places = {
        "one spot": np.zeros((count, 2)),
        "far armies": random.integers(0, 99, (count, 2)) * 50.0 + teams[:, None] * 1e6,
        "heaps": random.integers(0, 2, (count, 1)) * random.integers(-1, 2, (count, 2)) * 70.0,
    }[layout]
    units = world.spawn_many("Unit", count, position=places, team=teams)
    marked = random.random(count) < 0.8
    units[marked].add_tag("Marked")
    ids = np.array([unit.id for unit in units])
    squared = ((places[:, None] - places[None]) ** 2).sum(axis=2)
    wanted = marked & ~np.eye(count, dtype=bool)
    if who != "anyone":
        wanted &= (teams[:, None] == teams) == (who == "allies")
    squared[~wanted] = math.inf
    expected = np.where(squared == squared.min(axis=1)[:, None], ids, ids.max()).min(axis=1)
    found = world.system(Space).nearest(units, who=who, tags="Marked")
    assert [unit.id for unit in found] == expected.tolist()


def test_no_places_find_nothing(world):
    world.spawn("Unit")
    assert world.system(Space).count([], 100).tolist() == []
