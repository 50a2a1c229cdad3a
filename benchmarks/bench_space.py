"""Spatial queries, in nanoseconds for each asker. Each figure includes indexing everybody."""

import math

import numpy as np
from harness import SIZES, best, check, workload

from gas import World
from gas.data import load
from gas.movement import CrowdMovement, Movement, Space, Terrain

SPACING = 150
"""One unit to a square of this side."""
LIBRARY = load({"archetypes": {"Unit": {"movement": True, "combat": True}}})


def field(size, arenas=1):
    """Two teams, mixed, and never fewer than two units."""
    world, random, count = World(LIBRARY), np.random.default_rng(0), max(size, 2)
    places = random.uniform(0, SPACING * math.sqrt(count / arenas), (count, 2))
    arena = np.arange(count) // 2 % arenas
    places += np.column_stack([arena % 100, arena // 100]) * 100_000.0
    units = world.spawn_many("Unit", count, position=places, team=1 + np.arange(count) % 2)
    return world, units, places


def gaps_from_first(places):
    return np.hypot(*(places - places[0]).T)[1:]


def timed_query(world, ask, size):
    return best(ask, 2 if size > 100_000 else 5, before=world.step) / size


def nearest_enemy(size, arenas, radius):
    world, units, places = field(size, arenas)
    space, askers = world.system(Space), units[:size]
    figure = timed_query(world, lambda: space.nearest(askers, radius, who="enemies"), size)
    expected = units[1 + 2 * int(gaps_from_first(places)[::2].argmin())]
    check(space.nearest(askers, radius, who="enemies")[0] == expected, "nearest")
    return figure


@workload("space: nearest enemy", SIZES)
def nearest(size):
    return nearest_enemy(size, 1, math.inf)


@workload("space: nearest, arenas of ten", SIZES[1:])
def nearest_in_arenas(size):
    return nearest_enemy(size, size // 10, 2000)


@workload("space: nearest, a far army", SIZES[1:])
def nearest_far_away(size):
    world, units, places = field(size)
    places[1::2] += 1e6
    CrowdMovement.of(units).teleport(places)
    space = world.system(Space)
    figure = timed_query(world, lambda: space.nearest(units, who="enemies"), size)
    expected = units[1 + 2 * int(gaps_from_first(places)[::2].argmin())]
    check(space.nearest(units, who="enemies")[0] == expected, "nearest")
    return figure


@workload("space: nearest, all on one spot", SIZES[1:])
def nearest_on_one_spot(size):
    world, units, _ = field(size)
    CrowdMovement.of(units).teleport((0, 0))
    space = world.system(Space)
    figure = timed_query(world, lambda: space.nearest(units), size)
    check(list(space.nearest(units)[[0, 1, -1]]) == [units[1], units[0], units[0]], "nearest")
    return figure


@workload("space: count", SIZES)
def count(size):
    world, units, places = field(size)
    space, askers = world.system(Space), units[:size]
    figure = timed_query(world, lambda: space.count(askers, 250), size)
    check(space.count(askers, 250)[0] == (gaps_from_first(places) <= 250).sum(), "count")
    return figure


@workload("space: count, in sight", SIZES)
def count_in_sight(size):
    world, units, places = field(size)
    walls = np.zeros((int(places.max()) // 100 + 2,) * 2, bool)
    walls[:, 2::5] = True
    world.system(Movement).terrain = Terrain(100, walls=walls)
    space, askers = world.system(Space), units[:size]
    figure = timed_query(world, lambda: space.count(askers, 250, in_sight=True), size)
    columns = places[:, 0] // 100
    rooms = np.where(columns % 5 == 2, np.nan, (columns + 2) // 5)
    seen = (gaps_from_first(places) <= 250) & (rooms[1:] == rooms[0])
    check(space.count(askers, 250, in_sight=True)[0] == seen.sum(), "count in sight")
    return figure


@workload("space: within", SIZES)
def within(size):
    world, units, places = field(size)
    space, askers = world.system(Space), units[:size]
    figure = timed_query(world, lambda: space.within(askers, 250), size)
    check(len(space.within(askers, 250).of(0)) == (gaps_from_first(places) <= 250).sum(), "within")
    return figure


@workload("space: cone", SIZES)
def cone(size):
    world, units, places = field(size)
    space, askers = world.system(Space), units[:size]
    figure = timed_query(world, lambda: space.cone(askers, 250, 180), size)
    ahead = (gaps_from_first(places) <= 250) & (places[1:, 0] >= places[0, 0])
    check(len(space.cone(askers, 250, 180).of(0)) == ahead.sum(), "cone")
    return figure


@workload("space: nearest, one call each", (10_000,))
def nearest_calls(size):
    world, units, _ = field(size)
    space, askers = world.system(Space), list(units)
    figure = timed_query(world, lambda: [space.nearest(unit, 900) for unit in askers], size)
    check(space.nearest(askers[0], 900) == space.nearest(units, 900)[0], "nearest")
    return figure


@workload("space: sensing at 10 Hz, a tick", (50_000,), unit="ms")
def sensing(size):
    world, units, _ = field(size)
    space, sixth = world.system(Space), units[::6]
    CrowdMovement.of(units).move(*np.random.default_rng(1).normal(size=(2, size)))

    def sense():
        return space.nearest(sixth, 1500, who="enemies"), space.count(sixth, 200)

    figure = best(sense, 20, before=world.step) / 1e6
    check(sense()[0].exists.all(), "sensing")
    return figure
